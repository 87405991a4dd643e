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
from kgrec.store.sparql import delete_subjects, drop, insert

BOOKKEEPING = f"{KGREC.base}bookkeeping"
PROVENANCE = f"{KGREC.base}copy"  # Only in the local copy of a remote store: what it is a copy of.
KEPT_CHANGES = 10_000
_FORGOTTEN_AT_ONCE = 50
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

    A writer calls `claim()`, then holds `lock` from the reads that it plans by until its commit. Long work holds
    `slow()` instead, and takes `lock` only to commit.

    The store is at `latest`, and the views at `revision`. The log has about the last `keep` changes, and each
    graph's edition. Revisions can be compared only within one `lineage`.
    """

    def __init__(self, store: Store, base: str | None = None) -> None:
        self.store = store
        self.lock = threading.RLock()
        self.followers: list[Callable[[Change], None]] = []
        self.after_slow_write: list[Callable[[], None]] = []
        self.claim: Callable[[], None] = lambda: None
        self.is_replica = False
        self.keep = KEPT_CHANGES
        self._slow = threading.RLock()
        self._lost = False
        self.iris = self._open(base)
        self.check_base(base)
        self.revision = self.latest = self._read_revision()
        self.editions = self._read_editions()
        self.lineage = self._read_lineage()
        self._forgotten = self._number(KGREC.forgotten)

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

    def remembers(self, revision: int, graph: str) -> bool:
        """Whether `since` has every change to the graph's edition after that revision."""
        return revision >= self._number(KGREC.forgotten, nt.iri(graph))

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

    def catch_up(self, anew: bool = False) -> None:
        """`anew` says that the store's content has been replaced, whatever its log says."""
        with self.lock:
            self._lost |= anew
            self.latest = self._read_revision()
            if self._lost or self.latest != self.revision + 1:  # Otherwise `_forgotten` may lag, at no harm.
                self._forgotten = self._number(KGREC.forgotten)
            if self._lost or self.revision < self._forgotten:
                return self._start_over()
            changes = self._between(self.revision, self.latest)
            editions = self.editions
            for change in changes:  # Before any follower, since the store already holds them all.
                if change.kind is Kind.EDITION:
                    editions = editions | {change.graph: change.item}
                elif change.kind is Kind.REMOVAL:
                    editions = {g: e for g, e in editions.items() if g != change.graph}
            self.editions = editions
            for change in changes:
                for follower in self.followers:
                    follower(change)
            self.revision = self.latest
            return None

    @contextmanager
    def slow(self) -> Iterator[None]:
        """One long write at a time. Afterwards, costly views get ready for their next reader."""
        self.claim()
        with self._slow:
            before = self.revision
            yield
            if self.revision != before:
                for prepare in self.after_slow_write:
                    prepare()

    def _start_over(self) -> None:
        if self._about(KGREC.baseIri) != [self.iris.base]:
            raise StoreError("The store has been restored with another base IRI. Restart this process.")
        before, self.editions, self.lineage = self.editions, self._read_editions(), self._read_lineage()
        changes = [Change(graph, Kind.REMOVAL, "", self.latest) for graph in before.keys() - self.editions]
        changes += [Change(graph, Kind.EDITION, item, self.latest) for graph, item in self.editions.items()]
        for change in changes:
            for follower in self.followers:
                follower(change)
        self.revision, self._lost = self.latest, False

    def _recording(self, changes: list[Change]) -> Iterator[str]:
        yield from self._forgetting()
        for revision, change in enumerate(changes, self.latest + 1):
            graph = nt.iri(change.graph)
            if change.kind in (Kind.EDITION, Kind.REMOVAL):  # No view needs what came before.
                yield f"DELETE WHERE {{ GRAPH {_GRAPH} {{ ?change {KGREC.graph} {graph} ; ?p ?o }} }}"
                yield delete_subjects(BOOKKEEPING, [graph])
            yield insert(
                BOOKKEEPING,
                [
                    f"{_change(revision)} {KGREC.revision} {revision} ; {KGREC.graph} {graph} ; "
                    f"{KGREC.kind} {nt.text(change.kind)} ; {KGREC.item} {nt.text(change.item)} ."
                ],
            )
        # Oxigraph steps over each value that a property has had until it compacts, so neither part has many.
        hundreds, rest = divmod(self.latest + len(changes), 100)
        yield from _setting(KGREC.store, KGREC.revision, hundreds * 100)
        yield from _setting(KGREC.store, KGREC.plus, rest)

    def _forgetting(self) -> Iterator[str]:
        """Deletes the oldest changes, some at a time, and notes for each graph the last that it has lost."""
        batch = min(_FORGOTTEN_AT_ONCE, self.keep)
        last = self.latest - self.keep
        if last >= self._forgotten + batch:
            self._forgotten = self._number(KGREC.forgotten)
        if last < self._forgotten + batch:
            return
        old = [change for change in self._between(self._forgotten, last) if change.kind is not Kind.EDITION]
        yield delete_subjects(BOOKKEEPING, (_change(change.revision) for change in old))
        for graph, revision in {c.graph: c.revision for c in old if c.kind is not Kind.REMOVAL}.items():
            yield from _setting(nt.iri(graph), KGREC.forgotten, revision)
        yield from _setting(KGREC.store, KGREC.forgotten, last)

    def _between(self, after: int, last: int) -> list[Change]:
        return [
            Change(graph, Kind(kind), item, revision)
            for revision in range(after + 1, last + 1)
            for graph, kind, item in self.store.select(
                f"SELECT ?graph ?kind ?item {{ GRAPH {_GRAPH} {{ {_change(revision)} "
                f"{KGREC.graph} ?graph ; {KGREC.kind} ?kind ; {KGREC.item} ?item }} }}"
            )
        ]

    def _read_revision(self) -> int:
        return self._number(KGREC.revision) + self._number(KGREC.plus)

    def _read_editions(self) -> dict[str, str]:
        editions = self._changes(f"?change {KGREC.kind} {nt.text(Kind.EDITION)} .")
        return {change.graph: change.item for change in editions}

    def _read_lineage(self) -> str:
        return "".join(self._about(KGREC.lineage, graph=nt.iri(PROVENANCE)))

    def _changes(self, pattern: str) -> list[Change]:
        rows = self.store.select(
            f"SELECT ?graph ?kind ?item ?revision {{ GRAPH {_GRAPH} {{ {pattern} ?change {KGREC.graph} ?graph ; "
            f"{KGREC.kind} ?kind ; {KGREC.item} ?item ; {KGREC.revision} ?revision }} }} ORDER BY ?revision"
        )
        return [Change(graph, Kind(kind), item, int(revision)) for graph, kind, item, revision in rows]

    def _about(self, property: str, subject: str = KGREC.store, graph: str = _GRAPH) -> list[str]:
        return [
            o for (o,) in self.store.select(f"SELECT ?o {{ GRAPH {graph} {{ {subject} {property} ?o }} }}")
        ]

    def _number(self, property: str, subject: str = KGREC.store) -> int:
        return max(map(int, self._about(property, subject)), default=0)

    def _open(self, wanted: str | None) -> Iris:
        base = "".join(self._about(KGREC.baseIri))
        if not base:
            base = check_base(wanted or DEFAULT_BASE)
            about = f"{KGREC.store} {KGREC.formatVersion} {FORMAT} ; {KGREC.baseIri} {nt.iri(base)} ."
            self.store.update(insert(BOOKKEEPING, [about]))
        return Iris(base)


def _setting(subject: str, property: str, number: int) -> Iterator[str]:
    yield f"DELETE WHERE {{ GRAPH {_GRAPH} {{ {subject} {property} ?previous }} }}"
    yield insert(BOOKKEEPING, [f"{subject} {property} {number} ."])


def _change(revision: int) -> str:
    return f"<{KGREC.base}change:{revision}>"
