"""The records of an evaluation, and the questions that they can be turned into."""

from dataclasses import replace

import numpy as np
from msgspec.structs import replace as changed

from kgrec.evaluate.recommend.plan import Plan
from kgrec.model.errors import InvalidInput
from kgrec.model.records import Binding, Field
from kgrec.recommend.auto.cells import Cells
from kgrec.recommend.auto.clues import Reader
from kgrec.recommend.subtable import subtable
from kgrec.records.table import Table, Value
from kgrec.terms.index import TermIndex
from kgrec.text.placeholders import filled_key

_DEFAULT_FIELDS = 8


class Material:
    """A copy of the records that the plan keeps. `askable` has, for each field, the rows that make a question."""

    def __init__(self, stored: Table, terms: TermIndex, plan: Plan) -> None:
        with stored.lock:
            table = subtable(stored, np.flatnonzero(stored.live()))
        for name in (*plan.fields, *plan.ignore, *plan.require):
            table.template.field(name)
        for name in plan.require:
            table = subtable(table, Cells(table, Reader(terms)).rows_with(name))
        if plan.only and not plan.fields:
            raise InvalidInput("Name the fields to ask about, since only they are to be used.")
        ignored = {
            *plan.ignore,
            *(f.name for f in table.template.fields if plan.only and f.name not in plan.fields),
        }
        table.values = [changed(each, pool=None) if each.field in ignored else each for each in table.values]
        self.table, cells = table, Cells(table, Reader(terms))
        counts = {name: found for name, found in cells.counts_by_field().items() if found.cells}
        self.free_text = {name for name, found in counts.items() if found.is_free_text}
        telling = [field for field in table.template.fields if field.name in counts.keys() - self.free_text]
        fullest = sorted(
            (field for field in telling if field.recommended), key=lambda field: -counts[field.name].cells
        )
        chosen = [table.template.field(name) for name in dict.fromkeys(plan.fields)] or fullest[
            :_DEFAULT_FIELDS
        ]

        # A question needs one filled field besides its own and any free text, unless the template has no other.
        self.filled = np.zeros(len(table.ids), np.int64)
        for field in telling:
            self.filled[cells.rows_with(field.name)] += 1
        self.askable: dict[Field, list[int]] = {}
        for field in chosen:
            rows = cells.rows_with(field.name)
            rows = rows[self.filled[rows] - (field in telling) >= (len(telling) > 1)]
            if asked := [row for row in rows.tolist() if plan.asks(table.study(row))]:
                self.askable[field] = asked
            elif plan.fields:
                raise InvalidInput(f"No record has both {field.name!r} and another field filled.")
        if not self.askable:
            raise InvalidInput(f"The template {table.template.name} has too few filled records to evaluate.")

    def unbound(self) -> Table | None:
        """The same records without terms, if any field that is asked about is bound to some."""
        if not any(field.binding.ontologies or field.binding.under for field in self.askable):
            return None
        table = subtable(self.table, np.arange(len(self.table.ids)))
        fields = tuple(replace(field, binding=Binding()) for field in table.template.fields)
        table.template = replace(table.template, fields=fields)
        table.values = [
            Value(each.field, each.text, None, each.pool and filled_key(each.text)) for each in table.values
        ]
        return table


def values_of(table: Table, row: int) -> list[Value]:
    values = (table.values[number] for number in table.row(row))
    return list({(value.field, value.pool): value for value in values if value.pool}.values())
