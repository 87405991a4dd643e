"""Linear classifiers for a word's few hundred examples, which are lopsided and come from far fewer documents."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgrec.mentions.corpus import Sparse
from kgrec.mentions.senses.glosses import VIEWS
from kgrec.mentions.senses.occurrence import Judgement, strongest, strongest_of
from kgrec.model.senses import Evidence

Features = dict[str, float]  # Each is named "kind: text".
# From the examples' dot products, their signs and their weights: a coefficient for each, and a bias.
Solver = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, float]]

_FREE_BIAS = 10.0  # A constant feature this large is hardly penalised.
_FOLDS = 8
_NEWTON_STEPS = 8
_CONVERGED = 1e-3  # LIBSVM's default.


class Rows(NamedTuple):
    """Occurrences as named features, and as a vector for each view (or for none)."""

    features: list[Features]
    vectors: np.ndarray

    @classmethod
    def of(cls, features: list[Features], vectors: np.ndarray | None = None) -> "Rows":
        return cls(features, np.zeros((len(features), 0, 0)) if vectors is None else vectors)


@dataclass(frozen=True)
class Classifier:
    weights: Features
    directions: np.ndarray
    bias: float

    def judge(self, rows: Rows) -> list[Judgement]:
        judgements = []
        for features, pulls in zip(rows.features, (rows.vectors * self.directions).sum(axis=2), strict=True):
            weights = {
                name: value * self.weights[name] for name, value in features.items() if name in self.weights
            }
            named = map(_named, strongest_of("", weights))
            alike = (
                Evidence("examples", view, pull) for view, pull in zip(VIEWS, pulls.tolist(), strict=False)
            )
            odds = sum(weights.values()) + float(pulls.sum()) + self.bias
            judgements.append(Judgement(odds, strongest((*named, *alike))))
        return judgements


def _named(feature: Evidence) -> Evidence:
    kind, _, text = feature.text.partition(": ")
    return Evidence(kind, text, feature.weight)


def bag(kind: str, texts: Sequence[str], weight: float = 1) -> Features:
    """Binary features, scaled so that the bag's squared length is `weight` however many it holds."""
    distinct = dict.fromkeys(texts)
    value = (weight / max(len(distinct), 1)) ** 0.5
    return {f"{kind}: {text}": value for text in distinct}


def least_squares(penalty: float) -> Solver:
    def solve(kernel: np.ndarray, signs: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
        coefficients = np.linalg.solve(kernel + _FREE_BIAS + np.diag(penalty / weights), signs)
        return coefficients, _FREE_BIAS * coefficients.sum()

    return solve


def maximum_entropy(penalty: float) -> Solver:
    """Logistic regression, by Newton's method: each step is a weighted least squares."""

    def solve(kernel: np.ndarray, signs: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
        odds = np.zeros(len(signs))
        for _ in range(_NEWTON_STEPS):
            right = (1 / (1 + np.exp(-signs * odds))).clip(1e-4, 1 - 1e-4)
            coefficients, bias = least_squares(penalty)(
                kernel, odds + signs / right, weights * right * (1 - right)
            )
            odds = kernel @ coefficients + bias
        return coefficients, bias

    return solve


def support_vectors(kernel: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """The coefficients of a soft-margin SVM in which both labels weigh the same, with C = 1.

    Sequential minimal optimisation: each step moves weight between the two examples whose errors differ most.

    >>> points = np.array([[-3.0], [-1], [1], [5]])
    >>> support_vectors(points @ points.T, np.array([-1.0, -1, 1, 1])).round(2).tolist()
    [0.0, -0.5, 0.5, 0.0]
    """
    caps = signs * len(signs) / 2 / np.where(signs > 0, (signs > 0).sum(), (signs < 0).sum())
    low, high = caps.clip(max=0), caps.clip(min=0)
    coefficients, errors = np.zeros(len(signs)), signs.copy()
    while True:
        up = np.where(coefficients < high, errors, -np.inf).argmax()
        down = np.where(coefficients > low, errors, np.inf).argmin()
        if (gap := errors[up] - errors[down]) < _CONVERGED:
            return coefficients
        change = kernel[up] - kernel[down]
        room = min(high[up] - coefficients[up], coefficients[down] - low[down])
        step = min(room, gap / max(change[up] - change[down], 1e-12))
        coefficients[up] += step
        coefficients[down] -= step
        errors -= step * change


def fit(
    rows: Rows, labels: Sequence[bool], sources: Sequence[str], solve: Solver, centre: bool = True
) -> Classifier:
    """Both labels weigh the same, and a document weighs the root of its number of examples.

    That still leaves unseen text leaning to the commoner label, whose vocabulary is better known. So with `centre`,
    the boundary moves to midway between the labels' mean scores on documents that were held out.
    """
    names, matrix, kernel = products(rows)
    signs = np.where(labels, 1.0, -1.0)
    sizes = Counter(zip(sources, labels, strict=True))
    shares = np.array([sizes[pair] ** -0.5 for pair in zip(sources, labels, strict=True)])

    def balanced(chosen: np.ndarray) -> np.ndarray:
        totals = [shares[chosen & (signs == sign)].sum() for sign in (1, -1)]
        return np.asarray((shares / np.where(labels, *totals))[chosen])

    def trained(chosen: np.ndarray) -> tuple[np.ndarray, float]:
        return solve(kernel[np.ix_(chosen, chosen)], signs[chosen], balanced(chosen))

    coefficients, bias = trained(np.ones(len(signs), np.bool_))
    order = dict.fromkeys(source for source, _ in sorted(sizes, key=lambda pair: pair[::-1]))
    fold_of = {source: number % _FOLDS for number, source in enumerate(order)}
    folds = np.array([fold_of[source] for source in sources])
    held_out = np.full(len(signs), np.nan)
    for fold in set(fold_of.values()) if centre else ():
        if len(set(signs[rest := folds != fold])) == 2:
            others, offset = trained(rest)
            held_out[~rest] = kernel[np.ix_(~rest, rest)] @ others + offset
    if len(set(signs[scored := np.isfinite(held_out)])) == 2:
        bias -= balanced(scored) @ held_out[scored] / 2
    return classifier(names, matrix, rows, coefficients, bias)


def products(rows: Rows) -> tuple[list[str], Sparse, np.ndarray]:
    """The features' names, their matrix, and the dot product of every two rows."""
    from scipy.sparse import csr_array

    numbers: dict[str, int] = {}
    columns = [numbers.setdefault(name, len(numbers)) for row in rows.features for name in row]
    values = np.array([value for row in rows.features for value in row.values()], float)
    starts = np.cumsum([0, *map(len, rows.features)])
    matrix = csr_array((values, np.array(columns, int), starts), (len(rows.features), max(len(numbers), 1)))
    flat = rows.vectors.reshape(len(rows.features), -1)
    return list(numbers), matrix, (matrix @ matrix.T).toarray() + flat @ flat.T


def classifier(
    names: list[str], matrix: Sparse, rows: Rows, coefficients: np.ndarray, bias: float
) -> Classifier:
    weights = dict(zip(names, (coefficients @ matrix).tolist(), strict=False))
    return Classifier(weights, np.tensordot(coefficients, rows.vectors, 1), float(bias))
