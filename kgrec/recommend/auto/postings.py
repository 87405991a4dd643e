"""Which groups of records have which clues, in both directions."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from sys import byteorder

import numpy as np

_SIZE = 4  # Bytes in a number.


@dataclass(eq=False)
class Postings:
    """A clue is an echo in a group if it is a word of the group's value; or if it says that a field is filled,
    and that field mostly has all those words.

    Numbers are packed into bytes, which are small, and quick to cache and to join.
    """

    by_clue: dict[int, bytearray] = field(default_factory=dict)  # 2 × group + echo, the latest last
    by_group: dict[int, bytes] = field(default_factory=dict)  # its clues, and then their counts

    def counts(self, group: int) -> dict[int, int]:
        """How many cells give each clue. Under ~clue: how many of those are an echo of a filled field."""
        numbers = memoryview(self.by_group.get(group, b"")).cast("i").tolist()
        return dict(zip(numbers, numbers[len(numbers) // 2 :], strict=False))

    def read(self, clues: Iterable[int], most: int) -> tuple[np.ndarray, list[int], list[float]]:
        """The latest postings of each clue end to end, how many they are, and how many each stands for."""
        lists = [self.by_clue.get(clue, b"") for clue in clues]
        latest = [each[-most * _SIZE :] for each in lists]
        scales = [len(each) / (most * _SIZE) if len(each) > most * _SIZE else 1 for each in lists]
        postings = np.frombuffer(b"".join(latest), np.int32).astype(np.int64)
        return postings, [len(each) // _SIZE for each in latest], scales

    def change(self, group: int, words: frozenset[int], cells: Sequence[tuple[int, ...]], sign: int) -> None:
        """Add or take back the clues of some cells. `words` are those of the group's value."""
        counts, echoes = Counter(chain.from_iterable(cells)), set(words)
        counts.update([~clues[0] for clues in cells if words.issubset(clues)])
        kept: Collection[int] = ()
        if before := self.counts(group) if group in self.by_group else {}:
            counts = Counter(before) + counts if sign > 0 else Counter(before) - counts
            old = echoes | _holding(before)
            kept = (before.keys() & counts.keys()) - (old ^ (echoes | _holding(counts)))
            for clue in before.keys() - kept:
                self._remove(clue, 2 * group + (clue in old))
        self.by_group[group] = array("i", [*counts, *counts.values()]).tobytes()
        echoes |= _holding(counts)
        by_clue, postings = self.by_clue, [(2 * group + echo).to_bytes(_SIZE, byteorder) for echo in (0, 1)]
        for clue in counts.keys() - kept if kept else counts:
            if (known := by_clue.get(clue)) is not None:
                known += postings[clue in echoes]
            elif clue >= 0:
                by_clue[clue] = bytearray(postings[clue in echoes])

    @contextmanager
    def restored(self, groups: Sequence[int]) -> Iterator[None]:
        """Undoes the taking back of these groups' clues, which replaces lists and changes none in place."""
        by_group = {group: self.by_group[group] for group in groups if group in self.by_group}
        by_clue = {clue: self.by_clue[clue] for group in by_group for clue in self.counts(group) if clue >= 0}
        try:
            yield
        finally:
            self.by_group |= by_group
            self.by_clue |= by_clue

    def _remove(self, clue: int, posting: int) -> None:
        if clue >= 0:
            postings = np.frombuffer(self.by_clue.pop(clue), np.int32)
            if len(postings) > 1:
                self.by_clue[clue] = bytearray(postings[postings != posting])


def _holding(counts: dict[int, int]) -> set[int]:
    """The clues of the filled fields that mostly hold the group's value."""
    return {~clue for clue in counts if clue < 0 and 2 * counts[clue] >= counts[~clue]}
