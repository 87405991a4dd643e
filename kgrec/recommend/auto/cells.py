"""A table's rows as arrays, for indexing many at once. Hold the table's lock."""

import zlib
from array import array
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kgrec.recommend.arrays import ranges
from kgrec.recommend.auto.clues import Reader
from kgrec.records.table import Table

MOST_CONTEXT = 200  # Values of one record that are read as context.
NO_STUDY = 1 << 30
TIE = 1e-14  # Makes a lot too small to matter, except in a tie.
_MOST_REMEMBERED = 200_000


def lots(names: Iterable[str]) -> np.ndarray:
    """An arbitrary number for each name. Samples and ties go by these, never by the order of loading."""
    hashes = np.fromiter(map(zlib.crc32, map(str.encode, names)), np.uint64)
    return np.asarray(hashes * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(33), np.int64)


class Counts(NamedTuple):
    """A field's filled cells, and the different texts in them."""

    cells: int
    values: int

    @property
    def is_free_text(self) -> bool:
        """As in a title, where values hardly ever repeat; though among very many, chance repeats some."""
        return self.values > 0.8 * self.cells > 40 or self.values > max(0.2 * self.cells, 50_000)


class Cells:
    def __init__(self, table: Table, reader: Reader) -> None:
        self.table = table
        self.reader = reader
        self._field_numbers: dict[str, int] = {}
        self._fields = array("h")
        self._clues: dict[int, tuple[int, ...]] = {}

    def counts_by_field(self) -> dict[str, Counts]:
        fields, uses, size = (
            self._field_of_values() + 1,
            np.asarray(self.table.uses),
            len(self._field_numbers) + 1,
        )
        cells, values = np.bincount(fields, uses, size)[1:], np.bincount(fields, uses > 0, size)[1:]
        return {
            name: Counts(int(cells[number]), int(values[number]))
            for name, number in self._field_numbers.items()
        }

    def rows_with(self, field: str) -> np.ndarray:
        """The live rows in which the field is filled."""
        size, fields, rows = self._by_field
        number = self._field_numbers.get(field, -2)
        first, last = fields.searchsorted(np.array([number, number + 1], np.int16))
        later, _ = self.of_field(np.arange(size, len(self.table.ids)), field)
        mask = np.zeros(len(self.table.ids), np.bool_)
        mask[rows[first:last]] = mask[later] = True
        return np.flatnonzero(mask & self.table.live())

    def sizes(self, rows: np.ndarray) -> np.ndarray:
        starts = np.asarray(self.table.starts)
        return np.asarray(starts[rows + 1] - starts[rows])

    def of_field(self, rows: np.ndarray, field: str) -> tuple[np.ndarray, np.ndarray]:
        """The row and the value's number of each filled cell of the field."""
        owners, numbers = self._cells(rows, self.sizes(rows))
        wanted = self._field_of_values()[numbers] == self._field_numbers.get(field, -2)
        return rows[owners[wanted]], numbers[wanted]

    def context(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The place in `rows` and the value's number of each filled cell."""
        owners, numbers = self._cells(rows, np.minimum(self.sizes(rows), MOST_CONTEXT))
        filled = self._field_of_values()[numbers] >= 0
        return owners[filled], numbers[filled]

    def clues(self, numbers: np.ndarray) -> list[tuple[int, ...]]:
        """The clues of each value."""
        known, asked = self._clues, numbers.tolist()
        if len(known) > _MOST_REMEMBERED:
            known.clear()
        for number in set(asked).difference(known):
            known[number] = self.reader.clues(self.table.values[number])
        return list(map(known.__getitem__, asked))

    def record_lots(self, rows: np.ndarray) -> np.ndarray:
        return lots(map(self.table.ids.__getitem__, rows.tolist()))

    def studies(self, rows: np.ndarray) -> np.ndarray:
        """A record without a study is a study of its own, numbered from `NO_STUDY`."""
        studies = np.asarray(self.table.studies)[rows]
        return np.asarray(np.where(studies < 0, NO_STUDY + rows, studies))

    def study_lots(self, studies: np.ndarray) -> np.ndarray:
        names, ids = self.table.study_names, self.table.ids
        return lots(names[each] if each < NO_STUDY else ids[each - NO_STUDY] for each in studies.tolist())

    @cached_property
    def _by_field(self) -> tuple[int, np.ndarray, np.ndarray]:
        """How many rows there were, and the field and row of each of their cells, sorted by field."""
        fields = self._field_of_values()[np.asarray(self.table.cells)]
        rows = np.arange(len(self.table.ids), dtype=np.int32).repeat(np.diff(self.table.starts))
        order = fields.argsort(kind="stable")
        return len(self.table.ids), fields[order], rows[order]

    def _cells(self, rows: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        places = ranges(np.asarray(self.table.starts)[rows], sizes)
        return np.arange(len(rows)).repeat(sizes), np.asarray(self.table.cells)[places]

    def _field_of_values(self) -> np.ndarray:
        """By value: its field's number, or -1 for a placeholder."""
        known = self._field_numbers
        new = self.table.values[len(self._fields) :]
        self._fields.extend(
            [-1 if each.pool is None else known.setdefault(each.field, len(known)) for each in new]
        )
        return np.asarray(self._fields)
