"""The engine's face: reads a question, and hands it to a strategy."""

from collections.abc import Callable, Sequence

from kgrec.model import ntriples as nt
from kgrec.model.limits import check_limit
from kgrec.model.recommendations import Recommendation, Strategy
from kgrec.model.records import FieldValue
from kgrec.records.context import resolve
from kgrec.records.links import Linker
from kgrec.records.tables import Tables
from kgrec.store.cache import Cache
from kgrec.store.journal import Journal
from kgrec.store.sparql import query


class Recommender:
    def __init__(self, journal: Journal, cache: Cache, tables: Tables, linker: Callable[[], Linker]) -> None:
        self._journal = journal
        self._cache = cache
        self._tables = tables
        self._linker = linker

    def prepare(self, templates: Sequence[str]) -> None:
        """Get these templates' models ready, so that no request has to."""
        for name in templates:
            self._tables.get(name)

    def recommend(
        self,
        template: str,
        field: str,
        context: Sequence[FieldValue] = (),
        typed: str | None = None,
        study: str | None = None,
        strategy: Strategy = Strategy.AUTO,
        limit: int = 5,
    ) -> list[Recommendation]:
        check_limit(limit)
        table, linker, iris = self._tables.get(template), self._linker(), self._journal.iris
        table.template.field(field)
        with table.lock:
            known = [resolve(table, linker, value) for value in context]
            total = table.size
        conditions = sorted(
            {
                f"<{iris.field(template, v.field)}> {nt.iri(v.term) if v.term else nt.text(v.pool)}"
                for v in known
                if v.pool and v.field != field and strategy is not Strategy.MAJORITY
            }
        )
        about = {"template": iris.template(template), "field": iris.field(template, field)}
        rows = [f"({number} {condition})" for number, condition in enumerate(conditions)]
        select = (
            query("frequency", **about, condition=rows, conditions=[str(len(rows))])
            if rows
            else query("majority", **about)
        )
        counts = {pool: int(count) for pool, count in self._journal.store.select(select)}
        total = counts.pop("", total)
        found = []
        for pool, count in list(counts.items())[:limit]:
            term = linker.terms.cite(pool) if ":" in pool else None
            found.append(Recommendation((term and term.label) or pool, term, count / total, count))
        return found
