"""The part that sees every token, and so does no Python work for one that it has seen before."""

import re
import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from kgrec.mentions.codes import Memo

Span = tuple[int, int]

_RAISED = "⁰¹²³⁴-⁹"  # Mostly the numbers of references.
_TOKEN = re.compile(
    rf"""( (?:[^\W_{_RAISED}]|[\u0300-\u036f\u00ad])++ (?:(?<=\d)(?:[.,]\d++|[-−](?![\w-]))*+)?
         | [{_RAISED}]++ | [+<>%] ) (?:['’]s\b)?""",
    re.VERBOSE,
)
# Blanked before the text is split at spaces, so that `cells,` and `(cells)` are the piece `cells`.
_MARKS = (", ", ". ", "(", ")", ";", ":", "\n", "/", "[", "]")
_RECORD = struct.Struct("=qqq").pack
_MOST_TOKENS = 24  # In a name, links aside.
MOST_CHARACTERS = 300
_BLOCK = 20_000
_PAST_ALL = np.array([1 << 62])
_BEFORE, _AFTER = np.divmod(np.arange(1, 25), 5)  # Up to four tokens on each side.
_LEFT, _RIGHT = np.array(np.divmod(np.arange(9), 3)) + 1  # One to three.


class Tokens(NamedTuple):
    """A text's tokens other than links. One that is in no name has a negative code."""

    codes: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    def spans(self, firsts: np.ndarray, lasts: np.ndarray) -> list[Span]:
        """The offsets of runs of tokens."""
        spans = zip(self.starts[firsts].tolist(), self.ends[lasts].tolist(), strict=True)
        return [span for span in spans if span[1] - span[0] <= MOST_CHARACTERS]


class Scanner:
    def __init__(self, code: Callable[[str], int]) -> None:
        self.codes = Memo(code)
        self._records = Memo(self._pack)

    def tokens(self, text: str) -> Tokens:
        for mark in _MARKS:
            text = text.replace(mark, " " * len(mark))
        packed = b"".join(map(self._records.__getitem__, text.split(" ")))
        codes, steps, sizes = np.frombuffer(packed, np.int64).reshape(-1, 3).T
        (kept,) = codes.nonzero()
        ends = steps.cumsum()[kept] - 1
        return Tokens(codes[kept], ends - sizes[kept], ends)

    def _pack(self, piece: str) -> bytes:
        """For each token: its code, how far its end lies past the one before, and its length."""
        if piece.isalnum() and piece.isascii():
            return _RECORD(self.codes[piece], len(piece) + 1, len(piece))
        records, last = [], -1
        for token in _TOKEN.finditer(piece):
            records.append(_RECORD(self.codes[token[1]], token.end(1) - last, len(token[1])))
            last = token.end(1)
        return b"".join(records) + (_RECORD(0, len(piece) - last, 0) if last < len(piece) else b"")


class CodeSet:
    """A bitmap of the codes' low bits turns most numbers away, and a binary search the rest."""

    def __init__(self, codes: np.ndarray) -> None:
        self._sorted = np.concatenate((codes, _PAST_ALL))
        self._sorted.sort()
        self._mask = (1 << (8 * len(self._sorted)).bit_length()) - 1
        self._bits = np.zeros(self._mask + 1, np.bool_)
        self._bits[codes & self._mask] = True

    def among(self, codes: np.ndarray) -> np.ndarray:
        """The places of the codes that are in the set."""
        (places,) = self._bits[codes & self._mask].nonzero()
        likely = codes[places]
        found: np.ndarray = places[self._sorted[self._sorted.searchsorted(likely)] == likely]
        return found

    def runs(self, codes: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The runs of known tokens whose codes add up to one in the set: their firsts and lasts."""
        sums = codes.cumsum()  # It may wrap around, which differences undo.
        (known,) = (codes > 0).nonzero()
        skipped = known - np.arange(len(known))  # The same throughout a stretch of known tokens.
        room = np.minimum(skipped.searchsorted(skipped, "right") + skipped - known, _MOST_TOKENS)
        for at in range(0, len(known), _BLOCK):
            starts, sizes = known[at : at + _BLOCK], room[at : at + _BLOCK]
            firsts = starts.repeat(sizes)
            lasts = np.arange(len(firsts)) + (starts + sizes - sizes.cumsum()).repeat(sizes)
            hits = self.among(sums[lasts] - (sums[starts] - codes[starts]).repeat(sizes))
            yield firsts[hits], lasts[hits]

    def runs_without(self, codes: np.ndarray, places: np.ndarray) -> Iterator[tuple[int, int, int]]:
        """Short runs around a place that add up to a code in the set without it: each first, place and last."""
        sums = codes.cumsum()
        for at in range(0, len(places), _BLOCK):
            block = places[at : at + _BLOCK, None]
            firsts, lasts = np.maximum(block - _LEFT, 0), np.minimum(block + _RIGHT, len(codes) - 1)
            hits = self.among((sums[lasts] - sums[firsts] + codes[firsts] - codes[block]).ravel())
            for hit in hits.tolist():
                yield firsts.item(hit), block.item(hit // len(_LEFT)), lasts.item(hit)

    def runs_through(self, codes: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Likewise, but only short runs of several tokens that have one of the places, and no 0 at an end."""
        firsts = np.maximum(places[:, None] - _BEFORE, 0).ravel()
        lasts = np.minimum(places[:, None] + _AFTER, len(codes) - 1).ravel()
        sums = codes.cumsum()
        hits = self.among(sums[lasts] - sums[firsts] + codes[firsts])
        firsts, lasts = firsts[hits], lasts[hits]
        kept = (firsts < lasts) & (codes[firsts] > 0) & (codes[lasts] > 0)
        return firsts[kept], lasts[kept]
