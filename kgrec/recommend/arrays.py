"""Two array idioms that the strategies share."""

import numpy as np


def pair(first: np.ndarray | int, second: np.ndarray | int) -> np.ndarray:
    """One key for two numbers, the first below 2³¹ and the second below 2³². Keys sort by the first."""
    return np.left_shift(first, 32, dtype=np.int64) | second


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The numbers of several ranges, one after another.

    >>> ranges(np.array([5, 1]), np.array([2, 3])).tolist()
    [5, 6, 1, 2, 3]
    """
    ends = sizes.cumsum()
    return np.asarray((starts - ends + sizes).repeat(sizes) + np.arange(ends[-1] if len(ends) else 0))
