"""Replies that are cut off, partial or lost, and servers that want credentials."""

import json
import logging
import threading
from base64 import b64encode
from dataclasses import replace

import pytest

from kgrec import Field, FieldValue, KnowledgeGraph, Template
from kgrec.model.errors import InvalidInput, Unavailable
from kgrec.store.remote import endpoint, writer

pytestmark = pytest.mark.engines("oxigraph")


def save(graph, id):
    return graph.records.save("t", [FieldValue("f", f"text of {id}")], id).revision


def ids(graph):
    return [record.id for record in graph.records.page("t").records]


def fewer_rows(reply):
    if "json" not in reply.headers["Content-Type"]:
        return replace(reply, body=b"".join(reply.body.splitlines(keepends=True)[:-1]))
    results = json.loads(reply.body)
    del results["results"]["bindings"][-2]
    return replace(reply, body=json.dumps(results).encode())


SPOILERS = {
    "cut off": lambda reply: replace(reply, body=reply.body[:-20]),
    "broken off": lambda reply: replace(reply, headers=reply.headers | {"Content-Length": 1 << 20}),
    "fewer rows": fewer_rows,
    "206": lambda reply: replace(reply, status=206),
    "timed out": lambda reply: replace(reply, headers=reply.headers | {"X-SQL-State": "S1TAT"}),
    "capped": lambda reply: replace(reply, headers=reply.headers | {"X-SPARQL-MaxRows": "10"}),
    "a page": lambda reply: replace(reply, body=b"<html>Sign in</html>"),
}


@pytest.mark.parametrize("query", ["CONSTRUCT", "SELECT ?g"])
def test_a_spoilt_reply_is_an_error_and_one_that_passes_is_retried(proxy, graph, opened, query, monkeypatch):
    save(graph, "r")
    monkeypatch.setattr(endpoint, "PAUSES", ())
    for spoil in SPOILERS.values():
        proxy.meddle = lambda text, _, forward, spoil=spoil: spoil(forward()) if query in text else forward()
        with pytest.raises(Unavailable, match="Could not open"):
            opened(replica=True, url=proxy.url)
    monkeypatch.setattr(endpoint, "PAUSES", (0, 0))
    spoilers = [fewer_rows, lambda _: None]
    proxy.meddle = lambda text, _, forward: (
        spoilers.pop()(forward()) if spoilers and query in text else forward()
    )
    assert ids(opened(replica=True, url=proxy.url)) == ["r"]
    assert not spoilers


def test_a_replica_shows_nothing_of_a_write_that_it_cannot_read_whole(proxy, graph, opened, eventually):
    replica = opened(replica=True, url=proxy.url)
    proxy.meddle = lambda text, _, forward: fewer_rows(forward()) if "GRAPH ?g" in text else forward()
    save(graph, "r")
    assert "lacks some of its rows" in eventually(lambda: replica.remote.problem)
    assert ids(replica) == []
    proxy.meddle = lambda text, _, forward: forward()
    eventually(lambda: ids(replica) == ["r"] and not replica.remote.problem)


@pytest.fixture
def through(proxy, opened):
    graph = opened(url=proxy.url)
    graph.templates.save(Template("t", (Field("f"),)))
    return graph


@pytest.mark.engines("oxigraph", "other")
@pytest.mark.parametrize("lost", ["request", "reply"])
def test_a_retried_write_applies_once_even_if_the_first_try_arrives_late(proxy, through, opened, lost):
    held = []

    def lose_one(text, _, forward):
        if held or "text of r" not in text:
            return forward()
        held.append(forward)
        if lost == "reply":
            forward()
        return None

    proxy.meddle = lose_one
    assert save(through, "r") == 2
    through.records.delete("t", "r")
    held[0]()
    replica = opened(replica=True)
    assert (ids(replica), replica.revision) == ([], 3)


def test_a_write_that_times_out_says_that_it_is_in_doubt_and_is_then_found(proxy, opened, eventually):
    graph, answer = opened(url=proxy.url), threading.Event()
    graph.templates.save(Template("t", (Field("f"),)))

    def hang(text, _, forward):
        reply = forward()
        if "text of r" in text:
            answer.wait()
        return reply

    graph.close()
    graph, proxy.meddle = opened(url=proxy.url, timeout=2), hang
    with pytest.raises(Unavailable, match=r"did not answer in time.*may or may not"):
        save(graph, "r")
    answer.set()
    eventually(lambda: ids(graph) == ["r"])
    assert save(graph, "s") == 3


