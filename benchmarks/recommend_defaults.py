"""Trains AUTO's default weights, and writes them into the package. Takes a few minutes.

    python benchmarks/recommend_defaults.py STORE

Every question comes from a development study. They are asked of the whole collections and of small parts of them,
with and without studies, bindings and lists of values, so that the defaults suit a new user too.
"""

import sys
from array import array
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import msgspec
import numpy as np
from recommend_data import is_development, loaded

from kgrec.model.records import Binding, Option
from kgrec.recommend.auto.cells import Cells
from kgrec.recommend.auto.clues import Reader
from kgrec.recommend.auto.network import Batch, Lesson, Network
from kgrec.recommend.auto.practice import Exercise, exercises
from kgrec.recommend.auto.weights import DEFAULTS, Weights, choice_lessons, doubt_lessons, threshold
from kgrec.recommend.subtable import subtable
from kgrec.records.table import Table

ROUNDS = {"geo": 16, "geo_bound": 10, "geo_long": 4, "proteomics": 16, "proteomics_bound": 10}
PARTS = 25  # Small parts of a collection for each round on the whole of it.


def practise(table: Table, reader: Reader, rounds: int, random: Random) -> Iterator[Exercise]:
    def ask(cells: Cells, fields: int, count: int, eligible) -> Iterator[Exercise]:
        counts = cells.counts_by_field()
        useful = [f for f in cells.table.template.fields if f.name in counts and counts[f.name].cells]
        useful = sorted(useful, key=lambda field: -counts[field.name].cells)[:40]
        for field in random.sample(useful, min(fields, len(useful))):
            few = counts[field.name].is_free_text or field.name == "assay"
            yield from exercises(cells, field, 4 if few else count, random, eligible)

    whole = Cells(table, reader)
    development = [number for number, name in enumerate(table.study_names) if is_development(name)]
    for _ in range(rounds):
        yield from ask(whole, 16, 150, lambda row: is_development(table.study(row)))
        for _ in range(PARTS):
            yield from ask(Cells(part(table, development, random), reader), 3, 12, lambda row: True)


def part(table: Table, studies: list[int], random: Random) -> Table:
    chosen = random.sample(studies, random.choice((1, 2, 2, 3, 5, 10, 20, 40, 100)))
    rows = np.flatnonzero(np.isin(table.studies, chosen)).tolist()
    small = subtable(
        table, np.array(random.sample(rows, min(len(rows), random.choice((4, 30, 300, 3000, 3000)))))
    )
    if random.random() < 0.25:
        small.studies = array("i", [-1] * len(small.ids))
    if random.random() < 0.25:
        texts: dict[str, dict[str, str]] = {}
        for value in table.values:
            if value.pool:
                texts.setdefault(value.field, {})[value.pool] = value.text
        fields = [
            replace(field, binding=Binding(options=tuple(map(Option, texts[field.name].values()))))
            if not field.binding and 0 < len(texts.get(field.name, ())) < 300
            else field
            for field in table.template.fields
        ]
        small.template = replace(table.template, fields=tuple(fields))
    return small


def train(lessons: list[Lesson], hidden: int, epochs: int, decay: float, seed: int = 0) -> Network:
    """Adam on the log loss, with a falling step size."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(lessons))
    batches = [
        Batch.of([lessons[at] for at in order[start : start + 128]]) for start in range(0, len(order), 128)
    ]
    low = np.min([batch.evidence.min(0) for batch in batches], axis=0)
    high = np.max([batch.evidence.max(0) for batch in batches], axis=0)
    outer = np.concatenate([random.normal(0, 0.1, hidden), np.zeros(len(low)), [-2]])
    start = random.normal(0, 0.12, (len(low), hidden)), np.zeros(hidden), outer
    network = Network(low, high, *(each.astype(np.float32) for each in start))
    weights = network.inner, network.bias, network.outer
    means, squares = [0 * each for each in weights], [0 * each for each in weights]
    steps = [batches[at] for _ in range(epochs) for at in random.permutation(len(batches))]
    for step, batch in enumerate(steps, 1):
        layer = network.layer(batch.evidence)
        error = batch.chances(layer @ network.outer).astype(np.float32)
        error[batch.right] -= 1
        error /= len(batch.sizes)
        back = error[:, None] * network.outer[:hidden] * (layer[:, :hidden] > 0)
        slopes = (
            batch.evidence.T @ back + decay * network.inner,
            back.sum(0),
            error @ layer + decay * network.outer,
        )
        for each, mean, square, slope in zip(weights, means, squares, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            each -= 0.02 * (1 - step / len(steps)) * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
    return network


def trained(practised: list[Exercise]) -> Weights:
    choice = train(choice_lessons(practised), hidden=48, epochs=14, decay=3e-4)
    doubt = train(doubt_lessons(choice, practised), hidden=16, epochs=8, decay=1e-3)
    return Weights(choice, doubt, threshold(doubt, choice, practised))


def main(store: Path) -> None:
    with loaded(store) as graph:
        reader, random = Reader(graph.terms), Random(0)
        practised = [
            exercise
            for name, rounds in ROUNDS.items()
            for exercise in practise(graph.tables.get(name), reader, rounds, random)
        ]
    encoded = msgspec.json.encode(
        trained(practised), enc_hook=lambda each: each.astype(float).round(3).tolist()
    )
    DEFAULTS.write_bytes(encoded + b"\n")
    print(f"Trained on {len(practised):,} questions.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
