"""Phrases as numbers. A phrase's code is the sum of its stems' codes, so word order doesn't change it."""

from collections.abc import Callable, Iterable
from hashlib import blake2b
from typing import TypeVar

import numpy as np

from kgrec.mentions.forms import Word, analyse
from kgrec.terms.search import NameIndex
from kgrec.text.normalise import words

K = TypeVar("K")
V = TypeVar("V")

PREPOSITIONS = frozenset({"of", "in"})
COPULAS = frozenset({"is", "are", "was", "were"})
# A phrase may add or drop these: "anomalies of the ear", "her nails were hypoplastic".
LINKS = PREPOSITIONS | COPULAS | {"the", "his", "her", "their", "its", "both"}
_REMEMBERED = 300_000


class Memo(dict[K, V]):
    """A function's results, looked up at the speed of a dictionary. It starts afresh when it is full."""

    def __init__(self, compute: Callable[[K], V]) -> None:
        self._compute = compute

    def __missing__(self, key: K) -> V:
        if len(self) >= _REMEMBERED:
            self.clear()
        value = self[key] = self._compute(key)
        return value


def stem_code(stem: str) -> int:
    """48 bits, so that no sum overflows."""
    return int.from_bytes(blake2b(stem.encode(errors="replace"), digest_size=6).digest())


class Speller:
    """Analyses words against those that the ontologies' names use."""

    def __init__(self, names: NameIndex) -> None:
        known = dict(zip(names.words, np.diff(names.postings.starts).tolist(), strict=True))
        self.forms: Memo[str, tuple[Word, ...]] = Memo(lambda word: analyse(word, known))

    def words(self, text: str) -> list[Word]:
        """A link in capitals that stands alone is an acronym, such as WAS, and gets a stem of its own."""
        found = words(text)
        if len(found) == 1 and found[0] in LINKS and text.isupper() and text not in ("OF", "THE"):
            return [Word(text, text, text, text)]
        return [part for word in found for part in self.forms[word]]

    def code(self, text: str) -> int:
        return sum(map(stem_code, stems(self.words(text))))


def stems(phrase: Iterable[Word]) -> list[str]:
    return [word.stem for word in phrase if word.written not in LINKS and word.written != "-"]