@pytest.mark.parametrize("operations", [2, 7])
def test_a_write_in_steps_that_is_cut_short_is_unseen_and_then_finished(
    proxy, through, opened, monkeypatch, write, server, eventually, operations
):
    through.graphs.load(write("g.nt", "<urn:s> <urn:p> <urn:old> ."))
    replica, done = opened(replica=True), []
    monkeypatch.setattr(writer, "AT_ONCE", 0)
    monkeypatch.setattr(writer, "_OPERATIONS", 1)

    def die(text, _, forward):
        if len(done) > operations:
            return None
        if "urn:kgrec:redo:" in text and not text.startswith("query="):
            done.append(text)
        return forward()

    def held(graph):
        return [o for (o,) in graph.store.select("SELECT ?o { GRAPH ?g { ?s <urn:p> ?o } }")]

    proxy.meddle = die
    with pytest.raises(Unavailable, match="never in part"):
        through.graphs.load(write("g.nt", "<urn:s> <urn:p> <urn:new> ."))
    through.close()
    assert held(replica) == ["urn:old"]
    proxy.meddle = lambda text, _, forward: forward()
    graph = opened(url=proxy.url)
    graph.journal.claim()
    eventually(lambda: held(replica) == held(graph) == ["urn:new"])
    assert not server.graphs("urn:kgrec:staging")


@pytest.mark.engines("other")
def test_a_load_in_steps_goes_on_after_a_step_is_broken_off(proxy, through, opened, write):
    broken = []

    def deadlock(text, _, forward):
        if broken or not text.startswith("INSERT { GRAPH <urn:g>"):
            return forward()
        broken.append(text)
        return replace(forward(b""), status=200, headers={"X-SQL-State": "40001"})

    proxy.meddle = deadlock
    through.graphs.load(write("g.nt", "<urn:s> <urn:p> <urn:o> ."), "urn:g")
    assert broken
    assert list(opened(replica=True).store.select("SELECT ?o { GRAPH <urn:g> { ?s ?p ?o } }")) == [["urn:o"]]


def test_an_upload_that_loses_triples_publishes_nothing(proxy, through, server, write):
    proxy.meddle = lambda text, _, forward: forward(text.partition("\n")[2]) if text[:1] == "<" else forward()
    with pytest.raises(Unavailable, match="kept 1 of 2 triples"):
        through.graphs.load(write("g.ttl", "<urn:s> <urn:p> 1, 2 ."))
    assert (through.graphs.own(), server.graphs("urn:kgrec:staging")) == ([], set())


@pytest.mark.parametrize("kind", ["Basic", "Bearer"])
def test_credentials_are_sent_and_never_shown(proxy, opened, caplog, kind):
    right = "Basic " + b64encode(b"ann:s3/cret").decode() if kind == "Basic" else "Bearer s3/cret"

    def guard(text, headers, forward):
        if headers["Authorization"] != right:
            return replace(forward(b""), status=401, headers={"WWW-Authenticate": kind})
        if "text of r" in text:
            return replace(forward(b""), status=400, body=f"s3/cret won't do: {right}".encode())
        return forward()

    proxy.meddle = guard
    caplog.set_level(logging.DEBUG)
    with pytest.raises(Unavailable, match="refused kgrec's credentials"):
        opened(url=proxy.url)
    signed = {"url": proxy.url.replace("//", "//ann:s3%2Fcret@")} if kind == "Basic" else {"token": "s3/cret"}
    graph = opened(**{"url": proxy.url} | signed)
    graph.templates.save(Template("t", (Field("f"),)))
    with pytest.raises(Unavailable, match="won't do") as error:
        save(graph, "r")
    shown = f"{error.value} {graph.remote.remote} {graph.remote.remote!r} {caplog.text}"
    assert "cret" not in shown
    assert right not in shown


@pytest.mark.parametrize(
    "url",
    [
        "ftp://h/",
        "ann:secret@h:7878/query",
        "http://",
        "http://ann:se/cret@h/",
        "http://ann:1#cret@h/",
        "http://h:x/",
    ],
)
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(InvalidInput, match="must be like") as error:
        KnowledgeGraph(url)
    assert "cret" not in str(error.value)
