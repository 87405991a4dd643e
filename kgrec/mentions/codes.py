"""Phrases as numbers. A phrase's code is the sum of its stems' codes, so word order doesn't change it."""

import re
from collections.abc import Callable, Iterable
from hashlib import blake2b
from typing import TypeVar

import numpy as np

from kgrec.mentions.forms import Word, analyse
from kgrec.terms.search import NameIndex
from kgrec.text.normalise import words

V = TypeVar("V")

PREPOSITIONS = frozenset({"of", "in"})
COPULAS = frozenset({"is", "are", "was", "were"})
# A phrase may add or drop these: "anomalies of the ear", "her nails were hypoplastic".
LINKS = PREPOSITIONS | COPULAS | {"the", "his", "her", "their", "its", "both"}
MAYBE_LINKS = frozenset({"was", "is", "are", "his", "her", "its"})
# But not in names such as WAS, HER2 and the bundle of His.
_NO_LINK = re.compile(r"\b(?:(?:WAS|IS|ARE|HIS|His|HER|Her|ITS)(?![^\W\d])|her(?=-?\d))")
_REMEMBERED = 200_000
_LONGEST_KEY = 100


class Memo(dict[str, V]):
    """A function's results, looked up at the speed of a dictionary. It starts afresh when it is full."""

    def __init__(self, compute: Callable[[str], V]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> V:
        if len(self) >= _REMEMBERED:
            self.clear()
        value = self._compute(key)
        if len(key) <= _LONGEST_KEY:
            self[key] = value
        return value


def stem_code(stem: str) -> int:
    """48 bits, so that no sum overflows."""
    return int.from_bytes(blake2b(stem.encode(errors="replace"), digest_size=6).digest())


class Speller:
    """Analyses words against those that the ontologies' names use."""

    def __init__(self, names: NameIndex) -> None:
        known = dict(zip(names.words, np.diff(names.postings.starts).tolist(), strict=True))
        self.forms: Memo[tuple[Word, ...]] = Memo(lambda word: analyse(word, known))

    def words(self, text: str) -> list[Word]:
        if text.isascii() and text.isalpha() and len(text) > 3:
            return list(self.forms[text.lower()])
        if not text.islower() or "her" in text:
            text = _NO_LINK.sub(r"\g<0>qq", text)  # An ending that makes it another word.
        return [part for word in words(text) for part in self.forms[word]]

    def code(self, text: str) -> int:
        return sum(map(stem_code, stems(self.words(text))))


def stems(phrase: Iterable[Word]) -> list[str]:
    return [word.stem for word in phrase if word.written not in LINKS and word.written != "-"]
