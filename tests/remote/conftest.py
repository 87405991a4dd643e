"""Real servers on loopback, and a proxy that spoils their replies."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote_plus

import httpx
import pytest

from kgrec import Field, KnowledgeGraph, Remote, Template
from kgrec.store.remote import endpoint, lease, reading, writer

VIRTUOSO = os.environ.get("KGREC_TEST_VIRTUOSO")
# "other" is Oxigraph, treated as an engine whose updates are not atomic.
SERVERS = ["oxigraph", "other", *(["virtuoso"] if VIRTUOSO else [])]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result


class Engine:
    def __init__(self, folder, kind):
        self.folder, self.port, self.kind = folder, free_port(), kind
        folder.mkdir()
        self.http = httpx.Client(base_url=f"http://127.0.0.1:{self.port}", trust_env=False, timeout=60)
        if kind == "virtuoso":
            (folder / "virtuoso.ini").write_text(
                "[Database]\nDatabaseFile=virtuoso.db\nTransactionFile=virtuoso.trx\n"
                f"[Parameters]\nServerPort=127.0.0.1:{free_port()}\nDisableUnixSocket=1\nCaseMode=2\n"
                f"NumberOfBuffers=10000\n[HTTPServer]\nServerPort=127.0.0.1:{self.port}\nServerRoot=.\n"
                "MaxClientConnections=20\nMaxKeepAlives=20\nCharset=UTF-8\n[SPARQL]\nResultSetMaxRows=10000\n"
            )
            self.command = [VIRTUOSO, "-f", "-c", "virtuoso.ini"]
            self.paths, self.url = ("/sparql", "/sparql-auth"), f"http://dba:dba@127.0.0.1:{self.port}/sparql"
            self.http.auth = httpx.DigestAuth("dba", "dba")
        else:
            program = Path(sys.executable).with_name("oxigraph")
            self.command = [program, "serve", "--location", "data", "--bind", f"127.0.0.1:{self.port}"]
            self.paths, self.url = ("/query", "/update"), f"http://127.0.0.1:{self.port}/query"
        self.start()

    def start(self):
        def answers():
            assert self.process.poll() is None
            with suppress(httpx.HTTPError):
                return self.rows("SELECT (1 AS ?one) {}")

        quiet = subprocess.DEVNULL
        self.process = subprocess.Popen(self.command, cwd=self.folder, stdout=quiet, stderr=quiet)
        until(answers)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def rows(self, query):
        headers = {"Accept": "application/sparql-results+json"}
        reply = self.http.post(self.paths[0], data={"query": query}, headers=headers).raise_for_status()
        return [[term["value"] for term in row.values()] for row in reply.json()["results"]["bindings"]]

    def update(self, update):
        self.http.post(self.paths[1], data={"update": update}).raise_for_status()

    def graphs(self, prefix):
        rows = self.rows("SELECT DISTINCT ?g { GRAPH ?g { ?s ?p ?o } }")
        return {graph for (graph,) in rows if graph.startswith(prefix)}


@pytest.fixture
def eventually():
    return until


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    for module in (endpoint, writer):
        monkeypatch.setattr(module, "PAUSES", (0.01, 0.05, 0.1))
    for module in (reading, writer):
        monkeypatch.setattr(module, "SILENCE", 2)
    monkeypatch.setattr(lease, "BEAT", 0.1)


@pytest.fixture
def server(request, tmp_path):
    """None for the embedded store."""
    if request.param == "embedded":
        yield None
        return
    server = Engine(tmp_path / "server", request.param)
    yield server
    server.kill()
    server.http.close()


def pytest_generate_tests(metafunc):
    """A test runs on every server, unless its `engines` mark names the kinds of store."""
    if "server" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("engines")
        kinds = marker.args if marker else SERVERS
        metafunc.parametrize("server", [k for k in kinds if k != "virtuoso" or VIRTUOSO], indirect=True)


def pytest_configure(config):
    config.addinivalue_line("markers", "engines: the kinds of store that a test runs on")


@pytest.fixture
def address(server, store, tmp_path):
    if server is None:
        return store
    return Remote(server.url, engine="other" if server.kind == "other" else None, copy=tmp_path / "copies")


@pytest.fixture
def opened(address):
    """Opens the store, with any of a Remote's settings changed."""
    with ExitStack() as stack:

        def open(replica=False, **settings):
            where = replace(address, **settings) if settings else address
            return stack.enter_context(KnowledgeGraph(where, replica=replica))

        yield open


@pytest.fixture
def graph(opened):
    graph = opened()
    graph.templates.save(Template("t", (Field("f"),)))
    return graph


@pytest.fixture
def afresh(address, opened):
    """Closes a graph, and opens its store again with nothing derived kept."""

    def reopen(graph):
        graph.close()
        shutil.rmtree(address.copy if isinstance(address, Remote) else address / "cache", ignore_errors=True)
        return opened()

    return reopen


@dataclass
class Reply:
    status: int
    headers: dict
    body: bytes


class Proxy(ThreadingHTTPServer):
    """`meddle(text, headers, forward)` returns the reply, or None to hang up."""

    def __init__(self, server):
        self.meddle = lambda text, headers, forward: forward()
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                headers = {name: self.headers[name] for name in ("Accept", "Content-Type")}

                def forward(content=body):
                    reply = server.http.request(self.command, self.path, content=content, headers=headers)
                    kept = {name: reply.headers.get(name, "") for name in ("Server", "Content-Type")}
                    return Reply(reply.status_code, kept, reply.content)

                text = unquote_plus(body.decode()) if self.path.startswith("/query") else body.decode()
                if reply := proxy.meddle(text, self.headers, forward):
                    with suppress(ConnectionError):
                        self.send_response_only(reply.status)
                        for header in ({"Content-Length": len(reply.body)} | reply.headers).items():
                            self.send_header(*header)
                        self.end_headers()
                        self.wfile.write(reply.body)

            do_PUT = do_POST

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/query"


@pytest.fixture
def proxy(server):
    """Name it before `opened`, so that it outlasts the graphs."""
    with Proxy(server) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        yield proxy
        proxy.shutdown()
