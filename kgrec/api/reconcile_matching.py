"""The candidates for a batch of Reconciliation API queries."""

import logging
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any

import msgspec

from kgrec.formats.annotations import predicate
from kgrec.graph import KnowledgeGraph
from kgrec.model.annotations import Annotation, Match, Workflow
from kgrec.model.curation import Predicate
from kgrec.model.errors import InvalidInput, Unavailable
from kgrec.model.limits import MAX_LIST, MAX_SHORT_TEXT, at_most
from kgrec.model.terms import IS_A_OR_PART_OF, Scope, Term
from kgrec.model.vocabulary import OWL
from kgrec.terms.index import TermIndex
from kgrec.text.placeholders import filled_key

Json = dict[str, Any]
_Ranked = tuple[Term, float, bool]  # With its score, and whether it is a sure match.

ANY_TERM = {"id": f"{OWL.base}Thing", "name": "Any term"}
MAX_SCOPES = 10  # Different sets of types in one batch. Each has its own dictionary and vectors.
_SECONDS_WITHOUT_MODEL = 600
_log = logging.getLogger(__name__)


class Query(msgspec.Struct):
    """Properties and `type_strict` are passed over, which the specification leaves to the service."""

    query: str | None = None
    type: str | list[str] | None = None
    limit: Annotated[float, msgspec.Meta(ge=1)] = 5
    properties: list[Any] = []


class Reconciler:
    """Annotates by AUTO, or by LEXICAL for a while after the model could not be had."""

    def __init__(self, graph: KnowledgeGraph) -> None:
        self._graph = graph
        self._retry_at = 0.0

    def results(self, ontology: str, queries: Mapping[str, Query]) -> dict[str, Json]:
        terms = self._graph.terms
        groups: dict[Scope, list[str]] = defaultdict(list)
        for name, query in queries.items():
            if query.query is None and not query.properties:
                raise InvalidInput(f"The query {name[:200]!r} needs `query` or `properties`.")
            groups[scope_of(terms, ontology, query.type)].append(name)
        at_most(MAX_SCOPES, len(groups), "different types in one batch")
        found: dict[str, Json] = {}
        for scope, names in groups.items():
            annotations = self._annotate([queries[name].query or "" for name in names], scope)
            for name, annotation in zip(names, annotations, strict=True):
                limit = int(min(queries[name].limit, MAX_LIST))
                if annotation.error:  # It must not cost the batch's other queries their answers.
                    found[name] = {"result": [], "error": annotation.error}
                else:
                    ranked = self._ranked(terms, scope, annotation, limit)[:limit]
                    found[name] = {"result": [_candidate(terms, scope, *each) for each in ranked]}
        return {name: found[name] for name in queries}

    def _annotate(self, texts: Sequence[str], scope: Scope) -> list[Annotation]:
        if not self._graph.terms.mask(scope).any():
            return [Annotation(text, ()) for text in texts]
        if time.monotonic() >= self._retry_at:
            try:
                return self._graph.annotate(texts, scope)
            except Unavailable as error:
                self._retry_at = time.monotonic() + _SECONDS_WITHOUT_MODEL
                _log.warning("Reconciling by names alone. %s", error)
        return self._graph.annotate(texts, scope, Workflow.LEXICAL)

    def _ranked(self, terms: TermIndex, scope: Scope, annotation: Annotation, limit: int) -> list[_Ranked]:
        """The annotator's terms, then its runners-up among a search's. None scores above one before it."""
        text, chosen = annotation.text, annotation.terms or ()
        inside = terms.mask(scope)
        ruling = self._graph.curation.decisions.ruling(
            terms, text, within=lambda iri: (number := terms.number(iri)) is not None and bool(inside[number])
        )
        ranked = [(m.term, m.score, len(chosen) == 1 and _is_sure(m)) for m in chosen]
        if not ruling.settled and filled_key(text):
            with suppress(InvalidInput):  # Most texts are no ID.
                if (number := terms.number(terms.current(text))) is not None:
                    return [(terms.at(number), 1.0, True)] if inside[number] else []
            searched = terms.search(text, scope, limit) if len(text) <= MAX_SHORT_TEXT else []
            others = sorted((*annotation.alternatives, *searched), key=lambda match: -match.score)
            ranked += [(match.term, match.score, False) for match in others]
        candidates, seen, ceiling = [], set(ruling.rejected), 1.0
        for term, score, sure in ranked:
            if term.iri not in seen:
                seen.add(term.iri)
                ceiling = min(ceiling, float(score))
                candidates.append((term, ceiling, sure))
        return candidates


def scope_of(terms: TermIndex, ontology: str, types: str | Sequence[str] | None) -> Scope:
    """A type is a term, and stands for its branch."""
    ids = [types] if isinstance(types, str) else types or []
    at_most(MAX_LIST, len(ids), "types in one query")
    under = (
        [] if ANY_TERM["id"] in ids else [terms.iris[terms.require(terms.current(id))] for id in ids if id]
    )
    return Scope((ontology,), tuple(sorted(set(under))))


def entity(term: Term) -> Json:
    described = {"description": term.definition} if term.definition else {}
    return {"id": term.id, "name": term.label or term.id, **described}


def _candidate(terms: TermIndex, scope: Scope, term: Term, score: float, sure: bool) -> Json:
    """OpenRefine looks for the type that it asked for among the candidate's."""
    number = terms.require(term.iri)
    lineage = {terms.iris[each] for each in (number, *terms.hierarchy.ancestors(number, IS_A_OR_PART_OF))}
    branches = (terms.cite(iri) for iri in scope.under if iri in lineage)
    types = [*({"id": each.id, "name": each.label or each.id} for each in branches), ANY_TERM]
    return {**entity(term), "type": types, "score": round(100 * score, 1), "match": sure}


def _is_sure(match: Match) -> bool:
    """A client takes a match without asking."""
    return not match.needs_review and predicate(match) not in (Predicate.NARROW, Predicate.RELATED)
