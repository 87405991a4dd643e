import os
import re
import socket
import time
from functools import partial
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

from kgrec import KgrecError, Workers
from kgrec.batches import run, running, workers

TEXTS = [f"{word} {n}" for n in range(40) for word in ("liver", "lung", "blood")]
WORK = """
import os, signal, time

def search(graph, texts, parent=None, fuse=None, pause=0):
    time.sleep(pause * len(texts))
    if "lung 30" in texts and parent not in (None, os.getpid()) and not (fuse and fuse.exists()):
        fuse and fuse.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    if "fail" in texts:
        graph.terms.require("EX:1")
    return [(text, graph.terms.search(text.split()[0])[0].term.id, os.getpid()) for text in texts]
"""


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    """Workers import their work, so it has a module of its own."""
    folder = tmp_path_factory.mktemp("work")
    (folder / "batch_work.py").write_text(WORK)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield __import__("batch_work").search


@pytest.fixture(scope="module")
def cluster(search, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, local_directory=folder
    ) as cluster:
        yield cluster.scheduler_address


def answers(results):
    return [result[:2] for result in results]


def processes(results):
    return {result[2] for result in results}


def test_small_input_starts_no_workers(demo, search):
    results = run(demo, search, TEXTS, "Searching")
    assert results == search(demo, TEXTS) and processes(results) == {os.getpid()}


def test_long_work_moves_to_local_workers_and_survives_the_loss_of_one(demo, search, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "_SECONDS_TO_JUDGE", 0.01)
    monkeypatch.setattr(running, "_SECONDS_A_WORKER", 0.01)
    monkeypatch.setattr(running, "local_cores", lambda: 2)
    work = partial(search, parent=os.getpid(), fuse=tmp_path / "blown", pause=0.005)
    results = run(demo, work, TEXTS, "Searching")
    assert answers(results) == answers(search(demo, TEXTS))
    assert (tmp_path / "blown").exists() and len(processes(results)) > 2
    assert not list(demo.store.folder.scratch.iterdir())


def test_an_item_that_kills_every_worker_is_an_error(demo, search, monkeypatch):
    monkeypatch.setattr(running, "_ATTEMPTS", 1)
    with pytest.raises(KgrecError, match="Workers keep dying"):
        run(demo, partial(search, parent=os.getpid()), TEXTS, "Searching", Workers(2))


def test_a_cluster_survives_the_loss_of_a_worker_and_keeps_no_copy(demo, search, cluster, tmp_path):
    work = partial(search, parent=os.getpid(), fuse=tmp_path / "blown")
    results = run(demo, work, TEXTS, "Searching", Workers(scheduler=cluster))
    assert answers(results) == answers(search(demo, TEXTS))
    assert (tmp_path / "blown").exists() and processes(results) > {os.getpid()}
    with Client(cluster) as client:
        folders = [
            Path(each) for each in client.run(lambda dask_worker: dask_worker.local_directory).values()
        ]
    deadline = time.monotonic() + 60
    while left := [copy for each in folders for copy in each.glob("kgrec-*")]:
        assert time.monotonic() < deadline, left
        time.sleep(0.05)


def test_a_workers_error_is_the_batchs(demo, search, cluster):
    with pytest.raises(KgrecError, match="No loaded ontology has the term"):
        run(demo, search, [*TEXTS, "fail"], "Searching", Workers(scheduler=cluster))


def test_a_cluster_with_another_version_is_refused(demo, search, cluster, monkeypatch):
    here = os.getpid()
    monkeypatch.setattr(workers, "version", lambda _: str(int(os.getpid() == here)))
    with pytest.raises(KgrecError, match=r"has kgrec 0\. Install kgrec 1"):
        run(demo, search, TEXTS, "Searching", Workers(scheduler=cluster))


def test_an_absent_scheduler_is_named(demo, search, monkeypatch):
    monkeypatch.setattr(workers, "_PATIENCE", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for address in (f"{scheme}://127.0.0.1:{unused.getsockname()[1]}" for scheme in ("tcp", "http")):
            with pytest.raises(KgrecError, match=f"No Dask scheduler answers at {address}"):
                run(demo, search, TEXTS, "Searching", Workers(scheduler=address))


def test_commands_inside_the_server_write_the_same_on_a_cluster(demo_store, serve, kgrec, cluster, tmp_path):
    server = serve()
    server.data('mutation { curate(text: "odd 3", term: "UBERON:0002107", verdict: ACCEPT) { revision } }')
    file = tmp_path / "in.csv"
    file.write_text("tissue,disease\n" + "".join(f"{text},\n" for text in [*TEXTS[:30], "odd 3"]))
    for command in (
        ("review", file, "--template", "samples"),
        ("annotate", file, "--column", "tissue", "--workflow", "lexical"),
        ("mentions", file, "--column", "tissue"),
    ):
        kgrec(*command, "-o", "here.csv")
        kgrec(*command, "-o", "there.csv", "--scheduler", cluster)
        here = (tmp_path / "here.csv").read_text()
        assert re.search("odd 3,.*UBERON:0002107", here)
        assert (tmp_path / "there.csv").read_text() == here
