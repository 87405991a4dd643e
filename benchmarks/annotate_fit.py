"""Fit AUTO's rankers, and write them into the package. It reads no held-out row.

    python benchmarks/annotate_fit.py [--cross-validate]

Besides the development rows as they are, it learns from the same rows against ontologies on another subject, where
no term fits; against a few dozen terms; and with anything from one curated text to all the others.
"""

import argparse
import hashlib
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec
import numpy as np
from annotate_sets import ORGANS, PHENOTYPES, SETS, TRAITS, is_held_out, load, rows
from scipy.optimize import minimize

from kgrec import KnowledgeGraph
from kgrec.annotate.auto import Auto, examples
from kgrec.annotate.dictionary import Dictionary, is_acronym
from kgrec.annotate.evidence import Evidence, Features
from kgrec.annotate.ranker import WEIGHTS, Network, Ranker, Rankers, matrix, probability, shortlist
from kgrec.annotate.space import Space, TermVectors
from kgrec.annotate.vocabulary import Vocabulary
from kgrec.evaluate.annotate import Example as Row
from kgrec.model.terms import Scope
from kgrec.terms.source import NameKind
from kgrec.text.embedder import OnnxEmbedder
from kgrec.text.memo import remembered_vectors, user_cache

# These were chosen by cross-validation within the development rows.
SHARES = {"TAIR": 120, "AraPheno": 90, "ID-68": 225, "Expression Atlas": 200, "Cassava": 60, "Our own": 120}
HIDDEN, NETWORKS, DIRECT_PENALTY, HIDDEN_PENALTY = 16, 3, 12, 10
THRESHOLDS = {"cold": (0.15, 0.45), "curated": (0.15, 0.45)}


class Case(NamedTuple):
    """`kind` is a set's name for its rows as they are, and otherwise says how the row was varied."""

    kind: str
    row: Row
    weight: float
    space: Space
    evidence: Evidence
    gold: list[int]


