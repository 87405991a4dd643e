"""Fit AUTO's ranker, and write it into the package. It reads no row of a set that figures are reported on.

    python benchmarks/annotate_fit.py

It learns from the training rows as they are; from the same rows against a few terms, and against an ontology on
another subject; and from names and terms that an ontology is made to forget.
"""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from annotate_sets import CELLS, PHENOTYPES, SCOPES, TRAITS, opened, training
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from kgrec import KnowledgeGraph, Scope
from kgrec.annotate.dictionary import Dictionary, is_acronym
from kgrec.annotate.evidence import Evidence, Features, gather
from kgrec.annotate.query import queries
from kgrec.annotate.ranker import WEIGHTS, Blend, Linear, Ranker, matrix, shortlist
from kgrec.annotate.reading import passages
from kgrec.annotate.space import Space, TermVectors
from kgrec.annotate.vocabulary import Vocabulary
from kgrec.evaluate.annotate import Example
from kgrec.model.terms import IS_A
from kgrec.terms.source import NameKind
from kgrec.text.memo import remembered_vectors, user_cache

# These were chosen on the development halves of the reported sets.
SHARES = {"cassava": 0.5, "GSC+": 0.5}  # A row's weight, where it is not 1.
VARIED, FORGOTTEN = 0.3, 0.15
PENALTY, DEPTH = 5, 4
BOOSTING = {
    "n_estimators": 200,
    "learning_rate": 0.05,
    "max_features": 0.15,
    "min_samples_leaf": 40,
    "subsample": 0.5,
}


class Case(NamedTuple):
    weight: float
    space: Space
    evidence: Evidence
    right: np.ndarray


