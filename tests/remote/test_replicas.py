"""One writer, its replicas, and other people's graphs."""

import gzip
import shutil

import pytest

from kgrec import Field, FieldValue, KnowledgeGraph, Template
from kgrec.model.errors import (
    Conflict,
    InvalidInput,
    KgrecError,
    NotFound,
    StoreError,
    StoreInUse,
    Unavailable,
)
from kgrec.store.remote import lease, log

on_one = pytest.mark.engines("oxigraph", "virtuoso")


def save(graph, id, text="x"):
    return graph.records.save("t", [FieldValue("f", text)], id).revision


def records(graph):
    return graph.records.page("t", first=1000).records


def test_a_replica_applies_many_writes_at_once_and_refuses_its_own(graph, opened, eventually, monkeypatch):
    monkeypatch.setattr(log, "_PAGE", 3)
    replica = opened(replica=True)
    assert records(replica) == []
    with replica.journal.lock:
        save(graph, "a"), save(graph, "b"), save(graph, "c")
        graph.templates.save(Template("t", (Field("f"), Field("later"))))
        graph.records.save("t", [FieldValue("later", "y")], "b")
        graph.records.delete("t", "c")
    eventually(lambda: replica.remote.answered == graph.revision)
    assert (records(replica), replica.templates.all()) == (records(graph), graph.templates.all())
    for writing in (lambda: replica.records.delete("t", "absent"), lambda: replica.templates.remove("t")):
        with pytest.raises(KgrecError, match="This is a replica") as refusal:
            writing()
        assert refusal.value.code == "READ_ONLY"


@on_one
def test_a_replica_behind_the_log_rebuilds(graph, opened, server, eventually):
    graph.templates.save(Template("gone"))
    replica = opened(replica=True)
    lineage = replica.journal.lineage
    graph.journal.keep = 3
    with replica.remote._following:
        graph.templates.remove("gone")
        for n in range(10):
            save(graph, str(n))
        eventually(lambda: not server.rows("SELECT ?p { GRAPH ?g { <urn:kgrec:write:5> ?p ?o } }"))
    eventually(lambda: replica.revision == graph.revision)
    assert (records(replica), replica.tables.names()) == (records(graph), ["t"])
    assert replica.journal.lineage != lineage


@on_one
def test_a_second_writer_is_refused_but_reads_and_a_silent_writer_is_replaced(
    graph, opened, monkeypatch, eventually
):
    second = opened()
    with pytest.raises(StoreInUse, match="already has a writer"):
        save(second, "refused")
    assert records(second) == []
    with monkeypatch.context() as patch, graph.remote._moving:  # The first hangs, halfway through a write.
        patch.setattr(lease, "SILENCE", 0.3)
        patch.setattr(graph.remote.lease, "beat", lambda: None)
        save(second, "second")
        with pytest.raises(Unavailable, match="Nothing was written"):
            save(graph, "first")
    eventually(lambda: graph.remote.stopped)
    with pytest.raises(StoreInUse):
        save(graph, "first")
    assert [record.id for record in records(opened(replica=True))] == ["second"]


@on_one
def test_other_graphs_are_neither_shown_nor_touched(server, opened, write, tmp_path):
    server.update(
        'INSERT DATA { GRAPH <urn:theirs> { <http://localhost:8000/t/record/r> <urn:p> "secret" } }'
    )
    graph = opened()
    graph.templates.save(Template("t", (Field("f"),)))
    save(graph, "r")
    with pytest.raises(Conflict, match="not kgrec's"):
        graph.graphs.load(write("g.nt", "<urn:s> <urn:p> <urn:o> ."), "urn:theirs")
    with pytest.raises(NotFound):
        graph.graphs.remove("urn:theirs")
    graph.graphs.load(write("g.nt", "<urn:s> <urn:p> <urn:o> ."), "urn:once-ours")
    graph.graphs.remove("urn:once-ours")
    server.update('INSERT DATA { GRAPH <urn:once-ours> { <urn:s> <urn:p> "secret" } }')
    for each in graph, opened(replica=True):
        each.backup(tmp_path / "backup")
        assert b"secret" not in gzip.decompress((tmp_path / "backup").read_bytes())
        assert each.sparql("SELECT DISTINCT ?g { GRAPH ?g { ?s ?p ?o } }").rows() == [
            {"g": "http://localhost:8000/template/t"}
        ]
    graph.templates.remove("t")
    assert len(server.rows('SELECT ?g { GRAPH ?g { ?s <urn:p> "secret" } }')) == 2


