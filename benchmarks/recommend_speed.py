"""Times recommendations in process: on GEO, and on 600,000 generated records beside SPARQL and DuckDB."""

import json
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from random import Random
from statistics import median

import generated
from loads import geo_store
from measure import header, latencies, peer, percentile, row, shown, timed
from recommend_data import GEO_FIELDS
from scale import Request, requests, scale_store

from kgrec import FieldValue, KnowledgeGraph, Strategy

LARGE, QUESTIONS, WARMING = 600_000, 3_000, 200
BROAD = [
    ("tissue", {"sex": "female"}),
    ("disease", {"sex": "male"}),
    ("disease", {"tissue": "whole blood"}),
    ("sex", {"tissue": "blood"}),
    ("cell_line", {"assay": "rnaseq"}),
    ("cell_type", {"assay": "rnaseq", "sex": "male"}),
    ("tissue", {"assay": "methylation", "sex": "male"}),
]


def of_records(graph: KnowledgeGraph, template: str, count: int, random: Random) -> list[Request]:
    """Each for a field of a different record, with all its other values, and with the right value as typed."""
    table, found = graph.tables.get(template), []
    for number in random.sample(list(table.rows.values()), 2 * count):
        values = [FieldValue(value.field, value.text) for value, _ in table.placed(number)]
        if asked := [value for value in values if value.field in GEO_FIELDS]:
            values.remove(answer := random.choice(asked))
            found.append(Request(answer.field, values, answer.value, table.study(number)))
    return found[:count]


def on_geo(graph: KnowledgeGraph) -> None:
    random, ask = Random(0), partial(graph.recommend, "geo")
    cases: dict[str, tuple[int, Callable[[Request], object]]] = {
        "`AUTO`, the rest of a record": (QUESTIONS, lambda r: ask(r.field, r.context)),
        "`AUTO`, with its study": (QUESTIONS, lambda r: ask(r.field, r.context, study=r.study)),
        "`AUTO`, two characters typed": (QUESTIONS, lambda r: ask(r.field, r.context, r.typed[:2])),
        "`AUTO`, one other field": (QUESTIONS, lambda r: ask(r.field, r.context[-1:])),
        "`review`, 14 fields": (200, lambda r: graph.review("geo", r.context)),
        "`RULES`, one other field": (200, lambda r: ask(r.field, r.context[-1:], strategy=Strategy.RULES)),
        "`FREQUENCY`, one other field": (
            40,
            lambda r: ask(r.field, r.context[-1:], strategy=Strategy.FREQUENCY),
        ),
    }
    header("On GEO, two fields bound", "Median", "95th percentile")
    for title, (count, work) in cases.items():
        warming = count // 10
        times = latencies(work, of_records(graph, "geo", count + warming, random))[warming:]
        row(title, shown(median(times)), shown(percentile(times, 95)))


def on_generated(graph: KnowledgeGraph) -> None:
    broad = [(field, [FieldValue(*each) for each in context.items()]) for field, context in BROAD]
    asked = list(islice(cycle(broad), QUESTIONS // 2))

    def ask(question: tuple[str, list[FieldValue]], strategy: Strategy = Strategy.AUTO) -> None:
        assert graph.recommend("made", *question, strategy=strategy)

    def with_writes() -> list[float]:
        times, new = [], requests()
        for number, question in enumerate(asked):
            if number % 10:
                times.append(timed(partial(ask, question)))
            else:
                field, context, _, study = next(new)
                graph.records.save(
                    "made", [*context, FieldValue(field, f"new {number}")], f"new-{number}", study
                )
        for number in range(0, len(asked), 10):
            graph.records.delete("made", f"new-{number}")
        return times

    ours = latencies(ask, asked)[WARMING:]
    header(f"On {LARGE:,} records, broad contexts", "Median", "95th percentile", "Against `AUTO`'s median")
    for title, times in {
        "`AUTO`": ours,
        "`AUTO`, one write in every ten requests": with_writes(),
        "The paper's formula in SPARQL (`FREQUENCY`)": latencies(
            partial(ask, strategy=Strategy.FREQUENCY), broad
        ),
        "The paper's formula in DuckDB": peer(
            "recommend_peer.py", generated.records_file(LARGE), json.dumps(BROAD)
        ),
    }.items():
        row(
            title, shown(median(times)), shown(percentile(times, 95)), f"{median(times) / median(ours):,.1f}×"
        )


if __name__ == "__main__":
    with KnowledgeGraph(geo_store()) as graph:
        on_geo(graph)
    with KnowledgeGraph(scale_store(LARGE)) as graph:
        on_generated(graph)
