"""The two networks that weigh evidence: their defaults, and their fit to a template's own records."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from kgrec.recommend.auto.evidence import Sheet
from kgrec.recommend.auto.network import Lesson, Network, chances
from kgrec.recommend.auto.practice import Exercise

DEFAULTS = Path(__file__).with_name("defaults.json")
# The precision of the prior that ties a template's weights to the defaults. Tuned on the development studies,
# with defaults trained on GEO and moved to proteomics, and the reverse.
_STIFFNESS = 15.0
_TRUST = 200  # The default threshold weighs as much as this many lessons.
_FLAGGED = 0.01  # The share of right values in practice that may be flagged; 2% is promised for new ones.
_LEAST_SURPRISE = 2.0
_PRIOR = 6  # Its column in a case.


@dataclass(frozen=True)
class Weights:
    """`choice` gives a candidate's logit of being right. `doubt` gives a filled value's log-odds of having been
    swapped in from another study, and a value is unlikely from `threshold` up."""

    choice: Network
    doubt: Network
    threshold: float

    def chances(self, sheet: Sheet) -> np.ndarray:
        """For the shortlisted candidates. What is left of 1 is the chance of some other value."""
        return chances(self.choice.logits(sheet.table[: sheet.shortlisted]))

    def surprises(self, sheet: Sheet, places: list[int]) -> np.ndarray:
        """A value that no record has stays below every threshold."""
        logits = self.doubt.logits(case(self.choice, sheet, places))
        return np.where(sheet.prior[places] > 0, logits, np.minimum(logits, _LEAST_SURPRISE / 2))

    def fitted(self, practised: Sequence[Exercise]) -> Self:
        """These weights, moved as far as the practice bears out."""
        choice = self.choice.adapted(choice_lessons(practised), _STIFFNESS)
        lessons = doubt_lessons(choice, practised)
        doubt = self.doubt.adapted(lessons, _STIFFNESS)
        return type(self)(
            choice,
            doubt,
            (len(lessons) * threshold(doubt, lessons) + _TRUST * self.threshold) / (len(lessons) + _TRUST),
        )


def case(choice: Network, sheet: Sheet, places: list[int]) -> np.ndarray:
    """For some candidates: their chance, its ratio to their prior, how sure the others are, and their evidence."""
    logits = choice.logits(sheet.table)
    shortlisted = chances(logits[: sheet.shortlisted])
    rest, most = 1 - shortlisted.sum() + 1e-6, shortlisted.max(initial=0)
    chance = np.exp(np.clip(logits[places] + np.log(rest), -14, 0))
    ratio = chance / (sheet.prior[places] + 0.3 / (sheet.studies + 1))
    own = np.array(
        [[1 / p, p, 1 / r, r, rest, most] for p, r in zip(chance.tolist(), ratio.tolist(), strict=True)]
    )
    return np.concatenate([own, sheet.table[places]], axis=1, dtype=np.float32)


def choice_lessons(practised: Sequence[Exercise]) -> list[Lesson]:
    return [
        Lesson(sheet.table[: sheet.shortlisted], right if right < sheet.shortlisted else -1)
        for sheet, right, _ in practised
        if sheet.shortlisted
    ]


def doubt_lessons(choice: Network, practised: Sequence[Exercise]) -> list[Lesson]:
    pairs = (case(choice, sheet, [right, wrong]) for sheet, right, wrong in practised if wrong >= 0)
    return [lesson for rows in pairs for lesson in (Lesson(rows[:1], -1), Lesson(rows[1:], 0))]


def threshold(doubt: Network, lessons: Sequence[Lesson]) -> float:
    """Only a value that records have is ever flagged."""
    right = [evidence for evidence, swapped in lessons if swapped < 0]
    known = [evidence for evidence in right if evidence[0, _PRIOR]]
    surprises = np.sort(doubt.logits(np.concatenate(known)))[::-1] if known else np.zeros(0)
    allowed = int(_FLAGGED * len(right))
    return max(_LEAST_SURPRISE, float(surprises[allowed]) if allowed < len(surprises) else 0)


@cache
def defaults() -> Weights:
    return msgspec.json.decode(
        DEFAULTS.read_bytes(), type=Weights, dec_hook=lambda _, numbers: np.array(numbers, np.float32)
    )
