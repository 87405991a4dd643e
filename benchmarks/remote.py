"""Times a writer and a replica on a real Oxigraph server, beside the embedded store. All share this machine."""

import gzip
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path

import httpx
from measure import BUILD, DATA, KGREC, fresh, header, percentile, row, run_command, serving, shown, timed

SAVE = """mutation($text: String) { saveRecord(template: "geo", values: [{field: "title", value: $text},
    {field: "sex", value: "male"}]) { revision } }"""
RECORDS, ROWS, WRITES = BUILD / "remote-records.tsv", 10_000, 200


def save(http: httpx.Client, number: int) -> int:
    answer = http.post("/graphql", json={"query": SAVE, "variables": {"text": f"sample {number}"}}).json()
    return answer["data"]["saveRecord"]["revision"]


def wait_for(http: httpx.Client, revision: int) -> None:
    while http.get("/health", headers={"Kgrec-Min-Revision": str(revision)}).status_code != 200:
        pass


def spread(seconds: list[float]) -> str:
    return f"{shown(percentile(seconds, 50))} / {shown(percentile(seconds, 95))}"


def measure(store: Path | str) -> list[str]:
    options = "--template", "geo", "--id-column", "sample", "--study-column", "study"
    load = run_command(*KGREC, "load", "records", RECORDS, *options, "--store", store)
    with serving(store) as (url, _), httpx.Client(base_url=url, trust_env=False, timeout=60) as writer:
        writes = [timed(lambda n=n: save(writer, n)) for n in range(WRITES)]
        cells = [shown(load.seconds), spread(writes)]
        if isinstance(store, Path):
            return [*cells, "", ""]
        start = time.perf_counter()
        with (
            serving(store, "--replica") as (url, _),
            httpx.Client(base_url=url, trust_env=False, timeout=60) as replica,
        ):
            started, lags = time.perf_counter() - start, []
            for number in range(WRITES // 2):
                revision = save(writer, number)
                lags.append(timed(lambda revision=revision: wait_for(replica, revision)))
            return [*cells, spread(lags), shown(started)]


def main() -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        bind = f"127.0.0.1:{free.getsockname()[1]}"
    os.environ["KGREC_STORE_COPY"] = str(fresh("remote-copies"))
    with gzip.open(DATA / "records/geo_human.tsv.gz") as lines:
        RECORDS.write_bytes(b"".join(islice(lines, ROWS + 1)))
    header(
        "Store",
        f"Load {ROWS:,} GEO records",
        "Save, median / 95th",
        "Replica's lag, median / 95th",
        "New replica",
    )
    row("Embedded", *measure(fresh("remote-embedded")))
    command = [Path(sys.executable).with_name("oxigraph"), "serve", "-l", fresh("remote-server"), "-b", bind]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(httpx.TransportError):
                    httpx.get(f"http://{bind}/", trust_env=False)
                    break
            row("Oxigraph server", *measure(f"http://{bind}/query"))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
