"""The engine's face: reads a form, and hands it to a strategy."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from kgrec.model.limits import MAX_SHORT_TEXT, MAX_VALUES, at_most, check_limit
from kgrec.model.recommendations import FieldReview, Recommendation, Rule, Strategy
from kgrec.model.records import Field, FieldValue, Values, field_values
from kgrec.recommend import frequency
from kgrec.recommend.form import Form
from kgrec.recommend.rules import Mined
from kgrec.recommend.showing import counted, quoted
from kgrec.recommend.views import Views
from kgrec.records.links import Linker
from kgrec.records.table import Table
from kgrec.records.tables import Tables
from kgrec.store.cache import Cache
from kgrec.store.journal import Journal


class Recommender:
    def __init__(self, journal: Journal, cache: Cache, tables: Tables, linker: Callable[[], Linker]) -> None:
        self._journal = journal
        self._tables = tables
        self._linker = linker
        self._views = Views(journal, cache, tables, linker)

    def prepare(self, templates: Sequence[str]) -> None:
        """Get these templates' models ready, so that no request has to."""
        for name in templates:
            self._views.prepare(name)

    def is_ready(self, template: str, field: str, typing: bool = False) -> bool:
        """Whether AUTO has nothing to build before it answers."""
        return self._views.is_ready(template, field, typing)

    def recommend(
        self,
        template: str,
        field: str,
        context: Values = (),
        typed: str | None = None,
        study: str | None = None,
        strategy: Strategy = Strategy.AUTO,
        limit: int = 5,
    ) -> list[Recommendation]:
        """Values for a field, best first, given the values of the others and what has been typed into it."""
        check_limit(limit)
        at_most(MAX_SHORT_TEXT, len(typed or ""), "typed characters")
        context = field_values(context)
        if (strategy := Strategy(strategy)) is Strategy.AUTO:
            model, linker = self._views.model(template, [field, *(value.field for value in context)])
            with model.table.lock:
                target, form = model.template.field(field), Form.read(model.table, linker, context, study)
                return model.suggest(target, form, typed, limit) if target.recommended else []
        table = self._tables.get(template)
        with table.lock:
            target, form = table.template.field(field), Form.read(table, self._linker(), context)
        if not target.recommended:
            return []
        words = self._views.pools(table).words(target, typed)
        if strategy is Strategy.RULES:
            return list(islice(self._by_rules(table, target, form, words), limit))
        return list(islice(self._by_counts(table, target, form, words, strategy), limit))

    def review(
        self,
        template: str,
        values: Values,
        study: str | None = None,
        limit: int = 5,
        fields: Sequence[str] | None = None,
        record: str | None = None,
    ) -> list[FieldReview]:
        """One review for each of these fields, or else of the template's, in their order.

        `record` is the ID of the record that the form shows. If it is stored, it doesn't count as evidence.
        """
        check_limit(limit)
        at_most(MAX_VALUES, len(fields or ()), "fields")
        values = field_values(values)
        model, linker = self._views.model(template, [*(fields or ()), *(value.field for value in values)])
        with model.table.lock:
            form = Form.read(model.table, linker, values, study)
        wanted = model.template.fields if fields is None else list(map(model.template.field, fields))
        reviews = {field.name: FieldReview(field.name) for field in wanted}
        for field in {field.name: field for field in wanted if field.recommended}.values():
            with model.table.lock:
                reviews[field.name] = model.review(field, form, limit, record)
        return [reviews[field.name] for field in wanted]

    def rules(self, template: str, field: str | None = None, limit: int = 20) -> list[Rule]:
        """The template's strongest rules, or those that conclude a value of one field."""
        check_limit(limit)
        table = self._tables.get(template)
        strongest = self._views.rules(table).strongest(
            None if field is None else table.template.field(field).name
        )
        return [self._rule(table, mined) for mined in islice(strongest, limit)]

    def _by_counts(
        self, table: Table, field: Field, form: Form, typed: list[str], strategy: Strategy
    ) -> Iterator[Recommendation]:
        context = form.context(field) if strategy is Strategy.FREQUENCY else []
        with table.lock:
            size = table.size
        counts = frequency.counts(self._journal, table.template.name, field.name, context, size)
        pools, terms, taken = self._views.pools(table), self._linker().terms, form.taken(field)
        for pool, count in counts.by_pool.items():
            if pool not in taken and pools.fits(terms, field, pool, typed):
                explanation = counts.explanation(pool, bool(context))
                yield Recommendation(
                    *pools.show(terms, field, pool), count / counts.matching, count, explanation
                )

    def _by_rules(self, table: Table, field: Field, form: Form, typed: list[str]) -> Iterator[Recommendation]:
        rules, pools, terms = self._views.rules(table), self._views.pools(table), self._linker().terms
        taken = form.taken(field)
        for score, number in rules.ranked(
            field.name, [(each.field, each.pool or "") for each in form.context(field)]
        ):
            mined = rules.rule(number)
            if (pool := mined.conclusion[1]) not in taken and pools.fits(terms, field, pool, typed):
                rule = self._rule(table, mined)
                premise = " and ".join(f"{each.field} {quoted(each.value)}" for each in rule.premise)
                among = counted(round(rule.support / rule.confidence), "record") + (
                    premise and f" with {premise}"
                )
                explanation = f"In {rule.support:,} of {among}."
                yield Recommendation(
                    *pools.show(terms, field, pool), score, rule.support, explanation, rule=rule
                )

    def _rule(self, table: Table, mined: Mined) -> Rule:
        pools, terms, values = self._views.pools(table), self._linker().terms, []
        for field, pool in (*mined.premise, mined.conclusion):
            text, term = pools.show(terms, table.template.field(field), pool)
            values.append(FieldValue(field, text, term.iri if term else None))
        return Rule(tuple(values[:-1]), values[-1], mined.confidence, mined.support, mined.lift)
