"""A table as sets of items, an item being a field with what a value counts as."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Self

import numpy as np

from kgrec.records.table import Table

Item = tuple[str, str]


@dataclass(frozen=True)
class Items:
    """Record `records[n]` has the item numbered `items[n]`; sorted by record, then item. Items are in order of name."""

    size: int
    names: list[Item]
    numbers: dict[Item, int]
    records: np.ndarray
    items: np.ndarray

    @classmethod
    def of(cls, table: Table, least_records: int = 1) -> Self:
        """Without the items that too few records have. Hold the table's lock."""
        uses: dict[Item, int] = {}
        for value, count in zip(table.values, table.uses, strict=True):
            if value.pool and count:
                uses[value.field, value.pool] = uses.get((value.field, value.pool), 0) + count
        names = sorted(item for item, count in uses.items() if count >= least_records)
        numbers = {item: number for number, item in enumerate(names)}
        of_value = np.array(
            [numbers.get((value.field, value.pool or ""), -1) for value in table.values], np.int64
        )
        items, records = (
            of_value[np.asarray(table.cells)],
            np.arange(len(table.ids)).repeat(np.diff(table.starts)),
        )
        kept = (items >= 0) & table.live()[records]
        pairs = np.sort(records[kept] << 32 | items[kept])
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        return cls(table.size, names, numbers, pairs >> 32, pairs & 0xFFFFFFFF)

    def of_field(self, field: str) -> range:
        """The numbers of a field's items."""
        return range(bisect_left(self.names, (field, "")), bisect_left(self.names, (field + "\0", "")))
