"""The strategies, trained on a table that no store holds."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from kgrec.model.recommendations import Strategy
from kgrec.model.records import Field
from kgrec.recommend.auto.learning import Learned
from kgrec.recommend.auto.model import Model
from kgrec.recommend.form import Form
from kgrec.recommend.frequency import Counts
from kgrec.recommend.items import Item, Items
from kgrec.recommend.pools import Pools
from kgrec.recommend.rules import Rules
from kgrec.records.table import Table
from kgrec.terms.index import TermIndex

RANKS = 3


class Answer(NamedTuple):
    """`pool` is None for a text that has yet to be linked."""

    pool: str | None
    text: str
    score: float


class Frequencies:
    """What queries/frequency.rq counts, in memory. A test holds the two equal."""

    def __init__(self, table: Table) -> None:
        self._items = items = Items.of(table)
        order = items.items.argsort(kind="stable")
        self._records, self._sorted = items.records[order], items.items[order]
        self._starts = self._sorted.searchsorted(np.arange(len(items.names) + 1))
        self._rows = len(table.ids)

    def counts(self, field: str, context: list[Item]) -> Counts:
        items, met = self._items, np.zeros(self._rows, np.int16)
        for number in map(items.numbers.get, context):
            if number is not None:
                met[self._records[self._starts[number] : self._starts[number + 1]]] += 1
        matching, numbers = met == len(context), items.of_field(field)
        span = slice(self._starts[numbers.start], self._starts[numbers.stop])
        found, counts = np.unique(self._sorted[span][matching[self._records[span]]], return_counts=True)
        order = (-counts).argsort(kind="stable")
        by_pool = {
            items.names[item][1]: count
            for item, count in zip(found[order].tolist(), counts[order].tolist(), strict=True)
        }
        return Counts(int(matching.sum()) if context else items.size, by_pool)


class Contestants:
    """`free_text` fields are kept from FREQUENCY and RULES, which they could only hurt."""

    def __init__(self, table: Table, terms: TermIndex, free_text: set[str]) -> None:
        self.table = table
        self._terms = terms
        self._free_text = free_text
        self._pools = Pools(table)
        self._counted: dict[tuple[Strategy, str, tuple[Item, ...], str | None], list[Answer]] = {}

    @cached_property
    def auto(self) -> Model:
        return Model(
            self.table, self._terms, Learned.of(self.table, self._terms, np.arange(len(self.table.ids)))
        )

    def answers(self, strategy: Strategy, field: Field, form: Form, typed: str | None = None) -> list[Answer]:
        if strategy is Strategy.AUTO:
            found = self.auto.suggest(field, form, typed, RANKS)
            return [Answer(each.term.iri if each.term else None, each.value, each.score) for each in found]
        items = [(each.field, each.pool or "") for each in form.values if each.field not in self._free_text]
        question = strategy, field.name, () if strategy is Strategy.MAJORITY else tuple(items), typed
        if question not in self._counted:
            words = self._pools.words(field, typed)
            ranked = self._ranked(strategy, field.name, list(question[2]))
            fitting = (pool for pool in ranked if self._pools.fits(self._terms, field, pool, words))
            self._counted[question] = [Answer(pool, pool, 0) for pool in islice(fitting, RANKS)]
        return self._counted[question]

    def _ranked(self, strategy: Strategy, field: str, context: list[Item]) -> Iterator[str]:
        if strategy is Strategy.RULES:
            return (
                self._rules.rule(number).conclusion[1] for _, number in self._rules.ranked(field, context)
            )
        return iter(self._frequencies.counts(field, context).by_pool)

    @cached_property
    def _frequencies(self) -> Frequencies:
        return Frequencies(self.table)

    @cached_property
    def _rules(self) -> Rules:
        return Rules.of(self.table)
