"""What curators decided about texts like the one at hand."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from kgrec.annotate.evidence import Features, best
from kgrec.annotate.query import Query
from kgrec.annotate.space import Space

_NEAREST_TEXTS, _NEAREST_PHRASES = 10, 5
_SHARPNESS = 10  # A precedent's weight falls by e for each 1/10 of cosine.


class Example(NamedTuple):
    """A curated text with its terms, which may be none."""

    query: Query
    terms: Sequence[int]


class Precedents:
    """One or more accepted examples. Nothing is fitted to them, so a new decision counts at once."""

    def __init__(self, space: Space, examples: Sequence[Example]) -> None:
        self._wholes = np.array([query.whole for query, _ in examples])
        pairs = [(row, term) for row, (_, terms) in enumerate(examples) for term in terms]
        self._rows, self._terms = np.array(pairs, np.int64).reshape(-1, 2).T
        # Of each pair, the piece of the text that is most like the term: the words that earned it.
        pieces = [examples[row].query.pieces for row, _ in pairs]
        reasons = [
            own[(own @ space.vectors.descriptions[t]).argmax()]
            for own, (_, t) in zip(pieces, pairs, strict=True)
        ]
        self._reasons = np.array(reasons, np.float32).reshape(-1, self._wholes.shape[1])
        self._counts = np.bincount(self._terms, minlength=len(space.vocabulary))
        # Good and Turing's estimate of how often the next term is one that curators have used before.
        self._closure = 1 - (np.count_nonzero(self._counts == 1) + 2) / (len(pairs) + 2)

        bags = [sorted(set(query.stems)) for query, _ in examples]
        frequencies = Counter(stem for bag in bags for stem in bag)
        self._stems = {stem: number for number, stem in enumerate(frequencies)}
        cells = np.array([(self._stems[stem], row) for row, bag in enumerate(bags) for stem in bag]).T
        self._having = csr_array((np.ones(cells.shape[1]), tuple(cells)))  # Stems × examples.
        self._rarity = np.log((len(bags) + 2) / (np.array(list(frequencies.values())) + 1)) ** 2
        self._norms = np.sqrt(self._rarity @ self._having)

        self._space = space
        labels = space.label_words(self._terms)
        cells = np.array([np.repeat(self._rows, labels.shape[1]), labels.ravel()])
        in_labels = csr_array(
            (np.ones(labels.size), tuple(cells)), (len(examples), len(space.weights))
        ).sign()
        self._translations = self._having @ in_labels  # Stems of the texts × words of their terms' labels.
        self._label_word_counts = in_labels.sum(axis=0)

    def proposed(self, query: Query) -> list[int]:
        """The terms of the nearest texts, and those that the nearest phrases earned."""
        of_texts = np.isin(self._rows, best(self._wholes @ query.whole, _NEAREST_TEXTS))
        of_phrases = best((self._reasons @ query.pieces.T).max(axis=1), _NEAREST_PHRASES)
        return [*self._terms[of_texts].tolist(), *self._terms[of_phrases].tolist()]

    def features(self, query: Query, terms: np.ndarray) -> Features:
        """`terms` is sorted."""
        relevant = np.flatnonzero(np.isin(self._terms, terms))
        rows, columns = self._rows[relevant], np.searchsorted(terms, self._terms[relevant])
        accepted = csr_array((np.ones(len(rows)), (rows, columns)), (len(self._wholes), len(terms)))

        def highest(of_pairs: np.ndarray) -> np.ndarray:
            found = np.zeros(len(terms))
            np.maximum.at(found, columns, of_pairs)
            return found

        cosines = self._wholes @ query.whole
        votes = np.exp(_SHARPNESS * (cosines - 1))
        stems = set(query.stems)
        known = np.array(sorted(self._stems[stem] for stem in stems if stem in self._stems), np.int64)
        having = self._having[known]
        norm = np.sqrt(self._rarity[known].sum() + (len(stems) - len(known)) * np.log(len(cosines) + 2) ** 2)
        overlaps = self._rarity[known] @ having / self._norms / norm
        given_stem = (having @ accepted).toarray() / (having.sum(axis=1)[:, None] + 1.5)
        counts = self._counts[terms]
        return self._of_label_words(stems, known, terms) | {
            "accepted_before": counts > 0,
            "accepted_count": np.log1p(counts),
            "never_accepted": (counts == 0) * self._closure,
            "nearest_text": highest(cosines[rows]),
            "nearest_reason": highest((self._reasons[relevant] @ query.pieces.T).max(axis=1).clip(0) ** 2),
            "nearest_wording": highest(overlaps[rows]),
            "votes_for": votes @ accepted / (votes.sum() + 0.02),
            "votes_against": (votes.sum() - votes @ accepted) / (votes.sum() + 0.02),
            "votes_by_wording": overlaps**2 @ accepted / ((overlaps**2).sum() + 0.05),
            "likeliest_given_a_stem": given_stem.max(axis=0, initial=0),
        }

    def _of_label_words(self, stems: set[str], known: np.ndarray, terms: np.ndarray) -> Features:
        """Curators show which words stand for a label's word (`shorter`, `length`), and which go unsaid.

        That carries over to terms that they have never used.
        """
        words = self._space.label_words(terms)
        weights = self._space.weights[words]
        shares = weights / weights.sum(axis=1, keepdims=True).clip(1e-6)
        missing = ~np.isin(words, [word for stem in stems for word in self._space.with_stem.get(stem, ())])
        together = self._translations[known][:, words.ravel()].toarray()
        chances = together / (self._having[known].sum(axis=1)[:, None] + 1.5)
        translated = chances.max(axis=0, initial=0).reshape(words.shape)
        usual = self._label_word_counts[words] / (self._label_word_counts[words] + 3)
        return {
            "label_translated": (missing * translated * shares).sum(axis=1),
            "label_untranslated": (missing * (1 - translated) * shares).sum(axis=1),
            "label_worst_untranslated": (missing * (1 - translated) * weights).max(axis=1),
            "label_usually_unsaid": (missing * usual * shares).sum(axis=1),
            "label_worst_unusual": (missing * (1 - usual) * weights).max(axis=1),
            "label_least_usual": np.where(weights > 0, usual, 1).min(axis=1),
        }


def objections(query: Query, terms: np.ndarray, rejected: Sequence[Example]) -> np.ndarray:
    """For each term, from 0 to 1, how like this one a text is for which a curator rejected it."""
    found = np.zeros(len(terms))
    for other, refused in rejected:
        likeness = np.exp(_SHARPNESS * (other.whole @ query.whole - 1))
        if likeness > 0.01:
            found = np.maximum(found, likeness * np.isin(terms, refused))
    return found
