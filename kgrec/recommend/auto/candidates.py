"""Something that could be suggested, with all that is known of it whatever the form says."""

from math import log1p
from typing import Self

from msgspec import Struct

from kgrec.recommend.auto.clues import WEIGHTS, Name, name
from kgrec.recommend.auto.index import FieldIndex


class Candidate(Struct, frozen=True, gc=False):
    """`number` is the value's in the index, or -1; and then `text` is what to show.

    Of its words, rare ones have higher `weights`, and `weight` is their sum. The first of its `evidence` is its
    share of the studies. It holds until the index changes.
    """

    pool: str
    name: Name
    number: int
    term: str | None
    text: str
    words: frozenset[int]
    weights: dict[int, float]
    weight: float
    evidence: tuple[float, ...]

    @property
    def studies(self) -> float:
        return self.evidence[2]

    @classmethod
    def of(
        cls, index: FieldIndex, pool: str, key: str, term: str | None, text: str, number: int = -1
    ) -> Self:
        read, usage, size = name(key), index.usage, index.studies + 1
        weights, known = {}, 0
        for word in read.words:
            uses = usage.get(word, 0)
            weights[word] = log1p(size / (uses + 1)) * WEIGHTS[word & 1]
            known += uses > 0
        mass = studies = records = 0
        if number >= 0 and (studies := index.values["studies"].item(number)):
            mass, records = index.values["mass"].item(number), index.values["records"].item(number)
        evidence = (
            mass / (index.studies or 1),
            mass,
            studies,
            records,
            not studies,
            term is not None,
            len(key),
            len(weights),
            known / (len(weights) or 1),
            usage.get(read.shape, 0) / size,
        )
        return cls(
            pool, read, number, term, text, frozenset(weights), weights, sum(weights.values()) or 1, evidence
        )
