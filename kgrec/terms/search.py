"""As-you-type search over names. It knows names and numbered owners, not ontologies."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple, Self

import numpy as np

from kgrec.terms.hierarchy import Edges
from kgrec.terms.source import Name, NameKind
from kgrec.terms.typos import Speller
from kgrec.text import normalise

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
_TIERS_WITHOUT_TYPOS = 5
_LAST = "\U0010ffff"
_MAX_WORDS = 40
_POSSESSIVE = re.compile(r"\b(\w+)['’]s\b", re.IGNORECASE)


class Hit(NamedTuple):
    """`name` is the matching name's place in the list that the index was built from."""

    score: float
    owner: int
    name: int
    kind: NameKind


@dataclass(frozen=True)
class NameIndex:
    """Names are ranked shortest first, so the best of any set of them are those with the lowest ranks.

    `keys` and `words` are sorted, so all that start with a prefix lie together. Keys have no possessive
    ending, so `possessives` gives the ranks of the names in which a word had one.
    """

    keys: list[str]
    key_ranks: np.ndarray
    words: list[str]
    postings: Edges
    owners: np.ndarray
    places: np.ndarray
    kinds: np.ndarray
    lengths: np.ndarray
    possessives: dict[str, list[int]]

    @classmethod
    def of(cls, names: Sequence[Name], owners: Sequence[int], children: np.ndarray) -> Self:
        """Of names that fit equally, a search puts first the one whose owner has more `children`."""
        keys, owner_array = [name.key for name in names], np.array(owners, np.int32)
        lengths = np.fromiter(map(len, keys), np.int32, len(keys))
        kind_array = np.array([name.kind for name in names], np.uint8)
        places = np.lexsort((-children[owner_array], kind_array, lengths + 2 * kind_array)).astype(np.int32)
        ranked = [keys[place] for place in places.tolist()]
        alphabetical = sorted(np.argsort(kind_array, kind="stable").tolist(), key=keys.__getitem__)
        split = [name.split() for name in ranked]
        words = sorted(set(chain.from_iterable(split)))
        numbers = {word: number for number, word in enumerate(words)}
        word_numbers = np.fromiter(map(numbers.__getitem__, chain.from_iterable(split)), np.int32)
        ranks = np.repeat(np.arange(len(ranked)), np.fromiter(map(len, split), np.int32))
        return cls(
            keys=[keys[place] for place in alphabetical],
            key_ranks=np.argsort(places).astype(np.int32)[alphabetical],
            words=words,
            postings=Edges.of(word_numbers, ranks, len(words)),
            owners=owner_array[places],
            places=places,
            kinds=kind_array[places],
            lengths=lengths[places],
            possessives=_possessives(names[place].text for place in places.tolist()),
        )

    def exact(self, key: str) -> list[Hit]:
        """Every name with this key, the best kind first."""
        start = bisect_left(self.keys, key)
        ranks = self.key_ranks[start : bisect_right(self.keys, key, start)].tolist()
        return [self._hit(rank, _EXACT, len(key)) for rank in ranks]

    def search(self, key: str, limit: int, allowed: np.ndarray | None = None) -> list[Hit]:
        """The best name of each of the best owners. `allowed` is a mask over ranks."""
        best: dict[int, tuple[Hit, int]] = {}
        for typed, tier, ranks in chain(self._as_typed(key, best, limit), self._as_possessive(key)):
            if allowed is not None:
                ranks = ranks[allowed[ranks]]
            for rank in self._first_of_each_owner(ranks, limit):
                hit = self._hit(rank, tier, len(typed))
                if hit.owner not in best or hit.score > best[hit.owner][0].score:
                    best[hit.owner] = hit, rank
        return [hit for hit, _ in sorted(best.values(), key=lambda each: (-each[0].score, each[1]))[:limit]]

    def _as_possessive(self, key: str) -> Iterator[tuple[str, float, np.ndarray]]:
        """The names with `Crohn's` that fit a key with `crohns`."""
        words = key.split()
        if having := [rank for word in words[:_MAX_WORDS] for rank in self.possessives.get(word, ())]:
            bare = " ".join(word[:-1] if word in self.possessives else word for word in words)
            for tier, ranks in islice(self._tiers(bare, (), 1), _TIERS_WITHOUT_TYPOS):
                yield bare, tier, ranks[np.isin(ranks, having)]

    def _as_typed(self, key: str, found: Sized, limit: int) -> Iterator[tuple[str, float, np.ndarray]]:
        return ((key, tier, ranks) for tier, ranks in self._tiers(key, found, limit))

    def _tiers(self, key: str, found: Sized, limit: int) -> Iterator[tuple[float, np.ndarray]]:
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


def _possessives(texts: Iterable[str]) -> dict[str, list[int]]:
    """
    >>> _possessives(["colitis", "Ménière’s disease"])
    {'menieres': [1]}
    """
    found: dict[str, list[int]] = {}
    for rank, text in enumerate(texts):
        if "'" in text or "’" in text:
            for word in _POSSESSIVE.findall(text):
                found.setdefault(normalise.key(f"{word}s"), []).append(rank)
    return found


_KINDS = tuple(NameKind)
