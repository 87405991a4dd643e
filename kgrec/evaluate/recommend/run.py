"""Asks the strategies about held-out records."""

from collections import defaultdict
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from kgrec.evaluate.metrics import reciprocal_rank
from kgrec.evaluate.recommend.contestants import Contestants
from kgrec.evaluate.recommend.material import Material, values_of
from kgrec.evaluate.recommend.plan import Plan, Setting
from kgrec.evaluate.recommend.report import UNBOUND, Outcome, Report, Swap
from kgrec.evaluate.splits import folds, shuffled
from kgrec.model import progress
from kgrec.model.errors import InvalidInput
from kgrec.model.recommendations import Strategy
from kgrec.model.records import Field
from kgrec.recommend.form import Form
from kgrec.recommend.subtable import subtable
from kgrec.records.links import Linker
from kgrec.records.table import Table

_SAVED = 3
_RANDOM_QUESTIONS = 500
_BY_RECORD = (Setting.RANDOM, Setting.RANDOM_IN_STUDY)
_AUTO_ALONE = (Setting.RANDOM_IN_STUDY, Setting.SAVED, Setting.FIRST_SAVED)


class _Question(NamedTuple):
    field: Field
    row: int
    weight: float


def evaluate(stored: Table, linker: Linker, plan: Plan) -> Report:
    """Works on a copy of the table, and writes nothing."""
    if plan.folds < 2 or plan.questions < 1:
        raise InvalidInput("An evaluation needs at least two folds, and at least one question.")
    run = _Run(Material(stored, linker.terms, plan), linker, plan)
    by_record = [setting for setting in plan.settings if setting in _BY_RECORD]
    by_study = [setting for setting in plan.settings if setting not in _BY_RECORD]
    notes = []
    if len(run.members) < 2:
        by_record, by_study = (
            [setting for setting in by_record if run.members or setting is Setting.RANDOM],
            [],
        )
        notes.append(
            "Splitting by study needs two studies or more. Load records with --study-column to have them."
        )
        if not by_record:
            raise InvalidInput(notes[0])
    with progress.task("Evaluating", plan.folds * (bool(by_record) + bool(by_study))) as advance:
        for _ in run.by_record(by_record) if by_record else ():
            advance(1)
        for _ in run.by_study(by_study) if by_study else ():
            advance(1)
    if not run.outcomes:
        raise InvalidInput(
            "These splits give no question. Only AUTO is asked with the study given, "
            f"and the splits with saved records need a study of more than {_SAVED}."
        )
    table = run.material.table
    return Report.of(table.template.name, table.size, len(run.members), run.outcomes, run.swaps, notes)


