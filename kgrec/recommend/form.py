"""A form as far as it is filled, in the terms of the stored records."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from kgrec.model.limits import MAX_VALUES, at_most
from kgrec.model.records import Field, FieldValue
from kgrec.records.context import resolve
from kgrec.records.links import Linker
from kgrec.records.table import Table, Value


class Form(NamedTuple):
    """`values` has no blanks, placeholders or repeats."""

    values: Sequence[Value]
    study: str | None = None

    @classmethod
    def read(
        cls, table: Table, linker: Linker, given: Sequence[FieldValue], study: str | None = None
    ) -> Self:
        """Hold the table's lock."""
        at_most(MAX_VALUES, len(given), "values")
        resolved = (resolve(table, linker, value) for value in given)
        return cls(list({(each.field, each.pool): each for each in resolved if each.pool}.values()), study)

    def within(self, field: Field) -> list[Value]:
        return [value for value in self.values if value.field == field.name]

    def without(self, field: Field) -> list[Value]:
        return [value for value in self.values if value.field != field.name]

    def context(self, field: Field) -> Sequence[Value]:
        """A field that holds one value is about to lose it, so only one that holds several is its own context."""
        return self.values if field.multiple else self.without(field)

    def taken(self, field: Field) -> set[str]:
        """The pools that there is no point in offering."""
        return {value.pool for value in self.within(field) if value.pool and field.multiple}
