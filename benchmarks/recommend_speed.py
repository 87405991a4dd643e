"""Times AUTO in process, on GEO and on larger collections generated from it.

    python benchmarks/recommend_speed.py STORE [RECORDS]...

A generated collection has new studies, titles and values, and is held in memory without a store.
"""

import resource
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
from recommend_data import GEO_FIELDS, loaded

from kgrec.graph import KnowledgeGraph
from kgrec.model.recommendations import Strategy
from kgrec.model.records import FieldValue
from kgrec.recommend.auto.model import Learned, Model
from kgrec.recommend.form import Form
from kgrec.records.links import Linker
from kgrec.records.table import Table

QUESTIONS = 2_000
_RESPELLED = 0.15  # The share of a copied study's values that become new ones.


def report(what: str, calls: Iterable[Callable[[], object]]) -> None:
    times = []
    for call in calls:
        start = time.process_time()
        call()
        times.append(1000 * (time.process_time() - start))
    print(
        f"{what:52} median {np.median(times):8.2f} ms   95th percentile {np.percentile(times, 95):8.2f} ms",
        flush=True,
    )


def questions(table: Table, seed: int) -> list[tuple[str, list[FieldValue], str, str | None]]:
    """Each a field, the rest of a different record, the right answer and the study."""
    random, found = Random(seed), []
    while len(found) < QUESTIONS:
        row = random.randrange(table.size)
        values = [FieldValue(each.field, each.text) for each, _ in table.placed(row)]
        if asked := [each for each in values if each.field in GEO_FIELDS]:
            answer = random.choice(asked)
            found.append(
                (answer.field, [each for each in values if each != answer], answer.value, table.study(row))
            )
    return found


def on_store(graph: KnowledgeGraph, name: str) -> None:
    table = graph.tables.get(name)
    report(f"{name}: learning", [partial(Learned.of, table, graph.terms, table.base)])
    ask = partial(graph.recommend, name)
    report(
        f"{name}: the first question about each field", (partial(ask, field, (), "a") for field in GEO_FIELDS)
    )
    report(f"{name}: a whole record", (partial(ask, f, rest) for f, rest, _, _ in questions(table, 1)))
    report(
        f"{name}: with its study", (partial(ask, f, rest, None, s) for f, rest, _, s in questions(table, 2))
    )
    report(
        f"{name}: two characters typed",
        (partial(ask, f, rest, a[:2]) for f, rest, a, _ in questions(table, 3)),
    )
    report(f"{name}: one other field", (partial(ask, f, rest[-1:]) for f, rest, _, _ in questions(table, 4)))
    some = questions(table, 5)[:200]
    report(f"{name}: review", (partial(graph.review, name, rest) for _, rest, _, _ in some))
    for strategy in Strategy.RULES, Strategy.FREQUENCY:
        report(
            f"{name}: {strategy}", (partial(ask, f, rest[-1:], strategy=strategy) for f, rest, _, _ in some)
        )


def generated(source: Table, linker: Linker, size: int) -> Table:
    table, random = Table(source.template), Random(0)
    fields = {field.name: field for field in source.template.fields}
    for copy in range(-(-size // source.size)):
        numbers: dict[tuple[int, int], int] = {}
        for row in range(min(source.size, size - table.size)):
            cells = []
            for number in source.row(row):
                if (key := (source.studies[row], number)) not in numbers:
                    field, text, _ = source.values[number].cell
                    is_new = copy and (
                        field == "title" or (field not in ("sex", "assay") and random.random() < _RESPELLED)
                    )
                    text += f" v{random.randrange(10 * copy)}" if is_new else ""
                    numbers[key] = table.number(linker.value("generated", fields[field], text))
                cells.append(numbers[key])
            table.put(f"{source.ids[row]}.{copy}", f"{source.study(row)}.{copy}", cells)
    return table


def in_memory(graph: KnowledgeGraph, size: int) -> None:
    linker = graph.linker()
    table = generated(graph.tables.get("geo"), linker, size)
    before, learned = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, []
    report(f"{size:,}: learning", [lambda: learned.append(Learned.of(table, graph.terms, size))])
    model = Model(table, graph.terms, learned[0])

    def ask(field: str, rest: list[FieldValue], typed: str | None = None, study: str | None = None) -> None:
        model.suggest(table.template.field(field), Form.read(table, linker, rest, study), typed, 5)

    def with_writes() -> Iterable[Callable[[], object]]:
        for count, (field, rest, _, _) in enumerate(questions(table, 5)):
            if count % 10 == 0:
                table.put(f"new {count}", f"new {count // 50}", table.row(count * 97 % size))
            yield partial(ask, field, rest)

    report(f"{size:,}: a whole record", (partial(ask, f, rest) for f, rest, _, _ in questions(table, 1)))
    report(
        f"{size:,}: with its study", (partial(ask, f, rest, None, s) for f, rest, _, s in questions(table, 2))
    )
    report(
        f"{size:,}: two characters typed",
        (partial(ask, f, rest, a[:2]) for f, rest, a, _ in questions(table, 3)),
    )
    report(
        f"{size:,}: one other field", (partial(ask, f, rest[-1:]) for f, rest, _, _ in questions(table, 4))
    )
    report(f"{size:,}: a whole record, one write in ten", with_writes())
    print(
        f"{size:,}: peak memory {before // 1024:,} MB with the table, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024:,} MB after"
    )


if __name__ == "__main__":
    with loaded(Path(sys.argv[1])) as graph:
        for name in () if sys.argv[2:] else ("geo", "geo_bound"):
            on_store(graph, name)
        for size in sys.argv[2:]:
            in_memory(graph, int(size))