class Cases:
    def __init__(self, graph: KnowledgeGraph) -> None:
        self.terms, self.embedder, self.random = graph.terms, OnnxEmbedder(), random.Random(0)
        self.rows = {name: [row for row in rows(name) if not is_held_out(name, row.group)] for name in SETS}
        self.spaces = {row.scope: None for own in self.rows.values() for row in own}
        self.spaces = {scope: self.space(self.terms.mask(scope)) for scope in self.spaces}
        self.weights = {}
        for name, own in self.rows.items():
            sizes = Counter(row.group if name == "AraPheno" else row for row in own)
            weights = [sizes[row.group if name == "AraPheno" else row] ** -0.7 for row in own]
            self.weights |= {
                row: SHARES[name] * w / sum(weights) for row, w in zip(own, weights, strict=True)
            }

    def embed(self, texts):
        return remembered_vectors(self.embedder, texts, user_cache(), "Embedding")

    def space(self, mask: np.ndarray, hidden: frozenset[str] = frozenset()) -> Space:
        vocabulary = Vocabulary(self.terms, mask)
        vocabulary.names = [name for name in vocabulary.names if not (name.kind and name.text in hidden)]
        return Space(Dictionary(vocabulary), TermVectors(vocabulary, self.embed), self.embed)

    def examples(self, given: list[Row], space: Space):
        gold = [[term for term in map(space.vocabulary.find, row.gold) if term is not None] for row in given]
        return [
            examples([(row.text, terms)], space, self.embed) for row, terms in zip(given, gold, strict=True)
        ]

    def of(self, kind: str, share: float, asked: list[Row], space: Space, curated=()) -> Iterator[Case]:
        pairs = [
            (row, each)
            for row, own in zip(asked, self.examples(asked, space), strict=True)
            for each in own[:1]
        ]
        found = Auto(space, self.embed, curated).evidence([example.query for _, example in pairs])
        for (row, example), evidence in zip(pairs, found, strict=True):
            yield Case(kind, row, share * self.weights[row], space, evidence, example.terms)

    def each_set(self) -> Iterator[tuple[str, list[Row], Space]]:
        for (name, own), (scope, space) in product(self.rows.items(), self.spaces.items()):
            if within := [row for row in own if row.scope == scope]:
                yield name, within, space

    def cold(self) -> Iterator[Case]:
        for name, own, space in self.each_set():
            yield from self.of(name, 1, own, space)
            for _ in range(len(own) // 8):
                asked = self.random.sample(own, 8)
                yield from self.of("few terms", 0.15, asked, self.few_terms(asked[:5], space))
        for scope in self.spaces:
            yield from self.hidden_names(scope)
        plants = [row for name in ("TAIR", "AraPheno", "Cassava") for row in self.rows[name][:60]]
        animals = self.rows["Expression Atlas"][::3] + self.rows["ID-68"][::3]
        for asked, scope in ((plants, PHENOTYPES), (plants[::3], ORGANS), (animals, TRAITS)):
            yield from self.of("another subject", 0.3, asked, self.spaces[scope])

    def hidden_names(self, scope: Scope) -> Iterator[Case]:
        """Synonyms that the ontology is made to forget, and terms likewise, whose parents are then the answer."""
        whole = self.spaces[scope].vocabulary
        synonyms = [name for name in whole.names if name.kind is NameKind.EXACT and not is_acronym(name.text)]
        leaves = np.flatnonzero(self.spaces[scope].children == 0).tolist()
        synonyms, leaves = self.random.sample(synonyms, 150), self.random.sample(leaves, 60)
        mask = whole.mask.copy()
        mask[np.flatnonzero(mask)[leaves]] = False
        space = self.space(mask, frozenset(name.text for name in synonyms))
        for kind, answers in {
            "hidden synonym": [(name.text, [name.term]) for name in synonyms if name.term not in leaves],
            "hidden term": [(whole.label(term).text, whole.parents(term)) for term in leaves],
        }.items():
            asked = [
                Row(text, tuple(whole.term(term).id for term in gold), text, scope) for text, gold in answers
            ]
            self.weights = dict.fromkeys(asked, 1) | self.weights
            yield from self.of(kind, 0.12, asked, space)

    def few_terms(self, answerable: list[Row], space: Space) -> Space:
        """The rows' own terms, among up to a few hundred random ones."""
        numbers = np.flatnonzero(space.vocabulary.mask).tolist()
        gold = [
            term for row in answerable for term in map(space.vocabulary.find, row.gold) if term is not None
        ]
        mask = np.zeros_like(space.vocabulary.mask)
        mask[
            [numbers[term] for term in gold] + self.random.sample(numbers, round(300 ** self.random.random()))
        ] = True
        return self.space(mask)

    def curated(self) -> Iterator[Case]:
        for name, own, space in self.each_set():
            known = {row: each[0] for row, each in zip(own, self.examples(own, space), strict=True) if each}
            for number in range(10):
                others = [example for row, example in known.items() if fold(row, 10) != number]
                yield from self.of(name, 0.8, [row for row in own if fold(row, 10) == number], space, others)
            for row, example in known.items():
                others = [other for other in known.values() if other is not example]
                few = self.random.sample(others, round(min(30, len(others)) ** self.random.random()))
                if self.random.random() < 0.5:
                    few[0] = max(others, key=lambda other: other.query.whole @ example.query.whole)
                yield from self.of("few curated", 0.4, [row], space, few)


def fold(row: Row, folds: int) -> int:
    return hashlib.sha256(row.group.encode()).digest()[1] % folds


def fit_network(
    features: list[Features], labels: list[np.ndarray], weights: list[float], hidden: int
) -> Network:
    """Penalised logistic loss. Several networks from different starts are averaged into one."""
    inputs = list(features[0])
    x = np.concatenate([matrix(each, inputs) for each in features])
    y, weight = np.concatenate(labels), np.repeat(weights, list(map(len, labels))).astype(np.float32)
    width = x.shape[1]
    standardise = np.diag(1 / np.append(x[:, :-1].std(axis=0) + 1e-6, 1))
    standardise[-1, :-1] = -x[:, :-1].mean(axis=0) * standardise.diagonal()[:-1]
    z = (x @ standardise).astype(np.float32)
    penalty = np.full(width + width * hidden + hidden, HIDDEN_PENALTY)
    penalty[:width] = DIRECT_PENALTY
    penalty[width - 1] = penalty[width + (width - 1) * hidden : width + width * hidden] = 0  # The intercepts.

    def parts(flat: np.ndarray):
        direct, inner, output = np.split(flat.astype(np.float32), [width, width + width * hidden])
        return direct, inner.reshape(width, hidden), output

    def loss(flat: np.ndarray):
        direct, inner, output = parts(flat)
        active = np.tanh(z @ inner)
        odds = z @ direct + active @ output
        error = weight * (probability(odds) - y)
        slopes = z.T @ error, (z.T @ (error[:, None] * output * (1 - active**2))).ravel(), active.T @ error
        cost = (weight * (np.logaddexp(0, odds) - y * odds)).sum(dtype=float)
        return cost + penalty @ flat**2 / 2, np.concatenate(slopes) + penalty * flat

    starts = np.random.default_rng(0).normal(0, 0.1, (NETWORKS if hidden else 1, len(penalty)))
    fits = [
        parts(minimize(loss, at, jac=True, method="L-BFGS-B", options={"maxiter": 150}).x) for at in starts
    ]
    direct, inner, output = zip(*fits, strict=True)
    inner, output = np.hstack(inner), np.concatenate(output) / len(fits)
    alive = np.abs(output) > 1e-3
    return Network(
        inputs, standardise @ np.mean(direct, axis=0), standardise @ inner[:, alive], output[alive]
    )


def fit(cases: list[Case], thresholds: tuple[float, float]) -> Ranker:
    labels, weights = (
        [np.isin(case.evidence.terms, case.gold) for case in cases],
        [case.weight for case in cases],
    )
    alone = fit_network([case.evidence.features for case in cases], labels, weights, hidden=0)
    lists = [shortlist(case.evidence, alone(case.evidence.features), case.space) for case in cases]
    labels = [own[listed.rows] for own, listed in zip(labels, lists, strict=True)]
    return Ranker(
        alone, fit_network([listed.features for listed in lists], labels, weights, HIDDEN), *thresholds
    )


def cross_validate(cases: list[Case], choices: list[tuple[float, float]]) -> None:
    scores = defaultdict(lambda: defaultdict(list))
    for number in range(5):
        ranker = fit([case for case in cases if fold(case.row, 5) != number], choices[0])
        for case in (case for case in cases if fold(case.row, 5) == number):
            listed = shortlist(case.evidence, ranker.alone(case.evidence.features), case.space)
            chances = probability(ranker.against_rivals(listed.features))
            for least, share in choices:
                chosen = replace(ranker, least=least, share=share).choose(listed, chances)
                found, gold = set(case.evidence.terms[listed.rows[chosen]].tolist()), set(case.gold)
                scores[least, share][case.kind].append(
                    len(found & gold) / len(found | gold) if found | gold else 1
                )
    for choice, kinds in scores.items():
        print(choice, *(f"{kind} {fmean(own):.3f}," for kind, own in sorted(kinds.items())), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--cross-validate", action="store_true", help="print Jaccard scores instead of writing"
    )
    validating = parser.parse_args().cross_validate
    with TemporaryDirectory() as store, KnowledgeGraph(store) as graph:
        load(graph)
        source = Cases(graph)
        cases = {"cold": list(source.cold()), "curated": list(source.curated())}
    if validating:
        for own in cases.values():
            cross_validate(own, list(product((0.1, 0.15, 0.2), (0.3, 0.45, 0.6))))
    else:
        write(Rankers(**{name: fit(own, THRESHOLDS[name]) for name, own in cases.items()}))


def write(rankers: Rankers) -> None:
    WEIGHTS.write_bytes(
        msgspec.json.encode(rankers, enc_hook=lambda array: array.astype(float).round(5).tolist())
    )


if __name__ == "__main__":
    main()
