"""Terms by the cosine of their vectors: the paper's DE and DCE, and the candidates of its DCRAG."""

from collections.abc import Collection, Sequence

import numpy as np

from kgrec.annotate.concepts import Concept
from kgrec.annotate.evidence import best
from kgrec.annotate.result import ALTERNATIVES, Result, merged
from kgrec.annotate.space import Embed, TermVectors
from kgrec.annotate.vocabulary import Vocabulary
from kgrec.model.annotations import Basis, Cutoffs, Match

_LENT_TO_PARENTS = 0.3  # Tuned on the development half of the TAIR set.


class Nearest:
    """No method returns a term in `rejected`."""

    def __init__(self, vocabulary: Vocabulary, vectors: TermVectors, embed: Embed, cutoffs: Cutoffs) -> None:
        self._vocabulary = vocabulary
        self._vectors = vectors
        self._embed = embed
        self._cutoffs = cutoffs

    def to_texts(self, texts: Sequence[str], rejected: Sequence[Collection[int]]) -> list[Result]:
        """The few terms whose label and definition are nearest to each text."""
        rows = self._embed([text.lower() for text in texts]) @ self._vectors.descriptions.T
        return [self._top(*each, self._cutoffs.terms) for each in zip(texts, rows, rejected, strict=True)]

    def to_concepts(self, concepts: Sequence[Concept], rejected: Collection[int]) -> Result:
        """The one nearest term to each concept, taken together with its rewordings."""
        if not concepts:
            return Result([], [])
        rows = self._embed([str(concept).lower() for concept in concepts]) @ self._vectors.descriptions.T
        return merged(self._top(c.concept, row, rejected, 1) for c, row in zip(concepts, rows, strict=True))

    def candidates(self, text: str, concepts: Sequence[Concept], rejected: Collection[int]) -> list[Match]:
        """The terms nearest to the text and to each concept, by name and definition, fused by reciprocal rank.

        A term lends some of its merit to its parents, since a curator falls back on those.
        """
        asked, vectors = [text, *(concept.concept for concept in concepts)], self._vectors
        cosines = self._embed([str(each).lower() for each in (text, *concepts)]) @ vectors.all.T
        names, descriptions = np.split(cosines, [len(vectors.names)], axis=1)
        scores = (np.maximum.reduceat(names, vectors.first_names[:-1], axis=1) + descriptions) / 2
        scores[:, list(rejected)] = -1
        merits, most = np.zeros(len(self._vocabulary)), self._cutoffs.candidates
        for row in scores:
            ranked = _highest(row, 4 * most)
            merits[ranked] += 1 / np.arange(1, len(ranked) + 1)
        for term, merit in [(term, merits[term]) for term in _highest(merits, most)]:
            merits[self._vocabulary.parents(term)] += _LENT_TO_PARENTS * merit
        merits[scores.max(axis=0) < self._cutoffs.candidate_similarity] = 0
        near = [term for term in _highest(merits, most) if merits[term]]
        return [self._match(term, scores[:, term].max(), asked[scores[:, term].argmax()]) for term in near]

    def _match(self, term: int, cosine: float, evidence: str) -> Match:
        return self._vocabulary.match(self._vocabulary.label(term), min(cosine, 1), evidence, Basis.EMBEDDING)

    def _top(self, evidence: str, cosines: np.ndarray, rejected: Collection[int], count: int) -> Result:
        order = _highest(cosines, count + ALTERNATIVES + len(rejected))
        allowed = [term for term in order if term not in rejected and cosines[term] > 0]
        matches = [self._match(term, cosines[term], evidence) for term in allowed]
        kept = sum(match.score > self._cutoffs.similarity for match in matches[:count])
        return Result(matches[:kept], matches[kept:])


def _highest(scores: np.ndarray, count: int) -> list[int]:
    return sorted(best(scores, count).tolist(), key=lambda place: (-scores[place], place))
