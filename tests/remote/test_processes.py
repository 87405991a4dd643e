"""A store, a writer and a replica as real processes, each killed and restarted under load."""

import signal
import subprocess
import sys
import threading
from contextlib import suppress
from itertools import count

import httpx
import pytest

pytestmark = pytest.mark.engines("oxigraph", "virtuoso")

SAVE = """mutation($id: ID, $text: String) { saveRecord(template: "t", id: $id,
    values: [{field: "f", value: $text}, {field: "g", value: $text}]) { revision } }"""
RECORDS = '{ records(template: "t", first: 1000) { nodes { id values { value } } } }'


@pytest.fixture(autouse=True)
def settings(address, server, monkeypatch):
    monkeypatch.setenv("KGREC_STORE_COPY", str(address.copy))


def records(server, revision=0):
    headers = {"Kgrec-Min-Revision": str(revision)}
    while (
        reply := server.http.post("/graphql", json={"query": RECORDS}, headers=headers)
    ).status_code == 503:
        assert server.process.poll() is None
    found = {node["id"]: node["values"] for node in reply.json()["data"]["records"]["nodes"]}
    assert all(len(values) == 2 for values in found.values())
    return found


def test_nothing_acknowledged_is_lost_when_any_process_is_killed(server, serve, kgrec, write, eventually):
    writer = serve("--store", server.url)
    kgrec("load", "records", write("t.csv", "f,g\nx,y\n"), "--template", "t", "--store", server.url)
    replica = serve("--store", server.url, "--replica")
    assert replica.http.get("/health").json() == {"status": "ok", "revision": 1, "role": "replica"}
    assert replica.ask(SAVE, id="no", text="no")["errors"][0]["extensions"]["code"] == "READ_ONLY"
    assert replica.http.get("/health", headers={"Kgrec-Min-Revision": "x"}).status_code == 400
    acknowledged, refusals, stop = {}, set(), threading.Event()

    def load(name):
        for n in count():
            with suppress(httpx.TransportError):
                answer = writer.ask(SAVE, id=f"{name}{n % 100}", text=f"text {n}")
                if "errors" in answer:
                    refusals.add(answer["errors"][0]["extensions"]["code"])
                else:
                    acknowledged[answer["data"]["saveRecord"]["revision"]] = f"{name}{n % 100}"
            if stop.wait(0.05):
                return

    def writes_go_on_and_arrive():
        enough = len(acknowledged) + 5
        eventually(lambda: len(acknowledged) >= enough)
        now = acknowledged.copy()
        assert set(now.values()) <= records(replica, max(now)).keys()

    loads = [threading.Thread(target=load, args=(name,)) for name in "ab"]
    for each in loads:
        each.start()
    try:
        writes_go_on_and_arrive()
        replica.process.kill()
        replica.process.wait()
        replica = serve("--store", server.url, "--replica")
        writes_go_on_and_arrive()

        writer.process.kill()
        writer.process.wait()
        writer = serve("--store", server.url)
        writes_go_on_and_arrive()

        server.kill()
        for each in writer, replica:
            eventually(lambda each=each: each.http.get("/health").status_code == 503)
            assert records(each)
        assert "can't be reached" in writer.ask(SAVE, id="down", text="no")["errors"][0]["message"]
        server.start()
        writes_go_on_and_arrive()
    finally:
        stop.set()
        for each in loads:
            each.join()
    revision = writer.data(SAVE, id="last", text="last")["saveRecord"]["revision"]
    assert records(replica, revision) == records(writer)
    assert refusals <= {"UNAVAILABLE"}
    stored = server.rows("SELECT ?r { GRAPH <http://localhost:8000/template/t> { ?r a <urn:kgrec:Record> } }")
    assert len(stored) == len(records(writer)) >= len(set(acknowledged.values())) + 2
    assert "Traceback" not in writer.log + replica.log


def test_a_second_writer_stops_and_so_does_one_that_was_replaced(server, serve, kgrec, opened, monkeypatch):
    writer = serve("--store", server.url)
    assert (
        "already has a writer: a server"
        in kgrec("serve", "--port", "0", "--store", server.url, fails=True).stderr
    )
    monkeypatch.setattr("kgrec.store.remote.lease.SILENCE", 0.3)
    writer.process.send_signal(signal.SIGSTOP)
    try:
        opened().journal.claim()
    finally:
        writer.process.send_signal(signal.SIGCONT)
    assert writer.process.wait(60) == 1
    assert "has stopped writing" in writer.log


def test_a_killed_load_leaves_nothing_once_the_next_writer_has_started(server, opened, write, eventually):
    file = write("rows.csv", "f\n" + "".join(f"row {n}\n" for n in range(500)))
    command = [
        sys.executable,
        "-m",
        "kgrec",
        "load",
        "records",
        file,
        "--template",
        "t",
        "--store",
        server.url,
    ]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as loading:
        eventually(lambda: server.rows("SELECT ?u { GRAPH <urn:kgrec:log> { <urn:kgrec:staging> ?p ?u } }"))
        loading.kill()
    graph = opened()
    graph.journal.claim()
    eventually(lambda: not server.graphs("urn:kgrec:staging"))
    assert [graph.records.count(name) for name in graph.tables.names()] in ([], [500])
