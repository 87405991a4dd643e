"""What the records say about one field.

The unit is a group: the records of one study that have one value. Counting groups keeps a study of 4,000
samples from outvoting 400 small ones. A record without a study is a study of its own.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from kgrec.recommend.arrays import pair
from kgrec.recommend.auto.cells import NO_STUDY, Cells, Counts, lots
from kgrec.recommend.auto.clues import Reader, name, term_of
from kgrec.recommend.auto.tally import Tally
from kgrec.records.table import Value

# Every record is counted. Clues are read from this many of a group's, and from about this many cells in all.
_DESCRIBED_IN_GROUP, _DESCRIBED_CELLS = 100, 600_000
# Of a field such as a title, whose values hardly ever repeat, a sample tells as much as all.
_FREE_TEXT_KEPT = 4_000
_GROUP_COLUMNS = {
    **dict.fromkeys(("study", "value", "lot", "records", "described", "clues", "echoes"), np.int32),
    "share": np.float32,
}
_VALUE_COLUMNS = {
    **dict.fromkeys(("lot", "records", "studies", "loose", "words"), np.int32),
    "mass": np.float64,
    **dict.fromkeys(("listed", "linked"), np.bool_),
}


def _columns(types: Mapping[str, type]) -> dict[str, np.ndarray]:
    return {name: np.zeros(0, kind) for name, kind in types.items()}


def _make_room(columns: dict[str, np.ndarray], size: int) -> None:
    for title, column in columns.items():
        if len(column) < size:
            columns[title] = np.concatenate([column, np.zeros(size + size // 16 - len(column), column.dtype)])


@dataclass(eq=False)
class FieldIndex:
    """`values` and `groups` are columns, with room to grow. Rows and studies are numbered as in the table.

    A group's `share` is of its study's records, and a value's `mass` is the sum of its groups' shares. Its
    `loose` records have no study. An echo
    is a clue that is also a word of the group's value; or that a field is filled, where it has all those words.
    """

    name: str
    free_text: bool = False
    pools: list[str] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    terms: list[str | None] = field(default_factory=list)
    spellings: list[dict[str, int]] = field(default_factory=list)
    values: dict[str, np.ndarray] = field(default_factory=lambda: _columns(_VALUE_COLUMNS))
    groups: dict[str, np.ndarray] = field(default_factory=lambda: _columns(_GROUP_COLUMNS))
    group_count: int = 0
    studies: int = 0
    loose_records: int = 0
    group_numbers: Tally = field(default_factory=Tally)  # (study, value): the group's number + 1
    described: Tally = field(default_factory=Tally)  # (group, row): its clues were read
    postings: Tally = field(default_factory=Tally)  # (clue, 2 × group + echo): records
    names: Tally = field(default_factory=Tally)  # (word, whole name or acronym, value)
    usage: Tally = field(default_factory=Tally)  # (word or shape, 0): groups whose value has it

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {pool: number for number, pool in enumerate(self.pools)}

    def column(self, name: str) -> np.ndarray:
        return self.values[name][: len(self.pools)]

    def groups_of(self, studies: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The studies' groups that have records, and for each the place of its study."""
        found, _ = self.group_numbers.under(studies)
        live = self.groups["records"][found.counts - 1] > 0
        return found.counts[live] - 1, found.which[live]

    def list_options(self, reader: Reader, options: Sequence[Value]) -> None:
        numbers = self._number_values(reader, options)
        self.values["listed"][numbers] = True
        for number, option in zip(numbers.tolist(), options, strict=True):
            self.spellings[number].setdefault(
                option.text, 1 << 40
            )  # No record's spelling outweighs the list's.

    def fill(self, cells: Cells, rows: np.ndarray) -> None:
        """Add the first rows, of which there may be too many to read them all."""
        _, numbers = cells.of_field(rows, self.name)
        self.free_text = (
            len(rows) > _FREE_TEXT_KEPT and Counts(len(numbers), len(np.unique(numbers))).is_free_text
        )
        if self.free_text:
            rows = rows[cells.record_lots(rows).argsort()[:_FREE_TEXT_KEPT]]
        self.change(cells, rows, 1, sample=not self.free_text)

    def change(self, cells: Cells, rows: np.ndarray, sign: int, sample: bool = False) -> bool:
        """Add rows, or with a sign of -1 take them back. Says whether any of them has the field."""
        rows, numbers = cells.of_field(rows, self.name)
        if not len(rows):
            return False
        distinct, places = np.unique(numbers, return_inverse=True)
        stored = [cells.table.values[number] for number in distinct.tolist()]
        values = self._number_values(cells.reader, stored)[places]
        once = np.unique(pair(rows, values), return_index=True)[1]
        groups = self._number_groups(cells, rows[once], values[once])
        read = self._sample(cells, rows[once], groups) if sample else np.arange(len(once))
        records = pair(groups[read], rows[once[read]])
        if sign < 0:
            known = self.described.get(records) > 0
            read, records = read[known], records[known]
            if self.free_text:
                once, groups, read = once[read], groups[read], np.arange(len(read))
        for number, count in enumerate(np.bincount(places[once]).tolist()):
            self._spell(stored[number], sign * count)
        self._count(groups, sign)
        self.described.add(records, sign)
        self._describe(cells, rows[once[read]], numbers[once[read]], groups[read], sign)
        return True

    def _spell(self, value: Value, count: int) -> None:
        spellings, text = self.spellings[self.numbers[value.pool or ""]], value.text.strip()
        spellings[text] = spellings.get(text, 0) + count
        if spellings[text] <= 0:
            del spellings[text]

    def _number_values(self, reader: Reader, values: Sequence[Value]) -> np.ndarray:
        before, entries, sizes = len(self.pools), [], []
        for value in values:
            if value.pool is not None and value.pool not in self.numbers:
                number = self.numbers[value.pool] = len(self.pools)
                read = reader.name(value)
                self.pools.append(value.pool)
                self.keys.append(read.key)
                self.terms.append(term_of(value))
                self.spellings.append({})
                entries += [clue << 32 | number for clue in {*read.words, read.whole, *read.acronyms}]
                sizes.append(len(read.words))
        if sizes:
            _make_room(self.values, len(self.pools))
            self.values["words"][before : len(self.pools)] = sizes
            self.values["lot"][before : len(self.pools)] = lots(self.pools[before:])
            self.values["linked"][before : len(self.pools)] = [
                term is not None for term in self.terms[before:]
            ]
            self.names.add(np.array(entries), 1)
        return np.array([self.numbers[value.pool or ""] for value in values], np.int64)

    def _number_groups(self, cells: Cells, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        """New groups are numbered by lot, so that the first postings of a clue are a fair sample."""
        keys, places = np.unique(pair(cells.studies(rows), values), return_inverse=True)
        numbers = self.group_numbers.get(keys).astype(np.int64) - 1
        if len(new := (numbers < 0).nonzero()[0]):
            studies, values = np.divmod(keys[new], 1 << 32)
            drawn = cells.study_lots(studies) ^ self.values["lot"][values]
            numbers[new[drawn.argsort()]] = np.arange(self.group_count, self.group_count + len(new))
            self.group_count += len(new)
            _make_room(self.groups, self.group_count)
            for column, found in ("study", studies), ("value", values), ("lot", drawn):
                self.groups[column][numbers[new]] = found
            self.group_numbers.add(keys[new], numbers[new] + 1)
        return np.asarray(numbers[places])

    def _sample(self, cells: Cells, rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """The places of one record of every group, then of a second one, and so on within the budget."""
        order = pair(groups, cells.record_lots(rows)).argsort()
        ranks = np.arange(len(order)) - groups[order].searchsorted(groups[order])
        order = order[ranks.argsort(kind="stable")[: np.count_nonzero(ranks < _DESCRIBED_IN_GROUP)]]
        return order[: cells.sizes(rows[order]).cumsum().searchsorted(_DESCRIBED_CELLS) + 1]

    def _count(self, groups: np.ndarray, sign: int) -> None:
        columns = self.groups
        touched, times = np.unique(groups, return_counts=True)
        studies, values = np.unique(columns["study"][touched]), columns["value"][touched]
        self._weigh(studies, -1)
        was_live = columns["records"][touched] > 0
        columns["records"][touched] += sign * times
        self._weigh(studies, 1)
        np.add.at(self.values["records"], values, sign * times)
        loose = times * (columns["study"][touched] >= NO_STUDY)
        np.add.at(self.values["loose"], values, sign * loose)
        self.loose_records += sign * int(loose.sum())
        if len(turned := values[was_live != (columns["records"][touched] > 0)]):
            distinct, counts = np.unique(turned, return_counts=True)
            self.values["studies"][distinct] += sign * counts
            names = [name(self.keys[value]) for value in distinct.tolist()]
            clues = np.array([clue for each in names for clue in (*each.words, each.shape)])
            self.usage.add(pair(clues, 0), (sign * counts).repeat(self.values["words"][distinct] + 1))

    def _weigh(self, studies: np.ndarray, sign: int) -> None:
        groups, places = self.groups_of(studies)
        records = self.groups["records"][groups]
        sizes = np.bincount(places, records)
        self.groups["share"][groups] = shares = records / sizes[places]
        np.add.at(self.values["mass"], self.groups["value"][groups], sign * shares)
        self.studies += sign * int(np.count_nonzero(sizes))

    def _describe(
        self, cells: Cells, rows: np.ndarray, targets: np.ndarray, groups: np.ndarray, sign: int
    ) -> None:
        np.add.at(self.groups["described"], groups, sign)
        owners, numbers = cells.context(rows)
        others = numbers != targets[owners]
        owners, (clues, sizes) = owners[others], cells.clues(numbers[others])
        if not len(owners):
            return
        values, firsts = self.groups["value"][groups[owners]], sizes.cumsum() - sizes
        echoes = self.names.get(pair(clues, values.repeat(sizes))) > 0
        echoes[firsts] = np.add.reduceat(echoes, firsts, dtype=np.int32) >= self.values["words"][values]
        marks = np.sort(pair(clues, 2 * owners.repeat(sizes) + echoes))
        marks = marks[np.append(True, marks[1:] != marks[:-1])]  # A clue counts once in a record.
        clues, echoed, owning = marks >> 32, marks & 1, groups[(marks & 0xFFFFFFFF) >> 1]
        self.postings.add(pair(clues, 2 * owning + echoed), sign)
        np.add.at(self.groups["clues"], owning, np.int32(sign))
        np.add.at(self.groups["echoes"], owning[echoed > 0], np.int32(sign))
