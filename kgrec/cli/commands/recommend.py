"""Recommendations."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from kgrec.cli.console import Console, table
from kgrec.cli.groups import kgrec
from kgrec.cli.parameters import pairs
from kgrec.cli.running import on_store
from kgrec.model.recommendations import Strategy
from kgrec.model.records import FieldValue

if TYPE_CHECKING:
    from kgrec.graph import KnowledgeGraph


@kgrec.command()
@click.argument("template")
@click.argument("field")
@click.argument("context", nargs=-1, metavar="[FIELD=VALUE]...")
@click.option("--typed", help="What has been typed into the field so far.")
@click.option("--study", help="The study that the record belongs to.")
@click.option("--strategy", type=click.Choice(Strategy, case_sensitive=False), default=Strategy.AUTO)
@click.option("--limit", default=5, show_default=True, help="How many values to show.")
@on_store()
def recommend(
    graph: KnowledgeGraph,
    console: Console,
    template: str,
    field: str,
    context: list[str],
    typed: str | None,
    study: str | None,
    strategy: str,
    limit: int,
) -> None:
    """Recommend values for a field, given the others."""
    values = [FieldValue(*pair) for pair in pairs(context, "FIELD=VALUE")]
    found = graph.recommend(template, field, values, typed, study, Strategy(strategy), limit)
    rows = [(each.value, each.term and each.term.id, each.score, each.support) for each in found]
    console.result(found, *table(("value", "term", "score", "records"), rows))