class _Run:
    def __init__(self, material: Material, linker: Linker, plan: Plan) -> None:
        self.material = material
        self.outcomes: list[Outcome] = []
        self.swaps: list[Swap] = []
        self._linker, self._plan, self._table = linker, plan, material.table
        self._unbound = material.unbound() if Strategy.AUTO in plan.strategies else None
        self._drawn = {id: place for place, id in enumerate(shuffled(self._table.ids, plan.seed))}
        self.members: dict[str, list[int]] = defaultdict(list)
        for row in range(len(self._table.ids)):
            if (study := self._table.study(row)) is not None:
                self.members[study].append(row)

    def by_record(self, settings: list[Setting]) -> Iterator[None]:
        fold_of = np.array([self._drawn[id] % self._plan.folds for id in self._table.ids])
        count = _RANDOM_QUESTIONS * self._plan.questions
        questions = [
            _Question(f, row, 1)
            for f, rows in self.material.askable.items()
            for row in self._draw(rows)[:count]
        ]
        for fold in range(self._plan.folds):
            entrants = self._entrants(fold_of != fold)
            for question in questions:
                for setting in settings if fold_of[question.row] == fold else ():
                    self._ask(entrants, setting, question)
            yield

    def by_study(self, settings: list[Setting]) -> Iterator[None]:
        fold_of = folds(self.members, self._plan.folds, self._plan.seed)
        rows_fold = np.array(
            [fold_of.get(self._table.study(row) or "", -1) for row in range(len(self._table.ids))]
        )
        askable: dict[str | None, dict[Field, list[int]]] = defaultdict(lambda: defaultdict(list))
        for field, rows in self.material.askable.items():
            for row in self._draw(rows):
                askable[self._table.study(row)][field].append(row)
        for fold in range(self._plan.folds):
            entrants = self._entrants(rows_fold != fold)
            studies = [study for study in fold_of if fold_of[study] == fold and study in askable]
            questions = [question for study in studies for question in self._questions(askable[study], [])]
            for setting in (Setting.STUDY, Setting.TYPED):
                for question in questions if setting in settings else ():
                    self._ask(entrants, setting, question)
            if Strategy.AUTO in self._plan.strategies:
                if Setting.STUDY in settings:
                    self._swap(entrants[0][2], questions)
                for setting in (Setting.SAVED, Setting.FIRST_SAVED):
                    for study in studies if setting in settings else ():
                        self._ask_after_saving(entrants, setting, study, askable[study])
            yield

    def _draw(self, rows: list[int]) -> list[int]:
        return sorted(rows, key=lambda row: self._drawn[self._table.ids[row]])

    def _questions(self, askable: dict[Field, list[int]], saved: list[int]) -> Iterator[_Question]:
        """A study's questions about a field weigh 1 together."""
        for field, rows in askable.items():
            asked = [row for row in rows[: self._plan.questions + _SAVED] if row not in saved][
                : self._plan.questions
            ]
            yield from (_Question(field, row, 1 / len(asked)) for row in asked)

    def _entrants(self, training: np.ndarray) -> list[tuple[Table, list[Strategy], Contestants]]:
        """For the records as they are, and without their bindings."""
        tables = [
            (self._table, list(self._plan.strategies)),
            *([(self._unbound, [Strategy.AUTO])] if self._unbound else []),
        ]
        rows, terms, free_text = np.flatnonzero(training), self._linker.terms, self.material.free_text
        return [
            (table, wanted, Contestants(subtable(table, rows), terms, free_text)) for table, wanted in tables
        ]

    def _ask_after_saving(
        self,
        entrants: list[tuple[Table, list[Strategy], Contestants]],
        setting: Setting,
        study: str,
        askable: dict[Field, list[int]],
    ) -> None:
        table, members = self._table, self.members[study]
        first = setting is Setting.FIRST_SAVED
        saved = (sorted(members, key=table.ids.__getitem__) if first else self._draw(members))[:_SAVED]
        for _, _, contestants in entrants:
            contestants.auto  # noqa: B018  It must learn before the records arrive.
            for row in saved:
                contestants.table.put(table.ids[row], study, table.row(row))
        for question in self._questions(askable, saved):
            self._ask(entrants, setting, question)
        for _, _, contestants in entrants:
            for row in saved:
                contestants.table.remove(table.ids[row])

    def _ask(
        self, entrants: list[tuple[Table, list[Strategy], Contestants]], setting: Setting, question: _Question
    ) -> None:
        field, row, weight = question
        answers = [value for value in values_of(self._table, row) if value.field == field.name]
        right = {value.pool for value in answers}
        text = answers[0].text or self._linker.terms.cite(answers[0].term or "").label or ""
        typed = next(filter(str.isalnum, text), text[:1]) if setting is Setting.TYPED else None
        size = int(self.material.filled[row]) - (field.name not in self.material.free_text)
        for table, strategies, contestants in entrants:
            context = [value for value in values_of(table, row) if value.field != field.name]
            form = Form(context, table.study(row) if setting in _AUTO_ALONE else None)
            for strategy in strategies:
                if strategy is Strategy.AUTO or setting not in _AUTO_ALONE:
                    found = contestants.answers(strategy, table.template.field(field.name), form, typed)
                    pools = [each.pool or self._pool(field, each.text) for each in found]
                    rank = reciprocal_rank([pool in right for pool in pools])
                    method = strategy.value if table is self._table else UNBOUND
                    self.outcomes.append(
                        Outcome(
                            setting, method, field.name, size, weight, rank, found[0].score if found else None
                        )
                    )

    def _pool(self, field: Field, text: str) -> str | None:
        """What a text would count as once it was saved."""
        return self._linker.value(self._table.template.name, field, text).pool

    def _swap(self, contestants: Contestants, questions: list[_Question]) -> None:
        """Review each value, and in its place a different one from another held-out study."""
        table, random = self._table, Random(self._plan.seed)
        for field in self.material.askable:
            asked = [question for question in questions if question.field == field]
            forms = [Form(values_of(table, question.row)) for question in asked]
            weights = np.cumsum([question.weight for question in asked]).tolist()
            for (_, row, weight), form in zip(asked, forms, strict=True):
                own = {value.pool for value in form.within(field)}
                draws = random.choices(range(len(asked)), cum_weights=weights, k=50)
                others = (
                    forms[at].within(field)[0]
                    for at in draws
                    if table.studies[asked[at].row] != table.studies[row]
                )
                if other := next((value for value in others if value.pool not in own), None):
                    right, wrong = (
                        contestants.auto.review(field, Form([*form.without(field), value]), 0)
                        for value in (form.within(field)[0], other)
                    )
                    self.swaps.append(
                        Swap(
                            field.name,
                            weight,
                            right.surprise or 0,
                            wrong.surprise or 0,
                            right.unlikely,
                            wrong.unlikely,
                        )
                    )
