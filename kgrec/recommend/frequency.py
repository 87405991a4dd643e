"""FREQUENCY, the formula of Martínez-Romero et al., and MAJORITY, their baseline. The store counts both."""

from collections.abc import Sequence
from typing import NamedTuple

from kgrec.model import ntriples as nt
from kgrec.model.limits import at_most
from kgrec.recommend.showing import counted
from kgrec.records.table import Value
from kgrec.store.journal import Journal
from kgrec.store.sparql import query

_MOST_CONDITIONS = 1_000


class Counts(NamedTuple):
    """How many records match, and how many of them have each pool: most first, and then alphabetically."""

    matching: int
    by_pool: dict[str, int]

    def explanation(self, pool: str, has_context: bool) -> str:
        among = counted(self.matching, "matching record" if has_context else "record")
        return f"In {self.by_pool[pool]:,} of {among}."


def counts(journal: Journal, template: str, field: str, context: Sequence[Value], records: int) -> Counts:
    """A value's score is the matching records that have it, over all records that have every value of the context.

    `records` is the number of the template's records, all of which match an empty context.
    """
    at_most(_MOST_CONDITIONS, len(context), "values in the context of FREQUENCY")
    iris = journal.iris
    about = {"template": iris.template(template), "field": iris.field(template, field)}
    conditions = [
        f"({number} <{iris.field(template, value.field)}> "
        f"{nt.iri(value.term) if value.term and value.term == value.pool else nt.text(value.pool or '')})"
        for number, value in enumerate(context)
    ]
    if conditions:
        select = query("frequency", **about, condition=conditions, conditions=[str(len(conditions))])
    else:
        select = query("majority", **about)
    by_pool = {pool: int(count) for pool, count in journal.store.select(select)}
    return Counts(max(by_pool.pop("", records), *by_pool.values(), 0), by_pool)
