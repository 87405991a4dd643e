"""The part that sees every token, and so does no Python work for one that it has seen before."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from kgrec.mentions.codes import Memo

UNKNOWN = -1  # The code of a token that is in no name. Punctuation and links have 0.
_LETTER = r"[\w\u0300-\u036f\u00ad]"
# Each token takes along the spaces and punctuation before it, so that their lengths add up to offsets.
_GAP = r"[^\w+<>%]"
_TOKEN = re.compile(
    rf"{_GAP}*+(?:{_LETTER}++(?:(?<=\d)(?:[.,]\d++|[-−](?![\w-]))*+|['’]s\b)?|.|$)", re.DOTALL
)
_LEAD = re.compile(rf"^{_GAP}+")
_LONGEST_NAME = 24  # Tokens, links aside.
_BLOCK = 20_000
bare = Memo[str, str](lambda piece: _LEAD.sub("", piece)).__getitem__  # The token without what it took along.


@dataclass(frozen=True)
class Tokens:
    """A text's tokens other than links, each with its code. `pieces` has the links too, and `places` skips them."""

    pieces: list[str]
    places: np.ndarray
    codes: np.ndarray
    ends: np.ndarray

    @classmethod
    def of(cls, text: str, code_of: Memo[str, int]) -> Self:
        pieces = _TOKEN.findall(text.replace("_", " "))
        codes = np.fromiter(map(code_of.__getitem__, pieces), np.int64, len(pieces))
        ends = np.fromiter(map(len, pieces), np.int64, len(pieces)).cumsum()
        (places,) = codes.nonzero()
        return cls(pieces, places, codes[places], ends[places])

    def spans(self, firsts: np.ndarray, lasts: np.ndarray) -> Iterator[tuple[int, int, bool]]:
        """The offsets of runs of tokens, and whether each has several."""
        sizes = [len(bare(self.pieces[place])) for place in self.places[firsts].tolist()]
        starts = self.ends[firsts] - np.array(sizes, np.int64)
        return zip(starts.tolist(), self.ends[lasts].tolist(), (lasts > firsts).tolist(), strict=True)

    def among(self, words: Container[str]) -> Iterator[tuple[int, int, int]]:
        """The tokens that are written as one of the words, with their offsets."""
        wanted = {piece for piece in set(self.pieces) if bare(piece) in words}
        is_wanted = np.fromiter(map(wanted.__contains__, self.pieces), np.bool_, len(self.pieces))
        (tokens,) = is_wanted[self.places].nonzero()
        for token, (start, end, _) in zip(tokens.tolist(), self.spans(tokens, tokens), strict=True):
            yield token, start, end


def windows(codes: np.ndarray, wanted: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The runs of known tokens whose codes add up to one of the sorted `wanted`: their firsts and lasts."""
    sums = np.concatenate(([0], codes)).cumsum()
    unknown = codes == UNKNOWN
    stops = np.append(unknown.nonzero()[0], len(codes))
    (known,) = (~unknown).nonzero()
    room = np.minimum(stops[unknown.cumsum()[known]] - known, _LONGEST_NAME)
    for at in range(0, len(known), _BLOCK):
        starts, sizes = known[at : at + _BLOCK], room[at : at + _BLOCK]
        firsts = starts.repeat(sizes)
        lasts = np.arange(len(firsts)) + (starts + sizes - sizes.cumsum()).repeat(sizes)
        totals = sums[lasts + 1] - sums[firsts]
        (hits,) = (wanted[wanted[:-1].searchsorted(totals)] == totals).nonzero()
        yield firsts[hits], lasts[hits]
