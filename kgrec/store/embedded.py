"""Oxigraph, in this process and on disk.

Oxigraph has no transaction that spans a deletion and a bulk load. So a load goes into a fork of the
database, made of hard links, and the folder switches to the fork once it is complete.
"""

import csv
import io
import shutil
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import SpooledTemporaryFile

import pyoxigraph as ox

from kgrec.model.errors import StoreError
from kgrec.store.folder import Folder, sync

_ROWS_IN_MEMORY = 64 << 20
csv.field_size_limit(sys.maxsize)


@contextmanager
def failing_as(action: str) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError) as error:  # Oxigraph reports damaged files as the second.
        raise StoreError(f"Could not {action}: {error}") from error


class _Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.oxigraph = ox.Store(path)

    def select(self, query: str) -> Iterator[list[str]]:
        # Written out whole: Oxigraph's own iterator must stay on one thread, and takes the GIL for each row.
        with SpooledTemporaryFile(_ROWS_IN_MEMORY, dir=str(self.path.parent / "tmp")) as rows:
            with failing_as("read the store"):
                solutions = self.oxigraph.query(query)
                assert isinstance(solutions, ox.QuerySolutions)
                solutions.serialize(rows, ox.QueryResultsFormat.CSV)
            del solutions
            rows.seek(0)
            reader = csv.reader(io.TextIOWrapper(rows, "utf-8", newline=""))
            next(reader)
            yield from reader

    def update(self, update: str) -> None:
        self.oxigraph.update(update)
        # Oxigraph writes its log without syncing it, and its `flush` makes a new table file each time.
        for path in (*self.path.glob("*.log"), self.path):
            with suppress(FileNotFoundError):  # A log goes only once its content is in a synced table.
                sync(path)

    def discard(self) -> None:
        """Delete the files once the last reader has finished."""
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


class EmbeddedStore:
    def __init__(self, path: Path, create: bool) -> None:
        with failing_as(f"open the store at {path}"):
            self.folder = Folder(path, create)
            try:
                self._database: _Database | None = _Database(self.folder.database(self.folder.generation))
                if self.folder.is_new:
                    self.folder.switch(self.folder.generation)
            except BaseException:
                self.folder.release()
                raise
        self._writing = threading.Lock()
        self._staging = threading.Lock()
        self._generations = count(self.folder.generation + 1)
        self._since_fork: list[str] | None = None

    def select(self, query: str) -> Iterator[list[str]]:
        return self._open().select(query)

    def update(self, update: str) -> None:
        with self._writing, failing_as("write to the store"):
            self._open().update(update)
            if self._since_fork is not None:
                self._since_fork.append(update)

    @contextmanager
    def stage(self, graph: str, triples: Path | None, first: str) -> Iterator["_Staged"]:
        with self._staging, failing_as("write to the store"):
            generation = next(self._generations)
            path = self.folder.database(generation)
            try:
                with self._writing:
                    self._open().oxigraph.backup(path)
                    self._since_fork = []
                fork = _Database(path)
                fork.oxigraph.update(first)
                if triples:
                    fork.oxigraph.bulk_load(
                        path=triples,
                        format=ox.RdfFormat.N_TRIPLES,
                        to_graph=ox.NamedNode(graph),
                        lenient=True,
                    )
                yield _Staged(self, fork, generation)
            finally:
                self._since_fork = None
                if self.folder.generation != generation:
                    shutil.rmtree(path, ignore_errors=True)

    def snapshot(self, path: Path) -> None:
        """Make a database at `path` that keeps the present state, mostly out of hard links."""
        with failing_as("take a snapshot of the store"):
            self._open().oxigraph.backup(path)

    def close(self) -> None:
        with self._writing:
            if self._database:
                with suppress(OSError):  # It only spares the next start from replaying the log.
                    self._database.oxigraph.flush()
                self._database = None
                self.folder.release()

    def _open(self) -> _Database:
        if self._database is None:
            raise StoreError("The store is closed.")
        return self._database

    def _publish(self, fork: _Database, generation: int, update: str) -> None:
        with self._writing, failing_as("write to the store"):
            previous = self._open()
            for missed in self._since_fork or ():
                fork.oxigraph.update(missed)
            fork.oxigraph.update(update)
            fork.oxigraph.flush()
            try:
                self.folder.switch(generation)
            finally:
                if self.folder.generation == generation:
                    self._database = fork
            previous.discard()


@dataclass(frozen=True)
class _Staged:
    store: EmbeddedStore
    fork: _Database
    generation: int

    def select(self, query: str) -> Iterator[list[str]]:
        return self.fork.select(query)

    def update(self, update: str) -> None:
        self.store._publish(self.fork, self.generation, update)
