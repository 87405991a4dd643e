"""Learning from curators: a correction to the ranker's log-odds, fitted to where it and they disagreed.

It is a penalised logistic regression with the ranker's log-odds as its offset. So it is 0 without curated texts,
one of them moves only texts like it, and many also show the curators' habits.
"""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from kgrec.annotate.evidence import best
from kgrec.annotate.query import Query
from kgrec.annotate.ranker import probability
from kgrec.annotate.space import Space

# These were tuned on the development halves of the gold sets.
FLOOR = -5.5  # Lower log-odds all say the same: the ranker sees no reason for the term.
_NEAREST = 8
_SHARPNESS = 10  # Likeness falls by e for each 1/10 of cosine.
# The prior standard deviation of each kind of weight, in log-odds.
_HABIT, _TERM, _TERM_IN_TEXT, _TERM_IN_PHRASE, _LABEL_WORD = 0.05, 2.5, 2.5, 4.0, 2.0
_USUAL_SHARE, _USUAL_TEXTS = 0.15, 10  # Of texts that get no term, or several; and what that belief is worth.
_LEANING = 5  # The intercept, as a measure.


class Weighed(NamedTuple):
    """A passage's candidates as the ranker sees them. `measures` are its inputs, standardised."""

    query: Query
    terms: np.ndarray
    log_odds: np.ndarray
    measures: np.ndarray


class Lesson(NamedTuple):
    """A curated passage with its terms, which may be none."""

    weighed: Weighed
    terms: Sequence[int]


class Rejection(NamedTuple):
    query: Query
    terms: Sequence[int]


class Lessons:
    """One or more."""

    def __init__(self, space: Space, lessons: Sequence[Lesson]) -> None:
        self._space = space
        self._terms = [lesson.terms for lesson in lessons]
        self._texts = np.array([lesson.weighed.query.whole for lesson in lessons])
        self._counts = np.array(list(map(len, self._terms)))
        self._lengths = np.array([len(lesson.weighed.query.words) for lesson in lessons])
        tables, offsets, labels = [], [], []
        for weighed, right in lessons:
            likely = weighed.log_odds > FLOOR
            more = sorted({*right, *self.proposed(weighed.query)} - {*weighed.terms[likely].tolist()})
            terms = np.array([*weighed.terms[likely], *more], np.int64)
            tables.append(self._table(weighed.query, terms, weighed.measures[likely]))
            offsets.append(np.append(weighed.log_odds[likely], [FLOOR] * len(more)))
            labels.append(np.isin(terms, right))
        self._keys, columns = np.unique(
            np.concatenate([keys.ravel() for keys, _ in tables]), return_inverse=True
        )
        ends = np.cumsum([0] + [keys.shape[1] for keys, _ in tables for _ in keys])
        inputs = csr_array(
            (np.concatenate([values.ravel() for _, values in tables]), columns, ends),
            (len(ends) - 1, len(self._keys)),
        )
        self._weights = _fit(inputs, np.concatenate(offsets), np.concatenate(labels))

    def proposed(self, query: Query) -> list[int]:
        """The terms of the nearest texts."""
        return [term for at in best(self._texts @ query.whole, _NEAREST).tolist() for term in self._terms[at]]

    def customs(self, query: Query) -> tuple[float, float]:
        """How often texts of about this length got no term, and several, as multiples of the usual."""
        counts = self._counts[np.abs(np.log2(self._lengths / len(query.words))) <= 1]
        seen = np.array([np.sum(counts == 0), np.sum(counts > 1)]) / _USUAL_SHARE
        none, several = ((seen + _USUAL_TEXTS) / (len(counts) + _USUAL_TEXTS)).clip(max=(1, 2))
        return none, several

    def corrected(self, weighed: Weighed) -> np.ndarray:
        query, terms, log_odds, measures = weighed
        if not len(self._keys):
            return log_odds
        keys, values = self._table(query, terms, measures * (log_odds > FLOOR)[:, None])
        columns = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        correction = (self._weights[columns] * values * (self._keys[columns] == keys)).sum(axis=1)
        return np.asarray(np.maximum(log_odds, FLOOR) + correction)

    def _table(self, query: Query, terms: np.ndarray, measures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A row for each term, of the keys of its inputs and of their values. The last may lack `measures`."""
        distinct, stem_of = np.unique(
            [zlib.crc32(stem.encode()) for stem in query.stems], return_inverse=True
        )
        in_phrase = np.zeros((len(query.lengths), len(distinct)))
        in_phrase[query.phrase_of, stem_of] = 1
        likest = (self._space.vectors.descriptions[terms] @ query.pieces[: len(query.lengths)].T).argmax(
            axis=1
        )
        words, term = self._space.label_words(terms), terms[:, None]
        habits = np.column_stack([measures, _LEANING * measures.any(axis=1)])
        kinds = [
            (np.arange(habits.shape[1]), _HABIT * np.pad(habits, [(0, len(terms) - len(habits)), (0, 0)])),
            (term, _TERM * np.ones(term.shape)),
            (term << 32 | distinct, _TERM_IN_TEXT * _normal(np.ones((len(terms), len(distinct))))),
            (term << 32 | distinct, _TERM_IN_PHRASE * _normal(in_phrase)[likest]),
            (words.astype(np.int64), _LABEL_WORD * _normal(self._space.weights[words])),
        ]
        keys = [np.broadcast_to(key << 3 | kind, values.shape) for kind, (key, values) in enumerate(kinds)]
        return np.hstack(keys), np.hstack([values for _, values in kinds])


def _normal(rows: np.ndarray) -> np.ndarray:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9))


def _fit(inputs: csr_array, offsets: np.ndarray, labels: np.ndarray) -> np.ndarray:
    inputs.eliminate_zeros()

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = offsets + inputs @ weights
        cost = (np.logaddexp(0, log_odds) - labels * log_odds).sum() + weights @ weights / 2
        return cost, (probability(log_odds) - labels) @ inputs + weights

    start, options = np.zeros(inputs.shape[1]), {"maxiter": 30, "maxcor": 4}
    return (
        np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x)
        if len(start)
        else start
    )


def objections(query: Query, terms: np.ndarray, rejections: Sequence[Rejection]) -> np.ndarray:
    """For each term, from 0 to 1, how like this one a text is for which a curator rejected it."""
    found = np.zeros(len(terms))
    for other, refused in rejections:
        likeness = np.exp(_SHARPNESS * (other.whole @ query.whole - 1))
        if likeness > 0.01:
            found = np.maximum(found, likeness * np.isin(terms, refused))
    return found
