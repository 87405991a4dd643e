"""What the records say about one field.

The unit is a group: the records of one study that have one value. Counting groups keeps a study of 4,000
samples from outvoting 400 small ones. A record without a study is a study of its own.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from kgrec.recommend.arrays import distinct, pair
from kgrec.recommend.auto.cells import NO_STUDY, Cells, Counts, lots
from kgrec.recommend.auto.clues import Reader, name, term_of
from kgrec.recommend.auto.postings import Postings
from kgrec.records.table import Value

# Every record is counted. A load reads clues from this many of a group's, or from its part of this many
# records if that is more, and from about this many cells in all.
_DESCRIBED_IN_GROUP, _DESCRIBED_RECORDS, _DESCRIBED_CELLS = 40, 5_000, 400_000
# Of a field such as a title, whose values hardly ever repeat, a sample tells as much as all.
_FREE_TEXT_KEPT = 4_000
_POWER = 0.75
_GROUP_COLUMNS = {
    **dict.fromkeys(("study", "value", "lot", "records", "described", "clues"), np.int32),
    **dict.fromkeys(("weight", "length"), np.float32),
}
_VALUE_COLUMNS = {
    **dict.fromkeys(("lot", "records", "studies", "loose"), np.int32),
    "mass": np.float64,
    **dict.fromkeys(("listed", "linked"), np.bool_),
}


def _columns(types: Mapping[str, type]) -> dict[str, np.ndarray]:
    return {name: np.zeros(0, kind) for name, kind in types.items()}


def _grown(column: np.ndarray, size: int) -> np.ndarray:
    room = size + size // 16 - len(column)
    return np.concatenate([column, np.zeros(room, column.dtype)]) if len(column) < size else column


@dataclass(eq=False)
class FieldIndex:
    """`values` and `groups` are columns, with room to grow. Rows and studies are numbered as in the table.

    A group's `weight` is its share of its study's records to the power 0.75, and its `length` is how many clues
    its `described` records have on average. A value's `mass` is the sum of its groups' shares, and its `loose`
    records have no study.
    """

    name: str
    free_text: bool = False
    pools: list[str] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    terms: list[str | None] = field(default_factory=list)
    spellings: list[dict[str, int]] = field(default_factory=list)
    aliases: list[tuple[int, str]] = field(default_factory=list)  # Each term's spellings, as they came.
    values: dict[str, np.ndarray] = field(default_factory=lambda: _columns(_VALUE_COLUMNS))
    groups: dict[str, np.ndarray] = field(default_factory=lambda: _columns(_GROUP_COLUMNS))
    group_count: int = 0
    studies: int = 0
    loose_records: int = 0
    described: np.ndarray = field(default_factory=lambda: np.zeros(0, np.bool_))  # By row.
    postings: Postings = field(default_factory=Postings)
    having: dict[int, list[int]] = field(default_factory=dict)  # By word: the values that have it.
    usage: dict[int, int] = field(default_factory=dict)  # By word or shape: the groups whose value has it.

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {pool: number for number, pool in enumerate(self.pools)}

    def column(self, name: str) -> np.ndarray:
        return self.values[name][: len(self.pools)]

    def groups_of(self, study: int) -> np.ndarray:
        """Those that have lost their records included."""
        return np.asarray((self.groups["study"][: self.group_count] == study).nonzero()[0])

    def list_options(self, reader: Reader, options: Sequence[Value]) -> None:
        numbers = self._number_values(reader, options)
        self.values["listed"][numbers] = True
        for number, option in zip(numbers.tolist(), options, strict=True):
            if not self.spellings[number]:
                self._spell(option, 1 << 40)  # No record's spelling outweighs the list's.

    def fill(self, cells: Cells, rows: np.ndarray) -> None:
        """Add the first rows, of which there may be too many to read them all."""
        _, numbers = cells.of_field(rows, self.name)
        self.free_text = (
            len(rows) > _FREE_TEXT_KEPT and Counts(len(numbers), len(distinct(numbers))).is_free_text
        )
        if self.free_text:
            rows = rows[cells.record_lots(rows).argsort()[:_FREE_TEXT_KEPT]]
        self.add(cells, rows, sample=True)

    def add(self, cells: Cells, rows: np.ndarray, sample: bool = False) -> None:
        """With `sample`, only some of the rows are read for clues."""
        sample = sample and not self.free_text
        self.described = _grown(self.described, len(cells.table.ids))
        self.described[rows] = not sample
        self.change(cells, rows, 1, sample)

    def change(self, cells: Cells, rows: np.ndarray, sign: int, sample: bool = False) -> None:
        """With a sign of -1, take back rows that were added."""
        rows, numbers = cells.of_field(rows[self.described[rows]] if self.free_text else rows, self.name)
        if not len(rows):
            return
        used = distinct(numbers)
        places, stored = used.searchsorted(numbers), [cells.table.values[number] for number in used.tolist()]
        values = self._number_values(cells.reader, stored)[places]
        once = np.unique(pair(rows, values), return_index=True)[1]
        for value, count in zip(stored, np.bincount(places[once], minlength=len(used)).tolist(), strict=True):
            self._spell(value, sign * count)
        rows, numbers, studies = rows[once], numbers[once], cells.studies(rows[once])
        groups, siblings = self._number_groups(cells, studies, values[once])
        self._count(groups, siblings, sign)
        if sample:
            self.described[self._sample(cells, rows, groups)] = True
        read = self.described[rows].nonzero()[0]
        read = read[groups[read].argsort()]
        self._describe(cells, rows[read], numbers[read], groups[read], sign)

    @contextmanager
    def without(self, cells: Cells, row: int) -> Iterator[None]:
        """Afterwards all is exactly as before. Putting the row back would reorder postings and round sums."""
        rows, numbers = cells.of_field(np.array([row]), self.name)
        pools = {cells.table.values[number].pool for number in numbers.tolist()}
        spellings = {
            n: dict(self.spellings[n]) for pool in pools if (n := self.numbers.get(pool or "")) is not None
        }
        in_study = self.groups_of(int(cells.studies(rows)[0])).tolist()
        before = self.values, self.groups, self.usage, self.studies, self.loose_records
        self.values, self.groups = ({name: c.copy() for name, c in each.items()} for each in before[:2])
        self.usage = dict(self.usage)
        try:
            with self.postings.restored([g for g in in_study if self.groups["value"].item(g) in spellings]):
                self.change(cells, np.array([row]), -1)
                yield
        finally:
            self.values, self.groups, self.usage, self.studies, self.loose_records = before
            for number, counts in spellings.items():
                self.spellings[number] = counts

    def _spell(self, value: Value, count: int) -> None:
        number, text = self.numbers[value.pool or ""], value.text.strip()
        spellings = self.spellings[number]
        if self.terms[number] and text not in spellings:
            self.aliases.append((number, text))
        spellings[text] = spellings.get(text, 0) + count
        if spellings[text] <= 0:
            del spellings[text]

    def _number_values(self, reader: Reader, values: Sequence[Value]) -> np.ndarray:
        before = len(self.pools)
        for value in values:
            if value.pool is not None and value.pool not in self.numbers:
                number = self.numbers[value.pool] = len(self.pools)
                self.pools.append(value.pool)
                self.keys.append(reader.key(value))
                self.terms.append(term_of(value))
                self.spellings.append({})
                for word in name(self.keys[-1]).words:
                    self.having.setdefault(word, []).append(number)
        if (size := len(self.pools)) > before:
            self.values = {title: _grown(column, size) for title, column in self.values.items()}
            self.values["lot"][before:size] = lots(self.pools[before:])
            self.values["linked"][before:size] = [term is not None for term in self.terms[before:]]
        return np.array([self.numbers[value.pool or ""] for value in values], np.int64)

    def _number_groups(
        self, cells: Cells, studies: np.ndarray, values: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The group of each study and value, and all groups of those studies.

        New groups are numbered by lot, so that any run of a clue's postings is a fair sample.
        """
        first, asked = self.group_count, pair(studies, values)
        siblings = np.isin(self.groups["study"][:first], distinct(studies)).nonzero()[0]
        known, wanted = pair(self.groups["study"][siblings], self.groups["value"][siblings]), distinct(asked)
        if len(new := np.setdiff1d(wanted, known, assume_unique=True)):
            drawn = cells.study_lots(new >> 32) ^ self.values["lot"][new & 0xFFFFFFFF]
            new, self.group_count = new[drawn.argsort()], first + len(new)
            self.groups = {title: _grown(column, self.group_count) for title, column in self.groups.items()}
            for column, found in ("study", new >> 32), ("value", new & 0xFFFFFFFF), ("lot", np.sort(drawn)):
                self.groups[column][first : self.group_count] = found
            siblings, known = np.append(siblings, np.arange(first, self.group_count)), np.append(known, new)
        order = known.argsort()
        return siblings[order][known[order].searchsorted(asked)], siblings[order]

    def _sample(self, cells: Cells, rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """One record of every group, then a second one, and so on within the budget."""
        order = pair(groups, cells.record_lots(rows)).argsort()
        ranks = np.arange(len(order)) - groups[order].searchsorted(groups[order])
        most = np.count_nonzero(ranks < max(_DESCRIBED_IN_GROUP, _DESCRIBED_RECORDS // self.group_count))
        chosen = rows[order[ranks.argsort(kind="stable")[:most]]]
        return np.asarray(chosen[: cells.sizes(chosen).cumsum().searchsorted(_DESCRIBED_CELLS) + 1])

    def _count(self, groups: np.ndarray, siblings: np.ndarray, sign: int) -> None:
        """The studies of the `siblings` are taken back whole, and added again as they now are."""
        studies, values, before = (self.groups[column][siblings] for column in ("study", "value", "records"))
        np.add.at(self.groups["records"], groups, np.int32(sign))
        after, places = self.groups["records"][siblings], np.append(0, studies[1:] != studies[:-1]).cumsum()
        for records, direction in (before, -1), (after, 1):
            sizes = np.bincount(places, records)
            shares = records / np.maximum(sizes, 1)[places]
            np.add.at(self.values["mass"], values, direction * shares)
            self.studies += direction * int(np.count_nonzero(sizes))
        self.groups["weight"][siblings] = shares**_POWER
        loose, turned = (after - before) * (studies >= NO_STUDY), values[(after > 0) != (before > 0)]
        np.add.at(self.values["records"], values, after - before)
        np.add.at(self.values["loose"], values, loose)
        self.loose_records += int(loose.sum())
        for value, count in zip(
            *(each.tolist() for each in np.unique(turned, return_counts=True)), strict=True
        ):
            self.values["studies"][value] += sign * count
            read = name(self.keys[value])
            for clue in (*read.words, read.shape):
                self.usage[clue] = self.usage.get(clue, 0) + sign * count

    def _describe(
        self, cells: Cells, rows: np.ndarray, targets: np.ndarray, groups: np.ndarray, sign: int
    ) -> None:
        """`groups` are in order, and `targets` are the numbers of the rows' values in this field."""
        columns, touched = self.groups, distinct(groups)
        owners, numbers = cells.context(rows)
        others = numbers != targets[owners]
        clues, ends = (
            cells.clues(numbers[others]),
            groups[owners[others]].searchsorted(touched, "right").tolist(),
        )
        values = columns["value"][touched].tolist()
        for group, value, start, end in zip(touched.tolist(), values, [0, *ends], ends, strict=False):
            self.postings.change(group, frozenset(name(self.keys[value]).words), clues[start:end], sign)
        np.add.at(columns["described"], groups, np.int32(sign))
        np.add.at(columns["clues"], groups[owners[others]], sign * np.fromiter(map(len, clues), np.int32))
        columns["length"][touched] = columns["clues"][touched] / np.maximum(columns["described"][touched], 1)
