"""Term Cooc: whether the terms around a word are the ones that a corpus has beside the sense."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kgrec.mentions.corpus import Corpus
from kgrec.mentions.senses.names import Named, Names
from kgrec.mentions.senses.occurrence import Judgement, Occurrence, strongest_of
from kgrec.model.senses import Evidence

_NEVER_TOGETHER = -20.0  # The log-odds of a context with no term that the sense ever shares a document with.
_PRIOR_DOCUMENTS = 2

Column = tuple[Corpus, np.ndarray]  # A value for each of the corpus's terms.


class TermCooc:
    """The paper's method. A context scores the highest log-odds, ln(N · n_ab / (n_a · n_b)), between the sense and
    any of its terms. If `inferred`, each of the two may stand for any term below it.
    """

    def __init__(self, names: Names, corpora: Sequence[Corpus], inferred: bool) -> None:
        self._names = names
        self._corpora = corpora
        self._inferred = inferred
        self._columns = lru_cache(64)(lambda sense: list(self._log_odds(sense)))

    def judge(self, occurrences: Sequence[Occurrence], sense: str) -> list[Judgement] | None:
        if not (columns := self._columns(sense)):
            return None
        judgements = []
        for occurrence in occurrences:
            found = {(odds, each.phrase) for each, odds in _looked_up(self._names, occurrence, columns)}
            best = [
                Evidence("co-occurrence", phrase, odds)
                for odds, phrase in sorted(found, reverse=True)[:3]
                if np.isfinite(odds)
            ]
            judgements.append(Judgement(best[0].weight if best else _NEVER_TOGETHER, tuple(best)))
        return judgements

    def _log_odds(self, sense: str) -> Iterator[Column]:
        for corpus in self._corpora:
            if (place := corpus.places.get(sense)) is None:
                continue
            own = corpus.below(place) if self._inferred else np.array([place])
            totals = corpus.direct.sum(axis=0)
            if not totals[own].any():
                continue
            pairs = (corpus.direct[:, own].T @ corpus.direct).tocoo()
            first, second = own[pairs.row], pairs.col
            log_odds = np.log(corpus.size * pairs.data / (totals[first] * totals[second]))
            best = np.full(len(corpus.iris), -np.inf)
            np.maximum.at(best, second[first != second], log_odds[first != second])
            if self._inferred:
                links = corpus.closure.tocoo()
                np.maximum.at(best, links.col, best[links.row])
            yield corpus, best


@dataclass(frozen=True)
class Threshold:
    """Term Cooc's decision: the sense is meant if the highest log-odds is above the threshold."""

    cooc: TermCooc
    threshold: float

    def judge(self, occurrences: Sequence[Occurrence], sense: str) -> list[Judgement] | None:
        scores = self.cooc.judge(occurrences, sense)
        return None if scores is None else [Judgement(odds - self.threshold, why) for odds, why in scores]


class MeanCooc:
    """What AUTO takes from a corpus: the mean log-odds of the context's terms, by inferred document counts.

    Two documents are added to the count and to its expectation, so that rare pairs say little.
    """

    def __init__(self, names: Names, corpora: Sequence[Corpus]) -> None:
        self._names = names
        self._corpora = corpora
        self._columns = lru_cache(256)(lambda sense: list(self._log_odds(sense)))

    def judge(self, occurrences: Sequence[Occurrence], sense: str) -> list[Judgement] | None:
        columns = self._columns(sense)
        return [self._judge(each, columns) for each in occurrences] if columns else None

    def _judge(self, occurrence: Occurrence, columns: list[Column]) -> Judgement:
        found = _looked_up(self._names, occurrence, columns)
        total = 1 + sum(each.nearness for each, _ in found)
        weights: dict[str, float] = defaultdict(float)
        for each, odds in found:
            weights[each.phrase] += each.nearness * odds / total
        return Judgement(sum(weights.values()), strongest_of("co-occurrence", weights))

    def _log_odds(self, sense: str) -> Iterator[Column]:
        for corpus in self._corpora:
            if (place := corpus.places.get(sense)) is not None:
                wanted = np.zeros(len(corpus.iris), np.float32)
                wanted[corpus.below(place)] = 1
                documents = np.flatnonzero(corpus.direct @ wanted)
                together = corpus.inferred[documents].sum(axis=0)
                expected = corpus.inferred_totals * (len(documents) / corpus.size)
                yield corpus, np.log((together + _PRIOR_DOCUMENTS) / (expected + _PRIOR_DOCUMENTS))


def _looked_up(names: Names, occurrence: Occurrence, columns: list[Column]) -> list[tuple[Named, float]]:
    return [
        (each, column.item(corpus.places[each.iri]))
        for each in names.around(occurrence)
        for corpus, column in columns
        if each.iri in corpus.places
    ]
