"""Sizing: generated records beside 250,000 generated terms, with `disease` bound to them.

    python benchmarks/scale.py [RECORDS]...        by default 60000 600000 3000000

Each size is loaded into a new store, which stays under build/bench. Loads and starts are whole processes.
"""

import shutil
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import generated
import httpx
from measure import (
    BUILD,
    KGREC,
    Run,
    fresh,
    header,
    latencies,
    peak_megabytes,
    percentile,
    row,
    run_command,
    serving,
    shown,
)
from recommend_data import GEO_FIELDS

from kgrec import FieldValue, KnowledgeGraph

RECOMMEND = """query($field: String!, $context: [FieldValueInput!]!, $typed: String) {
  recommend(template: "made", field: $field, context: $context, typed: $typed) { value } }"""
SAVE = 'mutation { saveRecord(template: "made", id: "new", values: [{field: "tissue", value: "lung"}]) { revision } }'


class Request(NamedTuple):
    field: str
    context: list[FieldValue]
    typed: str | None
    study: str


def requests() -> Iterator[Request]:
    """The rest of a record that no store has. Every third request has two characters typed."""
    rows, random = generated.records(seed=1), Random(0)
    columns = next(rows)[2:]
    for number, (_, study, *cells) in enumerate(islice(rows, 0, None, 17)):
        values = [FieldValue(*cell) for cell in zip(columns, cells, strict=True) if cell[1]]
        if asked := [value for value in values if value.field in GEO_FIELDS]:
            values.remove(answer := random.choice(asked))
            yield Request(answer.field, values, None if number % 3 else answer.value[:2], study)


def load_terms() -> Run:
    return run_command(*KGREC, "load", "ontology", generated.ontology_file(), "--store", fresh("scale-terms"))


def load_records(size: int) -> Run:
    store = shutil.copytree(BUILD / "scale-terms", fresh("scale-loading"))
    options = [
        "--template",
        "made",
        "--id-column",
        "sample",
        "--study-column",
        "study",
        "--bind",
        "disease=made",
    ]
    load = run_command(*KGREC, "load", "records", generated.records_file(size), *options, "--store", store)
    store.rename(fresh(f"scale-{size}"))
    return load


def scale_store(size: int) -> Path:
    """As the last run of this script left it."""
    if not (store := BUILD / f"scale-{size}").exists():
        if not (BUILD / "scale-terms").exists():
            load_terms()
        load_records(size)
    return store


def served(store: Path) -> tuple[float, float]:
    """The time from a server's start to its first answer; and its peak memory after a write and 500 requests."""
    bodies = [
        {
            "query": RECOMMEND,
            "variables": {
                "field": field,
                "typed": typed,
                "context": [{"field": v.field, "value": v.value} for v in context],
            },
        }
        for field, context, typed, _ in islice(requests(), 1, 501)
    ]
    with httpx.Client(trust_env=False, timeout=600) as http:
        start = time.perf_counter()
        with serving(store) as (url, process):
            assert http.post(f"{url}/graphql", json=bodies[0]).json()["data"]["recommend"]
            seconds = time.perf_counter() - start
            for body in ({"query": SAVE}, *bodies):
                assert "errors" not in (answer := http.post(f"{url}/graphql", json=body).json()), answer
            return seconds, peak_megabytes(process)


def auto(store: Path) -> list[float]:
    asked = list(islice(requests(), 2_200))
    with KnowledgeGraph(store) as graph:
        return latencies(lambda request: graph.recommend("made", *request), asked)[200:]


def main(sizes: list[int]) -> None:
    terms, measured = load_terms(), []
    # A child's peak memory starts at its parent's, so this process opens no store until all children have run.
    for size in sizes:
        load = load_records(size)
        measured.append((size, load, *served(scale_store(size))))
    print(f"{generated.TERMS:,} terms load in {shown(terms.seconds)} and {terms.megabytes:,.0f} MB.")
    header(
        "Records",
        "Load",
        "For each record",
        "Load's peak memory",
        "On disk",
        "Restart",
        "Server's peak memory",
        "AUTO, median",
        "AUTO, 95th percentile",
    )
    for size, load, restart, memory in measured:
        store = scale_store(size)
        disk, times = sum(file.stat().st_size for file in store.rglob("*")), auto(store)
        row(
            f"{size:,}",
            *(
                shown(load.seconds),
                shown(load.seconds / size),
                f"{load.megabytes:,.0f} MB",
                f"{disk / 2**20:,.0f} MB",
            ),
            *(
                shown(restart),
                f"{memory:,.0f} MB",
                shown(percentile(times, 50)),
                shown(percentile(times, 95)),
            ),
        )


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [60_000, 600_000, 3_000_000])
