"""AUTO for one template: an index for each field and fitted weights, kept in step with a table."""

from contextlib import ExitStack

import numpy as np

from kgrec.model.recommendations import FieldReview, Recommendation
from kgrec.model.records import Field
from kgrec.recommend.auto.cells import Cells
from kgrec.recommend.auto.choices import Choices
from kgrec.recommend.auto.clues import Reader
from kgrec.recommend.auto.evidence import Evidence, Question
from kgrec.recommend.auto.index import FieldIndex
from kgrec.recommend.auto.learning import Learned
from kgrec.recommend.auto.review import is_at_home, is_stray, misplaced, review
from kgrec.recommend.auto.suggest import suggestions
from kgrec.recommend.form import Form
from kgrec.records.table import Table, Value
from kgrec.terms.index import TermIndex

_REFIT_AFTER_CHANGES, _REFIT_AFTER_SHARE = 30, 0.5
_QUICK_CHANGES = 50


class Model:
    """Hold the table's lock while asking it anything."""

    def __init__(self, table: Table, terms: TermIndex, learned: Learned) -> None:
        self.table, self.template, self.terms = table, table.template, terms
        self.weights = learned.weights
        self._cells = Cells(table, Reader(terms))
        self._waiting = dict(learned.indexes)
        self._choices: dict[str, Choices] = {}
        # How many of the table's rows and removals each index, and the weights, have seen.
        self._cursors = dict.fromkeys(learned.indexes, (learned.rows, 0))
        self._fitted_at = learned.rows, 0

    def suggest(self, field: Field, form: Form, typed: str | None, limit: int) -> list[Recommendation]:
        evidence = Evidence(self.choices(field), self._question(field, form, typed))
        return suggestions(evidence, self.weights.chances(evidence.sheet), limit)

    def review(self, field: Field, form: Form, limit: int, record: str | None = None) -> FieldReview:
        """The stored `record` is left out meanwhile, so that it can't vouch for itself."""
        choices, question = self.choices(field), Question(form.without(field), study=self._study(form))
        row = None if record is None else self.table.rows.get(record)
        with ExitStack() as stack:
            if row is not None and self._having(field, [row]):
                stack.callback(choices.refresh)
                stack.enter_context(choices.index.without(self._cells, row))
                choices.refresh()
            found = review(choices, self.weights, question, form.within(field), limit)
            strays = [value for value in form.within(field) if is_stray(choices, value)]
            for value in [] if found.unlikely else strays:
                if home := self._home(value):
                    return misplaced(
                        review(choices, self.weights, question, (), limit), self.weights, value, home
                    )
            return found

    def choices(self, field: Field) -> Choices:
        """With every change to the table so far."""
        table, name = self.table, field.name
        if name in self._waiting:
            self._choices[name] = Choices(field, self._waiting.pop(name).open(FieldIndex), self._cells.reader)
        if name not in self._choices or self._has_outgrown(self._cursors[name], 5_000):
            self._choices[name] = Choices.of(field, self._cells, self._cells.rows_with(name))
        elif self._changes_since(self._cursors[name]):
            self._catch_up(self._choices[name], *self._cursors[name])
        self._cursors[name] = len(table.ids), len(table.removed)
        return self._choices[name]

    def is_ready(self, field: str, typing: bool) -> bool:
        """Whether a question about the field will be answered at once."""
        return (
            field in self._choices
            and self._changes_since(self._cursors[field]) < _QUICK_CHANGES
            and (not typing or self._choices[field].is_ready_for_typing)
            and not self._is_due()
        )

    def refit_if_due(self) -> None:
        """Each fit is due after half as many changes again, so fitting takes constant time for each record."""
        if not self._is_due():
            return
        with self.table.lock:
            if not self._is_due():
                return
            self._fitted_at = len(self.table.ids), len(self.table.removed)
            rows = np.flatnonzero(self.table.live())
        self.weights = Learned.of(self.table, self.terms, rows).weights

    def _question(self, field: Field, form: Form, typed: str | None) -> Question:
        return Question(form.context(field), typed, self._study(form), form.taken(field))

    def _study(self, form: Form) -> int | None:
        return self.table.study_numbers.get(form.study) if form.study else None

    def _home(self, value: Value) -> str | None:
        """Another field in which many studies have the value's text."""
        spellings = {value.text, value.text.lower(), value.text.capitalize()}
        for field in self.template.fields:
            stored = (
                self.table.used((field.name, text, None)) for text in spellings if field.name != value.field
            )
            if (there := next(filter(None, stored), None)) and is_at_home(self.choices(field), there):
                return field.name
        return None

    def _is_due(self) -> bool:
        return self._has_outgrown(self._fitted_at, _REFIT_AFTER_CHANGES)

    def _has_outgrown(self, cursor: tuple[int, int], least: int) -> bool:
        return self._changes_since(cursor) > max(least, _REFIT_AFTER_SHARE * (cursor[0] - cursor[1]))

    def _changes_since(self, cursor: tuple[int, int]) -> int:
        return len(self.table.ids) - cursor[0] + len(self.table.removed) - cursor[1]

    def _catch_up(self, choices: Choices, rows: int, removals: int) -> None:
        removed = set(self.table.removed[removals:])
        if gone := self._having(choices.field, [row for row in removed if row < rows]):
            choices.index.change(self._cells, np.array(gone), -1)
        come = [row for row in range(rows, len(self.table.ids)) if row not in removed]
        if come := self._having(choices.field, come):
            choices.index.add(self._cells, np.array(come))
        if gone or come:
            choices.refresh()

    def _having(self, field: Field, rows: list[int]) -> list[int]:
        values = self.table.values
        return [
            row
            for row in rows
            if any(values[n].field == field.name and values[n].pool for n in self.table.row(row))
        ]