def test_a_deleted_record_leaves_no_text_on_the_server(graph, server):
    def found():
        return server.rows('SELECT ?s { GRAPH ?g { ?s ?p ?o } FILTER CONTAINS(STR(?o), "confidential") }')

    save(graph, "r", "confidential")
    assert found()
    graph.records.delete("t", "r")
    assert not found()


@pytest.mark.engines("oxigraph")
def test_everyone_follows_a_server_that_has_lost_its_last_writes(graph, opened, server, eventually):
    save(graph, "kept")
    replica = opened(replica=True)
    server.kill()
    shutil.copytree(server.folder / "data", server.folder / "older")
    server.start()
    save(graph, "lost")
    eventually(lambda: replica.revision == graph.revision)
    replica.tables.offer(
        replica.tables.get("t"), replica.journal.names("")["http://localhost:8000/template/t"]
    )
    assert b"lost" in replica.sparql("SELECT * { ?s ?p ?o }").read()
    with replica.remote._following:  # It misses the moment at which the revision goes back.
        server.kill()
        shutil.rmtree(server.folder / "data")
        (server.folder / "older").rename(server.folder / "data")
        server.start()
        eventually(lambda: len(records(graph)) == 1)
        assert save(graph, "instead") == replica.revision
    eventually(lambda: records(replica) == records(graph))
    assert b"lost" not in replica.sparql("SELECT * { ?s ?p ?o }").read()


@pytest.mark.engines("oxigraph")
def test_an_emptied_server_costs_no_running_process_its_copy(graph, server, eventually):
    save(graph, "r")
    server.update("DROP ALL")
    assert "no longer has this store" in eventually(lambda: graph.remote.problem)
    with pytest.raises(Unavailable, match="kgrec backup"):
        save(graph, "s")
    assert (len(records(graph)), server.graphs("")) == (1, set())


@pytest.mark.engines("oxigraph")
def test_two_writes_that_got_in_at_once_are_noticed_and_all_copies_remade(graph, opened, server, eventually):
    replica = opened(replica=True)
    lineage = replica.journal.lineage
    server.update('INSERT DATA { GRAPH <urn:kgrec:log> { <urn:kgrec:page:0> <urn:kgrec:head> "2-zz" } }')
    eventually(lambda: replica.journal.lineage != lineage)
    revision = save(graph, "r")
    eventually(lambda: replica.revision == revision)


@pytest.mark.engines("oxigraph")
def test_a_missing_store_and_an_unknown_format_are_refused_untouched(address, server):
    for settings in {"create": False}, {"replica": True}:
        with pytest.raises(StoreError, match="There is no store"):
            KnowledgeGraph(address, **settings)
    server.update('INSERT DATA { GRAPH <urn:kgrec:log> { <urn:kgrec:log> <urn:kgrec:formatVersion> "99" } }')
    with pytest.raises(StoreError, match="format version 99"):
        KnowledgeGraph(address)
    assert len(server.rows("SELECT * { GRAPH ?g { ?s ?p ?o } }")) == 1


@pytest.mark.engines("oxigraph")
def test_a_damaged_copy_is_made_again(graph, opened):
    save(graph, "r")
    graph.close()
    next(graph.store.folder.path.glob("graph-*/CURRENT")).write_text("nonsense")
    assert len(records(opened())) == 1


@pytest.mark.engines("oxigraph")
def test_endpoints_can_be_set_and_terms_that_virtuoso_would_alter_are_refused(server, opened, write):
    beside = server.url.removesuffix("query")
    graph = opened(engine="virtuoso", update=f"{beside}update", graphs=f"{beside}store")
    for term in f"<urn:{'x' * 2000}>", "0.123456789012345678", "1234567890123456789":
        with pytest.raises(InvalidInput, match="would alter"):
            graph.graphs.load(write("g.ttl", f"<urn:s> <urn:p> {term} ."))
    assert graph.graphs.load(write("g.ttl", f'<urn:s> <urn:p> -1.5, 12, "<{"x" * 2000}>" .')).added
