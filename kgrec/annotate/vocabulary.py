"""The terms that an annotation may use."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cache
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


class Name(NamedTuple):
    term: int
    kind: NameKind
    text: str

    @property
    def is_exact(self) -> bool:
        return self.kind <= NameKind.FORMER


class Vocabulary:
    """The terms that a mask lets through, numbered from 0. `names` is sorted by term, with its label first."""

    def __init__(
        self, index: TermIndex, mask: np.ndarray, more_names: Iterable[tuple[str, str]] = ()
    ) -> None:
        """`more_names` are (text, ID) pairs that count as labels."""
        self.index = index
        self.mask = mask
        self._numbers: list[int] = np.flatnonzero(mask).tolist()
        self._places = {number: place for place, number in enumerate(self._numbers)}
        self.allowed_names = mask[index.names.owners]
        columns = (index.names.owners, index.names.kinds, index.names.places)
        rows = sorted(zip(*(column[self.allowed_names].tolist() for column in columns), strict=True))
        kinds = list(NameKind)
        self.names = [
            Name(self._places[owner], kinds[kind], index.name_texts[at]) for owner, kind, at in rows
        ]
        if more := [
            Name(term, NameKind.LABEL, text) for text, id in more_names if (term := self.find(id)) is not None
        ]:
            self.names = sorted(self.names + more, key=lambda name: name.term)
        self.ancestors = cache(self._ancestors)
        self._wholes = cache(lambda number: index.hierarchy.ancestors(number, IS_A_OR_PART_OF))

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

    def lies_below(self, term: int, other: int) -> bool:
        """Whether a term is the other, or a kind or a part of it."""
        return term == other or self._numbers[other] in self._wholes(self._numbers[term])

    def is_specimen(self, term: int) -> bool:
        """Whether the term is a physical thing. A normal liver is still a liver; a normal height is no finding."""
        lineage = self.index.hierarchy.ancestors(self._numbers[term], IS_A)
        return any((self.index.at(number).label or "").lower() in _SPECIMENS for number in lineage)

    def description(self, term: int) -> str:
        """The label and the start of the definition."""
        entry = self.index.entry(self._numbers[term])
        return ". ".join(filter(None, (entry.names[0].text, entry.definition)))[:_DESCRIPTION_LENGTH]

    def label(self, term: int) -> Name:
        return self.names[bisect_left(self.names, term, key=lambda name: name.term)]

    def match(
        self, name: Name, score: float, evidence: str, basis: Basis, relation: Predicate = Predicate.CLOSE
    ) -> Match:
        scope = SynonymScope.__members__.get(name.kind.name)
        found = self.term(name.term), round(float(score), 4), name.text, scope
        return Match(*found, evidence=evidence, basis=basis, relation=relation)
