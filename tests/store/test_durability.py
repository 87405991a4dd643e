import gzip
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress

import httpx
import pytest

from kgrec import Field, FieldValue, KnowledgeGraph, Template
from kgrec.model.errors import Conflict, InvalidFile, StoreError, StoreInUse

SAVE = """mutation($id: ID, $text: String) { saveRecord(template: "samples", id: $id,
    values: [{field: "title", value: $text}, {field: "treatment", value: $text}]) { revision } }"""


def quads(graph):
    return sorted(b"".join(graph.exports.chunks("nq")).splitlines())


def saved(store):
    """The test's own records, which must be whole, and the same in the cached and the rebuilt view."""

    def read():
        with KnowledgeGraph(store) as graph:
            return graph.records.page("samples", first=1000, after="T").records

    cached = read()
    shutil.rmtree(store / "cache")
    assert read() == cached
    assert all(len(record.values) == 2 for record in cached)
    return {record.id for record in cached}


def test_a_write_is_synced_before_it_is_acknowledged(graph, monkeypatch):
    graph.templates.save(Template("t", (Field("f"),)))
    logs, fsync = [], os.fsync

    def noting(descriptor):
        database = graph.store.folder.database(graph.store.folder.generation)
        logs.extend(
            log.read_bytes()
            for log in database.glob("*.log")
            if os.path.samestat(log.stat(), os.fstat(descriptor))
        )
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", noting)
    graph.records.save("t", [FieldValue("f", "a text that must reach the disk")])
    assert b"a text that must reach the disk" in b"".join(logs)


def test_kill_during_writes_loses_nothing_acknowledged(demo_store, serve):
    server, acknowledged = serve(), set()

    def write(writer):
        with suppress(httpx.TransportError):
            for n in range(200):
                server.data(SAVE, id=f"w{writer}-{n}", text=f"text {n}")
                acknowledged.add(f"w{writer}-{n}")

    writers = [threading.Thread(target=write, args=(n,)) for n in range(4)]
    for writer in writers:
        writer.start()
    while len(acknowledged) < 60 and writers[0].is_alive():
        time.sleep(0.005)
    server.process.kill()
    for writer in writers:
        writer.join()
    server.process.wait()
    assert len(acknowledged) >= 60
    assert acknowledged <= saved(demo_store)


@pytest.mark.parametrize("kind", ["ontology", "records"])
def test_kill_during_a_load_leaves_the_store_as_it_was(demo_store, write, kind):
    with KnowledgeGraph(demo_store) as graph:
        before = quads(graph), graph.ontologies.all(), graph.records.count("samples")
    databases = set(demo_store.glob("graph-*"))
    if kind == "ontology":
        arguments = [
            write("uberon.obo", "".join(f"[Term]\nid: UBERON:{n}\nname: term {n}\n\n" for n in range(30_000)))
        ]
    else:
        file = write("rows.csv", "sample,title\n" + "".join(f"S{n:03},row {n}\n" for n in range(30_000)))
        arguments = [file, "--template", "samples", "--id-column", "sample"]
    command = [sys.executable, "-m", "kgrec", "load", kind, *arguments, "--store", demo_store]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as loading:
        while set(demo_store.glob("graph-*")) == databases:
            assert loading.poll() is None
            time.sleep(0.005)
        time.sleep(0.1)
        loading.kill()
    with KnowledgeGraph(demo_store) as graph:
        assert (quads(graph), graph.ontologies.all(), graph.records.count("samples")) == before
    assert set(demo_store.glob("graph-*")) == databases


@pytest.fixture
def small_disk(store):
    """Puts the store on a 40 MB file system of its own."""
    store.mkdir()
    if (
        not shutil.which("mount")
        or subprocess.run(
            ["mount", "-t", "tmpfs", "-o", "size=40m", "none", store], capture_output=True
        ).returncode
    ):
        pytest.skip("needs the right to mount a file system")
    yield store
    subprocess.run(["umount", "--lazy", store], check=True)


