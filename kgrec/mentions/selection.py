"""Choosing among candidates that overlap."""

from collections.abc import Callable

from kgrec.mentions.fit import Trait
from kgrec.mentions.matcher import Candidates
from kgrec.mentions.reader import THRESHOLD


def likely(found: Candidates) -> Candidates:
    """The readings that pass the threshold, at the spans that they would be given."""
    kept: Candidates = {}
    for (start, end), readings in found.items():
        if readings[0].score >= THRESHOLD:
            lead, trail = readings[0].trim
            passed = (
                readings
                if readings[-1].score >= THRESHOLD
                else tuple(r for r in readings if r.score >= THRESHOLD)
            )
            kept[start + lead, end - trail] = passed
    return kept


def longest(text: str, found: Candidates) -> Candidates:
    """No two overlap, except that the members of a list share their common words."""
    taken = bytearray(len(text))
    shared = bytearray(len(text))
    kept: Candidates = {}
    for (start, end), readings in sorted(
        found.items(), key=lambda item: (item[0][0] - item[0][1], -item[1][0].score, -item[0][0])
    ):
        if taken.find(1, start, end) >= 0:
            continue
        if Trait.COORDINATED in readings[0].traits:
            shared[start:end] = b"\1" * (end - start)
        elif shared[start] and text[start:end].isalnum():
            continue
        else:
            taken[start:end] = b"\1" * (end - start)
        kept[start, end] = readings
    return kept


def informative(text: str, found: Candidates, is_below: Callable[[int, int], bool]) -> Candidates:
    """All but what a longer mention implies: a bare `carcinoma` at the end of `basal cell carcinoma`."""
    outer: dict[int, list[tuple[int, int]]] = {}
    for (start, end), readings in found.items():
        outer.setdefault(end, []).append((start, readings[0].term))
    return {
        (start, end): readings
        for (start, end), readings in found.items()
        if not any(
            first < start
            and (term == readings[0].term or (text[start:end].isalnum() and is_below(term, readings[0].term)))
            for first, term in outer[end]
        )
    }
