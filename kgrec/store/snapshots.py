"""Frozen copies of the store without its bookkeeping, for other processes to read."""

import shutil
import threading
import weakref
from pathlib import Path

import pyoxigraph as ox

from kgrec.store.embedded import Fork, failing_as
from kgrec.store.journal import BOOKKEEPING, PROVENANCE, Journal, new_token
from kgrec.store.protocol import Store

_PATIENCE = 1_000  # Updates after which copying the store anew beats replaying them.


class Snapshot:
    """Its files last for as long as someone holds it."""

    def __init__(self, path: Path, lineage: str, revision: int) -> None:
        self.path = path
        self.lineage = lineage
        self.revision = revision
        weakref.finalize(self, shutil.rmtree, path, ignore_errors=True)


class Snapshots:
    """They are taken of a fork that follows the store, so that the change log is cleared out only once."""

    def __init__(self, store: Store, journal: Journal) -> None:
        self._store = store
        self._journal = journal
        self._lock = threading.Lock()
        self._fork: Fork | None = None
        self._latest: Snapshot | None = None

    def current(self) -> Snapshot:
        """One that has every write acknowledged before this call."""
        wanted = self._journal.revision
        with self._lock:
            self._latest = self.at_hand(wanted) or self._take()
            return self._latest

    def at_hand(self, revision: int | None = None) -> Snapshot | None:
        """The current one, if it has been taken already."""
        latest, wanted = self._latest, self._journal.revision if revision is None else revision
        return (
            latest
            if latest and latest.revision >= wanted and latest.lineage == self._journal.lineage
            else None
        )

    def close(self) -> None:
        with self._lock:
            if self._fork:
                self._store.abandon(self._fork)
            self._fork = self._latest = None

    def _take(self) -> Snapshot:
        snapshot = Snapshot(
            self._store.folder.scratch / new_token(), self._journal.lineage, self._journal.latest
        )
        fork, self._fork = self._fork, None
        if fork is None or fork.abandoned:
            fork = self._store.fork(self._store.folder.scratch / new_token(), _PATIENCE)
            fork.database.discard()
        with failing_as("take a snapshot of the store"):
            fork.catch_up()
            for graph in (BOOKKEEPING, PROVENANCE):
                fork.database.oxigraph.remove_graph(ox.NamedNode(graph))
            fork.database.oxigraph.backup(snapshot.path)
        self._fork = fork
        return snapshot
