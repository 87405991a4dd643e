"""Closest Sense: the sense that lies nearest, in an ontology, to the terms around the word."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from math import asinh
from typing import NamedTuple

import numpy as np

from kgrec.mentions.corpus import Sparse
from kgrec.mentions.senses.names import Names
from kgrec.mentions.senses.occurrence import REASONS, Judgement, Occurrence, strongest
from kgrec.model.senses import Evidence

_SIGNATURE, _SUBCLASS, _SUBPROPERTY = 0.4, 0.2, 0.4  # The paper's weights.
_SHARPNESS = 50
_LEAST_SPREAD = 1e-4


class Signatures(NamedTuple):
    """(property, class in its domain or range) and (property, its parent), as IRIs."""

    ends: list[tuple[str, str]]
    parents: list[tuple[str, str]]


class _Closeness(NamedTuple):
    """A sense's distance and similarity to every term; the mean and spread of that for a term met by chance."""

    distances: np.ndarray
    similarities: np.ndarray
    usual: float
    spread: float


class ClosestSense:
    """Without `signatures`, a distance is the shortest path through the hierarchy, where a link is
    1 / 2^(the parent's depth) long. With them, paths may also pass through properties, by domain and range.

    Similarity is 1 / (1 + 50 · distance / the longest distance). A sense scores its similarity to the context's
    terms less that to a term met by chance, in standard errors: otherwise a central sense wins everywhere.
    """

    def __init__(self, names: Names, signatures: Signatures | None) -> None:
        self._names = names
        self._terms = names.terms
        self._signatures = signatures
        self._closeness = lru_cache(32)(self._measure)

    def judge(self, occurrences: Sequence[Occurrence], sense: str) -> list[Judgement] | None:
        number = self._terms.number(sense)
        closeness = None if number is None else self._closeness(number)
        return None if closeness is None else [self._judge(each, closeness) for each in occurrences]

    def _judge(self, occurrence: Occurrence, closeness: _Closeness) -> Judgement:
        placed = [each for each in self._names.around(occurrence, lexicon=True) if each.number is not None]
        numbers = np.array([each.number for each in placed], int)
        nearness = np.array([each.nearness for each in placed])
        error = closeness.spread * np.linalg.norm(nearness)
        pulls = nearness * (closeness.similarities[numbers] - closeness.usual) / error
        total = float(pulls.sum())
        scale = asinh(total) / total if total else 1  # One close term in a huge ontology is many errors.
        distances = closeness.distances[numbers]
        evidence = (
            Evidence(
                "distance",
                f"{placed[at].phrase} ({self._terms.at(numbers.item(at)).id}) at {distances[at]:.2g}",
                scale * pulls.item(at),
            )
            for at in np.argsort(-np.abs(pulls) * np.isfinite(distances), kind="stable")[:REASONS]
            if np.isfinite(distances[at])
        )
        return Judgement(scale * total, strongest(evidence))

    def _measure(self, sense: int) -> _Closeness | None:
        from scipy.sparse.csgraph import dijkstra

        distances = dijkstra(self._graph, directed=False, indices=sense)[: len(self._terms.iris)]
        if not (longest := distances[np.isfinite(distances)].max()):
            return None
        similarities = 1 / (1 + _SHARPNESS * distances / longest)
        uses = self._uses + (np.arange(len(distances)) != sense)
        usual = np.average(similarities, weights=uses)
        spread = max(np.average((similarities - usual) ** 2, weights=uses) ** 0.5, _LEAST_SPREAD)
        return _Closeness(
            distances.astype(np.float32), similarities.astype(np.float32), float(usual), float(spread)
        )

    @cached_property
    def _uses(self) -> np.ndarray:
        """The lexicons' counts. A term is met by chance in proportion to these, plus 1 unless it is the sense."""
        uses = np.zeros(len(self._terms.iris))
        for iri, count in self._names.lexicon.uses.items():
            if (number := self._terms.number(self._terms.current(iri))) is not None:
                uses[number] += count
        return uses

    @cached_property
    def _graph(self) -> Sparse:
        from scipy.sparse.csgraph import dijkstra

        size = len(self._terms.iris)
        relations = self._terms.hierarchy.down.values()
        parents = np.concatenate([np.repeat(np.arange(size), np.diff(edges.starts)) for edges in relations])
        links = np.unique(np.stack([parents, np.concatenate([edges.targets for edges in relations])]), axis=1)
        if self._signatures is None:
            roots = np.setdiff1d(np.arange(size), links[1])
            depths = dijkstra(_sparse(links, np.ones(links.shape[1]), size), indices=roots, min_only=True)
            return _sparse(links, 0.5 ** np.nan_to_num(depths[links[0]], posinf=0).clip(0, 50), size)
        properties: dict[str, int] = {}

        def node(iri: str) -> int:
            return size + properties.setdefault(iri, len(properties))

        extra = {(node(a), node(b)): _SUBPROPERTY for a, b in self._signatures.parents}
        for property, end in self._signatures.ends:
            if (number := self._terms.number(end)) is not None:
                extra[node(property), number] = _SIGNATURE
        lengths = np.concatenate([np.full(links.shape[1], _SUBCLASS), list(extra.values())])
        links = np.hstack([links, np.array(list(extra), int).reshape(-1, 2).T])
        return _sparse(links, lengths, size + len(properties))


def _sparse(links: np.ndarray, lengths: np.ndarray, size: int) -> Sparse:
    from scipy.sparse import csr_array

    return csr_array((lengths, tuple(links.astype(np.int32))), (size, size))
