"""Keeps each template's table equal to its graph."""

import threading
from collections import defaultdict

from kgrec.model import progress
from kgrec.model.errors import NotFound
from kgrec.model.records import Template
from kgrec.records.rdf import StoredRecords
from kgrec.records.table import Table
from kgrec.records.template_rdf import read_template
from kgrec.store.cache import Cache
from kgrec.store.journal import Change, Journal, Kind
from kgrec.store.sparql import query

# A table is cached anew once replaying its changes would slow the next start by a noticeable share.
_REPLAYED_AT_LEAST, _REPLAYED_SHARE = 200, 0.005


class Tables:
    """A writer to a template holds `writing[name]`, and only then the journal's lock."""

    def __init__(self, journal: Journal, cache: Cache) -> None:
        self.writing: dict[str, threading.RLock] = defaultdict(threading.RLock)
        self._journal = journal
        self._cache = cache
        self._prefix = journal.iris.template("")
        self._open: dict[str, Table] = {}
        self._cached_at: dict[str, int] = {}
        self._checked_at: dict[str, int] = {}
        self._defined_at: dict[str, int] = {}
        # A new template joins these once its table is read, so that no reader waits for that.
        self._names = frozenset(journal.names(self._prefix))
        journal.followers.append(self._follow)

    def names(self) -> list[str]:
        return sorted(self._names)

    def find(self, name: str) -> Table | None:
        if (table := self._open.get(name)) is not None or name not in self._names:
            return table
        with self._journal.lock:
            if name not in self._open and name in self._names:
                self._open[name] = self._load(name)
            return self._open.get(name)

    def get(self, name: str) -> Table:
        if (table := self.find(name)) is None:
            raise NotFound.among("template", name, self.names())
        return table

    def offer(self, table: Table, edition: str) -> None:
        """Hand in what a coming edition will hold, so that it need not be read back from the store."""
        table.base = len(table.ids)
        self._cache.save(f"table/{table.template.name}", edition + self._journal.lineage, table)

    def checkpoint(self) -> list[str]:
        """Cache the tables that have changed much. Returns their templates' names."""
        with self._journal.lock:
            due = [name for name, table in self._open.items() if self._is_due(table)]
            self._checked_at = {name: table.revision for name, table in self._open.items()}
            for name in due:
                self._open[name] = self._open[name].compacted()
                self.offer(self._open[name], self._journal.editions[self._prefix + name])
                self._cached_at[name] = self._open[name].revision
            return due

    def _is_due(self, table: Table) -> bool:
        behind, graph = self._cached_at[table.template.name], self._prefix + table.template.name
        if table.revision in (behind, self._checked_at.get(table.template.name)):
            return False
        if behind < self._journal.revision - self._journal.keep // 2:
            return True  # The log will forget what a start would have to replay.
        replayed = len(self._journal.since(behind, graph)) + len(table.removed)
        return replayed > max(_REPLAYED_AT_LEAST, _REPLAYED_SHARE * table.size)

    def _load(self, name: str) -> Table:
        graph = self._prefix + name
        edition = self._journal.editions[graph]
        table = self._cache.load(f"table/{name}", edition + self._journal.lineage, Table)
        if table is None or not self._journal.remembers(table.revision, graph):
            table = self._read(name)
            self.offer(table, edition)
        self._cached_at[name] = table.revision
        changes = self._journal.since(table.revision, graph)
        if any(change.kind is Kind.FIELD for change in changes):  # A record is reread as it is now.
            table.template = self._definition(name)
        for change in changes:
            self._apply(table, change)
        return table

    def _read(self, name: str) -> Table:
        with progress.task(f"Reading {name} from the store"):
            table = Table(self._definition(name), self._journal.latest)
            self._stored(table, query("graph-triples", graph=self._prefix + name)).put()
            return table

    def _follow(self, change: Change) -> None:
        if not change.graph.startswith(self._prefix):
            return
        name = change.graph.removeprefix(self._prefix)
        if change.kind is Kind.REMOVAL:
            self._names -= {name}
            self._open.pop(name, None)
            self._cache.remove(f"table/{name}")
        elif change.kind is Kind.EDITION:
            self._open[name] = self._load(name)
            self._names |= {name}
        elif (table := self._open.get(name)) is not None and change.revision > table.revision:
            latest = self._journal.latest  # A record is reread as it is then, perhaps with a later field.
            if change.kind is Kind.FIELD or (change.revision < latest != self._defined_at.get(name)):
                table.template, self._defined_at[name] = self._definition(name), latest
            self._apply(table, change)

    def _apply(self, table: Table, change: Change) -> None:
        iris, name = self._journal.iris, table.template.name
        if change.kind is Kind.ITEM:
            record = iris.record(name, change.item)
            stored = self._stored(table, query("record-triples", template=change.graph, record=record))
            with table.lock:
                table.remove(change.item)
                stored.put()
        elif change.kind is Kind.FIELD and change.item:
            field = iris.field(name, change.item)
            stored = self._stored(table, query("field-values", template=change.graph, field=field))
            with table.lock:
                table.relink(stored.values.values())
        elif change.kind is Kind.VALUE:
            stored = self._stored(table, query("value-triples", template=change.graph, value=change.item))
            with table.lock:
                table.relink(stored.values.values())
        table.revision = change.revision

    def _definition(self, name: str) -> Template:
        triples = self._journal.store.select(query("template-definition", template=self._prefix + name))
        return read_template(self._journal.iris, name, triples)

    def _stored(self, table: Table, select: str) -> StoredRecords:
        return StoredRecords(self._journal.iris, table, self._journal.store.select(select))
