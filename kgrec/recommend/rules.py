"""RULES: association rules, mined in one batch and ranked as CEDAR's value recommender ranks them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from kgrec.recommend.arrays import ranges
from kgrec.recommend.items import Item, Items
from kgrec.records.table import Table

LEAST_CONFIDENCE = 0.1
_LONGEST_PREMISE = 3
# A rule needs 5 records, but 1 in a template of under 200 records, 2 in one of under 300, and so on.
_LEAST_SUPPORT, _RECORDS_FOR_EACH = 5, 100
_MOST_OCCURRENCES = (
    20_000_000  # Larger item sets are not mined if there would be more of them in the records.
)


class Mined(NamedTuple):
    premise: list[Item]
    conclusion: Item
    confidence: float
    support: int
    lift: float


@dataclass(frozen=True)
class Rules:
    """Columns with a row for each rule, in the order of their conclusions. Short premises are padded with -1."""

    items: Items
    premises: np.ndarray
    conclusions: np.ndarray
    confidences: np.ndarray
    supports: np.ndarray
    lifts: np.ndarray

    @classmethod
    def of(cls, table: Table) -> Self:
        """Hold the table's lock."""
        least = min(_LEAST_SUPPORT, max(1, table.size // _RECORDS_FOR_EACH))
        items = Items.of(table, least)
        singles = np.bincount(items.items, minlength=len(items.names))
        parts = [_rules(sets, counts, smaller) for sets, counts, smaller in _frequent_sets(items, least)]
        premises, conclusions, confidences, supports = map(np.concatenate, zip(*parts, strict=True))
        order = conclusions.argsort(kind="stable")
        lifts = confidences * items.size / singles[conclusions]
        return cls(
            items, *(column[order] for column in (premises, conclusions, confidences, supports, lifts))
        )

    def ranked(self, field: str, context: Collection[Item]) -> Iterator[tuple[float, int]]:
        """The score and number of each value's best rule: its confidence × Jaccard(context, premise).

        With no context, that leaves the rules with no premise.
        """
        rules = self._concluding(field)
        given = np.zeros(len(self.items.names) + 1, np.int8)
        given[[self.items.numbers[item] for item in context if item in self.items.numbers]] = 1
        premises = self.premises[rules]
        shared, sizes = given[premises].sum(1), (premises >= 0).sum(1)
        overlap = shared / (sizes + len(context) - shared) if context else sizes == 0
        scores = (self.confidences[rules] * overlap).round(12)
        places = scores.nonzero()[0]
        numbers = places + rules.start
        order = np.lexsort((-self.supports[numbers], -scores[places]))
        seen = set()
        for place, conclusion in zip(
            places[order].tolist(), self.conclusions[numbers[order]].tolist(), strict=True
        ):
            if conclusion not in seen:
                seen.add(conclusion)
                yield float(scores[place]), place + rules.start

    def strongest(self, field: str | None) -> Iterator[Mined]:
        """By the lower end of the 95% Wilson interval of the confidence, which weighs it against the support.

        It leaves out a rule that does no better than its conclusion does anyway, or than a shorter rule.
        """
        rules = slice(0, len(self.lifts)) if field is None else self._concluding(field)
        share, supports, z = self.confidences[rules], self.supports[rules], 1.96
        size = supports / share
        bound = (
            share + z * z / (2 * size) - z * np.sqrt((share * (1 - share) + z * z / (4 * size)) / size)
        ) / (1 + z * z / size)
        listed: dict[Item, list[set[Item]]] = {}
        for place in np.lexsort(((self.premises[rules] >= 0).sum(1), -bound.round(12))):
            rule = self.rule(int(place) + rules.start)
            stronger, premise = listed.setdefault(rule.conclusion, []), set(rule.premise)
            if premise and rule.lift > 1 + 1e-9 and not any(other <= premise for other in stronger):
                stronger.append(premise)
                yield rule

    def rule(self, number: int) -> Mined:
        names = self.items.names
        premise = [names[item] for item in self.premises[number].tolist() if item >= 0]
        figures = float(self.confidences[number]), int(self.supports[number]), float(self.lifts[number])
        return Mined(premise, names[self.conclusions[number]], *figures)

    def _concluding(self, field: str) -> slice:
        items = self.items.of_field(field)
        return slice(*self.conclusions.searchsorted([items.start, items.stop]).tolist())


def _frequent_sets(items: Items, least: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Apriori. For each size: the sets, their records, and the records of each set without each of its items."""
    ends = items.records.searchsorted(items.records, side="right")
    # An occurrence of a set in a record is the set's number, and the place of its last item in `items`.
    parents, places = np.zeros(len(ends), np.int64), np.arange(len(ends))
    sets, counts = np.zeros((1, 0), np.int64), np.array([items.size])
    levels: list[np.ndarray] = []
    for size in range(1, _LONGEST_PREMISE + 2):
        keys, inverse, times = np.unique(
            parents << 32 | items.items[places], return_inverse=True, return_counts=True
        )
        frequent, smaller = times >= least, counts
        keys, counts = keys[frequent], times[frequent]
        sets = np.column_stack([sets[keys >> 32], keys & 0xFFFFFFFF])
        without = [smaller[_numbers(levels, np.delete(sets, at, axis=1))] for at in range(size)]
        yield sets, counts, np.column_stack(without)
        levels.append(keys)
        kept = frequent[inverse]
        parents, places = (frequent.cumsum() - 1)[inverse[kept]], places[kept]
        later = ends[places] - places - 1
        if later.sum() > _MOST_OCCURRENCES * (3 if size == 1 else 1):
            return
        parents, places = parents.repeat(later), ranges(places + 1, later)


def _numbers(levels: list[np.ndarray], sets: np.ndarray) -> np.ndarray:
    """Every part of a frequent set is frequent, so it can be found by its items one after another."""
    numbers = np.zeros(len(sets), np.int64)
    for keys, items in zip(levels, sets.T, strict=True):
        numbers = keys.searchsorted(numbers << 32 | items)
    return numbers


def _rules(sets: np.ndarray, counts: np.ndarray, smaller: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each set gives a rule for each of its items. A rule with no premise needs no least confidence."""
    size = sets.shape[1]
    confidences = counts[:, None] / smaller
    rows, columns = (confidences >= LEAST_CONFIDENCE * (size > 1)).nonzero()
    premises = np.full((len(rows), _LONGEST_PREMISE), -1, np.int32)
    premises[:, : size - 1] = sets[rows][np.arange(size) != columns[:, None]].reshape(len(rows), size - 1)
    return premises, sets[rows, columns], confidences[rows, columns], counts[rows]
