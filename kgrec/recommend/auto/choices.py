"""What a field can offer: the values in its index, and what its binding allows besides."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np

from kgrec.model.records import Constraints, Field
from kgrec.model.terms import IS_A_OR_PART_OF
from kgrec.recommend.auto.cells import TIE, Cells
from kgrec.recommend.auto.clues import Name, Reader, name, term_of
from kgrec.recommend.auto.completer import Completer
from kgrec.recommend.auto.index import FieldIndex
from kgrec.records.bindings import allowed
from kgrec.records.table import Value
from kgrec.terms.search import Hit
from kgrec.terms.source import NameKind
from kgrec.text.normalise import key

_MOSTLY_LINKED = 0.8


class Candidate(NamedTuple):
    """`number` is the value's in the index, or -1; and then `text` is what to show."""

    pool: str
    name: Name
    number: int
    term: str | None
    text: str = ""


class Choices:
    def __init__(self, field: Field, index: FieldIndex, reader: Reader) -> None:
        self.field = field
        self.index = index
        self.reader = reader
        self.terms = reader.terms
        self.allowed = allowed(self.terms, field.binding)
        self.term_count = int(np.count_nonzero(self.allowed.mask)) if field.binding else 0
        self.has_terms = self.term_count > 0
        self._takes_any_text = not self.allowed.is_closed and field.constraints == Constraints(
            required=field.constraints.required, max_count=field.constraints.max_count
        )
        self.named = lru_cache(20_000)(self._named)
        self.of_value = lru_cache(20_000)(self._of_value)
        self._unused = lru_cache(20_000)(self._unused_term)
        self._completer = Completer()
        self._completed = 0
        self.refresh()

    @classmethod
    def of(cls, field: Field, cells: Cells, rows: np.ndarray) -> Self:
        """From these rows of a table."""
        index, reader = FieldIndex(field.name), cells.reader
        options = [
            Value(field.name, text, None, term or pool, term)
            for pool, (text, term) in allowed(reader.terms, field.binding).options.items()
        ]
        index.list_options(reader, options)
        index.fill(cells, rows)
        return cls(field, index, reader)

    def refresh(self) -> None:
        """Call it when the index has changed."""
        index = self.index
        mass, studies = np.maximum(index.column("mass"), 0).round(6), index.column("studies")
        self.offered = index.column("listed") | ((studies > 0) & (not self.allowed.is_closed))
        self.standing = np.log((mass + 0.02) * (studies + 0.1))
        self.popular = self.strongest(self.standing + 100, self.offered, 8)
        self.linked = float(mass @ index.column("linked") + self.has_terms) / (index.studies + 1)
        self.novelty = (float(mass[studies == 1].sum()) + 1) / (
            index.studies + 2
        )  # Good and Turing's estimate.

    @property
    def takes_any_text(self) -> bool:
        """A bound field does so only where many of its records have text that is no term."""
        return self._takes_any_text and (not self.field.binding or self.linked < _MOSTLY_LINKED)

    def strongest(self, scores: np.ndarray, among: np.ndarray, count: int) -> list[int]:
        """The values with the highest positive scores within a mask, in no order."""
        numbers = (among & (scores > 0)).nonzero()[0]
        if len(numbers) > count:
            untied = scores[numbers] * (1 + TIE * self.index.values["lot"][numbers])
            numbers = numbers[untied.argpartition(-count)[-count:]]
        found: list[int] = numbers.tolist()
        return found

    def offers(self, pool: str | None) -> bool:
        number = self.index.numbers.get(pool or "")
        return number is not None and bool(self.offered[number])

    def of_given(self, value: Value) -> Candidate:
        if self.offers(value.pool):
            return self.of_value(self.index.numbers[value.pool or ""])
        return Candidate(
            value.pool or "", self.reader.name(value), -1, term_of(value), self.reader.label(value)
        )

    def of_term(self, number: int) -> Candidate:
        iri = self.terms.iris[number]
        return self.of_value(self.index.numbers[iri]) if self.offers(iri) else self._unused(number)

    def fits(self, typed: list[str]) -> np.ndarray:
        """How well each value fits what was typed."""
        if self._completed < len(self.index.pools):
            self._completer.add(self._names(range(self._completed, len(self.index.pools))))
            self._completed = len(self.index.pools)
        return self._completer.fits(typed, self.offered)

    def search(self, typed: list[str], limit: int) -> list[Hit]:
        return self.terms.names.search(" ".join(typed), limit, self._allowed_names) if self.has_terms else []

    @cached_property
    def broadest(self) -> list[int]:
        """The allowed terms with the most children: somewhere to start when nothing else is known."""
        numbers = self.allowed.mask.nonzero()[0]
        children = sum(np.diff(self.terms.hierarchy.down[each].starts)[numbers] for each in IS_A_OR_PART_OF)
        return list(map(int, numbers[np.argsort(-children, kind="stable")[:2000]]))

    @cached_property
    def _allowed_names(self) -> np.ndarray:
        return np.asarray(self.allowed.mask[self.terms.names.owners])

    def _named(self, words: str) -> list[tuple[int, NameKind]]:
        """The allowed terms that have this name, or its singular."""
        hits = self.terms.names.exact(words) or (
            self.terms.names.exact(words[:-1]) if words[-1] == "s" else []
        )
        return [(hit.owner, hit.kind) for hit in hits if self.allowed.mask[hit.owner]][:3]

    def _of_value(self, number: int) -> Candidate:
        return Candidate(
            self.index.pools[number], name(self.index.keys[number]), number, self.index.terms[number]
        )

    def _unused_term(self, number: int) -> Candidate:
        term = self.terms.at(number)
        return Candidate(term.iri, name(key(term.label or "")), -1, term.iri, term.label or term.id)

    def _names(self, values: range) -> Iterator[tuple[int, str, bool]]:
        for value in values:
            yield value, self.index.keys[value], False
            if term := self.index.terms[value]:
                yield from ((value, key(text), False) for text in self.index.spellings[value])
                if (number := self.terms.number(term)) is not None:
                    yield from ((value, each.key, True) for each in self.terms.entry(number).names)
