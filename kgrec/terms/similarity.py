"""Lin similarity over the is_a hierarchy."""

from collections.abc import Sequence
from functools import cache, lru_cache
from math import log
from statistics import fmean

import numpy as np

from kgrec.model.terms import IS_A
from kgrec.terms.hierarchy import Hierarchy


class Lin:
    """sim(a, b) = 2 · IC(their most informative common ancestor) / (IC(a) + IC(b)).

    IC(t) = −ln(descendants of t, itself included / N), so it needs no corpus. N is the number of terms in
    the file that describes the terms, so loading an unrelated ontology changes no score.
    """

    def __init__(self, hierarchy: Hierarchy, totals: np.ndarray) -> None:
        self._totals = totals.data
        self._log_size = cache(lambda term: log(1 + len(hierarchy.descendants([term], IS_A))))
        self._lineage = lru_cache(50_000)(lambda term: frozenset((term, *hierarchy.ancestors(term, IS_A))))

    def pair(self, a: int, b: int, total: int | None = None) -> float:
        if a == b:
            return 1.0
        common = self._lineage(a) & self._lineage(b)
        log_total = log(total or max(self._totals[a], self._totals[b], 1))
        shared = log_total - min(map(self._log_size, common), default=log_total)
        return 2 * shared / (2 * log_total - self._log_size(a) - self._log_size(b)) if shared > 0 else 0.0

    def sets(self, a: Sequence[int], b: Sequence[int], total: int | None = None) -> float:
        """The mean, over both directions, of each term's best match. Two empty sets are alike."""
        if not a or not b:
            return float(not a and not b)
        scores = [[self.pair(x, y, total) for y in set(b)] for x in set(a)]
        return (fmean(map(max, scores)) + fmean(map(max, zip(*scores, strict=True)))) / 2
