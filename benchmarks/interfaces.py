"""Times each feature through Python, GraphQL and the command line, on the demo and on a store of real data.

Python and GraphQL give the median of distinct calls after one to warm up. A command is a whole process, which
opens the store itself, and comes with its peak memory. `python benchmarks/interfaces.py WORD` times only
the features with that word in their name, on the stores of the last run.
"""

import csv
import gzip
import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import httpx
from loads import GEO, ontology
from measure import (
    BUILD,
    DATA,
    KGREC,
    ROOT,
    fresh,
    header,
    peak_megabytes,
    row,
    run_command,
    serving,
    shown,
    timed,
)

from kgrec import FieldValue, KnowledgeGraph, Scope, SenseMethod, Strategy, Workflow

DEMO = ROOT / "ontologies" / "demo"
Call = tuple[Callable[[KnowledgeGraph], object], str | None, Sequence[object] | None]
Feature = tuple[str, list[Call]]


@dataclass(frozen=True)
class Material:
    """`loads` builds the store, and the rest is what is asked of it."""

    name: str
    loads: list[tuple[object, ...]]
    records: Path
    articles: Path
    senses: Path
    corpus: Path


SMALL = Material(
    "small",
    [
        *(("ontology", DEMO / file) for file in ("uberon.obo", "doid.obo", "cl.obo", "lab.ttl")),
        ("records", DEMO / "samples.tsv", *GEO[2:]),
        ("mappings", DEMO / "mappings.sssom.tsv"),
        ("corpus", DEMO / "papers.tsv", "--name", "papers"),
        ("lexicon", DEMO / "lexicon.tsv"),
        ("senses", DEMO / "senses.tsv"),
        ("documents", DEMO / "notes.jsonl"),
        ("rdf", ROOT / "ontologies/kgrec.ttl"),
    ],
    DEMO / "samples.tsv",
    DEMO / "abstracts.jsonl",
    DEMO / "senses.tsv",
    DEMO / "papers.tsv",
)
LARGE = Material(
    "large",
    [
        *map(ontology, ("uberon", "doid", "go")),
        ("ontology", DATA / "ontologies/semantic_network.ttl"),
        GEO,
        ("mappings", DATA / "descriptors/arapheno.tsv"),
        ("corpus", DATA / "corpora/go_annotations.tsv.gz", "--name", "papers"),
        ("lexicon", DATA / "senses/semantic_type_lexicon.tsv.gz"),
        ("senses", DATA / "senses/true_false.jsonl.gz"),
        ("documents", DATA / "mentions/gscplus.jsonl"),
        ("rdf", DATA / "ontologies/so.owl.gz"),
    ],
    DATA / "records/geo_human.tsv.gz",
    DATA / "mentions/craft.jsonl.gz",
    DATA / "senses/true_false.jsonl.gz",
    DATA / "corpora/go_annotations.tsv.gz",
)


