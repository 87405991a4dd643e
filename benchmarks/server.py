"""Times the server on GEO: `recommend` beside a default Strawberry app, and SPARQL beside the Oxigraph server.

The client is this process, over plain sockets, so that it costs far less than either server.
"""

import csv
import gzip
import json
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from random import Random
from statistics import median
from urllib.parse import urlsplit

import httptools
from loads import geo_store
from measure import BUILD, DATA, KGREC, fresh, header, latencies, percentile, row, run_command, serving, shown

FIELDS = ("tissue", "disease", "sex", "cell_type", "cell_line")
RECOMMEND = """query($field: String!, $context: [FieldValueInput!]!) {
  recommend(template: "geo", field: $field, context: $context) { value score support term { id } } }"""
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f }"
CONNECTIONS = 8


class Connection:
    def __init__(self, url: str) -> None:
        self._socket = socket.create_connection((urlsplit(url).hostname, urlsplit(url).port))
        self._parser = httptools.HttpResponseParser(self)

    def send(self, path: str, media_type: str, body: bytes) -> None:
        self._body, self._done = b"", False
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {media_type}\r\n"
        self._socket.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)

    def receive(self) -> bytes:
        while not self._done:
            self._parser.feed_data(self._socket.recv(1 << 16) or sys.exit("The server hung up."))
        return self._body

    def ask(self, path: str, media_type: str, body: bytes) -> bytes:
        self.send(path, media_type, body)
        answer = self.receive()
        assert self._parser.get_status_code() == 200, answer
        return answer

    def close(self) -> None:
        self._socket.close()

    def on_body(self, body: bytes) -> None:
        self._body += body

    def on_message_complete(self) -> None:
        self._done = True


@contextmanager
def listening(*command: object) -> Iterator[str]:
    """Starts a command whose arguments have `{}` for a free port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [str(each).format(port) for each in command]
    with subprocess.Popen(arguments, stderr=subprocess.DEVNULL, cwd=Path(__file__).parent) as process:
        try:
            while process.poll() is None:
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def samples() -> list[dict[str, str]]:
    with gzip.open(DATA / "records/geo_human.tsv.gz", "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return Random(1).sample(rows, len(rows))


def questions(records: list[dict[str, str]]) -> list[bytes]:
    """Distinct requests: one field of a record, given its title and the others."""
    random, bodies = Random(1), {}
    for record in records:
        field = random.choice(FIELDS)
        context = [{"field": f, "value": record[f]} for f in ("title", *FIELDS) if f != field and record[f]]
        bodies[json.dumps({"query": RECOMMEND, "variables": {"field": field, "context": context}})] = None
    return [body.encode() for body in bodies]


def throughput(url: str, bodies: list[bytes]) -> float:
    connections = [Connection(url) for _ in range(CONNECTIONS)]
    start = time.perf_counter()
    for at, body in enumerate([*bodies, *[b""] * CONNECTIONS]):
        connection = connections[at % CONNECTIONS]
        if at >= CONNECTIONS:
            assert b'"errors"' not in connection.receive()
        if body:
            connection.send("/graphql", "application/json", body)
    return len(bodies) / (time.perf_counter() - start)


def waits(url: str, path: str, media_type: str, bodies: list[bytes]) -> list[float]:
    with closing(Connection(url)) as connection:
        return latencies(lambda body: connection.ask(path, media_type, body), bodies)[20:]


def main() -> None:
    store, records = geo_store(), samples()
    bodies = questions(records)
    selects = [
        f"SELECT ?field ?value {{ GRAPH ?g {{ <http://localhost:8000/geo/record/{r['sample']}> ?field ?v . "
        "?v <http://www.w3.org/1999/02/22-rdf-syntax-ns#value> ?value } }".encode()
        for r in records[:1_500]
    ]
    oxigraph, copy = Path(sys.executable).with_name("oxigraph"), fresh("oxigraph")
    run_command(*KGREC, "export", "-o", BUILD / "geo.nq", "--store", store)
    run_command(oxigraph, "load", "--location", copy, "--file", BUILD / "geo.nq")
    with listening(oxigraph, "serve-read-only", "--location", copy, "--bind", "127.0.0.1:{}") as url:
        bare = median(waits(url, "/query", "application/sparql-query", selects))
    uvicorn = (sys.executable, "-m", "uvicorn", "server_peer:app", "--port", "{}", "--log-level", "warning")
    with listening(*uvicorn) as url:
        throughput(url, bodies[:200])
        default = throughput(url, bodies[200:2_000])

    header("Over HTTP, on GEO", "kgrec", "Baseline", "Ratio")
    with serving(store, "--query-timeout", "15") as (url, _):
        throughput(url, bodies[:200])
        ours = throughput(url, bodies[200:6_000])
        row(
            "`recommend`, requests a second",
            f"{ours:,.0f}",
            f"Strawberry {default:,.0f}",
            f"{ours / default:.1f}×",
        )
        small = median(waits(url, "/sparql", "application/sparql-query", selects))
        row("A small SPARQL query, median", shown(small), f"Oxigraph {shown(bare)}", f"{small / bare:.1f}×")

        calm = waits(url, "/graphql", "application/json", bodies[6_000:7_500])
        with closing(Connection(url)) as runaway:
            runaway.send("/sparql", "application/sparql-query", RUNAWAY.encode())
            running = threading.Thread(target=runaway.receive)
            running.start()
            time.sleep(0.5)
            busy = waits(url, "/graphql", "application/json", bodies[7_500:9_000])
            assert running.is_alive()
            running.join()
        for rank, name in ((50, "median"), (95, "95th percentile")):
            during, before = percentile(busy, rank), percentile(calm, rank)
            title = f"`recommend` beside a runaway query, {name}"
            row(title, shown(during), f"alone {shown(before)}", f"{during / before:.1f}×")


if __name__ == "__main__":
    main()
