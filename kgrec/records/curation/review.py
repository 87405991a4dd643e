"""The values of a bound field that await a curator, and the terms that each may mean."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from kgrec.model.curation import UnlinkedValue
from kgrec.model.limits import check_limit
from kgrec.model.records import Binding, Field
from kgrec.model.terms import TermMatch
from kgrec.records.bindings import allowed, option_key
from kgrec.records.links import CURATOR, Linker
from kgrec.records.table import Table
from kgrec.terms.index import TermIndex
from kgrec.terms.search import Hit
from kgrec.text.normalise import words

_MAX_WORDS, _LONGEST_PART = 30, 6


def unlinked(table: Table, fields: Iterable[Field]) -> list[UnlinkedValue]:
    """A text that the field lists as an option needs no term."""
    listed = {field.name: {option_key(each.value) for each in field.binding.options} for field in fields}
    spellings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    with table.lock:
        for value, uses in zip(table.values, table.uses, strict=True):
            settled = value.term or value.linked_by == CURATOR
            if settled or not (uses and value.pool and value.field in listed):
                continue
            if option_key(value.text) not in listed[value.field]:
                spellings[value.field, value.pool][value.text] += uses
    found = [
        UnlinkedValue(table.template.name, field, min(uses, key=lambda t: (-uses[t], t)), uses.total())
        for (field, _), uses in spellings.items()
    ]
    return sorted(found, key=lambda value: (-value.uses, value.field, value.text))


def candidates(linker: Linker, field: Field, value: UnlinkedValue, limit: int) -> list[TermMatch]:
    """Terms accepted for the text, then the best of a search for it and of the names that stand in it.

    A name in the text scores by the share of the text that it covers.
    """
    terms, ruling = linker.terms, linker.ruling(value.template, field, value.text)
    names, said = _names_within(terms, field.binding), words(value.text)[:_MAX_WORDS]
    whole, mask = " ".join(said), allowed(terms, field.binding).mask
    hits: list[Hit] = terms.names.search(whole, check_limit(limit) + len(ruling.rejected) + 1, names)
    for start in range(len(said)):
        for end in range(start + 1, min(start + _LONGEST_PART, len(said)) + 1):
            part = " ".join(said[start:end])
            share = 0.5 + 0.5 * len(part) / len(whole)
            hits += [h._replace(score=h.score * share) for h in terms.names.exact(part) if mask[h.owner]]
    matches = [TermMatch(terms.cite(each.term), 1.0, each.text) for each in ruling.accepted if each.term]
    matches += map(terms.match, sorted(hits, key=lambda hit: (-hit.score, hit.owner)))
    best: dict[str, TermMatch] = {}
    for match in matches:
        if match.term.iri not in ruling.rejected:
            best.setdefault(match.term.iri, match)
    return list(best.values())[:limit]


@lru_cache(maxsize=1)
def _names_within(terms: TermIndex, binding: Binding) -> np.ndarray:
    mask: np.ndarray = allowed(terms, binding).mask[terms.names.owners]
    return mask
