"""Keeps what the strategies derive from each template's table, and builds it when it is missing or stale."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from weakref import WeakKeyDictionary, proxy

import numpy as np

from kgrec.model import progress
from kgrec.model.identifiers import digest
from kgrec.recommend.auto.learning import Learned
from kgrec.recommend.auto.model import Model
from kgrec.recommend.auto.weights import DEFAULTS
from kgrec.recommend.pools import Pools
from kgrec.recommend.rules import Rules
from kgrec.recommend.subtable import subtable
from kgrec.records.links import Linker
from kgrec.records.table import Table
from kgrec.records.tables import Tables
from kgrec.store.cache import Cache
from kgrec.store.journal import Change, Journal, Kind

_LAYOUT = 8  # Raise it when the way that an index is derived changes.


class Views:
    def __init__(self, journal: Journal, cache: Cache, tables: Tables, linker: Callable[[], Linker]) -> None:
        self._journal = journal
        self._cache = cache
        self._tables = tables
        self._linker = linker
        self._models: dict[str, tuple[Model, Linker]] = {}
        self._building: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._preparing: dict[str, tuple[Table, int]] = {}
        self._pools: WeakKeyDictionary[Table, Pools] = WeakKeyDictionary()
        self._rules: WeakKeyDictionary[Table, tuple[tuple[int, int], Rules]] = WeakKeyDictionary()
        self._mining = threading.Lock()
        journal.followers.append(self._follow)

    def prepare(self, name: str) -> None:
        if table := self._tables.find(name):
            self._preparing[name] = table, table.revision
            try:
                self._built(name).refit_if_due()
            finally:
                self._preparing.pop(name, None)

    def model(self, name: str, fields: Iterable[str]) -> tuple[Model, Linker]:
        """The template's model, with the linker whose terms it was built on.

        Until a load has returned, the model from before it answers, unless a record has been saved since.
        """
        table, linker = self._tables.get(name), self._linker()
        model = self._current(name, table, linker)
        if not model and (earlier := self._standing_in(name, table)):
            known = {field.name for field in earlier[0].template.fields}
            if known.issuperset(fields):
                return earlier
        model = model or self._built(name)
        model.refit_if_due()
        return model, linker if model.terms is linker.terms else self._models[name][1]

    def is_ready(self, name: str, field: str, typing: bool) -> bool:
        if name not in self._models:
            return False
        table = self._tables.get(name)
        model = self._current(name, table, self._linker()) or (self._standing_in(name, table) or [None])[0]
        return model is not None and model.is_ready(field, typing)

    def pools(self, table: Table) -> Pools:
        return self._pools.setdefault(table, Pools(proxy(table)))

    def rules(self, table: Table) -> Rules:
        """Mined again on the first request after a change."""
        with self._mining:
            with table.lock:
                state = len(table.ids), len(table.removed)
                if (known := self._rules.get(table)) and known[0] == state:
                    return known[1]
                copy = subtable(table, np.flatnonzero(table.live()))
            self._rules[table] = state, Rules.of(copy)
            return self._rules[table][1]

    def _current(self, name: str, table: Table, linker: Linker) -> Model | None:
        model = self._models[name][0] if name in self._models else None
        fresh = (
            model
            and model.table is table
            and model.template == table.template
            and model.terms is linker.terms
        )
        return model if fresh else None

    def _standing_in(self, name: str, table: Table) -> tuple[Model, Linker] | None:
        return self._models.get(name) if self._preparing.get(name) == (table, table.revision) else None

    def _built(self, name: str) -> Model:
        with self._building[name]:
            table, linker = self._tables.get(name), self._linker()
            if model := self._current(name, table, linker):
                return model

            def learn() -> Learned:
                with progress.task(f"Learning from {name}"):
                    return Learned.of(table, linker.terms, np.arange(table.base))

            uses_terms = bool(table.given) or any(field.binding for field in table.template.fields)
            stamp = digest(
                _LAYOUT,
                DEFAULTS.read_text(),
                table.epoch,
                repr(table.template),
                uses_terms and linker.terms.stamp,
            )
            model = Model(table, linker.terms, self._cache.get(f"recommend/{name}", stamp, Learned, learn))
            self._models[name] = model, linker
            return model

    def _follow(self, change: Change) -> None:
        prefix = self._journal.iris.template("")
        if change.kind is Kind.REMOVAL and change.graph.startswith(prefix):
            name = change.graph.removeprefix(prefix)
            self._models.pop(name, None)
            self._cache.remove(f"recommend/{name}")
