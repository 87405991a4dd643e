"""Abbreviations that a text defines, as in `quantitative trait locus (QTL)`.

The long form is found as Schwartz and Hearst (2003) describe.
"""

import re
from itertools import islice
from typing import NamedTuple

from kgrec.text.tokens import FUNCTION_WORDS

_SHORT = re.compile(r"\((\w{2,10})(?:\)|[;,] )")
# A legend's items: "Cb, cerebellum; Hy, hypothalamus."
_ITEM = r"(\w{2,6}), (\w[\w -]{3,60}+)"
_LATER_ITEM, _FIRST_ITEM = re.compile(rf"; {_ITEM}(?=[;.])"), re.compile(rf"[:.] {_ITEM}$")
_SENTENCE_END = re.compile(r".*(?:[.;:()\[\]]\s|\n\s*\n)", re.DOTALL)
_INITIAL = re.compile(r"\w\b")  # In a text read backwards.
_LONGEST = 150


class Definition(NamedTuple):
    """The long form lies from `start` to `end`, and the short one starts at `at`. `short` is singular."""

    short: str
    start: int
    end: int
    at: int


def definitions(text: str) -> list[Definition]:
    """
    >>> text = "We grew embryonic stem (ES) cells (Fig2) and neural crest cells (NCCs)."
    >>> [(found.short, text[found.start : found.end]) for found in definitions(text)]
    [('ES', 'embryonic stem'), ('NCC', 'neural crest cells')]
    """
    found = []
    for match in _SHORT.finditer(text):
        short, end = match[1], match.start() - 1
        if end < 1 or not text[end].isspace() or not short[0].isalpha():
            continue
        if len(short) > 2 and short.endswith("s") and text[end - 1] in "saie":
            short = short[:-1]
        before = text[max(0, end - _LONGEST) : end]
        if earlier := _SENTENCE_END.match(before):
            before = before[earlier.end() :]
        if length := _long_form(short, before):
            found.append(Definition(short, end - length, end, match.start(1)))
    for later in _LATER_ITEM.finditer(text):
        for item in (_FIRST_ITEM.search(text, max(0, later.start() - _LONGEST), later.start()), later):
            if item and _long_form(item[1], item[2]) == len(item[2]):
                found.append(Definition(item[1], *item.span(2), item.start(1)))
    return [each for each in found if each.short not in FUNCTION_WORDS]


def _long_form(short: str, before: str) -> int:
    """The length of the shortest ending of `before` that has the letters in order, the first starting a word."""
    lower = before.lower()
    if len(lower) != len(before):
        return 0
    words = lower.split()[-min(len(short) + 5, 2 * len(short)) :]
    initials = list(islice(_INITIAL.finditer(lower[::-1]), len(short)))
    if "".join(each[0] for each in reversed(initials)) == short.lower():
        return initials[-1].end()
    if short.islower() and len(short) > 3:
        return 0  # A word in brackets, more likely.
    at = len(lower)
    for letter in reversed(short[1:].lower()):
        at = max(0, lower.rfind(letter, 0, at))
    while (at := lower.rfind(short[0].lower(), 0, at)) > 0 and lower[at - 1].isalnum():
        pass
    fits = at >= 0 and len(lower[at:].split()) <= len(words) and len(before) - at > len(short) + 1
    return len(before) - at if fits else 0
