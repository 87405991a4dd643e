"""Users' SPARQL, run in worker processes within limits on time, memory and size."""

from __future__ import annotations

import queue
import select
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

import msgspec

from kgrec.model import ntriples as nt
from kgrec.model.children import python_module
from kgrec.model.errors import InvalidInput, LimitExceeded, NotAcceptable, StoreError, TimedOut, Unavailable
from kgrec.model.limits import at_most
from kgrec.rdf.media import GRAPHS, RESULTS
from kgrec.rdf.results import IN_MEMORY, Result
from kgrec.store.embedded import failing_as
from kgrec.store.snapshots import Snapshot, Snapshots

MAX_QUERY = 1_000_000
WORKERS = 4
_SMALL = 1 << 16  # Bytes that a socket takes without making its writer wait.
_ERRORS = {error.code: error for error in (InvalidInput, NotAcceptable, StoreError)}


@dataclass(frozen=True)
class Limits:
    seconds: float = 30
    memory_mb: int = 2048
    result_mb: int = 512


class _Worker:
    def __init__(self, memory_mb: int) -> None:
        self.socket, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [*python_module("kgrec.rdf.query_worker"), str(theirs.fileno()), str(memory_mb << 20)],
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=0,  # Out of reach of Ctrl-C, which lets requests in flight finish.
            )
        self.connection = Connection(self.socket.dup().detach())
        self._poll = select.poll()
        self._poll.register(self.socket, select.POLLIN)

    def speaks_within(self, seconds: float) -> bool:
        """Its end counts too."""
        return seconds >= 0 and bool(self._poll.poll(seconds * 1000))

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self.connection.close()
        self.socket.close()


class Running:
    """A query that a worker has been sent. Either `result` or `abandon` frees the worker."""

    def __init__(
        self,
        worker: _Worker,
        snapshot: Snapshot,
        limits: Limits,
        scratch: str,
        free: Callable[[_Worker | None], None],
    ) -> None:
        self.socket = worker.socket
        self._held = [worker]
        self._snapshot = snapshot  # Its files must last until the worker has opened them.
        self._limits = limits
        self._scratch = scratch
        self._free = free
        self._deadline = time.monotonic() + limits.seconds

    def is_answered(self) -> bool:
        """Whether all of the answer has arrived, so that `result` won't wait."""
        with suppress(OSError):
            sent = self.socket.recv(_SMALL, socket.MSG_PEEK | socket.MSG_DONTWAIT)
            return len(sent) == 4 + int.from_bytes(sent[:4])  # Only the last message can be this small.
        return False

    def result(self) -> Result:
        worker = self._held.pop()
        file = SpooledTemporaryFile(IN_MEMORY, dir=self._scratch)  # noqa: SIM115  # The result owns it.
        try:
            outcome = self._receive(worker, file)
        except BaseException:
            self._held.append(worker)
            self.abandon()
            file.close()
            raise
        self._free(worker)
        if "code" in outcome:
            file.close()
            raise _ERRORS[outcome["code"]](outcome["message"])
        size = file.tell()
        file.seek(0)
        return Result(outcome["media_type"], size, file)

    def abandon(self) -> None:
        """Does nothing once `result` has been called."""
        with suppress(IndexError):
            self._held.pop().end()
            self._free(None)

    def _receive(self, worker: _Worker, file: IO[bytes]) -> dict[str, str]:
        outcome: dict[str, str] = {}
        try:
            while not outcome:
                if not worker.speaks_within(self._deadline - time.monotonic()):
                    raise TimedOut(f"The query was stopped at the time limit of {self._limits.seconds:g} s.")
                header, _, piece = worker.connection.recv_bytes().partition(b"\n")
                outcome = msgspec.json.decode(header)
                with failing_as("keep the query's result"):
                    file.write(piece)
                if file.tell() > self._limits.result_mb << 20:
                    raise LimitExceeded(
                        f"The result is over the limit of {self._limits.result_mb:,} MB. Page it, or export."
                    )
        except (EOFError, OSError):
            raise LimitExceeded(
                f"The query is nested too deeply, or needs over {self._limits.memory_mb:,} MB of memory."
            ) from None
        return outcome


class Query(NamedTuple):
    """Unless it or these graphs say otherwise, its default graph is the union of all.

    SELECT and ASK are answered as `results_type`, and CONSTRUCT and DESCRIBE as `graph_type`.
    """

    query: str
    default: Sequence[str]
    named: Sequence[str]
    results_type: str | None
    graph_type: str | None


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
        """Run a query. The arguments are those of `Query`."""
        at_most(MAX_QUERY, len(query), "characters in a query")
        nt.text(query)
        limits = replace(self.limits, seconds=seconds) if seconds else self.limits
        try:
            worker = self._idle.get(timeout=limits.seconds)
        except queue.Empty:
            raise Unavailable("All query workers are busy. Try again shortly.") from None
        try:
            snapshot = self._snapshots.current()
            if worker and worker.speaks_within(0):
                worker.end()
                worker = None
            worker = worker or _Worker(limits.memory_mb)
        except BaseException:
            self._idle.put(worker)
            raise
        return self._send(
            worker, snapshot, Query(query, default_graphs, named_graphs, results_type, graph_type), limits
        ).result()

    def start_at_once(self, query: Query) -> Running | None:
        """None if starting would mean waiting: for a worker, for a snapshot, or for a long query to be read."""
        size = (
            sum(map(len, (query.query, *query.default, *query.named))) + len(query.default) + len(query.named)
        )
        if size > _SMALL // 16 or not (snapshot := self._snapshots.at_hand()):
            return None
        with suppress(queue.Empty):
            if (worker := self._idle.get_nowait()) and not worker.speaks_within(0):
                return self._send(worker, snapshot, query, self.limits)
            self._idle.put(worker)
        return None

    def close(self) -> None:
        with suppress(queue.Empty):
            while True:
                if worker := self._idle.get_nowait():
                    worker.end()

    def _send(self, worker: _Worker, snapshot: Snapshot, query: Query, limits: Limits) -> Running:
        running = Running(worker, snapshot, limits, self._scratch, self._idle.put)
        request = query._asdict() | {
            "snapshot": str(snapshot.path),
            "base": self._base,
            "timeout": limits.seconds,
        }
        try:
            with suppress(OSError):  # Reading the result reports a worker that has died.
                worker.connection.send_bytes(msgspec.json.encode(request))
        except BaseException:
            running.abandon()
            raise
        return running
