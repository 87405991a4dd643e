"""From evidence to chosen terms: score each candidate alone, then the best against their rivals."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from kgrec.annotate.evidence import Evidence, Features
from kgrec.annotate.space import Space

WEIGHTS = Path(__file__).with_name("ranker.json")
_SHORTLIST = 20


@dataclass(frozen=True)
class Network:
    """log-odds = x·direct + tanh(x·hidden)·output, where x is the named features and then a 1."""

    inputs: list[str]
    direct: np.ndarray
    hidden: np.ndarray
    output: np.ndarray

    def __call__(self, features: Features) -> np.ndarray:
        x = matrix(features, self.inputs)
        return np.asarray(x @ self.direct + np.tanh(x @ self.hidden) @ self.output)


def matrix(features: Features, inputs: list[str]) -> np.ndarray:
    columns = [features[name] for name in inputs]
    return np.array([*columns, np.ones(len(columns[0]))], np.float64).T


@dataclass(frozen=True)
class Shortlist:
    """`rows` are places in the evidence, best first. The matrices have a row and a column for each."""

    rows: np.ndarray
    features: Features
    lineal: np.ndarray  # One is an ancestor of the other.
    words: np.ndarray  # The weight of each of the passage's words that each accounts for.
    home: np.ndarray


def shortlist(evidence: Evidence, scores: np.ndarray, space: Space) -> Shortlist:
    """The best candidates, each described by how it stands to the others."""
    rows = np.argsort(-scores, kind="stable")[:_SHORTLIST]
    scores, terms, home = scores[rows], evidence.terms[rows], evidence.home[rows]
    chance, odds = probability(scores), np.exp(scores - scores[0]) + 1e-30
    itself, ahead = np.eye(len(rows), dtype=bool), np.tri(len(rows), k=-1)
    stronger = ahead * chance
    words = evidence.used[rows] * evidence.query.weights
    overlap = np.minimum(words[:, None], words).sum(axis=2) / (words.sum(axis=1, keepdims=True) + 1e-3)
    listed = terms.tolist()
    below = np.array(
        [[other in above for other in listed] for above in map(space.vocabulary.ancestors, listed)]
    )
    same_phrase = home[:, None] == home
    likeness = space.vectors.descriptions[terms] @ space.vectors.descriptions[terms].T
    taken = (stronger[:, :, None] * (words > 0)).max(axis=1)
    features = {name: values[rows] for name, values in evidence.features.items()} | {
        "score": scores,
        "score_gap": scores[0] - scores,
        "rank": np.log1p(np.arange(len(rows))),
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
        "likest_ahead": (likeness * ahead).max(axis=1),
        "support_of_like_terms": (likeness.clip(0) ** 4 * ~itself) @ chance,
    }
    return Shortlist(rows, features, below | below.T, words, home)


def probability(log_odds: np.ndarray) -> np.ndarray:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


@dataclass(frozen=True)
class Ranker:
    """A term is chosen if its probability is at least `least`, and at least `share` of the best term's."""

    alone: Network
    against_rivals: Network
    least: float
    share: float

    def choose(self, listed: Shortlist, chances: np.ndarray) -> list[int]:
        """Places in the shortlist, best first. No two are in one line of descent or rest on the same words."""
        chosen: list[int] = []
        for place in np.argsort(-chances, kind="stable").tolist():
            if chances[place] < max(self.least, self.share * chances.max()):
                break
            words = listed.words[place]
            shared = np.minimum(words, listed.words[chosen].max(axis=0, initial=0)).sum() / (
                words.sum() + 1e-6
            )
            if not listed.lineal[place, chosen].any() and shared < (
                0.25 if listed.home[place] in listed.home[chosen] else 0.85
            ):
                chosen.append(place)
        return chosen


@dataclass(frozen=True)
class Rankers:
    """Made by `benchmarks/annotate_fit.py`, which says what they were fitted on."""

    cold: Ranker
    curated: Ranker


@cache
def shipped() -> Rankers:
    return msgspec.json.decode(WEIGHTS.read_bytes(), type=Rankers, dec_hook=lambda _, value: np.array(value))
