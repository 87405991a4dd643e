"""From what a value counts as, back to the stored values, for the strategies that only count."""

from kgrec.model.records import Field
from kgrec.model.terms import Term
from kgrec.recommend.showing import commonest, shown
from kgrec.recommend.typed import fit, typed_words
from kgrec.records.bindings import allowed, pool_key
from kgrec.records.table import Table, Value
from kgrec.terms.index import TermIndex
from kgrec.text.normalise import key


class Pools:
    def __init__(self, table: Table) -> None:
        self.table = table
        self._by_field: dict[str, tuple[int, dict[str | None, list[int]]]] = {}

    def show(self, terms: TermIndex, field: Field, pool: str) -> tuple[str, Term | None]:
        if option := allowed(terms, field.binding).options.get(pool):
            return shown(terms, field, *option)
        spellings: dict[str, int] = {}
        term = None
        for value, uses in self._values(field, pool):
            spellings[value.text.strip()], term = spellings.get(value.text.strip(), 0) + uses, value.term
        return shown(terms, field, commonest(spellings) if spellings else pool, term)

    def words(self, field: Field, typed: str | None) -> list[str]:
        return typed_words(typed, lambda pool: bool(self._values(field, pool)))

    def fits(self, terms: TermIndex, field: Field, pool: str, typed: list[str]) -> bool:
        """Whether the field's list of values, if it has one, has the value; and what was typed starts the value,
        one of its words, or a name of its term."""
        within = allowed(terms, field.binding)
        if within.is_closed and pool not in within.options and pool not in within.option_terms:
            return False
        if not typed:
            return True
        values = [value for value, _ in self._values(field, pool)]
        if not any(value.term for value in values):
            return fit(typed, pool_key(pool)) > 0
        number = terms.number(pool)
        names = [] if number is None else [name.key for name in terms.entry(number).names]
        return any(fit(typed, name) for name in (*names, *(key(value.text) for value in values)))

    def _values(self, field: Field, pool: str) -> list[tuple[Value, int]]:
        values, uses = self.table.values, self.table.uses
        with self.table.lock:
            seen, numbers = self._by_field.get(field.name, (0, {}))
            for number in range(seen, len(values)):
                if values[number].field == field.name:
                    numbers.setdefault(values[number].pool, []).append(number)
            self._by_field[field.name] = len(values), numbers
            return [(values[number], uses[number]) for number in numbers.get(pool, ()) if uses[number]]