def test_a_full_disk_fails_writes_clearly_and_they_resume_once_there_is_room(
    small_disk, demo_original, serve, kgrec, write
):
    shutil.copytree(demo_original, small_disk, dirs_exist_ok=True)
    server, filler = serve(), small_disk / "filler"
    server.data(SAVE, id="before", text="kept")
    with suppress(OSError), filler.open("wb", buffering=0) as file:
        while file.write(bytes(1 << 16)):
            pass
    acknowledged = {"before"}
    for n in range(100):
        answer = server.ask(SAVE, id=f"full{n}", text=os.urandom(100_000).hex())
        if "errors" in answer:
            break
        acknowledged.add(f"full{n}")
    assert answer["errors"][0]["extensions"]["code"] == "STORE_ERROR"
    assert str(small_disk) not in json.dumps(answer)
    assert (
        "space"
        in kgrec("load", "ontology", write("ex.obo", "[Term]\nid: EX:1\nname: ear\n"), fails=True).stderr
    )
    assert server.data('{ recommend(template: "samples", field: "tissue") { value } }')["recommend"]
    subprocess.run(["mount", "-o", "remount,size=4g", small_disk], check=True)
    deadline = time.monotonic() + 60  # RocksDB looks for room every five seconds.
    while "errors" in (answer := server.ask(SAVE, id="after", text="kept too")):
        assert time.monotonic() < deadline, answer
        time.sleep(0.2)
    server.process.kill()
    server.process.wait()
    assert saved(small_disk) == acknowledged | {"after"}


def test_a_backup_beside_a_server_restores_an_identical_store(demo_store, serve, kgrec, tmp_path):
    server = serve()
    revision = server.data(SAVE, id="last", text="just in")["saveRecord"]["revision"]
    kgrec("backup", "all.backup")
    original = sorted(server.http.get("/export").content.splitlines())
    kgrec("restore", "all.backup", "--store", "copy")
    with KnowledgeGraph(tmp_path / "copy") as copy:
        assert (quads(copy), copy.revision) == (original, revision)
        assert copy.records.save("samples", [FieldValue("tissue", "liver")]).record.values[0].term


def test_restore_keeps_the_base_and_refuses_data_and_damage(tmp_path):
    file = tmp_path / "backup"
    with KnowledgeGraph(tmp_path / "a", base_iri="https://example.org/") as graph:
        graph.templates.save(Template("t"))
        graph.backup(file)
    with pytest.raises(Conflict, match="holds data"):
        KnowledgeGraph.restore(file, tmp_path / "a")
    whole = file.read_bytes()
    for content in (
        whole[:-10],
        b"text",
        gzip.compress(b"<urn:a> <urn:b> <urn:c> ."),
        gzip.compress(b"# kgrec backup, format 9\n"),
    ):
        file.write_bytes(content)
        with pytest.raises(InvalidFile):
            KnowledgeGraph.restore(file, tmp_path / "b")
    file.write_bytes(whole)
    KnowledgeGraph.restore(file, tmp_path / "b")
    with KnowledgeGraph(tmp_path / "b") as graph:
        assert graph.records.save("t", [], "r").record.iri == "https://example.org/t/record/r"


def test_an_unknown_format_is_refused_untouched(demo_store):
    def files():
        return {
            path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
            for path in demo_store.rglob("*")
        }

    (demo_store / "kgrec.json").write_text('{"format": 99, "generation": "of another kind"}')
    before = files()
    with pytest.raises(StoreError, match="format version 99"):
        KnowledgeGraph(demo_store)
    assert files() == before


def test_a_folder_of_other_files_is_not_taken_over(write, tmp_path):
    write("thesis.txt", "Years of work.")
    with pytest.raises(StoreError, match="holds other files"):
        KnowledgeGraph(tmp_path)


def test_a_store_has_one_process_and_one_base(graph, store):
    with pytest.raises(StoreInUse):
        KnowledgeGraph(store)
    graph.close()
    with pytest.raises(StoreError, match="base IRI is http://localhost:8000/"):
        KnowledgeGraph(store, base_iri="https://example.org/")
