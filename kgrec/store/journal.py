"""The one write path. Each write is committed with numbered change records, which the views then apply."""

import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum

from kgrec.model import ntriples as nt
from kgrec.model import progress
from kgrec.model.errors import StoreError
from kgrec.model.identifiers import DEFAULT_BASE, Iris, check_base
from kgrec.model.vocabulary import KGREC
from kgrec.store.folder import FORMAT
from kgrec.store.protocol import Store, Triples
from kgrec.store.sparql import drop, insert

BOOKKEEPING = f"{KGREC.base}bookkeeping"
_GRAPH = nt.iri(BOOKKEEPING)


class Kind(StrEnum):
    EDITION = "edition"  # The graph changed as a whole. The item is a token for what it then held.
    REMOVAL = "removal"  # The graph is gone.
    ITEM = "item"  # One thing in it, such as a record, was written or deleted.
    FIELD = "field"  # A template's field, or the links of its values, changed.
    VALUE = "value"  # The link of one value changed. The item is its IRI.


@dataclass(frozen=True, slots=True)
class Change:
    """Says what to reread, never what it now is, so applying one twice does no harm."""

    graph: str
    kind: Kind
    item: str = ""
    revision: int = 0


def new_token() -> str:
    return uuid.uuid4().hex


class Journal:
    """`editions` maps each graph to the token of its current edition, which its cached views are kept under.

    A writer holds `lock` from the reads that it plans by until its commit. Long work holds `slow()` instead,
    and takes `lock` only to commit.
    """

    def __init__(self, store: Store, base: str | None = None) -> None:
        self.store = store
        self.lock = threading.RLock()
        self.followers: list[Callable[[Change], None]] = []
        self.after_slow_write: list[Callable[[], None]] = []
        self._slow = threading.RLock()
        self.iris = self._open(base)
        self.check_base(base)
        self.revision = self._latest = int(self._about(KGREC.revision) or 0)
        editions = self._changes(f"?change {KGREC.kind} {nt.text(Kind.EDITION)} .")
        self.editions = {change.graph: change.item for change in editions}

    def check_base(self, wanted: str | None) -> None:
        if wanted and check_base(wanted) != self.iris.base:
            raise StoreError(
                f"This store's base IRI is {self.iris.base}. It was set when the store was made."
            )

    def names(self, prefix: str) -> dict[str, str]:
        """The editions of the graphs whose IRIs start with `prefix`, by the rest of the IRI."""
        return {
            graph.removeprefix(prefix): edition
            for graph, edition in sorted(self.editions.items())
            if graph.startswith(prefix)
        }

    def since(self, revision: int, graph: str) -> list[Change]:
        return self._changes(f"?change {KGREC.graph} {nt.iri(graph)} . FILTER (?revision > {revision})")

    def commit(
        self, operations: Iterable[str], changes: Iterable[Change], staged: Triples | None = None
    ) -> int:
        """Write, sync and bring the views up to date. Returns the store's revision."""
        with self.lock:
            update = " ;\n".join(filter(None, (*operations, *self._recording(list(changes)))))
            try:
                (staged or self.store).update(update)
            finally:  # A write that reports failure may still have been applied.
                self.catch_up()
            return self.revision

    def remove(self, graph: str) -> int:
        """Remove a graph that nothing else depends on. Hold `slow()`."""
        with progress.task("Removing"), self.store.stage(graph, None, drop(graph)) as staged:
            return self.commit([], [Change(graph, Kind.REMOVAL)], staged)

    def catch_up(self) -> None:
        with self.lock:
            self._latest = int(self._about(KGREC.revision) or 0)
            changes = [
                Change(graph, Kind(kind), item, revision)
                for revision in range(self.revision + 1, self._latest + 1)
                for graph, kind, item in self.store.select(
                    f"SELECT ?graph ?kind ?item {{ GRAPH {_GRAPH} {{ {_change(revision)} "
                    f"{KGREC.graph} ?graph ; {KGREC.kind} ?kind ; {KGREC.item} ?item }} }}"
                )
            ]
            for change in changes:
                if change.kind is Kind.EDITION:
                    self.editions = self.editions | {change.graph: change.item}
                elif change.kind is Kind.REMOVAL:
                    self.editions = {g: e for g, e in self.editions.items() if g != change.graph}
                for follower in self.followers:
                    follower(change)
                self.revision = change.revision

    @contextmanager
    def slow(self) -> Iterator[None]:
        """One long write at a time. Afterwards, costly views get ready for their next reader."""
        with self._slow:
            before = self.revision
            yield
            if self.revision != before:
                for prepare in self.after_slow_write:
                    prepare()

    def _recording(self, changes: list[Change]) -> Iterator[str]:
        for revision, change in enumerate(changes, self._latest + 1):
            graph = nt.iri(change.graph)
            if change.kind in (Kind.EDITION, Kind.REMOVAL):  # No view needs what came before.
                yield f"DELETE WHERE {{ GRAPH {_GRAPH} {{ ?change {KGREC.graph} {graph} ; ?p ?o }} }}"
            yield insert(
                BOOKKEEPING,
                [
                    f"{_change(revision)} {KGREC.revision} {revision} ; {KGREC.graph} {graph} ; "
                    f"{KGREC.kind} {nt.text(change.kind)} ; {KGREC.item} {nt.text(change.item)} ."
                ],
            )
        yield f"DELETE WHERE {{ GRAPH {_GRAPH} {{ {KGREC.store} {KGREC.revision} ?previous }} }}"
        yield insert(BOOKKEEPING, [f"{KGREC.store} {KGREC.revision} {self._latest + len(changes)} ."])

    def _changes(self, pattern: str) -> list[Change]:
        rows = self.store.select(
            f"SELECT ?graph ?kind ?item ?revision {{ GRAPH {_GRAPH} {{ {pattern} ?change {KGREC.graph} ?graph ; "
            f"{KGREC.kind} ?kind ; {KGREC.item} ?item ; {KGREC.revision} ?revision }} }} ORDER BY ?revision"
        )
        return [Change(graph, Kind(kind), item, int(revision)) for graph, kind, item, revision in rows]

    def _about(self, property: str) -> str | None:
        rows = list(self.store.select(f"SELECT ?o {{ GRAPH {_GRAPH} {{ {KGREC.store} {property} ?o }} }}"))
        return rows[0][0] if rows else None

    def _open(self, wanted: str | None) -> Iris:
        base = self._about(KGREC.baseIri)
        if base is None:
            base = check_base(wanted or DEFAULT_BASE)
            about = f"{KGREC.store} {KGREC.formatVersion} {FORMAT} ; {KGREC.baseIri} {nt.iri(base)} ."
            self.store.update(insert(BOOKKEEPING, [about]))
        return Iris(base)


def _change(revision: int) -> str:
    return f"<{KGREC.base}change:{revision}>"
