"""Phrases that share words with their neighbour in a list: `aplastic or hypoplastic nails`."""

import re
from collections.abc import Container, Iterator

from kgrec.mentions.forms import PREFIXES, is_plural
from kgrec.text.tokens import FUNCTION_WORDS

_WHOLE = r"[\w'’+]++(?:-[\w'’+]++)*+"
_WORD = rf"{_WHOLE}-?"
_AND = r"(?:,?\s(?:and/or|and|or|nor)\s|/)"
_SPACE = re.compile(r"\s")
_JOINED_BEFORE = re.compile(rf"{_AND}$")
_JOINED_AFTER = re.compile(rf"(?:,\s(?:the\s)?{_WORD}){{0,5}}{_AND}(?:the\s)?{_WORD}(?:\s{_WORD})?")
_ITEM = re.compile(rf"(?:{_AND}|,\s)(?:the\s)?({_WORD})(?:\s(?!(?:and|or|nor)\b)({_WORD}))?")
_LAST_WORDS = re.compile(rf"(-?{_WHOLE})(?:\s(-?{_WHOLE}))?")  # In a text read backwards.
_PHRASE_END = re.compile(rf"\s*(?:[^\w\s-]|$)|\s(?:{'|'.join(sorted(FUNCTION_WORDS))}|\w+ed)\b")
_JOINTS = (" and ", " or ", " nor ", "/or ", "/", "\nand ", "\nor ", " and\n", " or\n")
_PREFIX = re.compile(rf"(?:{'|'.join(PREFIXES)})-?")
_LONGEST_LIST = 6
_REACH = 50

Variant = tuple[int, int, str]


def conjuncts(
    text: str, start: int, end: int, starts: Container[int] = (), ends: Container[int] = ()
) -> Iterator[Variant]:
    """Given a phrase of several words, the spans that may share its head or its opening, each spelt out.

    A neighbour that starts at one of `starts` or ends at one of `ends` is a mention already, and shares nothing.

    >>> text = "aplastic or hypoplastic nails and teeth"
    >>> [(text[start:end], spelt) for start, end, spelt in conjuncts(text, 12, 29)]
    [('aplastic or hypoplastic nails', 'aplastic nails'), ('hypoplastic nails and teeth', 'hypoplastic teeth')]
    """
    before = text.endswith(_JOINTS, 0, start) and _JOINED_BEFORE.search(text, max(0, start - 10), start)
    after = _JOINED_AFTER.match(text, end)
    if not (before or after):
        return
    cuts = [space.start() for space in _SPACE.finditer(text, start, end)]
    if before:
        prefix = _PREFIX.match(text, start, end)
        for first, words in _items_before(text, before.start(), ends):
            if prefix and words.endswith("-"):  # pre- and postaxial
                yield first, end, words + text[prefix.end() : end]
            yield from ((first, end, words.rstrip("-") + text[cut:end]) for cut in cuts[:2])
    if after:
        for item in _ITEM.finditer(text, end, after.end()):
            if item.start(1) in starts or item[1] in FUNCTION_WORDS:
                return
            for last in sorted({item.end(1), item.end()}):
                if _PHRASE_END.match(text, last):
                    words = text[item.start(1) : last]
                    yield from ((start, last, text[start : cut + 1] + words) for cut in cuts[-2:])


def stacked(text: str, start: int, end: int, ends: Container[int] = ()) -> Iterator[Variant]:
    """Likewise for an adjective that stands before the phrase's own with no `and`.

    >>> list(stacked("a long, smooth philtrum", 8, 23))
    [(2, 23, 'long philtrum')]
    """
    joint = start - 1 - text.endswith(", ", 0, start)
    if joint in ends or not text.endswith(" ", 0, start):
        return
    word, _ = _last_words(text, joint)
    if word and not is_plural(word) and FUNCTION_WORDS.isdisjoint(words := text[start:end].split()):
        for cut in range(1, min(3, len(words))):
            yield joint - len(word), end, " ".join([word, *words[cut:]])


def _items_before(text: str, end: int, ends: Container[int]) -> Iterator[tuple[int, str]]:
    """Going back through a list, each item's last word and its last two."""
    for number in range(_LONGEST_LIST):
        last, both = _last_words(text, end)
        if not last or end in ends:
            return
        start = end - len(last)
        is_listed = text.endswith(", ", 0, start)
        if text[end] == "," and (is_plural(last) or not (number or is_listed)):
            return  # "Bifid ribs, and limb anomalies" is no list of kinds of anomaly.
        yield start, last
        if both:
            yield end - len(both), both
        if not is_listed:
            return
        end = start - 2


def _last_words(text: str, end: int) -> tuple[str, str]:
    """The word that ends here, and the two that do. Either is empty if it would start with a function word."""
    found = _LAST_WORDS.match(text[max(0, end - _REACH) : end][::-1])
    if not found or (last := found[1][::-1]).lower() in FUNCTION_WORDS:
        return "", ""
    return last, found[0][::-1] if found[2] and found[2][::-1].lower() not in FUNCTION_WORDS else ""
