"""Recommendations."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kgrec.cli.console import Console, table
from kgrec.cli.groups import evaluate, kgrec
from kgrec.cli.parameters import OutputFile, pairs
from kgrec.cli.running import on_store
from kgrec.evaluate.recommend.plan import TITLES, Plan, Setting
from kgrec.model.recommendations import Strategy
from kgrec.model.records import FieldValue

if TYPE_CHECKING:
    from kgrec.evaluate.recommend.report import Report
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
    rows = [(each.value, each.term and each.term.id, each.score, each.explanation) for each in found]
    console.result(found, *table(("value", "term", "score", "why"), rows))


@kgrec.command()
@click.argument("template")
@click.argument("field", required=False)
@click.option("--limit", default=20, show_default=True, help="How many rules to show.")
@on_store()
def rules(graph: KnowledgeGraph, console: Console, template: str, field: str | None, limit: int) -> None:
    """List a template's strongest association rules, or those that conclude a value of FIELD."""

    def written(*values: FieldValue) -> str:
        return ", ".join(f"{each.field}={each.value}" for each in values)

    found = graph.recommender.rules(template, field, limit)
    rows = [
        (written(*each.premise), written(each.conclusion), each.confidence, each.support, each.lift)
        for each in found
    ]
    console.result(found, *table(("if", "then", "confidence", "records", "lift"), rows))


@evaluate.command("recommend")
@click.argument("template")
@click.option("--field", "fields", multiple=True, help="A field to ask about.  [default: the eight fullest]")
@click.option("--ignore", multiple=True, metavar="FIELD", help="Treat this field as empty.")
@click.option("--only", is_flag=True, help="Treat every field that isn't asked about as empty.")
@click.option("--require", multiple=True, metavar="FIELD", help="Use only records that have this field.")
@click.option(
    "--split",
    "settings",
    multiple=True,
    type=click.Choice([each.value for each in Setting]),
    help="How records are held out, and what is known of them.  [default: all]",
)
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    type=click.Choice(Strategy, case_sensitive=False),
    help="[default: all]",
)
@click.option("--folds", default=Plan.folds, type=click.IntRange(2, 100), show_default=True)
@click.option(
    "--questions",
    default=Plan.questions,
    type=click.IntRange(1),
    show_default=True,
    help="The most questions about a field from each study. A random split asks 500 times as many.",
)
@click.option("--seed", default=Plan.seed, show_default=True, help="Decides the folds and the questions.")
@click.option("--chart", type=OutputFile(), help="Draw the comparison in this .png, .svg or .pdf file.")
@on_store()
def evaluate_recommend(
    graph: KnowledgeGraph,
    console: Console,
    template: str,
    fields: list[str],
    ignore: list[str],
    only: bool,
    require: list[str],
    settings: list[str],
    strategies: list[str],
    folds: int,
    questions: int,
    seed: int,
    chart: Path | None,
) -> None:
    """Cross-validate the strategies and review on a template's records. It changes nothing in the store."""
    from kgrec.evaluate.recommend import chart as charts
    from kgrec.evaluate.recommend.run import evaluate

    if chart:
        charts.check(chart)
    chosen = tuple(map(Setting, dict.fromkeys(settings))), tuple(map(Strategy, dict.fromkeys(strategies)))
    plan = Plan(
        tuple(fields),
        tuple(ignore),
        only,
        tuple(require),
        chosen[0] or Plan.settings,
        chosen[1] or Plan.strategies,
        folds,
        questions,
        seed,
    )
    report = evaluate(graph.tables.get(template), graph.linker(), plan)
    console.warn(report.notes)
    console.result(report, *_lines(report))
    if chart:
        charts.draw(report, chart)


def _lines(report: Report) -> Iterator[str]:
    from kgrec.evaluate.recommend.report import LARGEST_CONTEXT

    yield f"{report.template}: {report.records:,} records, {report.studies:,} studies. Scores are MRR@3."
    for setting in dict.fromkeys(result.setting for result in report.results):
        results = [result for result in report.results if result.setting is setting]
        first = results[0]
        rows: list[tuple[object, ...]] = [("Mean", *(f"{each.mrr:.3f}" for each in results))]
        rows += [(f"  {field}", *(each.by_field[field] for each in results)) for field in first.by_field]
        for size in first.by_context_size:
            label = f"  context of {size}{' or more' * (size == LARGEST_CONTEXT)}"
            rows.append((label, *(each.by_context_size[size] for each in results)))
        rows.append(("Empty answers", *(f"{each.empty:.0%}" for each in results)))
        if any(errors := [each.calibration_error for each in results]):
            rows.append(("Calibration error", *(error and f"{error:.3f}" for error in errors)))
        yield from ("", f"{TITLES[setting]} ({first.questions:,} questions)")
        yield from table(("", *(each.method for each in results)), rows)
    if review := report.review:
        yield from (
            "",
            f"Review in a new study ({review.pairs:,} values, each also swapped for another study's)",
        )
        yield f"AUROC {review.auroc:.3f}: " + ", ".join(
            f"{name} {area:.2f}" for name, area in review.by_field.items()
        )
        yield f"Flagged: {review.right_flagged:.1%} of right values, {review.wrong_flagged:.1%} of swapped ones"