class Cases:
    def __init__(self, graph: KnowledgeGraph) -> None:
        self.graph, self.random = graph, random.Random(0)
        self.spaces = {scope: self.space(graph.terms.mask(scope)) for scope in SCOPES.values()}

    def __iter__(self) -> Iterator[Case]:
        for source, rows in training().items():
            weight, space = SHARES.get(source, 1), self.spaces[rows[0].scope]
            yield from self.of(weight, rows, space)
            for _ in range(len(rows) // 8):
                asked = self.random.sample(rows, 8)
                yield from self.of(weight * VARIED, asked, self.few_terms(asked[:5], asked[5:], space))
            other = self.random.choice((PHENOTYPES, CELLS)) if rows[0].scope == TRAITS else TRAITS
            yield from self.of(weight * VARIED, rows[::4], self.spaces[other])
        for scope in self.spaces:
            yield from self.forgotten(scope)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return remembered_vectors(self.graph.embedder, texts, user_cache(), "Embedding")

    def space(self, mask: np.ndarray, hidden: frozenset[str] = frozenset()) -> Space:
        vocabulary = Vocabulary(self.graph.terms, mask)
        vocabulary.names = [name for name in vocabulary.names if not (name.kind and name.text in hidden)]
        return Space(Dictionary(vocabulary), TermVectors(vocabulary, self.embed), self.embed)

    def of(self, weight: float, rows: Sequence[Example], space: Space) -> Iterator[Case]:
        """A text that affirms nothing never reaches the ranker."""
        first = {row: found[0] for row in rows if (found := passages(row.text, space))}
        asked = list(queries([*first.values()], space, self.embed))
        for row, evidence in zip(first, gather(asked, space, self.embed, [()] * len(asked)), strict=True):
            yield Case(weight, space, evidence, np.isin(evidence.terms, gold(row, space)))

    def few_terms(self, rows: list[Example], unserved: list[Example], whole: Space) -> Space:
        """The rows' own terms and a sibling of each of the others', among up to a few hundred random ones."""
        numbers = np.flatnonzero(whole.vocabulary.mask).tolist()
        mask = np.zeros_like(whole.vocabulary.mask)
        mask[[numbers[term] for row in rows for term in gold(row, whole)]] = True
        children = self.graph.terms.hierarchy.children
        for term in (term for row in unserved for term in gold(row, whole)):
            parents = (numbers[parent] for parent in whole.vocabulary.parents(term))
            siblings = {child for parent in parents for child in children(parent, IS_A)} - {numbers[term]}
            mask[self.random.sample(sorted(siblings), min(len(siblings), 1))] = True
        mask[self.random.sample(numbers, round(300 ** self.random.random()))] = True
        return self.space(mask & whole.vocabulary.mask)

    def forgotten(self, scope: Scope) -> Iterator[Case]:
        """A forgotten or merely related synonym stands for its term, and a forgotten term's label for its parents."""
        whole = self.spaces[scope].vocabulary
        synonyms = [name for name in whole.names if name.kind is NameKind.EXACT and not is_acronym(name.text)]
        leaves = np.flatnonzero(self.spaces[scope].children == 0).tolist()
        synonyms, leaves = self.random.sample(synonyms, 150), self.random.sample(leaves, 60)
        mask = whole.mask.copy()
        mask[np.flatnonzero(mask)[leaves]] = False
        loose = [name for name in whole.names if name.kind is NameKind.RELATED and not is_acronym(name.text)]
        loose = self.random.sample(loose, min(len(loose), 30))
        answers = [(name.text, [name.term]) for name in synonyms + loose if name.term not in leaves]
        answers += [(whole.label(term).text, whole.parents(term)) for term in leaves]
        rows = [
            Example(text, tuple(whole.term(term).id for term in own), text, scope) for text, own in answers
        ]
        return self.of(FORGOTTEN, rows, self.space(mask, frozenset(name.text for name in synonyms)))


def gold(row: Example, space: Space) -> list[int]:
    return [term for term in map(space.vocabulary.find, row.gold) if term is not None]


class Table:
    """All cases' candidates, standardised."""

    def __init__(self, cases: list[Case], features: list[Features], labels: list[np.ndarray]) -> None:
        self.inputs = list(features[0])
        raw = np.concatenate([matrix(each, self.inputs) for each in features])
        self.means, self.scales = raw.mean(axis=0).round(4), raw.std(axis=0).round(4) + 0.01
        weights = np.repeat([case.weight for case in cases], list(map(len, labels)))
        self.data = (raw - self.means) / self.scales, np.concatenate(labels), weights

    def linear(self) -> Linear:
        fitted = LogisticRegression(C=1 / PENALTY, solver="newton-cholesky").fit(*self.data)
        weights = fitted.coef_[0] / self.scales
        return Linear(self.inputs, weights, float(fitted.intercept_[0] - weights @ self.means))

    def blend(self) -> Blend:
        """The mean of a linear model and trees."""
        linear = self.linear()
        fitted = GradientBoostingClassifier(max_depth=DEPTH, random_state=0, **BOOSTING).fit(*self.data)
        tested, thresholds, leaves = map(
            np.array, zip(*(full(tree.tree_) for [tree] in fitted.estimators_), strict=True)
        )
        leaves *= fitted.learning_rate
        prior = fitted.init_.class_prior_
        leaves[0] += np.log(prior[1] / prior[0]) + linear.intercept + linear.weights @ self.means
        return Blend(
            self.inputs,
            self.means,
            self.scales,
            linear.weights * self.scales / 2,
            tested,
            thresholds,
            leaves / 2,
        )


def full(tree) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A tree's tests, thresholds and leaves, where a branch that ends early leads to itself on both sides."""
    nodes = [0]
    for at in range(2**DEPTH - 1):
        node = nodes[at]
        nodes += (
            [node, node] if tree.feature[node] < 0 else [tree.children_left[node], tree.children_right[node]]
        )
    inner, last = nodes[: 2**DEPTH - 1], nodes[2**DEPTH - 1 :]
    return tree.feature[inner].clip(0), tree.threshold[inner], tree.value[last, 0, 0]


def fit(cases: list[Case]) -> Ranker:
    alone = Table(cases, [case.evidence.features for case in cases], [case.right for case in cases]).linear()
    lists = [shortlist(case.evidence, alone(case.evidence.features), case.space) for case in cases]
    labels = [case.right[listed.rows] for case, listed in zip(cases, lists, strict=True)]
    return Ranker(alone, Table(cases, [listed.features for listed in lists], labels).blend())


def write(ranker: Ranker) -> None:
    WEIGHTS.write_bytes(msgspec.json.encode(ranker, enc_hook=lambda array: array.round(5).tolist()))


if __name__ == "__main__":
    with opened() as graph:
        write(fit(list(Cases(graph))))
