"""The figures of an evaluation. Each is a mean over the fields, unless it is for one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple, Self, TypeVar

import numpy as np

from kgrec.evaluate.metrics import auroc, calibration_error
from kgrec.evaluate.recommend.plan import Setting
from kgrec.model.recommendations import Strategy

UNBOUND = "AUTO, unbound"
LARGEST_CONTEXT = 4
T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


class Outcome(NamedTuple):
    """One answer to one question. `top_score` is None if the answer was empty."""

    setting: Setting
    method: str
    field: str
    context_size: int
    weight: float
    reciprocal_rank: float
    top_score: float | None


class Swap(NamedTuple):
    """The reviews of a right value, and of a wrong one in its place."""

    field: str
    weight: float
    right_surprise: float
    wrong_surprise: float
    right_flagged: bool
    wrong_flagged: bool


@dataclass(frozen=True)
class Result:
    """MRR@3 of one method in one setting. The largest context size stands for all larger ones too."""

    setting: Setting
    method: str
    questions: int
    mrr: float
    by_field: dict[str, float]
    by_context_size: dict[int, float]
    empty: float
    calibration_error: float | None

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> Self:
        setting, method = outcomes[0][:2]
        by_field = _by_field(outcomes, lambda each: each.reciprocal_rank)
        by_size = _grouped(outcomes, lambda each: min(each.context_size, LARGEST_CONTEXT))
        sizes = {size: _mean(by_size[size], lambda each: each.reciprocal_rank) for size in sorted(by_size)}
        scored = [
            (o.top_score, o.reciprocal_rank == 1, o.weight) for o in outcomes if o.top_score is not None
        ]
        error = calibration_error(*np.array(scored).T) if scored and method == Strategy.AUTO else None
        empty = _mean(outcomes, lambda each: each.top_score is None)
        return cls(setting, method, len(outcomes), fmean(by_field.values()), by_field, sizes, empty, error)


@dataclass(frozen=True)
class ReviewResult:
    """How well `surprise` tells swapped values from right ones in a new study, and the share of each flagged."""

    pairs: int
    auroc: float
    by_field: dict[str, float]
    right_flagged: float
    wrong_flagged: float

    @classmethod
    def of(cls, swaps: Sequence[Swap]) -> Self:
        by_field = {
            field: auroc(
                *np.array([(each.wrong_surprise, each.right_surprise, each.weight) for each in found]).T
            )
            for field, found in sorted(_grouped(swaps, lambda each: each.field).items())
        }
        flagged = _mean(swaps, lambda each: each.right_flagged), _mean(swaps, lambda each: each.wrong_flagged)
        return cls(len(swaps), fmean(by_field.values()), by_field, *flagged)


@dataclass(frozen=True)
class Report:
    template: str
    records: int
    studies: int
    results: list[Result]
    review: ReviewResult | None
    notes: list[str]

    @classmethod
    def of(
        cls,
        template: str,
        records: int,
        studies: int,
        outcomes: list[Outcome],
        swaps: list[Swap],
        notes: list[str],
    ) -> Self:
        results = map(Result.of, _grouped(outcomes, lambda each: each[:2]).values())
        ordered = sorted(results, key=lambda result: list(Setting).index(result.setting))
        return cls(template, records, studies, ordered, ReviewResult.of(swaps) if swaps else None, notes)

    def result(self, setting: Setting, method: str = Strategy.AUTO) -> Result:
        return next(each for each in self.results if (each.setting, each.method) == (setting, method))


Weighted = TypeVar("Weighted", Outcome, Swap)


def _grouped(items: Iterable[T], by: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[by(item)].append(item)
    return groups


def _by_field(items: Sequence[Weighted], measure: Callable[[Weighted], float]) -> dict[str, float]:
    return {
        field: fmean(map(measure, found), [each.weight for each in found])
        for field, found in sorted(_grouped(items, lambda each: each.field).items())
    }


def _mean(items: Sequence[Weighted], measure: Callable[[Weighted], float]) -> float:
    return fmean(_by_field(items, measure).values())
