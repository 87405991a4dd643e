"""How well each of a field's values fits what has been typed so far."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import reduce

import numpy as np

from kgrec.recommend.typed import OPENING, SYNONYM, TYPO, WHOLE, WORDS
from kgrec.terms.typos import Speller

_MOST_WORDS, _LONGEST = 40, 200
_LAST = "\U0010ffff"


class Completer:
    """A sorted list of the values' words and, after a space, of their whole names; with the fit of each."""

    def __init__(self) -> None:
        self._starts: list[str] = []
        self._values, self._levels = np.zeros(0, np.int64), np.zeros(0)
        self._speller = Speller([])

    def add(self, names: Iterable[tuple[int, str, bool]]) -> None:
        """Each name as its value, its normalised text, and whether it is a synonym."""
        entries = set()
        for value, key, synonym in names:
            entries.add((" " + key[:_LONGEST].replace(" ", ""), value, SYNONYM if synonym else OPENING))
            entries.update(
                (word, value, SYNONYM / 2 if synonym else WORDS) for word in key.split()[:_MOST_WORDS]
            )
        starts, values, levels = zip(*sorted(entries), strict=True)
        places = [bisect_left(self._starts, start) for start in starts]
        self._values, self._levels = (
            np.insert(self._values, places, values),
            np.insert(self._levels, places, levels),
        )
        merged: list[str] = []
        for start, first, last in zip(starts, [0, *places], places, strict=False):
            merged += self._starts[first:last]
            merged.append(start)
        self._starts = merged + self._starts[places[-1] :]
        self._speller = Speller(self._starts)

    def fits(self, typed: list[str], offered: np.ndarray) -> np.ndarray:
        """By value. Typos are considered only where no offered value fits as typed."""
        joined, size = " " + "".join(typed), len(offered)
        fits = reduce(np.minimum, (self._starting([word], np.zeros(size)) for word in typed))
        self._starting([joined], fits)
        exact = self._between(joined, joined + " ")
        np.maximum.at(fits, self._values[exact], self._levels[exact] + (WHOLE - OPENING))
        fits *= offered
        if not np.count_nonzero(fits):
            near = ([word, *self._speller.near(word, unfinished=True)] for word in typed[:6])
            fits = reduce(
                np.minimum, (self._starting(words, np.zeros(size)) for words in near), TYPO * offered
            )
        return np.asarray(fits)

    def _starting(self, words: list[str], fits: np.ndarray) -> np.ndarray:
        for word in words:
            found = self._between(word, word + _LAST)
            np.maximum.at(fits, self._values[found], self._levels[found])
        return fits

    def _between(self, low: str, high: str) -> slice:
        return slice(bisect_left(self._starts, low), bisect_left(self._starts, high))
