"""The is_a and part_of edges between numbered terms. Cycles are tolerated."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Self

import numpy as np

from kgrec.model.terms import Relation


@dataclass(frozen=True)
class Edges:
    """The targets of term `n` are `targets[starts[n]:starts[n + 1]]`."""

    starts: np.ndarray
    targets: np.ndarray

    @classmethod
    def of(cls, sources: np.ndarray, targets: np.ndarray, size: int) -> Self:
        order = np.argsort(sources, kind="stable")
        starts = np.searchsorted(sources[order], np.arange(size + 1))
        return cls(starts.astype(np.int32), targets[order].astype(np.int32))


@dataclass(frozen=True)
class Hierarchy:
    up: dict[Relation, Edges]
    down: dict[Relation, Edges]

    @classmethod
    def of(cls, edges: dict[Relation, list[tuple[int, int]]], size: int) -> Self:
        """From (child, parent) pairs."""
        pairs = {relation: np.array(found, np.int32).reshape(-1, 2).T for relation, found in edges.items()}
        return cls(
            {relation: Edges.of(child, parent, size) for relation, (child, parent) in pairs.items()},
            {relation: Edges.of(parent, child, size) for relation, (child, parent) in pairs.items()},
        )

    def parents(self, term: int, relations: Iterable[Relation]) -> list[int]:
        return _walk([term], [self.up[relation] for relation in relations], deep=False)

    def children(self, term: int, relations: Iterable[Relation]) -> list[int]:
        return _walk([term], [self.down[relation] for relation in relations], deep=False)

    def ancestors(self, term: int, relations: Iterable[Relation]) -> list[int]:
        """Nearest first, each once, and never the term itself."""
        return _walk([term], [self.up[relation] for relation in relations], deep=True)

    def descendants(self, terms: Sequence[int], relations: Iterable[Relation]) -> list[int]:
        return _walk(terms, [self.down[relation] for relation in relations], deep=True)


def _walk(origins: Sequence[int], edges: list[Edges], deep: bool) -> list[int]:
    views = [(each.starts.data, each.targets.data) for each in edges]
    seen = set(origins)
    queue = list(origins)
    for term in queue if deep else origins:
        for starts, targets in views:
            for target in targets[starts[term] : starts[term + 1]]:
                if target not in seen:
                    seen.add(target)
                    queue.append(target)
    return queue[len(origins) :]


def cycles(parents: dict[str, list[str]]) -> Iterator[list[str]]:
    """Cycles from child to parent, each ending where it starts."""
    inner = {parent for found in parents.values() for parent in found}
    remaining = {term: found for term, found in parents.items() if term in inner}
    while True:
        try:
            TopologicalSorter(remaining).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][::-1]
        yield cycle
        del remaining[cycle[0]]
