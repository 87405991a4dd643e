"""A corpus in memory: which documents have which terms, and what those terms fall under."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from kgrec.model import ntriples as nt
from kgrec.model.identifiers import digest
from kgrec.model.terms import IS_A_OR_PART_OF
from kgrec.model.vocabulary import KGREC
from kgrec.terms.hierarchy import Edges
from kgrec.terms.index import TermIndex

Sparse = Any  # SciPy has no type annotations.


@dataclass(frozen=True)
class Subjects:
    """Each document's terms, as places in `iris`, which are sorted and as the corpus gave them."""

    iris: list[str]
    documents: Edges

    @classmethod
    def of(cls, rows: Iterable[list[str]]) -> Self:
        """From (document, term) rows, in which the term may be empty."""
        numbers: dict[str, int] = {}
        pairs = [(numbers.setdefault(document, len(numbers)), term) for document, term in rows]
        iris = sorted({term for _, term in pairs if term})
        places = {iri: place for place, iri in enumerate(iris)}
        columns = np.array([(row, places[term]) for row, term in pairs if term], np.int32).reshape(-1, 2).T
        return cls(iris, Edges.of(columns[0], columns[1], len(numbers)))


@dataclass(frozen=True)
class Corpus:
    """A corpus under one state of the ontologies. Terms are places in `iris`.

    `current` leads from a merged or replaced term to its successor, and from any other to itself. `above`
    leads to that and all its ancestors. `edition` changes only if the documents or these links do.
    """

    edition: str
    iris: list[str]
    documents: Edges
    current: np.ndarray
    above: Edges

    @classmethod
    def of(cls, subjects: Subjects, edition: str, terms: TermIndex) -> Self:
        lineages: dict[str, list[str]] = {}
        waiting = list(subjects.iris)
        while waiting:
            if (iri := waiting.pop()) not in lineages:
                number = terms.number(current := terms.current(iri))
                ancestors = [] if number is None else terms.hierarchy.ancestors(number, IS_A_OR_PART_OF)
                lineages[iri] = [current, *sorted(terms.iris[ancestor] for ancestor in ancestors)]
                waiting += lineages[iri]
        iris = sorted(lineages)
        places = {iri: place for place, iri in enumerate(iris)}
        starts = np.cumsum([0, *(len(lineages[iri]) for iri in iris)], dtype=np.int32)
        above = np.array([places[each] for iri in iris for each in lineages[iri]], np.int32)
        given = np.array([places[iri] for iri in subjects.iris], np.int32)
        return cls(
            digest(edition, iris, starts.tobytes(), above.tobytes()),
            iris,
            Edges(subjects.documents.starts, given[subjects.documents.targets]),
            above[starts[:-1]],
            Edges(starts, above),
        )

    @property
    def size(self) -> int:
        return len(self.documents.starts) - 1

    @cached_property
    def places(self) -> dict[str, int]:
        return {iri: place for place, iri in enumerate(self.iris)}

    @cached_property
    def direct(self) -> Sparse:
        """Documents by terms, with 1 where the document has the term."""
        return self._matrix(Edges(self.documents.starts, self.current[self.documents.targets]))

    @cached_property
    def closure(self) -> Sparse:
        """Terms by terms, with 1 where the first is the second or lies below it."""
        return self._matrix(self.above)

    @cached_property
    def inferred(self) -> Sparse:
        """Documents by terms, with 1 where the document has the term or one below it."""
        return (self.direct @ self.closure).sign()

    @cached_property
    def inferred_totals(self) -> np.ndarray:
        return np.asarray(self.inferred.sum(axis=0))

    def below(self, place: int) -> np.ndarray:
        """The term and its descendants."""
        return self.above.starts.searchsorted(np.flatnonzero(self.above.targets == place), "right") - 1

    def triples(self, graph: str) -> Iterator[str]:
        """What queries/cooccurrences.rq needs besides the corpus in `graph`."""
        nodes = list(map(nt.iri, self.iris))
        starts, above = self.above.starts.tolist(), self.above.targets.tolist()
        direct, inferred = (
            matrix.sum(axis=0).astype(int).tolist() for matrix in (self.direct, self.inferred)
        )
        yield f"{nt.iri(graph)} {KGREC.documents} {nt.literal(self.size)}"
        for place, node in enumerate(nodes):
            lineage = above[starts[place] : starts[place + 1]]
            yield f"{node} {KGREC.standsFor} {nodes[lineage[0]]}"
            yield from (f"{node} {KGREC.fallsUnder} {nodes[each]}" for each in lineage)
            yield f"{node} {KGREC.documents} {nt.literal(direct[place])}"
            yield f"{node} {KGREC.documentsUnder} {nt.literal(inferred[place])}"

    def _matrix(self, edges: Edges) -> Sparse:
        from scipy.sparse import csr_array

        ones = np.ones(len(edges.targets), np.float32)
        shape = len(edges.starts) - 1, len(self.iris)
        return csr_array((ones, edges.targets, edges.starts), shape, copy=True).sign()
