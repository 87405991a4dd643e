"""A template's records in memory, as a log that only grows.

A record that is replaced or relinked is removed and appended again. So whatever is derived from a table can
note how many `values`, `ids` and `removed` it has seen, and catch up from there while the `epoch` lasts.
Only the first `base` rows are sure to come back in the same order after a restart.
"""

import threading
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from kgrec.model.records import Template
from kgrec.model.vocabulary import KGREC
from kgrec.store.journal import new_token
from kgrec.text.normalise import key

if TYPE_CHECKING:
    Ints = array[int]
else:
    Ints = array

MERGER = f"{KGREC.base}Merger"
Position = tuple[int, ...]
Cell = tuple[str, str, str | None]


class Value(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A text in a field, with the term that its record gave, and the term that it is linked to and by whom.

    Values with one `pool` count as the same value: it is the linked term's IRI, or else the normalised text,
    or None for a placeholder.
    """

    field: str
    text: str
    given: str | None
    pool: str | None
    term: str | None = None
    linked_by: str | None = None

    @property
    def cell(self) -> Cell:
        return self.field, self.text, self.given


@dataclass(eq=False)
class Table:
    """Row `n` has the values numbered `cells[starts[n]:starts[n + 1]]`, and -1 for a study if it has none.

    `uses` counts each value's cells in rows that are not removed. `given` finds the values that came with a
    term or followed a merged one, by field and then by that term or their normalised text.

    Hold `lock` while reading a table that a store is using, and copy an array before keeping it.
    """

    template: Template
    revision: int = 0
    epoch: str = field(default_factory=new_token)
    base: int = 0
    values: list[Value] = field(default_factory=list)
    uses: Ints = field(default_factory=lambda: array("i"))
    study_names: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    studies: Ints = field(default_factory=lambda: array("i"))
    revisions: Ints = field(default_factory=lambda: array("q"))
    starts: Ints = field(default_factory=lambda: array("q", [0]))
    cells: Ints = field(default_factory=lambda: array("i"))
    positions: dict[int, Sequence[Position]] = field(default_factory=dict)
    removed: list[int] = field(default_factory=list)
    given: dict[str, dict[str, list[int]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.lock = threading.RLock()

    @property
    def size(self) -> int:
        return len(self.ids) - len(self.removed)

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of each record, by ID."""
        removed = set(self.removed)
        return {id: row for row, id in enumerate(self.ids) if row not in removed}

    @cached_property
    def numbers(self) -> dict[Cell, int]:
        """The latest value of each cell, whether or not it is still in use."""
        return {value.cell: number for number, value in enumerate(self.values)}

    @cached_property
    def study_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.study_names)}

    def row(self, row: int) -> Ints:
        return self.cells[self.starts[row] : self.starts[row + 1]]

    def study(self, row: int) -> str | None:
        return self.study_names[self.studies[row]] if self.studies[row] >= 0 else None

    def placed(self, row: int) -> Iterator[tuple[Value, Position]]:
        values = [self.values[number] for number in self.row(row)]
        return zip(values, self.positions.get(row) or [()] * len(values), strict=True)

    def used(self, cell: Cell) -> Value | None:
        number = self.numbers.get(cell)
        return self.values[number] if number is not None and self.uses[number] else None

    def live(self) -> np.ndarray:
        """A mask of the rows that are not removed."""
        mask = np.ones(len(self.ids), np.bool_)
        mask[self.removed] = False
        return mask

    def holding(self, numbers: Sequence[int]) -> np.ndarray:
        """A mask of the live rows that have any of these values."""
        wanted = np.zeros(len(self.values), np.bool_)
        wanted[list(numbers)] = True
        cells = np.flatnonzero(wanted[np.asarray(self.cells)])
        mask = np.zeros(len(self.ids), np.bool_)
        mask[np.searchsorted(np.asarray(self.starts), cells, side="right") - 1] = True
        mask[self.removed] = False
        return mask

    def number(self, value: Value) -> int:
        """The value's number. If its cell was linked another way, the rows that have it are relinked."""
        self.relink([value])
        number = self.numbers.get(value.cell)
        return number if number is not None and self.values[number] == value else self._append(value)

    def put(
        self,
        id: str,
        study: str | None,
        cells: Sequence[int],
        positions: Sequence[Position] = (),
        revision: int = 0,
    ) -> None:
        self.remove(id)
        row = self.rows[id] = len(self.ids)
        if study is not None and study not in self.study_numbers:
            self.study_numbers[study] = len(self.study_names)
            self.study_names.append(study)
        self.ids.append(id)
        self.studies.append(-1 if study is None else self.study_numbers[study])
        self.revisions.append(revision)
        self.cells.extend(cells)
        self.starts.append(len(self.cells))
        if any(positions):
            self.positions[row] = positions
        for number in cells:
            self.uses[number] += 1

    def remove(self, id: str) -> None:
        if (row := self.rows.pop(id, None)) is not None:
            self.removed.append(row)
            for number in self.row(row):
                self.uses[number] -= 1

    def relink(self, values: Iterable[Value]) -> None:
        stale = [(self.numbers[new.cell], new) for new in values if self.used(new.cell) not in (None, new)]
        if renumbered := {number: self._append(new) for number, new in stale}:
            for row in np.flatnonzero(self.holding(list(renumbered))).tolist():
                self._copy(self, row, [renumbered.get(number, number) for number in self.row(row)])

    def extend(self, other: "Table") -> None:
        """Put all of another table's records into this one."""
        numbers = [
            self.number(value) if uses else -1 for value, uses in zip(other.values, other.uses, strict=True)
        ]
        for row in other.rows.values():
            self._copy(other, row, [numbers[number] for number in other.row(row)])

    def compacted(self) -> "Table":
        """The same records in a new epoch, without what was removed."""
        table = Table(self.template, self.revision)
        table.extend(self)
        return table

    def _copy(self, source: "Table", row: int, cells: list[int]) -> None:
        self.put(
            source.ids[row], source.study(row), cells, source.positions.get(row, ()), source.revisions[row]
        )

    def _append(self, value: Value) -> int:
        number = self.numbers[value.cell] = len(self.values)
        self.values.append(value)
        self.uses.append(0)
        if value.term and (value.given or value.linked_by == MERGER):
            for name in (value.term, key(value.text)):
                self.given.setdefault(value.field, {}).setdefault(name, []).append(number)
        return number
