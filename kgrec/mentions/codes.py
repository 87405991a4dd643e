"""Phrases as numbers. A phrase's code is the sum of its stems' codes, so word order doesn't change it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from kgrec.mentions.forms import Word, analyse
from kgrec.terms.search import NameIndex
from kgrec.text.normalise import words

V = TypeVar("V")

# These are no links in names such as WAS, HER2 and the bundle of His.
MAYBE_LINKS = frozenset({"was", "is", "are", "his", "her", "its"})
_NO_LINK = re.compile(r"\b(?:(?:WAS|IS|ARE|HIS|His|HER|Her|ITS)(?![^\W\d])|her(?=-?\d))")
_PLAIN = re.compile(r"[A-Za-z]++(?:[ -][A-Za-z]++)*+")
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


class Speller:
    """Analyses words against those that the ontologies' names use, some of which may be `analysed` already."""

    def __init__(self, names: NameIndex, analysed: Mapping[str, tuple[Word, ...]]) -> None:
        known = dict(zip(names.words, np.diff(names.postings.starts).tolist(), strict=True))
        self.forms = Memo(lambda word: analyse(word, known))
        self.forms.update(analysed)

    def words(self, text: str) -> Sequence[Word]:
        forms = self.forms
        if text.isalpha() and text.isascii() and (lower := text.lower()) not in MAYBE_LINKS:
            return forms[lower]
        if _PLAIN.fullmatch(text):
            split = text.lower().replace("-", " ").split()
            if text.islower() or MAYBE_LINKS.isdisjoint(split):
                return [part for word in split for part in forms[word]]
        marked = _NO_LINK.sub(r"\g<0>qq", text)  # An ending that makes it another word.
        return [part for word in words(marked) for part in forms[word]]

    def code(self, text: str) -> int:
        return code_of(self.words(text))


def code_of(phrase: Iterable[Word]) -> int:
    return sum([word.code for word in phrase])


def stems(phrase: Iterable[Word]) -> list[str]:
    return [word.stem for word in phrase if word.code]
