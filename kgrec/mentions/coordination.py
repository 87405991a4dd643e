"""Phrases that share words with their neighbour in a list: `aplastic or hypoplastic nails`."""

import re
from collections.abc import Container, Iterator

from kgrec.text.tokens import FUNCTION_WORDS

_WORD = r"[\w'’+]++(?:-[\w'’+]++)*+-?"
_AND = r"(?:,?\s(?:and/or|and|or|nor)\s|/)"
_SPACE = re.compile(r"\s")
_WORDS = re.compile(_WORD)
_JOINED_BEFORE = re.compile(rf"{_AND}$")
_JOINED_AFTER = re.compile(rf"(?:,\s(?:the\s)?{_WORD}){{0,5}}{_AND}(?:the\s)?{_WORD}(?:\s{_WORD})?")
_ITEM = re.compile(rf"(?:{_AND}|,\s)(?:the\s)?({_WORD})(?:\s(?!(?:and|or|nor)\b)({_WORD}))?")
_LAST_WORDS = re.compile(rf"(?:({_WORD})\s)?(?<![\w'’+-])({_WORD})$")
_PHRASE_END = re.compile(rf"\s*(?:[^\w\s-]|$)|\s(?:{'|'.join(sorted(FUNCTION_WORDS))}|\w+ed)\b")
_JOINTS = (" and ", " or ", " nor ", "/", "\nand ", "\nor ", " and\n", " or\n")
_LONGEST_LIST = 6
_REACH = 50

Variant = tuple[int, int, str]


def conjuncts(
    text: str, start: int, end: int, starts: Container[int] = (), ends: Container[int] = ()
) -> Iterator[Variant]:
    """Given a mention of several words, the spans that may share its head or its opening, each spelt out.

    A neighbour that starts at one of `starts` or ends at one of `ends` is a mention already, and shares nothing.

    >>> text = "aplastic or hypoplastic nails and teeth"
    >>> [(text[start:end], spelt) for start, end, spelt in conjuncts(text, 12, 29)]
    [('aplastic or hypoplastic nails', 'aplastic nails'), ('hypoplastic nails and teeth', 'hypoplastic teeth')]
    """
    before = (
        _JOINED_BEFORE.search(text, max(0, start - 10), start) if text.endswith(_JOINTS, 0, start) else None
    )
    after = _JOINED_AFTER.match(text, end)
    if not (before or after):
        return
    cuts = [space.start() for space in _SPACE.finditer(text, start, end)]
    if before and before.start() not in ends:
        for first, item in _items_before(text, before.start()):
            yield from ((first, end, item + text[cut:end]) for cut in cuts[:2])
    if after:
        for item in _ITEM.finditer(text, end, after.end()):
            for last in sorted({item.end(1), item.end()}):
                if item.start(1) not in starts and _PHRASE_END.match(text, last):
                    words = text[item.start(1) : last]
                    yield from ((start, last, text[start : cut + 1] + words) for cut in cuts[-2:])


def _items_before(text: str, end: int) -> Iterator[tuple[int, str]]:
    """Going back through a list, each item's last word and its last two."""
    for _ in range(_LONGEST_LIST):
        if not (found := _LAST_WORDS.search(text, max(0, end - _REACH), end)):
            return
        yield found.start(2), found[2].rstrip("-")
        if found[1]:
            yield found.start(), found[0].rstrip("-")
        if not text.endswith(", ", 0, found.start(2)):
            return
        end = found.start(2) - 2
