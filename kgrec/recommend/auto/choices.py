"""What a field can offer: the values in its index, and what its binding allows besides."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from kgrec.model.records import Constraints, Field
from kgrec.model.terms import IS_A_OR_PART_OF, Term
from kgrec.recommend.auto.candidates import Candidate
from kgrec.recommend.auto.cells import TIE, Cells
from kgrec.recommend.auto.clues import Reader, name, term_of
from kgrec.recommend.auto.completer import Completer
from kgrec.recommend.auto.index import FieldIndex
from kgrec.recommend.showing import commonest, counted, shown
from kgrec.records.bindings import allowed
from kgrec.records.table import Value
from kgrec.terms.search import Hit
from kgrec.terms.source import NameKind
from kgrec.text.normalise import key

_MOSTLY_LINKED = 0.8
_QUICK_NAMES = 200
_REMEMBERED = 4_000


class Choices:
    """`wholes` finds values by their spelling without spaces, or their initials. `weight` is that of all the groups."""

    def __init__(self, field: Field, index: FieldIndex, reader: Reader) -> None:
        self.field = field
        self.index = index
        self.reader = reader
        self.terms = reader.terms
        self.allowed = allowed(self.terms, field.binding)
        self.term_count = int(np.count_nonzero(self.allowed.mask)) if field.binding else 0
        self.has_terms = self.term_count > 0
        self._is_open = not self.allowed.is_closed and field.constraints == Constraints(
            required=field.constraints.required, max_count=field.constraints.max_count
        )
        self.wholes: dict[str, list[int]] = {}
        self._named = lru_cache(_REMEMBERED)(self._with_name)
        self.search = lru_cache(_REMEMBERED // 4)(self._search)
        self._completer = Completer()
        self._completed = self._aliased = self._spelled = 0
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
        """Call it when the index has changed. Arrays by value end with a zero, for a value that it lacks."""
        index, remembered = self.index, lru_cache(_REMEMBERED)
        self.of_value, self.of_term = remembered(self._of_value), remembered(self._of_term)
        self.of_study, self.counts = remembered(self._of_study), remembered(index.postings.counts)
        self.shown = remembered(self._shown)
        for number in range(self._spelled, len(index.pools)):
            read = name(index.keys[number])
            for spelling in read.whole, *read.acronyms[:1]:
                self.wholes.setdefault(spelling, []).append(number)
        self._spelled = len(index.pools)

        mass, studies, lot, listed, linked = (
            np.concatenate([index.column(title), [False]])
            for title in ("mass", "studies", "lot", "listed", "linked")
        )
        self.mass = mass = mass.round(9) * (studies > 0)
        self.weight = float(index.groups["weight"].sum(dtype=float))
        self.records = int(index.column("records").sum())
        self.offered = listed | ((studies > 0) & (not self.allowed.is_closed))
        self.untied = 1 + TIE * lot
        self.trust = ((studies + 0.3) / (studies + 1.3)) ** 2 * self.untied * self.offered
        share = (float(mass @ linked) + self.has_terms) / (index.studies + 1)
        # Good and Turing's estimate of the chance of a new value.
        self.novelty = (float(mass @ (studies == 1)) + 1) / (index.studies + 2)
        # A bound field takes any text only where many of its records have text that is no term.
        self.takes_any_text = self._is_open and (not self.field.binding or share < _MOSTLY_LINKED)
        loose = index.loose_records / max(index.studies, 1)
        self.traits = self.novelty, index.studies, loose, self.has_terms, self.allowed.is_closed, share

    @property
    def is_ready_for_typing(self) -> bool:
        return len(self.index.pools) - self._completed < _QUICK_NAMES

    def offers(self, pool: str | None) -> bool:
        number = self.index.numbers.get(pool or "")
        return number is not None and self.offered.item(number)

    def of_given(self, value: Value) -> Candidate:
        if self.offers(value.pool):
            return self.of_value(self.index.numbers[value.pool or ""])
        return Candidate.of(
            self.index, value.pool or "", self.reader.key(value), term_of(value), self.reader.label(value)
        )

    def named(self, words: str) -> list[tuple[int, NameKind]]:
        """The allowed terms that have this name, or its singular."""
        if not self.has_terms:
            return []
        words = words if words in self.reader.names else words.removesuffix("s")
        return self._named(words) if words in self.reader.names else []

    def fits(self, typed: list[str]) -> np.ndarray:
        """How well each value fits what was typed."""
        index = self.index
        if (self._completed, self._aliased) != (sizes := (len(index.pools), len(index.aliases))):
            aliases = ((value, key(text), False) for value, text in index.aliases[self._aliased :])
            self._completer.add([*self._names(range(self._completed, sizes[0])), *aliases])
            self._completed, self._aliased = sizes
        return self._completer.fits(typed, self.offered)

    @cached_property
    def broadest(self) -> list[int]:
        """The allowed terms with the most children: somewhere to start when nothing else is known."""
        numbers = self.allowed.mask.nonzero()[0]
        children = sum(np.diff(self.terms.hierarchy.down[each].starts)[numbers] for each in IS_A_OR_PART_OF)
        return list(map(int, numbers[np.argsort(-children, kind="stable")[:2000]]))

    @cached_property
    def _allowed_names(self) -> np.ndarray:
        return np.asarray(self.allowed.mask[self.terms.names.owners])

    def _search(self, typed: str, limit: int) -> list[Hit]:
        return self.terms.names.search(typed, limit, self._allowed_names) if self.has_terms else []

    def _with_name(self, words: str) -> list[tuple[int, NameKind]]:
        return [
            (hit.owner, hit.kind) for hit in self.terms.names.exact(words) if self.allowed.mask[hit.owner]
        ][:3]

    def _of_value(self, number: int) -> Candidate:
        index = self.index
        return Candidate.of(index, index.pools[number], index.keys[number], index.terms[number], "", number)

    def _of_term(self, number: int) -> Candidate:
        if self.offers(iri := self.terms.iris[number]):
            return self.of_value(self.index.numbers[iri])
        term = self.terms.at(number)
        return Candidate.of(self.index, iri, key(term.label or ""), iri, term.label or term.id)

    def _of_study(self, study: int) -> tuple[dict[int, int], dict[int, int]]:
        """The group of each of the study's values, and its records."""
        columns, groups = self.index.groups, self.index.groups_of(study)
        groups = groups[columns["records"].take(groups) > 0]
        values, records = columns["value"].take(groups).tolist(), columns["records"].take(groups).tolist()
        return dict(zip(values, groups.tolist(), strict=True)), dict(zip(values, records, strict=True))

    def _shown(self, number: int, text: str, iri: str | None) -> tuple[str, Term | None, int, int, str]:
        """A candidate's text and term; the records and studies that have it, and the same in words."""
        index, records, studies, loose = self.index, 0, 0, 0
        if number >= 0:
            text, records = commonest(index.spellings[number]), index.values["records"].item(number)
            loose = index.values["loose"].item(number)
            studies = index.values["studies"].item(number) - loose
        text, term = shown(self.terms, self.field, text, iri)
        if records:
            return text, term, records, studies, _usage(records - loose, studies, loose)
        return text, term, 0, 0, "Allowed, and not used yet" if term or number >= 0 else "Not used yet"

    def _names(self, values: range) -> Iterator[tuple[int, str, bool]]:
        for value in values:
            yield value, self.index.keys[value], False
            if (term := self.index.terms[value]) and (number := self.terms.number(term)) is not None:
                yield from ((value, each.key, True) for each in self.terms.entry(number).names)


def _usage(records: int, studies: int, loose: int) -> str:
    if not studies:
        return f"In {counted(loose, 'record')}"
    others = f"{counted(loose, 'record')} without a study and " if loose else ""
    return f"In {others}{counted(records, 'record')} of {counted(studies, 'study', 'studies')}"
