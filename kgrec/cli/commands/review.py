"""Reviewing a file of records."""

from __future__ import annotations

from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kgrec.cli.console import Console, counted, table
from kgrec.cli.groups import kgrec
from kgrec.cli.parameters import InputFile, OutputFile, pairs, read_options
from kgrec.cli.running import on_store
from kgrec.cli.workers import worker_options
from kgrec.formats.records.options import ReadOptions
from kgrec.model.errors import InvalidInput

if TYPE_CHECKING:
    from kgrec.graph import KnowledgeGraph

_CONFIDENT = 0.9


@kgrec.command()
@click.argument("file", type=InputFile())
@click.option("--template", required=True, metavar="NAME", help="The template to compare the file with.")
@click.option("-o", "--output", required=True, type=OutputFile(), help="An .xlsx, .csv or .tsv file.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="COLUMN=FIELD",
    help="Review a column as a field of another name. COLUMN= leaves it alone.",
)
@click.option("--fill", is_flag=True, help="Put confident suggestions into empty cells, and mark them.")
@click.option(
    "--fill-score",
    type=click.FloatRange(0, 1, min_open=True),
    help=f"Fill from this score on.  [default: {_CONFIDENT}]",
)
@worker_options
@read_options
@on_store()
def review(
    graph: KnowledgeGraph,
    console: Console,
    file: Path,
    template: str,
    output: Path | None,
    columns: list[str],
    fill: bool,
    fill_score: float | None,
    workers: int | None,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Get a file of records back with terms, suggestions for empty cells, and doubts about unlikely values.

    The store is not changed. `kgrec load mappings` takes the terms that you then correct in the output.
    """
    from kgrec.batches import Workers
    from kgrec.sheets.review import review_file
    from kgrec.sheets.summary import HEADER

    if output is None:
        raise InvalidInput("Name a file for the output.")
    done = review_file(
        graph,
        file,
        template,
        output,
        ReadOptions(**options),
        dict(pairs(columns, "COLUMN=FIELD")),
        fill_score or (_CONFIDENT if fill else None),
        Workers(workers, scheduler),
    )
    console.warn(done.warnings)
    others = ", ".join(done.other_columns[:15]) + ", …" * (len(done.other_columns) > 15)
    console.result(
        done,
        *table(HEADER, map(astuple, done.fields)),
        "",
        *[f"Not reviewed, as {template} has no such field (see --column): {others}"] * bool(others),
        f"Wrote {output}: {counted(done.rows, 'row')}, {done.flagged:,} with a doubt; "
        f"{counted(sum(each.unlinked for each in done.fields), 'value')} without a term.",
    )
