"""What holds on every kind of store."""

import gzip
import threading
from dataclasses import replace

import pytest

from kgrec import Field, FieldValue, KnowledgeGraph, ReadOptions, Strategy, Template
from kgrec.demo import load_demo
from kgrec.model.annotations import Workflow
from kgrec.model.errors import Conflict
from kgrec.store.journal import BOOKKEEPING, Change, Kind
from kgrec.store.remote.engines import ENGINES, Engine
from kgrec.store.sparql import drop, insert

pytestmark = pytest.mark.engines("embedded", "oxigraph", "virtuoso")

TEXTS = [
    '" } } ;\nDROP SILENT GRAPH <urn:x> #',
    "\\u0041 \\",
    "\0\r\t\x7f",
    " é😀 ",
    "_:b <urn:kgrec:blank:b> .",
    "007",
]
CONTEXT = [FieldValue("disease", "hepatocellular carcinoma")]
G = "http://localhost:8000/graph/g"


def quads(graph):
    return sorted(b"".join(graph.exports.chunks("nq")).splitlines())


def texts(graph):
    return {record.id: record.values[0].value for record in graph.records.page("t", first=1000).records}


def answers(graph):
    return {
        "graphs": graph.sparql(
            "SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g ORDER BY ?g"
        ).rows(),
        "ontologies": graph.ontologies.all(),
        "templates": graph.templates.all(),
        "records": graph.records.page("samples", first=1000).records,
        "frequency": graph.recommend("samples", "tissue", CONTEXT, strategy=Strategy.FREQUENCY),
        "rules": graph.recommend("samples", "tissue", CONTEXT, strategy=Strategy.RULES),
        "auto": graph.recommend("samples", "tissue", CONTEXT)[0].value,
        "decisions": [replace(decision, time=None) for decision in graph.curation.find()],
        "annotations": graph.annotate(["hepatocellular carcinoma"], workflow=Workflow.LEXICAL),
        "mentions": graph.mentions("A biopsy of the liver showed no hepatocellular carcinoma."),
        "cooccurrences": [
            graph.cooccurrences("DOID:684", name, min_documents=1) for name in ("papers", "samples")
        ],
    }


def edit(graph):
    graph.curate("hepar", "UBERON:0002107")
    graph.records.save("samples", [FieldValue("tissue", "hepar")], "new")
    graph.records.delete("samples", "S001")
    graph.ontologies.remove("cl")


@pytest.mark.engines("oxigraph", "virtuoso")
def test_every_feature_answers_as_on_the_embedded_store(demo, opened, eventually):
    graph = opened()
    replica = opened(replica=True)
    load_demo(graph)
    edit(demo), edit(graph)
    expected = answers(demo)
    assert all(expected.values())
    eventually(lambda: replica.revision == graph.revision)
    assert answers(graph) == expected
    assert answers(replica) == expected
    assert quads(replica) == quads(graph)


def test_any_text_stays_as_it_was_typed(graph, afresh, write):
    for number, text in enumerate([*TEXTS, "long " * 10_000]):
        graph.records.save("t", [FieldValue("f", text)], f"{number} {text[:20]}")
    graph.records.delete("t", "5 007")
    graph.graphs.load(write("g.ttl", '[] <urn:p> [ <urn:q> "_:x"@en, 0.1e0, true, "P1D"^^<urn:t> ] .'))
    before = texts(graph), quads(graph)
    assert set(before[0].values()) > set(TEXTS[:-1])
    graph = afresh(graph)
    assert (texts(graph), quads(graph)) == before


def test_a_load_is_unseen_until_it_is_published_while_other_writes_go_on(graph, afresh, write):
    def held(store):
        return sorted(o for (o,) in store.select(f"SELECT ?o {{ GRAPH <{G}> {{ ?s ?p ?o }} }}"))

    graph.graphs.load(write("g.nt", '<urn:s> <urn:p> "old" .'))
    new = write("new.nt", '<urn:s> <urn:p> "new" .')
    with graph.store.stage(G, new, drop(G)) as staged:
        assert (held(staged), held(graph.store)) == (["new"], ["old"])
    del staged
    graph = afresh(graph)
    assert held(graph.store) == ["old"]
    with graph.store.stage(G, new, drop(G)) as staged:
        graph.records.save("t", [FieldValue("f", "meanwhile")], "r")
        graph.journal.commit(
            [insert(G, ['<urn:s> <urn:p> "more" .'])], [Change(G, Kind.EDITION, "e")], staged
        )
    del staged
    graph = afresh(graph)
    assert (held(graph.store), texts(graph)) == (["more", "new"], {"r": "meanwhile"})


