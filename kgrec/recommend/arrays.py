"""Array idioms that the strategies share."""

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


def distinct(numbers: np.ndarray) -> np.ndarray:
    """In order. For whole numbers this is several times quicker than `np.unique`, which hashes them.

    >>> distinct(np.array([3, 1, 3])).tolist()
    [1, 3]
    """
    ordered = np.sort(numbers)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def highest(scores: np.ndarray, count: int) -> list[int]:
    """The places of the highest positive scores, best first.

    >>> highest(np.array([1, 0, 3, 2]), 2), highest(np.array([1, 0]), 2)
    ([2, 3], [0])
    """
    places = scores.argpartition(-count)[-count:] if len(scores) > count else np.arange(len(scores))
    found = zip(scores.take(places).tolist(), places.tolist(), strict=True)
    return [place for score, place in sorted(found, reverse=True) if score > 0]
