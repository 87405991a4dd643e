"""How well each of a field's values fits what has been typed so far."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable

import numpy as np

from kgrec.recommend.typed import OPENING, SYNONYM, TYPO, WHOLE, WORDS
from kgrec.terms.typos import Speller

_MOST_WORDS, _LONGEST = 40, 200
_LAST = "\U0010ffff"


class Completer:
    """Sorted lists of the values' words and, after a space, of their whole names. A code is 2 × value + synonym."""

    def __init__(self) -> None:
        self._starts: list[str] = []
        self._codes = array("i")
        self._speller = Speller([])

    def add(self, names: Iterable[tuple[int, str, bool]]) -> None:
        """Each name as its value, its normalised text, and whether it is a synonym."""
        entries = {
            (start, 2 * value + synonym)
            for value, key, synonym in names
            for start in (" " + key[:_LONGEST].replace(" ", ""), *key.split()[:_MOST_WORDS])
        }
        if len(entries) > 200:
            ordered = sorted([*zip(self._starts, self._codes, strict=True), *entries])
            self._starts, self._codes = (
                [start for start, _ in ordered],
                array("i", [code for _, code in ordered]),
            )
        else:
            for start, code in entries:
                self._starts.insert(at := bisect_left(self._starts, start), start)
                self._codes.insert(at, code)
        self._speller = Speller(self._starts)

    def fits(self, typed: list[str], offered: np.ndarray) -> np.ndarray:
        """By value. Typos are considered only where no offered value fits as typed."""
        joined = " " + "".join(typed)
        fits = self._by_words([[word] for word in typed], len(offered), WORDS)
        for codes, level in (
            (self._between(joined, joined + _LAST), OPENING),
            (self._between(joined, joined + " "), WHOLE),
        ):
            np.maximum.at(fits, codes >> 1, np.where(codes & 1, SYNONYM + (level == WHOLE) * 0.3, level))
        if not (fits * offered).any():
            near = [[word, *self._speller.near(word, unfinished=True)] for word in typed[:6]]
            fits = self._by_words(near, len(offered), TYPO)
        return np.asarray(fits * offered)

    def _by_words(self, choices: list[list[str]], size: int, level: float) -> np.ndarray:
        fits = np.full(size, level)
        for spellings in choices:
            codes = np.concatenate([self._between(word, word + _LAST) for word in spellings])
            found = np.zeros(size)
            found[codes >> 1] = SYNONYM / 2
            found[codes[codes & 1 == 0] >> 1] = WORDS
            np.minimum(fits, found, out=fits)
        return fits

    def _between(self, low: str, high: str) -> np.ndarray:
        return np.asarray(self._codes[bisect_left(self._starts, low) : bisect_left(self._starts, high)])