@pytest.mark.engines("embedded", "other", "virtuoso")
def test_loads_beyond_a_servers_row_limit_replace_and_remove(graph, afresh, write, server, monkeypatch):
    monkeypatch.setitem(ENGINES, "other", Engine(page=1_000))
    limit = 10_000 if server and server.kind == "virtuoso" else 2_000
    for rows, text in (limit // 5, "first"), (310, "second"):
        file = write("rows.csv", "id,f\n" + "".join(f"r{n},{text} {n}\n" for n in range(rows)))
        graph.load_records(file, "t", ReadOptions(id_column="id"))
    before = quads(graph)
    graph = afresh(graph)
    assert len(before) > limit
    assert quads(graph) == before
    assert (texts(graph)["r1"], graph.records.get("t", "r310").values[0].value) == ("second 1", "first 310")
    graph.templates.remove("t")
    assert quads(afresh(graph)) == []


def test_concurrent_writers_lose_nothing(graph, afresh):
    def save(writer):
        for n in range(5):
            graph.records.save("t", [FieldValue("f", "shared")], f"{writer}-{n}")
            graph.records.save("t", [FieldValue("f", f"own {writer} {n}")], "all")

    writers = [threading.Thread(target=save, args=(n,)) for n in range(3)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    before = texts(graph)
    graph = afresh(graph)
    assert (len(before), texts(graph), graph.revision) == (16, before, 31)
    assert len(graph.sparql("SELECT ?text { ?value rdf:value ?text }").rows()) == 2


def test_a_backup_restores_an_identical_store_of_either_kind(address, opened, write, tmp_path):
    with KnowledgeGraph(tmp_path / "first", base_iri="https://example.org/") as first:
        first.load_records(write("rows.csv", "f\nliver\n"), "t")
        first.graphs.load(write("g.ttl", "[] <urn:p> [] ."))
        first.backup(tmp_path / "there")
    KnowledgeGraph.restore(tmp_path / "there", address)
    with pytest.raises(Conflict, match="holds data"):
        KnowledgeGraph.restore(tmp_path / "there", address)
    graph = opened()
    graph.backup(tmp_path / "back")
    there, back = (
        sorted(gzip.decompress((tmp_path / name).read_bytes()).splitlines()) for name in ("there", "back")
    )
    assert back == there
    assert graph.records.save("t", [], "r").record.iri == "https://example.org/t/record/r"


def test_the_change_log_is_bounded_and_a_view_behind_it_is_rebuilt(
    graph, opened, server, eventually, monkeypatch
):
    graph.templates.save(Template("quiet", (Field("f"),)))
    graph.records.save("t", [FieldValue("f", "x")], "deleted")
    seen = graph.records.delete("t", "deleted").record.revision
    graph.journal.keep = 3
    for n in range(15):
        graph.records.save("t", [FieldValue("f", str(n))], str(n))
    changes = list(graph.store.select(f"SELECT ?c {{ GRAPH <{BOOKKEEPING}> {{ ?c <urn:kgrec:kind> ?k }} }}"))
    assert len(changes) <= 8
    if server:
        eventually(
            lambda: len(server.rows("SELECT ?w { GRAPH <urn:kgrec:log> { ?w <urn:kgrec:after> ?a } }")) <= 4
        )
    with pytest.raises(Conflict, match="may have been deleted"):
        graph.records.save("t", [], "deleted", unchanged_since=seen)
    before, quiet = texts(graph), graph.tables.get("quiet").epoch
    monkeypatch.setattr(graph.tables, "checkpoint", list)  # As in a crash, the cache stays as old as it is.
    graph.close()
    graph = opened()
    assert texts(graph) == before
    assert graph.tables.get("quiet").epoch == quiet
