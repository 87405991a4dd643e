"""Users' SPARQL, run in worker processes within limits on time, memory and size."""

from __future__ import annotations

import queue
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from tempfile import SpooledTemporaryFile
from typing import IO, TYPE_CHECKING, Any

import msgspec

from kgrec.model import ntriples as nt
from kgrec.model.children import python_module
from kgrec.model.errors import InvalidInput, LimitExceeded, NotAcceptable, StoreError, TimedOut, Unavailable
from kgrec.model.limits import at_most
from kgrec.rdf.media import GRAPHS, RESULTS
from kgrec.store.embedded import failing_as
from kgrec.store.snapshots import Snapshots

if TYPE_CHECKING:
    import rdflib

MAX_QUERY = 1_000_000
WORKERS = 4
_IN_MEMORY = 1 << 20
_OTHER_KIND = "This is no result of {}. Use rows() for SELECT, boolean() for ASK, and graph() for the rest."
_ERRORS = {error.code: error for error in (InvalidInput, NotAcceptable, StoreError)}


@dataclass(frozen=True)
class Limits:
    seconds: float = 30
    memory_mb: int = 2048
    result_mb: int = 512


@dataclass(frozen=True)
class Result:
    """A whole result. Reading it, in any of these ways, uses it up."""

    media_type: str
    size: int
    _file: IO[bytes]

    def chunks(self) -> Iterator[bytes]:
        with self._file:
            yield from iter(lambda: self._file.read(_IN_MEMORY), b"")

    def read(self) -> bytes:
        return b"".join(self.chunks())

    def rows(self) -> list[dict[str, str]]:
        """A SELECT's solutions as plain text, from the default format."""
        solutions = self._part("results", "SELECT")["bindings"]
        return [{name: term["value"] for name, term in solution.items()} for solution in solutions]

    def boolean(self) -> bool:
        return bool(self._part("boolean", "ASK"))

    def graph(self) -> rdflib.Graph:
        import rdflib

        content = self.read()
        if self.media_type not in GRAPHS:
            raise InvalidInput(_OTHER_KIND.format("CONSTRUCT or DESCRIBE"))
        return rdflib.Graph().parse(data=content, format=self.media_type)

    def _part(self, name: str, kind: str) -> Any:
        content = self.read()
        if RESULTS.get(self.media_type) != "json" or name not in (parts := msgspec.json.decode(content)):
            raise InvalidInput(_OTHER_KIND.format(f"{kind} in JSON"))
        return parts[name]


class _Worker:
    def __init__(self, memory_mb: int) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self.process = subprocess.Popen(
                [*python_module("kgrec.rdf.query_worker"), str(theirs.fileno()), str(memory_mb << 20)],
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=0,  # Out of reach of Ctrl-C, which lets requests in flight finish.
            )
            self.connection = Connection(ours.detach())

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self.connection.close()


class Queries:
    def __init__(self, snapshots: Snapshots, base: str, scratch: str) -> None:
        self.limits = Limits()
        self._snapshots = snapshots
        self._base = base
        self._scratch = scratch
        self._idle: queue.LifoQueue[_Worker | None] = queue.LifoQueue()
        for _ in range(WORKERS):
            self._idle.put(None)

    def __call__(
        self,
        query: str,
        default_graphs: Sequence[str] = (),
        named_graphs: Sequence[str] = (),
        results_type: str | None = next(iter(RESULTS)),
        graph_type: str | None = next(iter(GRAPHS)),
        seconds: float | None = None,
    ) -> Result:
        """Run a query. Unless it or the arguments say otherwise, its default graph is the union of all.

        SELECT and ASK are answered as `results_type`, and CONSTRUCT and DESCRIBE as `graph_type`.
        """
        at_most(MAX_QUERY, len(query), "characters in a query")
        nt.text(query)
        seconds = seconds or self.limits.seconds
        try:
            worker = self._idle.get(timeout=seconds)
        except queue.Empty:
            raise Unavailable("All query workers are busy. Try again shortly.") from None
        try:
            snapshot = self._snapshots.current()
            request = {
                "snapshot": str(snapshot.path),
                "query": query,
                "base": self._base,
                "default": default_graphs,
                "named": named_graphs,
                "results_type": results_type,
                "graph_type": graph_type,
                "timeout": seconds,
            }
            if worker and worker.process.poll() is not None:
                worker.end()
                worker = None
            worker = worker or _Worker(self.limits.memory_mb)
            return self._ask(worker, request, seconds)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        with suppress(queue.Empty):
            while True:
                if worker := self._idle.get_nowait():
                    worker.end()

    def _ask(self, worker: _Worker, request: dict[str, Any], seconds: float) -> Result:
        file = SpooledTemporaryFile(_IN_MEMORY, dir=self._scratch)  # noqa: SIM115  # The result owns it.
        try:
            outcome = self._exchange(worker, request, seconds, file)
        except BaseException:
            worker.end()
            file.close()
            raise
        if "code" in outcome:
            file.close()
            raise _ERRORS[outcome["code"]](outcome["message"])
        size = file.tell()
        file.seek(0)
        return Result(outcome["media_type"], size, file)

    def _exchange(
        self, worker: _Worker, request: dict[str, Any], seconds: float, file: IO[bytes]
    ) -> dict[str, str]:
        deadline = time.monotonic() + seconds
        outcome: dict[str, str] = {}
        try:
            worker.connection.send_bytes(msgspec.json.encode(request))
            while not outcome:
                remaining = deadline - time.monotonic()
                if remaining <= 0 or not worker.connection.poll(remaining):
                    raise TimedOut(f"The query was stopped at the time limit of {seconds:g} s.")
                header, _, piece = worker.connection.recv_bytes().partition(b"\n")
                outcome = msgspec.json.decode(header)
                with failing_as("keep the query's result"):
                    file.write(piece)
                if file.tell() > self.limits.result_mb << 20:
                    raise LimitExceeded(
                        f"The result is over the limit of {self.limits.result_mb:,} MB. Page it, or export."
                    )
        except (EOFError, OSError):
            raise LimitExceeded(
                f"The query is nested too deeply, or needs over {self.limits.memory_mb:,} MB of memory."
            ) from None
        return outcome
