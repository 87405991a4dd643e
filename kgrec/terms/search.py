"""As-you-type search over names. It knows names and numbered owners, not ontologies."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from kgrec.terms.hierarchy import Edges
from kgrec.terms.source import NameKind
from kgrec.terms.typos import Speller

# A name scores (tier + COVERAGE × the share of it that was typed) × the weight of its kind. These were
# chosen, not tuned: so that any exact match beats any other, and no typo beats a name that fits as typed.
_KIND_WEIGHT = (1.0, 0.97, 0.95, 0.92, 0.92, 0.9)
_COVERAGE = 0.2
_EXACT, _OPENING_WORDS, _WORDS, _OPENING, _WORD_STARTS, _TYPOS, _MOST_WORDS = (
    0.8,
    0.68,
    0.62,
    0.58,
    0.5,
    0.24,
    0.02,
)
_LAST = "\U0010ffff"
_MAX_WORDS = 40


class Hit(NamedTuple):
    """`name` is the matching name's place in the list that the index was built from."""

    score: float
    owner: int
    name: int
    kind: NameKind


@dataclass(frozen=True)
class NameIndex:
    """Names are ranked shortest first, so the best of any set of them are those with the lowest ranks.

    `keys` and `words` are sorted, so all that start with a prefix lie together.
    """

    keys: list[str]
    key_ranks: np.ndarray
    words: list[str]
    postings: Edges
    owners: np.ndarray
    places: np.ndarray
    kinds: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, keys: Sequence[str], owners: Sequence[int], kinds: Sequence[NameKind]) -> Self:
        """From the normalised names. Among equals, earlier ones come first."""
        lengths = np.fromiter(map(len, keys), np.int32, len(keys))
        kind_array = np.array(kinds, np.uint8)
        places = np.lexsort((kind_array, lengths + 2 * kind_array)).astype(np.int32)
        ranked = [keys[place] for place in places.tolist()]
        alphabetical = sorted(range(len(ranked)), key=ranked.__getitem__)
        split = [name.split() for name in ranked]
        words = sorted(set(chain.from_iterable(split)))
        numbers = {word: number for number, word in enumerate(words)}
        word_numbers = np.fromiter(map(numbers.__getitem__, chain.from_iterable(split)), np.int32)
        ranks = np.repeat(np.arange(len(ranked)), np.fromiter(map(len, split), np.int32))
        return cls(
            keys=[ranked[rank] for rank in alphabetical],
            key_ranks=np.array(alphabetical, np.int32),
            words=words,
            postings=Edges.of(word_numbers, ranks, len(words)),
            owners=np.array(owners, np.int32)[places],
            places=places,
            kinds=kind_array[places],
            lengths=lengths[places],
        )

    def exact(self, key: str) -> list[Hit]:
        """Every name with this key, the best kind first."""
        start = bisect_left(self.keys, key)
        ranks = self.key_ranks[start : bisect_right(self.keys, key, start)].tolist()
        return [self._hit(rank, _EXACT, len(key)) for rank in ranks]

    def search(self, key: str, limit: int, allowed: np.ndarray | None = None) -> list[Hit]:
        """The best name of each of the best owners. `allowed` is a mask over ranks."""
        best: dict[int, Hit] = {}
        for tier, ranks in self._tiers(key, best, limit):
            if allowed is not None:
                ranks = ranks[allowed[ranks]]
            for rank in self._first_of_each_owner(ranks, limit):
                hit = self._hit(rank, tier, len(key))
                if hit.owner not in best or hit.score > best[hit.owner].score:
                    best[hit.owner] = hit
        return sorted(best.values(), key=lambda hit: (-hit.score, hit.owner))[:limit]

    def _tiers(self, key: str, found: dict[int, Hit], limit: int) -> Iterator[tuple[float, np.ndarray]]:
        """Ever looser matches, for as long as `found` has too few."""
        words = list(dict.fromkeys(reversed(key.split())))[:_MAX_WORDS]  # The one being typed comes first.
        if not words:
            return
        yield _EXACT, self._keys_between(key, key + " ")
        yield _OPENING_WORDS, self._keys_between(key + " ", key + "!")
        yield _WORDS, self._with_all([self._postings(word) for word in words])
        if len(found) >= limit:
            return
        yield _OPENING, self._keys_between(key + "!", key + _LAST)
        if len(found) >= limit:
            return
        starts = [self._postings(word, prefix=at == 0 or len(word) > 2) for at, word in enumerate(words)]
        yield _WORD_STARTS, self._with_all(starts)
        if found or len(key) < 4:  # Three letters alone are more likely an acronym than a typo.
            return
        suspects = [at for at, ranks in enumerate(starts) if not len(ranks)] or range(len(words))
        for at in suspects[:4]:
            near = self._speller.near(words[at], unfinished=at == 0)
            starts[at] = np.concatenate(
                [starts[at], *(self._postings(word, prefix=at == 0) for word in near)]
            )
        yield _TYPOS, self._with_all(starts)
        if not found and 1 < len(words) <= 4:
            for left_out in range(len(words)):
                others = words[:left_out] + words[left_out + 1 :]
                yield _MOST_WORDS, self._with_all([self._postings(word) for word in others])

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.words)

    def _keys_between(self, low: str, high: str) -> np.ndarray:
        return self.key_ranks[bisect_left(self.keys, low) : bisect_left(self.keys, high)]

    def _postings(self, word: str, prefix: bool = False) -> np.ndarray:
        first = bisect_left(self.words, word)
        last = bisect_right(self.words, word + _LAST if prefix else word, first)
        return self.postings.targets[self.postings.starts[first] : self.postings.starts[last]]

    def _with_all(self, postings: list[np.ndarray]) -> np.ndarray:
        ranks, *others = sorted(postings, key=len)
        for other in others:
            if not len(ranks):
                break
            present = np.zeros(len(self.owners), np.bool_)
            present[other] = True
            ranks = ranks[present[ranks]]
        return ranks

    def _first_of_each_owner(self, ranks: np.ndarray, limit: int) -> list[int]:
        take = 4 * limit
        while len(ranks):
            lowest = np.sort(np.partition(ranks, take)[:take] if take < len(ranks) else ranks)
            first: dict[int, int] = {}
            for owner, rank in zip(self.owners[lowest].tolist(), lowest.tolist(), strict=True):
                first.setdefault(owner, rank)
            if len(first) >= limit or take >= len(ranks):
                return list(first.values())[:limit]
            take *= 8
        return []

    @cached_property
    def _columns(self) -> tuple[memoryview, ...]:
        return self.owners.data, self.places.data, self.kinds.data, self.lengths.data

    def _hit(self, rank: int, tier: float, typed: int) -> Hit:
        owners, places, kinds, lengths = self._columns
        kind, length = kinds[rank], lengths[rank]
        score = (tier + _COVERAGE * min(typed, length) / max(typed, length, 1)) * _KIND_WEIGHT[kind]
        return Hit(score, owners[rank], places[rank], _KINDS[kind])


_KINDS = tuple(NameKind)
