"""Scoring annotations against gold terms, by the measures of Kainer (2024)."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from kgrec.annotate.service import Annotator
from kgrec.evaluate.splits import folds
from kgrec.model import progress
from kgrec.model.annotations import Annotation, Cutoffs, Workflow
from kgrec.model.curation import Decision
from kgrec.model.errors import InvalidInput
from kgrec.model.terms import Scope
from kgrec.records.decisions import Decisions
from kgrec.terms.index import TermIndex

FOLDS = 5
_RESAMPLES, _RANDOM_SETS = 2000, 100


class Example(NamedTuple):
    """A text and its terms' IDs. Examples of one `group` never teach each other."""

    text: str
    gold: tuple[str, ...]
    group: str
    scope: Scope


@dataclass(frozen=True)
class Estimate:
    """A mean over rows, with its 95% confidence interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Report:
    """A row that `failed` scores 0. `random_lin` is the Lin similarity of as many random terms as were given."""

    rows: int
    failed: int
    measures: dict[str, Estimate]


def annotate(
    annotator: Annotator,
    examples: Sequence[Example],
    workflow: Workflow,
    cutoffs: Cutoffs,
    decisions: Decisions,
) -> list[Annotation]:
    by_scope = defaultdict(list)
    for example in examples:
        by_scope[example.scope].append(example.text)
    found = {
        scope: iter(annotator.annotate(texts, scope, workflow, cutoffs, decisions=decisions))
        for scope, texts in by_scope.items()
    }
    return [next(found[example.scope]) for example in examples]


def cross_validate(
    annotator: Annotator,
    terms: TermIndex,
    examples: Sequence[Example],
    workflow: Workflow,
    cutoffs: Cutoffs,
    seed: int = 0,
) -> list[Annotation]:
    """Each fold is annotated as if a curator had accepted the gold terms of the others. Nothing is stored."""
    fold_of = folds((example.group for example in examples), FOLDS, seed)
    found: dict[Example, Annotation] = {}
    for fold in range(FOLDS):
        taught = [
            Decision(example.text, id and terms.iri(id), revision=number)
            for number, example in enumerate(examples)
            if fold_of[example.group] != fold
            for id in example.gold or [None]
        ]
        asked = [example for example in examples if fold_of[example.group] == fold]
        decisions = Decisions().after(f"fold {fold}", (), taught)
        found.update(zip(asked, annotate(annotator, asked, workflow, cutoffs, decisions), strict=True))
    return [found[example] for example in examples]


def ids(annotations: Sequence[Annotation]) -> list[list[str] | None]:
    return [None if each.terms is None else [match.term.id for match in each.terms] for each in annotations]


def score(
    terms: TermIndex,
    examples: Sequence[Example],
    predicted: Sequence[Sequence[str] | None],
    total: int | None = None,
) -> Report:
    """Two empty sets agree fully, and one empty set not at all. `total` is the N of Lin's information content.

    Intervals come from resampling whole groups, since the rows of one are not independent.
    """
    if not examples:
        raise InvalidInput("There are no rows to score.")
    chance = random.Random(0)
    pools = {
        scope: np.flatnonzero(terms.mask(scope)).tolist() for scope in {example.scope for example in examples}
    }

    def lin(a: set[str], b: set[str]) -> float:
        """A term that isn't loaded has no place in the hierarchy, and is left out."""
        known = ([number for number in map(terms.number, own) if number is not None] for own in (a, b))
        return terms.lin.sets(next(known), next(known), total) if a and b else float(a == b)

    def measure(example: Example, given: Sequence[str]) -> list[float]:
        gold, found = set(map(terms.current, example.gold)), set(map(terms.current, given))
        if not (gold and found):
            return [float(gold == found)] * 6
        right, pool = len(gold & found), pools[example.scope]
        draws = (chance.sample(pool, min(len(found), len(pool))) for _ in range(_RANDOM_SETS))
        null = fmean(lin(gold, {terms.iris[number] for number in draw}) for draw in draws)
        return [
            right / len(gold | found),
            right / len(found),
            right / len(gold),
            lin(gold, found),
            gold == found,
            null,
        ]

    pairs = progress.track(zip(examples, predicted, strict=True), "Scoring", len(examples), step=50)
    values = np.array([[0.0] * 6 if given is None else measure(example, given) for example, given in pairs])
    names = ("jaccard", "precision", "recall", "lin", "perfect", "random_lin")
    estimates = _estimates(values, [example.group for example in examples])
    return Report(
        len(examples), sum(given is None for given in predicted), dict(zip(names, estimates, strict=True))
    )


def _estimates(values: np.ndarray, groups: list[str]) -> list[Estimate]:
    """One for each column, by the percentile bootstrap."""
    _, group_of, sizes = np.unique(np.array(groups, object), return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), values.shape[1]))
    np.add.at(sums, group_of, values)
    chance = np.random.default_rng(0)
    draws = (chance.integers(len(sizes), size=len(sizes)) for _ in range(_RESAMPLES))
    low, high = np.percentile(
        [sums[draw].sum(axis=0) / sizes[draw].sum() for draw in draws], [2.5, 97.5], axis=0
    )
    return [Estimate(*map(float, each)) for each in zip(values.mean(axis=0), low, high, strict=True)]
