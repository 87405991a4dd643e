"""Measures of rankings and of probabilities."""

from collections.abc import Sequence

import numpy as np


def reciprocal_rank(hits: Sequence[bool]) -> float:
    """One over the place of the first hit.

    >>> reciprocal_rank([False, True, True]), reciprocal_rank([False])
    (0.5, 0.0)
    """
    return 1 / (hits.index(True) + 1) if True in hits else 0.0


def calibration_error(chances: np.ndarray, hits: np.ndarray, weights: np.ndarray, bins: int = 5) -> float:
    """The mean gap between the stated chance and the share of hits, over bins of equal width.

    >>> calibration_error(np.array([0.75, 0.75]), np.array([True, False]), np.ones(2))
    0.25
    """
    gaps = np.bincount(np.minimum(chances * bins, bins - 1).astype(int), weights * (chances - hits))
    return float(np.abs(gaps).sum() / weights.sum())


def auroc(positives: np.ndarray, negatives: np.ndarray, weights: np.ndarray) -> float:
    """The chance that a positive outscores a negative, ties counting half. The nth of each has the nth weight.

    >>> auroc(np.array([1, 3]), np.array([1, 2]), np.ones(2))
    0.625
    """
    order = negatives.argsort()
    below = np.append(0, weights[order].cumsum())
    beaten = (
        below[negatives[order].searchsorted(positives)]
        + below[negatives[order].searchsorted(positives, "right")]
    )
    return float(weights @ beaten / 2 / weights.sum() ** 2)
