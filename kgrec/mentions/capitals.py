"""Titles in capitals, where case doesn't tell an acronym from a word."""

import re
from collections.abc import Callable

from kgrec.mentions.everyday import EVERYDAY
from kgrec.text.tokens import FUNCTION_WORDS

_SIGNS = ("THE", "OF", "IN", "WITH", "AND", "FROM", "FOR")
_STRETCH = re.compile(r"\b[A-Z]++(?:[-,:]? [A-Z]++\b|-[A-Z]++\b){2,}+")
_WORD = re.compile(r"[A-Z]+")
_COMMON = FUNCTION_WORDS | EVERYDAY | {"all", "no", "not"}


def calmed(text: str, is_acronym: Callable[[str], bool]) -> str:
    """The text with such stretches in lower case, but for the known acronyms that are no common words.

    >>> calmed("ALL CASES OF HCC. We saw ALL, CLL or AML.", {"ALL", "HCC"}.__contains__)
    'all cases of HCC. We saw ALL, CLL or AML.'
    """

    def word(found: re.Match[str]) -> str:
        lower = found[0].lower()
        return found[0] if lower not in _COMMON and is_acronym(found[0]) else lower

    def stretch(found: re.Match[str]) -> str:
        return _WORD.sub(word, found[0]) if _is_prose(found[0]) else found[0]

    return _STRETCH.sub(stretch, text) if _is_prose(text) else text


def _is_prose(text: str) -> bool:
    return any(sign in text and f" {sign} " in text for sign in _SIGNS)  # A search with spaces is slower.
