"""AUTO for one template: an index for each field and fitted weights, kept in step with a table."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kgrec.model.recommendations import FieldReview, Recommendation
from kgrec.model.records import Field
from kgrec.recommend.auto.cells import Cells
from kgrec.recommend.auto.choices import Choices
from kgrec.recommend.auto.clues import Reader
from kgrec.recommend.auto.evidence import Evidence, Question
from kgrec.recommend.auto.index import FieldIndex
from kgrec.recommend.auto.review import review
from kgrec.recommend.auto.suggest import suggestions
from kgrec.recommend.auto.weights import Weights, defaults, practised_fields
from kgrec.recommend.form import Form
from kgrec.recommend.subtable import subtable
from kgrec.records.table import Table
from kgrec.terms.index import TermIndex

_REFIT_AFTER_CHANGES, _REFIT_AFTER_SHARE = 30, 0.5
_QUICK_CHANGES = 50


@dataclass
class Learned:
    """What a table's first `rows` rows teach, as it is cached. Other fields are indexed when first asked for."""

    rows: int
    indexes: dict[str, FieldIndex]
    weights: Weights

    @classmethod
    def of(cls, table: Table, terms: TermIndex, rows: int) -> Self:
        """Works on a copy, so that the table stays free for others."""
        with table.lock:
            cells = Cells(subtable(table, np.arange(rows)), Reader(terms))
        fields = practised_fields(cells)
        indexes = {
            field.name: Choices.of(field, cells, cells.rows_with(field.name)).index for field in fields
        }
        return cls(rows, indexes, defaults().fitted(cells, fields))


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

    def review(self, field: Field, form: Form, limit: int) -> FieldReview:
        question = Question(form.without(field), study=self._study(form))
        return review(self.choices(field), self.weights, question, form.within(field), limit)

    def choices(self, field: Field) -> Choices:
        """With every change to the table so far."""
        table, name = self.table, field.name
        if name in self._waiting:
            self._choices[name] = Choices(field, self._waiting.pop(name), self._cells.reader)
        if name not in self._choices or self._has_outgrown(self._cursors[name], 5_000):
            self._choices[name] = Choices.of(field, self._cells, self._cells.rows_with(name))
        elif self._changes_since(self._cursors[name]):
            self._catch_up(self._choices[name], *self._cursors[name])
        self._cursors[name] = len(table.ids), len(table.removed)
        return self._choices[name]

    def is_ready(self, field: str) -> bool:
        """Whether a question about the field will be answered at once."""
        return (
            field in self._choices
            and self._changes_since(self._cursors[field]) < _QUICK_CHANGES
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
            cells = Cells(subtable(self.table, np.flatnonzero(self.table.live())), self._cells.reader)
        self.weights = defaults().fitted(cells, practised_fields(cells))

    def _question(self, field: Field, form: Form, typed: str | None) -> Question:
        return Question(form.context(field), typed, self._study(form), form.taken(field))

    def _study(self, form: Form) -> int | None:
        return self.table.study_numbers.get(form.study) if form.study else None

    def _is_due(self) -> bool:
        return self._has_outgrown(self._fitted_at, _REFIT_AFTER_CHANGES)

    def _has_outgrown(self, cursor: tuple[int, int], least: int) -> bool:
        return self._changes_since(cursor) > max(least, _REFIT_AFTER_SHARE * (cursor[0] - cursor[1]))

    def _changes_since(self, cursor: tuple[int, int]) -> int:
        return len(self.table.ids) - cursor[0] + len(self.table.removed) - cursor[1]

    def _catch_up(self, choices: Choices, rows: int, removals: int) -> None:
        removed = set(self.table.removed[removals:])
        gone = [row for row in removed if row < rows]
        come = [row for row in range(rows, len(self.table.ids)) if row not in removed]
        changed = [
            choices.index.change(self._cells, np.array(each), sign)
            for each, sign in ((gone, -1), (come, 1))
            if each
        ]
        if any(changed):
            choices.refresh()
