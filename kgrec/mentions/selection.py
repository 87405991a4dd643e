"""Choosing among candidates that overlap."""

from collections.abc import Callable

from kgrec.mentions.readings import THRESHOLD, Candidates, Reading, Trait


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


def informative(text: str, found: Candidates, is_no_kind_of: Callable[[int, int], bool]) -> Candidates:
    """All but what only repeats the term around it, and last words that mislead: a sea lion is no lion."""
    kept: Candidates = {}
    around: list[tuple[int, Reading]] = []
    for start, end in sorted(found, key=lambda span: (span[0], -span[1])):
        best = found[start, end][0]
        around = [each for each in around if each[0] > start]
        for last, outer in around:
            if last >= end and outer.term == best.term:
                break
            if Trait.COORDINATED in outer.traits:
                continue
            if last < end and ", " in text[start : last + 2] and Trait.COORDINATED not in best.traits:
                break  # A name with a comma, met by chance across two items of a list.
            if text[start - 1] == "-" and last == end:
                break  # Auricular pits, in pre-auricular pits.
            if text[start:end].isalnum() and (
                Trait.DERIVED in best.traits or (last == end and is_no_kind_of(outer.term, best.term))
            ):
                break
        else:
            kept[start, end] = found[start, end]
        around.append((end, best))
    return kept
