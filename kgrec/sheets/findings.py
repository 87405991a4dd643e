"""What there is to say about each cell of a row. Batch workers run this."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from kgrec.graph import KnowledgeGraph
from kgrec.model.curation import UnlinkedValue
from kgrec.model.errors import InvalidInput, LimitExceeded, NotFound
from kgrec.model.recommendations import FieldReview
from kgrec.model.records import Field, FieldValue
from kgrec.records import constraints
from kgrec.records.bindings import allowed, offers_terms, option_key
from kgrec.records.links import CURATOR
from kgrec.records.loading import split_values
from kgrec.records.table import Value
from kgrec.sheets.terms import term_cells

_CANDIDATES = 5


class Asked(NamedTuple):
    """A row: for each column that is a field, its value. None is a cell that can't be written to.

    `stored` is its ID if it has been loaded, so that it doesn't vouch for itself.
    """

    stored: str | None
    study: str | None
    cells: tuple[FieldValue | None, ...]


@dataclass(frozen=True, slots=True)
class Finding:
    """`beside` has the three term cells, and `candidates` other terms, each as its ID and label.

    `filled` is the text that was put into an empty cell. `suggestions` come with their scores.
    """

    beside: tuple[str, str, str] = ("", "", "")
    unlinked: bool = False
    candidates: tuple[str, ...] = ()
    invalid: str | None = None
    unlikely: str | None = None
    suggestions: tuple[tuple[str, float], ...] = ()
    filled: str | None = None


def findings(
    graph: KnowledgeGraph, rows: Sequence[Asked], template: str, fill: float | None
) -> list[tuple[Finding, ...]]:
    return list(map(_Reviewer(graph, template, fill).row, rows))


class _Reviewer:
    def __init__(self, graph: KnowledgeGraph, template: str, fill: float | None) -> None:
        self._graph, self._fill, self._linker = graph, fill, graph.linker()
        self._template = graph.tables.get(template).template
        self._fields = {field.name: field for field in self._template.fields}
        self._separators = {field.name: field.separator for field in self._fields.values() if field.separator}
        self._linked, self._candidates = cache(self._link), cache(self._search)

    def row(self, row: Asked) -> tuple[Finding, ...]:
        by_field: dict[str, dict[int, FieldValue]] = defaultdict(dict)
        for at, cell in enumerate(row.cells):
            if cell:
                by_field[cell.field][at] = cell
        found = [Finding()] * len(row.cells)
        try:
            context = [part for cell in row.cells if cell for part in self._parts(cell)]
            reviews = self._graph.review(
                self._template.name, context, row.study, fields=list(by_field), record=row.stored
            )
            for review in reviews:
                for at, finding in self._field(review, by_field[review.field]).items():
                    found[at] = finding
        except (InvalidInput, LimitExceeded, NotFound) as error:
            found[0] = Finding(invalid=f"The row was not reviewed. {error}")
        return tuple(found)

    def _field(self, review: FieldReview, cells: dict[int, FieldValue]) -> dict[int, Finding]:
        """Of several columns of one field, the first stands for it when all are empty."""
        field = self._fields[review.field]
        suggestions = tuple((each.value, each.score) for each in review.suggestions)
        filled = {at: cell for at, cell in cells.items() if self._parts(cell)}
        if not filled:
            return {at: self._empty(field, suggestions) for at in list(cells)[:1]}
        distinct = {p.value.strip().casefold() or p.term: p for c in filled.values() for p in self._parts(c)}
        invalid = _fault(field, list(distinct.values()))
        named = [at for at, cell in filled.items() if self._holds(cell, review.value or "")] or list(filled)
        listed, found = allowed(self._linker.terms, field.binding).options, {}
        for at, cell in filled.items():
            values = self._linked(cell)
            waiting = [each for each in values if each.pool and not each.term and each.linked_by != CURATOR]
            is_unlisted = any(each.pool not in listed for each in waiting)
            found[at] = Finding(
                term_cells(self._linker.terms, values),
                is_unlisted and offers_terms(field.binding),
                self._candidates(cell) if offers_terms(field.binding) and len(values) == 1 else (),
                invalid or (_only_listed(field) if is_unlisted else None),
                review.reason if review.unlikely and at in named else None,
                suggestions if at in named and any(each.pool for each in values) else (),
            )
        return found

    def _empty(self, field: Field, suggestions: tuple[tuple[str, float], ...]) -> Finding:
        if self._fill is not None and suggestions and suggestions[0][1] >= self._fill:
            value = FieldValue(field.name, suggestions[0][0])
            if not _fault(field, [value]):
                beside = term_cells(self._linker.terms, self._linked(value))
                return Finding(beside, suggestions=suggestions, filled=value.value)
        return Finding(invalid=_fault(field, []), suggestions=suggestions)

    def _parts(self, cell: FieldValue) -> list[FieldValue]:
        return list(split_values([cell], self._separators)) if cell.term or cell.value.strip() else []

    def _link(self, cell: FieldValue) -> list[Value]:
        field, terms = self._fields[cell.field], self._linker.terms
        return [
            self._linker.value(self._template.name, field, part.value, part.term and terms.iri(part.term))
            for part in self._parts(cell)
        ]

    def _search(self, cell: FieldValue) -> tuple[str, ...]:
        if not self._linked(cell)[0].pool:
            return ()
        value = UnlinkedValue(self._template.name, cell.field, cell.value, 1)
        return tuple(
            f"{m.term.id} {m.term.label}" for m in self._graph.curation.candidates(value, _CANDIDATES)
        )

    def _holds(self, cell: FieldValue, shown: str) -> bool:
        terms = self._linker.terms
        names = (terms.label(each.term) if each.term else each.text for each in self._linked(cell))
        return any(option_key(name or "") == option_key(shown) for name in names)


def _fault(field: Field, values: list[FieldValue]) -> str | None:
    try:
        constraints.check(replace(field, multiple=True) if field.inferred else field, values)
    except InvalidInput as error:
        return str(error)
    return None


def _only_listed(field: Field) -> str | None:
    """Where a field has only a list of texts, no curator's link could mend another."""
    if not field.binding or offers_terms(field.binding):
        return None
    listed = [option.value for option in field.binding.options]
    return f"The field {field.name!r} takes one of: {', '.join(listed[:12])}{', …' * (len(listed) > 12)}."
