"""Which mentions a text denies. Only a sentence with both a mention and a possible cue is parsed."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from kgrec.mentions.scan import Span
from kgrec.text.clauses import Claim, clauses

# One of these is in every cue of `clauses`.
_CUE = re.compile(
    r"no(?<![a-z]no)(?:t|ne)?\b|n['’]t|ne(?:ver|ither|gative)|without|den[yi]|free|absen|ruled|exclud"
)
_CUE_WORDS = {"absent", "denied", "excluded", "negative", "none"}  # Cues, even where they name a term.
_WRAP = re.compile(r"\r?\n(?=[a-z])")
_SHORTEST_WRAPPED = 40  # Characters in a line. A shorter one ends by choice, as in a list.
# "No change in the liver" denies the change.
_PLACE = re.compile(r"(?<!not )\b(?:in|on|at|within|between)\s(?:(?!n?or\b)[\w-]+\s){0,2}$")
_NEAR = 50
_REACH = 500


def denied(text: str, spans: Sequence[Span]) -> set[Span]:
    """Of the sorted spans, those that are negated.

    >>> denied("Cough but no rash. Non-diabetic.", [(0, 5), (13, 17), (23, 31)]) == {(13, 17), (23, 31)}
    True
    >>> (0, 5) in denied("Fever was excluded.", [(0, 5), (10, 18)])
    True
    """
    found = {
        span
        for span in spans
        if text.endswith(("non-", "Non-"), 0, span[0]) or text.startswith("-free", span[1])
    }
    for first, last, inside in _sentences(text, spans):
        if _CUE.search(text[first:last].lower()):
            names = [
                (start - first, end - first)
                for start, end in inside
                if text[start:end].lower() not in _CUE_WORDS
            ]
            parts = clauses(_unwrapped(text, first, last), names)
            starts = [first + part.start for part in parts]
            for start, end in inside:
                at = bisect_right(starts, start) - 1
                if parts[at].claim is Claim.ABSENT and not _PLACE.search(
                    text, max(starts[at], start - _NEAR), start
                ):
                    found.add((start, end))
    return found


def _unwrapped(text: str, first: int, last: int) -> str:
    def joined(wrap: re.Match[str]) -> str:
        end = first + wrap.start()
        is_wrapped = end >= _SHORTEST_WRAPPED and "\n" not in text[end - _SHORTEST_WRAPPED : end]
        return " " * len(wrap[0]) if is_wrapped else wrap[0]

    return _WRAP.sub(joined, text[first:last])


def _sentences(text: str, spans: Sequence[Span]) -> Iterator[tuple[int, int, list[Span]]]:
    first = last = 0
    inside: list[Span] = []
    for start, end in spans:
        if start >= last:
            if inside:
                yield first, last, inside
            reach = max(0, start - _REACH)
            first, inside = (
                max(reach, text.rfind(". ", reach, start) + 1, text.rfind("\n\n", reach, start)),
                [],
            )
        if end > last:
            last = text.find(". ", end, end + _REACH) + 1 or end + _REACH
        inside.append((start, end))
    if inside:
        yield first, last, inside
