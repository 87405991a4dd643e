"""Trains AUTO's default weights, and writes them into the package. Takes about five minutes.

    python benchmarks/recommend_defaults.py

It reads the development studies alone. Questions are asked of all of them together and of small parts, with and
without studies, bindings and lists of values, so that the defaults suit a new user too.
"""

from array import array
from collections.abc import Iterator
from dataclasses import replace
from random import Random

import msgspec
import numpy as np
from recommend_data import is_development, loaded

from kgrec.model.records import Binding, Option
from kgrec.recommend.auto.cells import Cells
from kgrec.recommend.auto.clues import Reader
from kgrec.recommend.auto.network import Batch, Lesson, Network
from kgrec.recommend.auto.practice import Exercise, practise
from kgrec.recommend.auto.weights import DEFAULTS, Weights, choice_lessons, doubt_lessons, threshold
from kgrec.recommend.subtable import subtable
from kgrec.records.table import Table

ROUNDS = {"geo": 72, "geo_bound": 33, "proteomics": 87, "proteomics_bound": 42}
MEMBERS = 3
PARTS = 10  # Small parts of a collection for each round on the whole of it.


def exercises(table: Table, reader: Reader, rounds: int, random: Random) -> Iterator[Exercise]:
    def ask(cells: Cells, fields: int, count: int) -> Iterator[Exercise]:
        counts = cells.counts_by_field()
        filled = [f for f in cells.table.template.fields if f.name in counts and counts[f.name].cells]
        for field in random.sample(filled, min(fields, len(filled))):
            dull = counts[field.name].is_free_text or counts[field.name].values < 3
            if not dull or random.random() < 0.1:
                yield from practise(cells, field, 12 if dull else count, random)[0]

    studies = [number for number, name in enumerate(table.study_names) if is_development(name)]
    table = subtable(table, np.flatnonzero(np.isin(table.studies, studies)))
    whole = Cells(table, reader)
    for _ in range(rounds):
        yield from ask(whole, 16, 200)
        for _ in range(PARTS):
            yield from ask(Cells(part(table, studies, random), reader), 3, 16)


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


def scaled(lessons: list[Lesson]) -> Network:
    """Without weights. A column turns from linear to logarithmic at its small values, and its inputs end at 2."""
    evidence = np.concatenate([lesson.evidence for lesson in lessons[:: len(lessons) // 10_000 + 1]])
    most = np.maximum(evidence.max(0), 1e-3)
    small = [np.quantile(np.append(column[column > 1e-6], 1), 0.1) for column in evidence.T]
    scale = 1 / np.maximum(small, most * 1e-5)
    columns = most, scale, 2 / np.log1p(most * scale), most[:0], most[:0]
    return Network(*(column.astype(np.float32) for column in columns))


def train(lessons: list[Lesson], hidden: int, epochs: int, decay: float, seed: int) -> Network:
    """Adam on the log loss, with a falling step size. The last input is a constant, which takes up the centring."""
    random, network = np.random.default_rng(seed), scaled(lessons)
    order = random.permutation(len(lessons))
    batches = [
        Batch.of([lessons[at] for at in order[start : start + 128]]) for start in range(0, len(order), 128)
    ]
    centre = np.mean([network.inputs(batch.evidence).mean(0) for batch in batches], axis=0)
    centre[-1] = 0
    batches = [batch._replace(evidence=network.inputs(batch.evidence) - centre) for batch in batches]
    start = (
        random.normal(0, 0.12, (len(centre), hidden)),
        random.normal(0, 0.1, hidden),
        np.zeros(len(centre)),
    )
    weights = inner, outer, direct = [each.astype(np.float32) for each in start]
    direct[-1] = -2
    means, squares = [0 * each for each in weights], [0 * each for each in weights]
    steps = [batches[at] for _ in range(epochs) for at in random.permutation(len(batches))]
    for step, batch in enumerate(steps, 1):
        units = np.maximum(batch.evidence @ inner, 0)
        error = batch.chances(units @ outer + batch.evidence @ direct).astype(np.float32)
        error[batch.right] -= 1
        error = np.where(abs(error) > 1e-7, error / len(batch.sizes), 0)
        slopes = (
            batch.evidence.T @ (error[:, None] * (units > 0)) * outer,
            error @ units,
            error @ batch.evidence,
        )
        for each, mean, square, slope in zip(weights, means, squares, slopes, strict=True):
            slope += decay * each
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            each -= 0.015 * (1 - step / len(steps)) * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
            each[abs(each) < 1e-9] = 0  # Arithmetic on subnormal numbers is slow.
    inner[-1] -= centre @ inner / 2
    direct[-1] -= centre @ direct / 2
    return replace(network, inner=inner, outer=np.concatenate([outer, direct]))


def averaged(lessons: list[Lesson], hidden: int, epochs: int, decay: float) -> Network:
    """The mean of several networks' logits, as one wider network. It is right more often than any of them."""
    networks = [train(lessons, hidden, epochs, decay, seed) for seed in range(MEMBERS)]
    part = np.float32(MEMBERS**-0.5)
    units = [each.outer[:hidden] * part for each in networks]
    return replace(
        networks[0],
        inner=np.hstack([each.inner * part for each in networks]),
        outer=np.concatenate([*units, np.mean([each.outer[hidden:] for each in networks], axis=0)]),
    )


def trained(practised: list[Exercise]) -> Weights:
    choice = averaged(choice_lessons(practised), hidden=48, epochs=8, decay=5e-4)
    lessons = doubt_lessons(choice, practised)
    doubt = averaged(lessons, hidden=24, epochs=8, decay=3e-4)
    return Weights(choice, doubt, threshold(doubt, lessons))


def written(weights: Weights) -> bytes:
    rounded = np.vectorize(lambda number: float(f"{round(number, 6):.4g}"))
    return msgspec.json.encode(weights, enc_hook=lambda each: rounded(each).tolist()) + b"\n"


def main() -> None:
    with loaded(ROUNDS) as graph:
        reader, random = Reader(graph.terms), Random(0)
        practised = [
            exercise
            for name, rounds in ROUNDS.items()
            for exercise in exercises(graph.tables.get(name), reader, rounds, random)
        ]
    DEFAULTS.write_bytes(written(trained(practised)))
    print(f"Trained on {len(practised):,} questions.")


if __name__ == "__main__":
    main()
