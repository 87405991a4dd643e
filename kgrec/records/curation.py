"""Making and withdrawing decisions, and keeping stored links in step with them."""

from collections.abc import Callable

from kgrec.records import curation_rdf as rdf
from kgrec.records.curation_view import Decisions
from kgrec.records.links import Linker
from kgrec.records.tables import Tables
from kgrec.store.cache import Cache
from kgrec.store.journal import Change, Journal
from kgrec.store.sparql import query


class Curation:
    def __init__(self, journal: Journal, cache: Cache, tables: Tables, linker: Callable[[], Linker]) -> None:
        self.graph = f"{journal.iris.base}curation"
        self._journal = journal
        self._cache = cache
        self._tables = tables
        self._linker = linker
        self._decisions: Decisions | None = None
        self._coming = Decisions()
        journal.followers.append(self._follow)

    @property
    def decisions(self) -> Decisions:
        """All decisions as they are now."""
        if self._decisions is None:
            with self._journal.lock:
                self._decisions = self._decisions or self._read()
        return self._decisions

    def _follow(self, change: Change) -> None:
        if change.graph == self.graph:
            self._decisions = self._read()

    def _read(self) -> Decisions:
        stamp = self._journal.editions.get(self.graph, "")
        if stamp == self._coming.stamp:
            return self._coming

        def build() -> Decisions:
            rows = self._journal.store.select(query("graph-triples", graph=self.graph))
            return Decisions().after(stamp, (), rdf.read_decisions(rows))

        return self._cache.get("curation", stamp, Decisions, build)
