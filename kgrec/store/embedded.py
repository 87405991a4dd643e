"""Oxigraph, in this process and on disk.

Oxigraph has no transaction that spans a deletion and a bulk load. So a load goes into a fork of the
database, made of hard links, and the folder switches to the fork once it is complete.
"""

import math
import shutil
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import pyoxigraph as ox

from kgrec.model.errors import StoreError
from kgrec.model.files import sync
from kgrec.store.folder import Folder
from kgrec.store.rows import rows
from kgrec.store.sparql import dropped

_DELETED_AT_ONCE = 100_000


@contextmanager
def failing_as(action: str) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError) as error:  # Oxigraph reports damaged files as the second.
        raise StoreError(f"Could not {action}: {error}") from error


class _Database:
    def __init__(self, path: Path, folder: Folder) -> None:
        self.path = path
        self._scratch = str(folder.scratch)
        self.oxigraph = ox.Store(path)

    def select(self, query: str) -> Iterator[list[str]]:
        with failing_as("read the store"):
            yield from rows(self.oxigraph, query, self._scratch)

    def sync(self) -> None:
        """Oxigraph writes its log without syncing it, and its `flush` makes a new table file each time."""
        for path in (*self.path.glob("*.log"), self.path):
            with suppress(FileNotFoundError):  # A log goes only once its content is in a synced table.
                sync(path)

    def drain(self, graph: str) -> None:
        """Empty a graph in steps. One transaction is slower, and holds over a kilobyte for each triple."""
        held = f"GRAPH <{graph}> {{ ?s ?p ?o }}"
        while self.oxigraph.query(f"ASK {{ {held} }}"):
            self.oxigraph.update(
                f"DELETE {{ {held} }} WHERE {{ SELECT * {{ {held} }} LIMIT {_DELETED_AT_ONCE} }}"
            )

    def discard(self) -> None:
        """Delete the files once the last reader has finished."""
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


@dataclass(eq=False)
class Fork:
    """A copy of the database, mostly hard links, that can replay the updates made since."""

    database: _Database
    missed: list[str] = field(default_factory=list)
    abandoned: bool = False

    def catch_up(self) -> None:
        for _ in range(len(self.missed)):
            self.database.oxigraph.update(self.missed[0])
            del self.missed[0]


class EmbeddedStore:
    def __init__(self, path: Path, create: bool) -> None:
        with failing_as(f"open the store at {path}"):
            self.folder = Folder(path, create)
            try:
                self._database: _Database | None = _Database(
                    self.folder.database(self.folder.generation), self.folder
                )
                if self.folder.is_new:
                    self.folder.switch(self.folder.generation)
            except BaseException:
                self.folder.release()
                raise
        self._writing = threading.Lock()
        self._staging = threading.Lock()
        self._generations = count(self.folder.generation + 1)
        self._forks: dict[Fork, float] = {}

    def select(self, query: str) -> Iterator[list[str]]:
        return self._open().select(query)

    def update(self, update: str) -> None:
        with self._writing, failing_as("write to the store"):
            database = self._open()
            database.oxigraph.update(update)
            for fork, patience in list(self._forks.items()):
                fork.missed.append(update)
                if len(fork.missed) > patience:
                    self.abandon(fork)
            database.sync()

    @contextmanager
    def stage(self, graph: str, quads: Path | None, first: str) -> Iterator["Staged"]:
        with self._staging, failing_as("write to the store"):
            generation = next(self._generations)
            fork = self.fork(self.folder.database(generation))
            try:
                for each in dropped(first):
                    fork.database.drain(each)
                fork.database.oxigraph.update(first)
                if quads:
                    fork.database.oxigraph.bulk_load(
                        path=quads, format=ox.RdfFormat.N_QUADS, to_graph=ox.NamedNode(graph), lenient=True
                    )
                yield Staged(self, fork, generation)
            finally:
                self.abandon(fork)
                if self.folder.generation != generation:
                    shutil.rmtree(fork.database.path, ignore_errors=True)

    def fork(self, path: Path, patience: float = math.inf) -> Fork:
        """It is abandoned when it has missed more than `patience` updates, or any load."""
        with self._writing, failing_as("copy the store"):
            self._open().oxigraph.backup(path)
            fork = Fork(_Database(path, self.folder))
            self._forks[fork] = patience
            return fork

    def abandon(self, fork: Fork) -> None:
        fork.abandoned = True
        self._forks.pop(fork, None)

    def close(self) -> None:
        with self._writing:
            if self._database:
                with suppress(OSError):  # It only spares the next start from replaying the log.
                    self._database.oxigraph.flush()
                self._database = None
                self._forks.clear()
                self.folder.release()

    def _open(self) -> _Database:
        if self._database is None:
            raise StoreError("The store is closed.")
        return self._database

    def _publish(self, fork: Fork, generation: int, update: str) -> None:
        with self._writing, failing_as("write to the store"):
            previous = self._open()
            fork.catch_up()
            fork.database.oxigraph.update(update)
            fork.database.oxigraph.flush()
            try:
                self.folder.switch(generation)
            finally:
                if self.folder.generation == generation:
                    self._database = fork.database
                    for other in list(self._forks):
                        self.abandon(other)
            previous.discard()


@dataclass(frozen=True)
class Staged:
    store: EmbeddedStore
    fork: Fork
    generation: int

    def select(self, query: str) -> Iterator[list[str]]:
        return self.fork.database.select(query)

    def update(self, update: str) -> None:
        self.store._publish(self.fork, self.generation, update)
