"""Ontologies and terms."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import strawberry
from strawberry import ID, Parent

from kgrec.api.graphql.context import Info
from kgrec.api.graphql.paging import Connection, paged
from kgrec.model import terms as model
from kgrec.model.annotations import Basis, Match
from kgrec.model.curation import Predicate
from kgrec.model.limits import MAX_LIST, at_most
from kgrec.model.terms import IS_A, IS_A_OR_PART_OF, Relation, SynonymScope
from kgrec.terms.index import TermIndex


@strawberry.input(
    description="`ontologies` keeps their own terms, not the ones they import; "
    "`under` keeps the given terms and what lies below them."
)
class Scope:
    ontologies: list[ID] | None = None
    under: list[ID] | None = None
    relations: list[Relation] = strawberry.field(default_factory=lambda: list(IS_A_OR_PART_OF))


def scope_of(scope: Scope | None) -> model.Scope | None:
    if scope is None:
        return None
    ontologies, under = tuple(scope.ontologies or ()), tuple(scope.under or ())
    at_most(MAX_LIST, len(ontologies) + len(under), "IDs in a scope")
    return model.Scope(ontologies, under, _distinct(scope.relations))


@strawberry.type
class Synonym:
    text: str
    scope: SynonymScope
    language: str | None


@strawberry.type(description="A term that no loaded ontology describes has only its ID.")
class Term:
    id: ID
    iri: str
    definition: str | None
    obsolete: bool
    ontology: ID | None

    @strawberry.field(description="In the given language if there is one, and otherwise English first.")
    @staticmethod
    def label(term: Parent[model.Term], info: Info, language: str | None = None) -> str | None:
        return info.context.quick.terms.label(term.iri, language) if language else term.label

    @strawberry.field(graphql_type=list[Synonym])
    @staticmethod
    def synonyms(term: Parent[model.Term], info: Info) -> list[model.Synonym]:
        return info.context.quick.terms.synonyms(term.iri)

    @strawberry.field
    @staticmethod
    def xrefs(term: Parent[model.Term], info: Info) -> list[str]:
        return info.context.quick.terms.xrefs(term.iri)

    @strawberry.field(graphql_type=list["Term"])
    @staticmethod
    def replaced_by(term: Parent[model.Term], info: Info) -> list[model.Term]:
        return info.context.quick.terms.replaced_by(term.iri)

    @strawberry.field(graphql_type=list["Term"])
    @staticmethod
    def parents(
        term: Parent[model.Term], info: Info, relations: Sequence[Relation] = IS_A
    ) -> list[model.Term]:
        terms = info.context.quick.terms
        return terms.parents(term.iri, _distinct(relations)) if terms.get(term.iri) else []

    @strawberry.field(graphql_type=list["Term"], description="Nearest first.")
    @staticmethod
    def ancestors(
        term: Parent[model.Term], info: Info, relations: Sequence[Relation] = IS_A
    ) -> list[model.Term]:
        terms = info.context.quick.terms
        return terms.ancestors(term.iri, _distinct(relations)) if terms.get(term.iri) else []

    @strawberry.field
    @staticmethod
    def children(
        term: Parent[model.Term],
        info: Info,
        relations: Sequence[Relation] = IS_A,
        first: int = 100,
        after: str | None = None,
    ) -> Connection["Term"]:
        terms = info.context.quick.terms
        number = terms.number(term.iri)
        return _page(
            info,
            terms,
            [] if number is None else terms.hierarchy.children(number, _distinct(relations)),
            first,
            after,
        )

    @strawberry.field
    @staticmethod
    def descendants(
        term: Parent[model.Term],
        info: Info,
        relations: Sequence[Relation] = IS_A,
        first: int = 100,
        after: str | None = None,
    ) -> Connection["Term"]:
        info.context.leave_loop()
        terms = info.context.quick.terms
        number = terms.number(term.iri)
        below = [] if number is None else terms.hierarchy.descendants([number], _distinct(relations))
        return _page(info, terms, below, first, after)


@strawberry.type
class TermMatch:
    term: Term
    score: float
    matched: str = strawberry.field(description="The name that matched.")
    scope: SynonymScope | None = strawberry.field(description="That name's scope, unless it is a label.")

    @strawberry.field(description="In an annotation, the words that the match rests on.")
    @staticmethod
    def evidence(match: Parent[model.TermMatch]) -> str | None:
        return match.evidence if isinstance(match, Match) else None

    @strawberry.field(description="In an annotation, how the term relates to the whole text.")
    @staticmethod
    def relation(match: Parent[model.TermMatch]) -> Predicate | None:
        return match.relation if isinstance(match, Match) else None

    @strawberry.field(description="In an annotation, what made the match.")
    @staticmethod
    def basis(match: Parent[model.TermMatch]) -> Basis | None:
        return match.basis if isinstance(match, Match) else None

    @strawberry.field(description="False only for a curator's answer, or a text that surely names the term.")
    @staticmethod
    def needs_review(match: Parent[model.TermMatch]) -> bool:
        return not isinstance(match, Match) or match.needs_review


@strawberry.type
class Ontology:
    graph: str = strawberry.field(description="The IRI of its named graph.")
    version: str | None
    term_count: int = strawberry.field(description="Its own terms, not the ones it imports.")

    @strawberry.field
    @staticmethod
    def id(ontology: Parent[model.Ontology]) -> ID:
        return ID(ontology.name)


@strawberry.type
class Queries:
    @strawberry.field(graphql_type=Term | None)
    def term(self, info: Info, id: ID) -> model.Term | None:
        return info.context.quick.terms.get(id)

    @strawberry.field(
        graphql_type=list[TermMatch], description="As you type: exact matches first, typos forgiven."
    )
    def search_terms(
        self, info: Info, text: str, scope: Scope | None = None, limit: int = 10
    ) -> list[model.TermMatch]:
        info.context.spend(20 * len(scope.under or ()) if scope else 0)
        return info.context.quick.terms.search(text, scope_of(scope), limit)

    @strawberry.field(description="Lin similarity of two sets of terms, best-match average.")
    def similarity(self, info: Info, a: list[ID], b: list[ID]) -> float:
        info.context.leave_loop()
        info.context.spend(len(a) * len(b) // 10)
        return info.context.quick.terms.similarity(a, b)

    @strawberry.field(description="The terms in use, in the order of their IRIs.")
    def terms(
        self, info: Info, scope: Scope | None = None, first: int = 100, after: str | None = None
    ) -> Connection[Term]:
        terms = info.context.slow.terms
        return _page(
            info, terms, np.flatnonzero(terms.mask(scope_of(scope) or model.Scope())).tolist(), first, after
        )

    @strawberry.field
    def ontologies(self, info: Info, first: int = 100, after: str | None = None) -> Connection[Ontology]:
        return paged(info.context.quick.ontologies.all(), lambda ontology: ontology.name, first, after)


@strawberry.type
class Removal:
    revision: int


@strawberry.type
class Mutations:
    @strawberry.mutation(description="Values that were linked to its terms by name become plain text again.")
    def remove_ontology(self, info: Info, id: ID) -> Removal:
        return Removal(revision=info.context.writable.ontologies.remove(id))


def _distinct(relations: Sequence[Relation]) -> tuple[Relation, ...]:
    return tuple(sorted(set(relations)))


def _page(info: Info, terms: TermIndex, numbers: list[int], first: int, after: str | None) -> Connection[Any]:
    info.context.spend(len(numbers) // 10)
    return paged(sorted(numbers), terms.iris.__getitem__, first, after, terms.at)
