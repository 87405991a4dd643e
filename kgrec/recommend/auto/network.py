"""From evidence to probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

_MOST_STEPS = 20
_SETTLED = 2.0  # Twice what one more step is expected to take off the loss.


class Lesson(NamedTuple):
    """A row of evidence for each candidate, and which one was right: -1 for none of them."""

    evidence: np.ndarray
    right: int


class Batch(NamedTuple):
    """Lessons laid end to end. `right` holds the rows of the right candidates."""

    evidence: np.ndarray
    sizes: np.ndarray
    starts: np.ndarray
    right: np.ndarray

    @classmethod
    def of(cls, lessons: Sequence[Lesson]) -> Self:
        sizes = np.array([len(lesson.evidence) for lesson in lessons])
        starts = sizes.cumsum() - sizes
        right = np.array([lesson.right for lesson in lessons])
        evidence = np.concatenate([lesson.evidence for lesson in lessons])
        return cls(evidence, sizes, starts, (starts + right)[right >= 0])

    def chances(self, logits: np.ndarray) -> np.ndarray:
        odds = _odds(logits)
        return np.asarray(odds / (1 + np.add.reduceat(odds, self.starts)).repeat(self.sizes))

    def loss(self, logits: np.ndarray) -> float:
        """Minus the log of the probability of the right answers."""
        return float(np.log1p(np.add.reduceat(_odds(logits), self.starts)).sum() - logits[self.right].sum())


def chances(logits: np.ndarray) -> np.ndarray:
    """A softmax in which "none of these" has the logit 0."""
    odds = _odds(logits)
    return np.asarray(odds / (1 + np.add.reduce(odds)))


def _odds(logits: np.ndarray) -> np.ndarray:
    return np.asarray(np.exp(np.minimum(logits, 60), dtype=np.float64))


@dataclass(frozen=True)
class Network:
    """One hidden layer over log(1 + scale · evidence).

    Evidence is capped at the most that it was in training, so the network never extrapolates.
    """

    most: np.ndarray
    scale: np.ndarray
    unit: np.ndarray
    inner: np.ndarray
    outer: np.ndarray

    def inputs(self, evidence: np.ndarray) -> np.ndarray:
        return np.asarray(np.log(np.minimum(evidence, self.most) * self.scale + 1) * self.unit)

    def layer(self, evidence: np.ndarray) -> np.ndarray:
        """What `outer` weighs: the hidden units, and the inputs themselves."""
        inputs = self.inputs(evidence)
        return np.concatenate([np.maximum(inputs.dot(self.inner), 0), inputs], axis=1)

    def logits(self, evidence: np.ndarray) -> np.ndarray:
        return np.asarray(self.layer(evidence).dot(self.outer))

    def adapted(self, lessons: Sequence[Lesson], stiffness: float) -> Self:
        """With the outer weights that best explain the lessons, under a normal prior around these.

        `stiffness` is the prior's precision. The problem is convex, and Newton's method solves it. Where these
        weights are sure and wrong its steps overshoot by far, so each is halved until it helps.
        """
        if not lessons:
            return self
        batch = Batch.of(lessons)
        layer, outer = self.layer(batch.evidence), self.outer
        prior = stiffness * np.eye(len(outer))

        def cost(weights: np.ndarray) -> float:
            return batch.loss(layer @ weights) + stiffness / 2 * float(((weights - self.outer) ** 2).sum())

        least = cost(outer)
        for _ in range(_MOST_STEPS):
            chance = batch.chances(layer @ outer).astype(np.float32)
            weighted = layer * chance[:, None]
            means = np.add.reduceat(weighted, batch.starts)
            slope = means.sum(0) - layer[batch.right].sum(0) + stiffness * (outer - self.outer)
            step = np.linalg.solve(weighted.T @ layer - means.T @ means + prior, slope).astype(np.float32)
            if slope @ step < _SETTLED:
                break
            for halvings in range(_MOST_STEPS):
                if (tried := cost(moved := outer - step / 2**halvings)) < least:
                    outer, least = moved, tried
                    break
        return replace(self, outer=outer)
