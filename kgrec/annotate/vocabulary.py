"""The terms that an annotation may use."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from kgrec.model.annotations import Basis, Match
from kgrec.model.curation import Predicate
from kgrec.model.terms import IS_A, IS_A_OR_PART_OF, SynonymScope, Term
from kgrec.terms.index import TermIndex
from kgrec.terms.source import NameKind

# How the OBO Foundry's anatomy, cell and upper ontologies name the roots of physical things.
_SPECIMENS = {
    "anatomical entity",
    "anatomical structure",
    "cell",
    "material entity",
    "plant anatomical entity",
}
_DESCRIPTION_LENGTH = 240
_SAMPLE = 50  # Terms.
KINDS = tuple(NameKind)
_SCOPES = [SynonymScope.__members__.get(kind.name) for kind in KINDS]


class Name(NamedTuple):
    term: int
    kind: NameKind
    text: str

    @property
    def is_exact(self) -> bool:
        return self.kind <= NameKind.FORMER


class Vocabulary:
    """The terms that a mask lets through, numbered from 0."""

    def __init__(
        self, index: TermIndex, mask: np.ndarray, more_names: Sequence[tuple[str, str]] = ()
    ) -> None:
        """`more_names` are (text, ID) pairs that count as labels."""
        self.index = index
        self.mask = mask
        self._numbers: list[int] = np.flatnonzero(mask).tolist()
        self._places = {number: place for place, number in enumerate(self._numbers)}
        self._more_names = more_names
        self.ancestors = cache(self._ancestors)
        self.above = cache(self._above)

    @cached_property
    def allowed_names(self) -> np.ndarray:
        """A mask over the index's names."""
        return np.asarray(self.mask[self.index.names.owners])

    @cached_property
    def names(self) -> list[Name]:
        """Sorted by term, with its label first."""
        every, texts = self.index.names, self.index.name_texts
        columns = np.array([every.owners, every.kinds, every.places])[:, self.allowed_names]
        rows = zip(*columns[:, np.lexsort(columns[::-1])].tolist(), strict=True)
        names = [Name(self._places[owner], KINDS[kind], texts[at]) for owner, kind, at in rows]
        found = ((text, self.find(id)) for text, id in self._more_names)
        more = [Name(term, NameKind.LABEL, text) for text, term in found if term is not None]
        return sorted(names + more, key=lambda name: name.term) if more else names

    def __len__(self) -> int:
        return len(self._numbers)

    def term(self, term: int) -> Term:
        return self.index.at(self._numbers[term])

    def find(self, id: str) -> int | None:
        """The term that an ID now stands for, if it is one of these."""
        number = self.index.number(self.index.current(id))
        return None if number is None else self._places.get(number)

    def among(self, numbers: Iterable[int]) -> list[int]:
        """From numbers in the whole index."""
        return [self._places[number] for number in numbers if number in self._places]

    def parents(self, term: int) -> list[int]:
        return self.among(self.index.hierarchy.parents(self._numbers[term], IS_A))

    def _ancestors(self, term: int) -> list[int]:
        return self.among(self.index.hierarchy.ancestors(self._numbers[term], IS_A))

    def _above(self, term: int) -> frozenset[int]:
        """What the term is a kind or a part of."""
        return frozenset(self.among(self.index.hierarchy.ancestors(self._numbers[term], IS_A_OR_PART_OF)))

    def lies_below(self, term: int, other: int) -> bool:
        """Whether a term is the other, or a kind or a part of it."""
        return term == other or other in self.above(term)

    def is_specimen(self, term: int) -> bool:
        """Whether the term is a physical thing. A normal liver is still a liver; a normal height is no finding."""
        lineage = self._numbers[term], *self.index.hierarchy.ancestors(self._numbers[term], IS_A)
        return any((self.index.at(number).label or "").lower() in _SPECIMENS for number in lineage)

    @cached_property
    def is_of_specimens(self) -> bool:
        """Whether nearly all the terms are, going by an even sample of them."""
        sample = range(0, len(self), len(self) // _SAMPLE + 1)
        return sum(map(self.is_specimen, sample)) > 0.9 * len(sample)

    def description(self, term: int) -> str:
        """The label and the start of the definition."""
        entry = self.index.entry(self._numbers[term])
        return ". ".join(filter(None, (entry.names[0].text, entry.definition)))[:_DESCRIPTION_LENGTH]

    def label(self, term: int) -> Name:
        return self.names[bisect_left(self.names, term, key=lambda name: name.term)]

    def match(
        self,
        name: Name,
        score: float,
        evidence: str,
        basis: Basis,
        relation: Predicate = Predicate.CLOSE,
        sure: bool = False,
    ) -> Match:
        found = self.term(name.term), round(float(score), 4), name.text, _SCOPES[name.kind]
        return Match(*found, evidence=evidence, basis=basis, relation=relation, needs_review=not sure)