def sample(path: Path) -> list[dict[str, Any]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        rows = list(map(json.loads, file) if ".jsonl" in path.name else csv.DictReader(file, delimiter="\t"))
    return Random(2).sample(rows, min(len(rows), 2_000))


def literal(value: object) -> str:
    """As GraphQL writes it."""
    if isinstance(value, dict):
        return f"{{{', '.join(f'{name}: {literal(each)}' for name, each in value.items())}}}"
    return f"[{', '.join(map(literal, value))}]" if isinstance(value, list) else json.dumps(value)


def search(text: str) -> Call:
    query = f"{{ searchTerms(text: {literal(text)}) {{ score term {{ id label }} }} }}"
    return lambda graph: graph.terms.search(text), query, ("search", text)


def form(record: dict[str, str]) -> tuple[list[FieldValue], str, list[str]]:
    cells = [(field, record[field]) for field in ("title", "disease", "sex", "cell_type") if record[field]]
    inputs = literal([{"field": field, "value": value} for field, value in cells])
    return [FieldValue(*cell) for cell in cells], inputs, list(map("=".join, cells))


def recommend(strategy: Strategy, record: dict[str, str]) -> Call:
    values, inputs, pairs = form(record)
    return (
        lambda graph: graph.recommend("geo", "tissue", values, strategy=strategy),
        f'{{ recommend(template: "geo", field: "tissue", context: {inputs}, strategy: {strategy}) {{ value }} }}',
        ("recommend", "geo", "tissue", *pairs, "--strategy", strategy.lower()),
    )


def review(record: dict[str, str]) -> Call:
    values, inputs, _ = form(record)
    query = f'{{ review(template: "geo", values: {inputs}) {{ unlikely suggestions {{ value }} }} }}'
    return lambda graph: graph.review("geo", values), query, None


def save(record: dict[str, str]) -> Call:
    (values, inputs, _), (read, query, _) = form(record), recommend(Strategy.AUTO, record)
    mutation = f'mutation {{ saveRecord(template: "geo", values: {inputs}) {{ revision }} }}'
    return lambda graph: (graph.records.save("geo", values), read(graph)), f"{mutation}\n{query}", None


def annotate(workflow: Workflow, text: str) -> Call:
    arguments = f'texts: [{literal(text)}], scope: {{ontologies: ["uberon"]}}, workflow: {workflow}'
    return (
        lambda graph: graph.annotate([text], Scope(("uberon",)), workflow),
        f"{{ annotate({arguments}) {{ terms {{ term {{ id }} }} }} }}",
        ("annotate", text, "--ontology", "uberon", "--workflow", workflow.lower()),
    )


def mentions(text: str) -> Call:
    query = f"{{ mentions(text: {literal(text)}) {{ start end term {{ id }} }} }}"
    return lambda graph: graph.mentions(text), query, ("mentions", text[:100_000])


def disambiguate(method: SenseMethod, use: dict[str, Any]) -> Call:
    text, start, end, sense = use["context"], int(use["start"]), int(use["end"]), use["term"]
    arguments = (
        f"text: {literal(text)}, start: {start}, end: {end}, senses: [{literal(sense)}], method: {method}"
    )
    return (
        lambda graph: graph.disambiguate(text, start, end, [sense], method),
        f"{{ disambiguate({arguments}) {{ term {{ id }} }} }}",
        (
            "disambiguate",
            text,
            text[start:end],
            "--sense",
            sense,
            "--method",
            method.lower().replace("_", "-"),
        ),
    )


def cooccurrences(term: str) -> Call:
    query = f'{{ cooccurrences(term: "{term}", corpus: "papers") {{ documents term {{ id }} }} }}'
    return (
        lambda graph: graph.cooccurrences(term, "papers"),
        query,
        ("cooccurrences", term, "--corpus", "papers"),
    )


def sparql(record: dict[str, str]) -> Call:
    query = f"SELECT * {{ <geo/record/{record['sample']}> ?field ?value . ?value rdf:value ?text }}"
    return lambda graph: graph.sparql(query).rows(), query, ("sparql", query)


def features(material: Material) -> Iterator[Feature]:
    records = sample(material.records)
    tissues = list(dict.fromkeys(record["tissue"] for record in records if record["tissue"]))
    uses = [use for use in sample(material.senses) if use["word"] in ("cortex", "nucleus")]
    terms = dict.fromkeys(document["terms"].split("|")[0] for document in sample(material.corpus))
    yield "Search", [search(text[:6]) for text in tissues]
    for strategy in Strategy:
        yield f"Recommend, {strategy}", list(map(partial(recommend, strategy), records))
    yield "Review a form", list(map(review, records))
    yield "Save, then recommend", list(map(save, records[:50]))
    for workflow in (Workflow.AUTO, Workflow.LEXICAL, Workflow.EMBEDDING):
        yield f"Annotate a value, {workflow}", list(map(partial(annotate, workflow), tissues))
    yield "Mentions in a document", [mentions(article["text"]) for article in sample(material.articles)]
    for method in SenseMethod:
        yield f"Disambiguate, {method}", list(map(partial(disambiguate, method), uses))
    yield "Co-occurrences", list(map(cooccurrences, terms))
    yield "SPARQL", list(map(sparql, records))
    sheet = BUILD / f"sheet-{material.name}.csv"
    with sheet.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([records[0], *map(dict.values, records)])
    reviewing = "review", sheet, "--template", "geo", "-o", BUILD / "reviewed.xlsx"
    yield "Review a sheet (305 or 2,000 rows)", [(None, None, reviewing)]
    yield "Export the records", [(None, None, ("export", "--graph", "geo", "-o", BUILD / "export.nt"))]


def typical(works: list[Callable[[], object]]) -> str:
    """Stops after a second and three calls."""
    if not works:
        return ""
    works[0]()
    deadline, seconds = time.perf_counter() + 1, []
    for work in works[1:]:
        seconds.append(timed(work))
        if len(seconds) >= 3 and time.perf_counter() > deadline:
            break
    return shown(median(seconds))


def post(http: httpx.Client, operations: str) -> None:
    for text in operations.split("\n"):
        sent = ("/sparql", "data") if text.startswith("SELECT") else ("/graphql", "json")
        answer = http.post(sent[0], **{sent[1]: {"query": text}}).json()
        assert "errors" not in answer, answer


def command(store: Path, *arguments: object) -> str:
    run = run_command(*KGREC, *arguments, "--store", store)
    return f"{shown(run.seconds)}, {run.megabytes:,.0f} MB"


def measure(material: Material, word: str) -> None:
    header(f"Feature, {material.name} store", "Python", "HTTP", "Command")
    store = BUILD / material.name
    if not word:
        fresh(material.name)
        for kind, file, *options in material.loads:
            row(f"Load {kind} `{file.name}`", "", "", command(store, "load", kind, file, *options))
    chosen = [(name, calls) for name, calls in features(material) if word in name]
    with KnowledgeGraph(store) as graph:
        direct = [typical([partial(call, graph) for call, _, _ in calls if call]) for _, calls in chosen]
    with serving(store) as (url, process), httpx.Client(base_url=url, trust_env=False, timeout=None) as http:
        served = [typical([partial(post, http, text) for _, text, _ in calls if text]) for _, calls in chosen]
        megabytes = peak_megabytes(process)
    for (name, calls), *times in zip(chosen, direct, served, strict=True):
        row(name, *times, command(store, *calls[-1][2]) if calls[-1][2] else "")
    row("The server's peak memory after all of these", "", f"{megabytes:,.0f} MB", "")


if __name__ == "__main__":
    for each in (SMALL, LARGE):
        measure(each, " ".join(sys.argv[1:]))
