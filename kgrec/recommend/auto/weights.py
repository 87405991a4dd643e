"""The two networks that weigh evidence: their defaults, and their fit to a template's own records."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Self

import msgspec
import numpy as np

from kgrec.model.records import Field
from kgrec.recommend.auto.cells import Cells
from kgrec.recommend.auto.evidence import Sheet
from kgrec.recommend.auto.network import Lesson, Network, chances
from kgrec.recommend.auto.practice import Exercise, exercises

DEFAULTS = Path(__file__).with_name("defaults.json")
_QUESTIONS, _MOST_FIELDS, _MOST_ROUNDS, _FEWEST_RECORDS = 700, 16, 4, 12
# The precision of the prior that ties a template's weights to the defaults. Tuned on the development studies.
_STIFFNESS = 30.0
_FLAGGED = 0.008  # The share of right values in practice that may be flagged; 2% is promised for new ones.
_LEAST_SURPRISE = 2.0


@dataclass(frozen=True)
class Weights:
    """`choice` gives a candidate's logit of being right. `doubt` gives a filled value's log-odds of having been
    swapped in from another study, and a value is unlikely from `threshold` up."""

    choice: Network
    doubt: Network
    threshold: float

    def chances(self, sheet: Sheet) -> np.ndarray:
        """For the shortlisted candidates. What is left of 1 is the chance of some other value."""
        return (
            chances(self.choice.logits(sheet.table[: sheet.shortlisted]))
            if sheet.shortlisted
            else np.zeros(0)
        )

    def surprises(self, sheet: Sheet, places: list[int]) -> np.ndarray:
        """A value that no record has is never surprising."""
        logits = self.doubt.logits(case(self.choice, sheet, places))
        return np.where(sheet.prior[places] > 0, logits, np.minimum(logits, 0))

    def fitted(self, cells: Cells, fields: Sequence[Field]) -> Self:
        """These weights, moved as far as practice on the fields bears out."""
        random, practised = Random(0), []
        share = _QUESTIONS // max(len(fields), 1)
        for field in fields:
            done: list[Exercise] = []
            for _ in range(_MOST_ROUNDS):
                if len(done) < share / 2:
                    done += exercises(cells, field, share - len(done), random)
            practised += done
        choice = self.choice.adapted(choice_lessons(practised), _STIFFNESS)
        lessons = doubt_lessons(choice, practised)
        doubt = self.doubt.adapted(lessons, _STIFFNESS)
        return type(self)(choice, doubt, threshold(doubt, choice, practised))


def practised_fields(cells: Cells) -> list[Field]:
    """The fullest fields, without those such as titles whose values hardly repeat."""
    counts = cells.counts_by_field()
    fields = [
        field
        for field in cells.table.template.fields
        if field.recommended
        and (found := counts.get(field.name))
        and found.cells >= _FEWEST_RECORDS
        and (field.binding or not found.is_free_text)
    ]
    return sorted(fields, key=lambda field: -counts[field.name].cells)[:_MOST_FIELDS]


def case(choice: Network, sheet: Sheet, places: list[int]) -> np.ndarray:
    """For some candidates: their evidence, their chance, its ratio to their prior, and how sure the others are."""
    logits = choice.logits(sheet.table)
    shortlisted = chances(logits[: sheet.shortlisted])
    rest = np.log(1 - shortlisted.sum() + 1e-6)
    chance = np.clip(logits[places] + rest, -12, 0)
    ratio = chance - np.log(sheet.prior[places] + 0.3 / (sheet.studies + 1))
    others = np.tile([rest / 3, shortlisted.max(initial=0)], (len(places), 1))
    return np.column_stack([sheet.table[places], chance / 4 + 1, ratio / 3, others]).astype(np.float32)


def choice_lessons(practised: Sequence[Exercise]) -> list[Lesson]:
    return [
        Lesson(sheet.table[: sheet.shortlisted], right if right < sheet.shortlisted else -1)
        for sheet, right, _ in practised
        if sheet.shortlisted
    ]


def doubt_lessons(choice: Network, practised: Sequence[Exercise]) -> list[Lesson]:
    pairs = (case(choice, sheet, [right, wrong]) for sheet, right, wrong in practised if wrong >= 0)
    return [lesson for rows in pairs for lesson in (Lesson(rows[:1], -1), Lesson(rows[1:], 0))]


def threshold(doubt: Network, choice: Network, practised: Sequence[Exercise]) -> float:
    """Only a value that records have is ever flagged."""
    untyped = [each for each in practised if each.wrong >= 0]
    cases = [case(choice, sheet, [right]) for sheet, right, _ in untyped if sheet.prior[right]]
    surprises = np.sort(doubt.logits(np.concatenate(cases)))[::-1] if cases else np.zeros(0)
    allowed = int(_FLAGGED * len(untyped))
    return max(_LEAST_SURPRISE, float(surprises[allowed]) if allowed < len(surprises) else 0)


@cache
def defaults() -> Weights:
    return msgspec.json.decode(
        DEFAULTS.read_bytes(), type=Weights, dec_hook=lambda _, numbers: np.array(numbers, np.float32)
    )
