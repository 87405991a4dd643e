"""From evidence to chosen terms: score each candidate alone, then the best against their rivals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from kgrec.annotate.evidence import Evidence, Features
from kgrec.annotate.space import Space

WEIGHTS = Path(__file__).with_name("ranker.json")
_SHORTLIST = 20
# A term is chosen at this probability, if that is this share of the best term's. Tuned on the development halves.
_LEAST, _SHARE = 0.25, 0.4


def matrix(features: Features, inputs: list[str]) -> np.ndarray:
    return np.array([features[name] for name in inputs], np.float64).T


@dataclass(frozen=True)
class Linear:
    """log-odds = x·weights + intercept."""

    inputs: list[str]
    weights: np.ndarray
    intercept: float

    def __call__(self, features: Features) -> np.ndarray:
        return np.asarray(matrix(features, self.inputs) @ self.weights + self.intercept)


@dataclass(frozen=True)
class Blend:
    """log-odds = x·weights + the leaves of boosted trees. Each errs where the other doesn't.

    A tree is a row of the last three arrays, and is full: node n leads to 2n+1 and 2n+2.
    """

    inputs: list[str]
    means: np.ndarray
    scales: np.ndarray
    weights: np.ndarray
    tested: np.ndarray
    thresholds: np.ndarray
    leaves: np.ndarray

    def standardised(self, features: Features) -> np.ndarray:
        return np.asarray((matrix(features, self.inputs) - self.means) / self.scales)

    def __call__(self, standardised: np.ndarray) -> np.ndarray:
        trees, inner = self.tested.shape
        row, tree = np.arange(len(standardised))[:, None], np.arange(trees)
        nodes = np.zeros((len(standardised), trees), np.int64)
        for _ in range(inner.bit_length()):
            at = nodes + tree * inner
            nodes = 2 * nodes + 1 + (standardised[row, self.tested.take(at)] > self.thresholds.take(at))
        return np.asarray(standardised @ self.weights + self.leaves[tree, nodes - inner].sum(axis=1))


@dataclass(frozen=True)
class Ranker:
    """Made by `benchmarks/annotate_fit.py`, which says what it was fitted on."""

    alone: Linear
    against_rivals: Blend


@cache
def shipped() -> Ranker:
    return msgspec.json.decode(WEIGHTS.read_bytes(), type=Ranker, dec_hook=lambda _, value: np.array(value))


@dataclass(frozen=True)
class Shortlist:
    """`rows` are places in the evidence, best first. The matrices have a row and a column for each."""

    rows: np.ndarray
    features: Features
    lineal: np.ndarray  # One is a kind or a part of the other.
    words: np.ndarray  # The weight of each of the passage's words that each accounts for.
    home: np.ndarray


def shortlist(
    evidence: Evidence, scores: np.ndarray, space: Space, proposed: Sequence[int] = ()
) -> Shortlist:
    """The best candidates and those `proposed`, each described by how it stands to the others."""
    rows = np.argsort(-scores, kind="stable")
    rows = rows[(np.arange(len(rows)) < _SHORTLIST) | np.isin(evidence.terms[rows], proposed)]
    scores, terms, home = scores[rows], evidence.terms[rows], evidence.home[rows]
    chance, odds = probability(scores), np.exp(scores - scores[0]) + 1e-30
    itself, ahead = np.eye(len(rows), dtype=bool), np.tri(len(rows), k=-1)
    stronger = ahead * chance
    words = evidence.used[rows] * evidence.query.weights
    overlap = np.minimum(words[:, None], words).sum(axis=2) / (words.sum(axis=1, keepdims=True) + 1e-3)
    listed = terms.tolist()
    below = np.array([[other in above for other in listed] for above in map(space.vocabulary.above, listed)])
    same_phrase = home[:, None] == home
    likeness = space.vectors.descriptions[terms] @ space.vectors.descriptions[terms].T
    taken = (stronger[:, :, None] * (words > 0)).max(axis=1)
    told_apart = below * _differences(evidence, rows, space)
    features = {name: values[rows] for name, values in evidence.features.items()} | {
        "score": scores,
        "score_gap": scores[0] - scores,
        "is_first": itself[0],
        "share_of_all": np.log(odds / odds.sum()),
        "share_of_rivals": np.log(odds / (((overlap > 0.5) | same_phrase | itself) @ odds)),
        "words_taken": (overlap * stronger).max(axis=1),
        "words_shared": (overlap * ahead).max(axis=1),
        "words_left": np.log1p((words * (1 - taken)).sum(axis=1)),
        "words_inside_another": ((overlap > 0.9) * (overlap.T < 0.9) * chance).max(axis=1),
        "phrase_taken": (same_phrase * stronger).max(axis=1),
        "phrase_shared": (same_phrase * ahead).max(axis=1),
        "stronger_ancestor": (below * stronger).max(axis=1),
        "stronger_descendant": (below.T * stronger).max(axis=1),
        "best_ancestor": (below * chance).max(axis=1),
        "all_descendants": np.minimum(below.T @ chance, 1.5),
        "told_from_ancestor": (told_apart * chance).max(axis=1),
        "not_told_from_ancestor": ((below - told_apart) * chance).max(axis=1),
        "descendant_told_apart": (told_apart.T * np.sqrt(chance)).max(axis=1),
        "likest_ahead": (likeness * ahead).max(axis=1),
        "support_of_like_terms": (likeness.clip(0) ** 4 * ~itself) @ chance,
    }
    return Shortlist(rows, features, below | below.T, words, home)


def _differences(evidence: Evidence, rows: np.ndarray, space: Space) -> np.ndarray:
    """For each pair, how far the text has the words that are in the first's name and in none of the second's.

    `severe hypotonia` has all that tells `severe muscular hypotonia` from a term also called `muscular hypotonia`.
    """
    found = evidence.found[rows]
    words = space.name_words[evidence.name[rows], : found.shape[1]]
    weights = space.lacks(evidence.terms[rows], words) * space.weights[words]
    return np.asarray((weights * found**2).sum(axis=2) / (weights.sum(axis=2) + 1e-3)).T


def probability(log_odds: np.ndarray) -> np.ndarray:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def choose(listed: Shortlist, chances: np.ndarray, none: float = 1, several: float = 1) -> list[int]:
    """Places in the shortlist, best first. No two are in one line of descent or rest on the same words.

    `none` and `several` say how common such answers are, where 1 is usual.
    """
    chosen: list[int] = []
    further = max(_LEAST, (1 - (1 - _SHARE) * several) * chances.max())
    for place in np.argsort(-chances, kind="stable").tolist():
        if chances[place] < (further if chosen else _LEAST * none):
            break
        words = listed.words[place]
        shared = np.minimum(words, listed.words[chosen].max(axis=0, initial=0)).sum() / (words.sum() + 1e-6)
        most = 0.25 if listed.home[place] in listed.home[chosen] else 0.85
        if not listed.lineal[place, chosen].any() and shared < most:
            chosen.append(place)
    return chosen
