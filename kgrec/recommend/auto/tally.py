"""Counts under pairs of numbers, held in sorted arrays that take small changes cheaply."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from kgrec.recommend.arrays import pair, ranges

_LOW = 0xFFFFFFFF
_MERGE_AT = 8192


class Found(NamedTuple):
    """For each pair found: the place of its first number among those asked for, its second, its count."""

    which: np.ndarray
    seconds: np.ndarray
    counts: np.ndarray


@dataclass
class _Run:
    keys: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    counts: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))

    def locate(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        places = self.keys.searchsorted(keys)
        return places, self.keys.take(places, mode="clip") == keys

    def insert(self, keys: np.ndarray, counts: np.ndarray) -> None:
        keys = np.concatenate([self.keys, keys])
        order = keys.argsort(kind="stable")  # Linear, since both parts are sorted.
        self.keys, self.counts = keys[order], np.concatenate([self.counts, counts], dtype=np.int32)[order]


@dataclass
class Tally:
    """New keys go to a short run, which joins the long one when it has grown."""

    long: _Run = field(default_factory=_Run)
    short: _Run = field(default_factory=_Run)

    def add(self, keys: np.ndarray, amounts: np.ndarray | int) -> None:
        if isinstance(amounts, int):
            keys, times = np.unique(keys, return_counts=True)
            counts = times * amounts
        else:
            keys, places = np.unique(keys, return_inverse=True)
            counts = np.bincount(places, amounts, len(keys)).astype(np.int64)
        for run in self._runs():
            places, present = run.locate(keys)
            run.counts[places[present]] += counts[present]
            keys, counts = keys[~present], counts[~present]
        if len(keys):
            self.short.insert(keys, counts)
        if len(self.short.keys) > min(_MERGE_AT, len(self.long.keys)):
            self.long.insert(self.short.keys, self.short.counts)
            self.short = _Run()

    def get(self, keys: np.ndarray) -> np.ndarray:
        total = np.zeros(keys.shape, np.int32)
        for run in self._runs():
            places, present = run.locate(keys)
            total += run.counts.take(places, mode="clip") * present
        return total

    def under(self, firsts: np.ndarray, most: int = _LOW) -> tuple[Found, np.ndarray]:
        """The counted pairs of each first number, and the share of them that was read.

        Of the long run, only the `most` with the lowest second numbers are read.
        """
        low, numbers = pair(firsts, 0), np.arange(len(firsts))
        parts, read, held = [], 0, 0
        for run in self._runs() or [self.long]:
            starts = run.keys.searchsorted(low)
            sizes = run.keys.searchsorted(low | _LOW) - starts
            taken = np.minimum(sizes, most) if run is self.long else sizes
            places = ranges(starts, taken)
            parts.append((numbers.repeat(taken), run.keys[places] & _LOW, run.counts[places]))
            read, held = read + taken, held + sizes
        found = parts[0] if len(parts) == 1 else [np.concatenate(each) for each in zip(*parts, strict=True)]
        if not found[2].all():
            counted = found[2].nonzero()
            found = [column[counted] for column in found]
        return Found(*found), np.maximum(read, 1) / np.maximum(held, 1)

    def _runs(self) -> list[_Run]:
        return [run for run in (self.long, self.short) if len(run.keys)]
