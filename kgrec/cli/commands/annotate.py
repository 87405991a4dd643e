"""Annotating descriptors and values, and scoring that."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kgrec.cli.commands.corpora import table_options
from kgrec.cli.console import Console, counted, table
from kgrec.cli.groups import evaluate, kgrec
from kgrec.cli.parameters import F, FileOrText, InputFile, OutputFile, pairs, scope_of, scope_options
from kgrec.cli.running import on_store
from kgrec.cli.workers import worker_options
from kgrec.formats.records.options import ReadOptions
from kgrec.model.annotations import Annotation, Cutoffs, Workflow
from kgrec.model.errors import InvalidInput, KgrecError
from kgrec.model.files import replacing
from kgrec.model.terms import Scope

if TYPE_CHECKING:
    from kgrec.graph import KnowledgeGraph

_FILE_NAME = re.compile(r".*\S\.(csv|tsv|txt|xlsx?|ods|jsonl?|xml)(\.gz)?", re.IGNORECASE)
_CUTOFFS = {
    "similarity": "A term's least cosine, in EMBEDDING and CONCEPT_EMBEDDING.",
    "terms": "The most terms that EMBEDDING gives.",
    "candidate_similarity": "A candidate's least cosine, in RAG.",
    "candidates": "The most candidates in RAG.",
}


def _shared_options(command: F) -> F:
    """The scope and the workflow, and then what `_settings` takes."""
    command = table_options(command)
    for name, help in reversed(_CUTOFFS.items()):
        default = getattr(Cutoffs(), name)
        command = click.option(f"--{name.replace('_', '-')}", default=default, show_default=True, help=help)(
            command
        )
    workflows = click.Choice(Workflow, case_sensitive=False)
    return scope_options(
        click.option("--workflow", type=workflows, default=Workflow.AUTO, help="[default: auto]")(command)
    )


def _settings(options: dict[str, Any]) -> tuple[Cutoffs, ReadOptions]:
    cutoffs = Cutoffs(**{name: options[name] for name in _CUTOFFS})
    return cutoffs, ReadOptions(**{name: value for name, value in options.items() if name not in _CUTOFFS})


@kgrec.command()
@click.argument("source", type=FileOrText(), metavar="TEXT|FILE")
@click.option("--column", help="The file's column to annotate.  [default: text, or the only one]")
@click.option(
    "-o", "--output", type=OutputFile(), help="A .csv, .tsv, .xlsx, .json, .sssom.tsv, .ttl or .nt file."
)
@click.option("--format", help="csv, tsv, xlsx, json, sssom, ttl or nt, whatever the output's name.")
@click.option(
    "--save", metavar="NAME", help="Also keep the annotations in the graph, in the set of this name."
)
@click.option("--template", help="With --field: use that field's binding and decisions.")
@click.option("--field")
@worker_options
@_shared_options
@on_store()
def annotate(
    graph: KnowledgeGraph,
    console: Console,
    source: str | Path,
    column: str | None,
    output: Path | None,
    format: str | None,
    save: str | None,
    template: str | None,
    field: str | None,
    workers: int | None,
    scheduler: str | None,
    ontologies: list[str],
    under: list[str],
    workflow: str,
    **options: Any,
) -> None:
    """Find the terms that a text, or each text in a table's column, stands for."""
    from kgrec.batches import Workers, run
    from kgrec.formats.annotations import annotation_bytes, format_of
    from kgrec.model.identifiers import check_name

    cutoffs, reading = _settings(options)
    format = format or (format_of(output) if output else None)
    if format:  # A mistake should show before the work, which may be long and paid for.
        annotation_bytes(format, [])
    if output and isinstance(source, Path) and output.exists() and output.samefile(source):
        raise InvalidInput(f"{output} is the input. Name another file for the output.")
    if format == "xlsx" and not output:
        raise InvalidInput("A workbook needs a file. Give -o.")
    if save is not None:
        check_name("a set of annotations", save)
    calls_out = graph.annotator.calls_out(Workflow(workflow))
    if calls_out and (workers or scheduler):
        raise InvalidInput("This workflow waits on an endpoint, which takes no workers. Set its concurrency.")
    texts, columns = _texts(console, source, column, reading)
    distinct = list(dict.fromkeys(texts))
    work = partial(_work, (scope_of(ontologies, under), Workflow(workflow), cutoffs, template, field))
    done = (
        work(graph, distinct)
        if calls_out
        else run(graph, work, distinct, "Annotating", Workers(workers, scheduler))
    )
    found = list(map(dict(zip(distinct, done, strict=True)).__getitem__, texts))
    if output and format:
        with replacing(output) as file:
            file.write(annotation_bytes(format, found, columns))
        console.note(f"Wrote {counted(len(found), 'annotation')} to {output}.")
    elif format:
        console.write(annotation_bytes(format, found, columns).decode())
    else:
        console.result(
            found, *table(("text", "term", "label", "score", "match", "review", "words"), _lines(found))
        )
    if save is not None:
        saved = graph.annotations.save(found, save)
        console.note(f"Saved {counted(saved.saved, 'annotation')} to <{saved.graph}>.")
    if failed := [each for each in found if each.error]:
        raise KgrecError(
            f"{len(failed):,} of {len(found):,} texts failed. The first, {failed[0].text[:60]!r}: {failed[0].error}"
        )


def _work(settings: tuple[Any, ...], graph: KnowledgeGraph, texts: Sequence[str]) -> list[Annotation]:
    return graph.annotate(texts, *settings)


def _texts(
    console: Console, source: str | Path, column: str | None, reading: ReadOptions
) -> tuple[list[str], tuple[list[str], list[list[str]]] | None]:
    """The texts, and the table that they are a column of."""
    from kgrec.formats.records import read_table

    if isinstance(source, str):
        if column or _FILE_NAME.fullmatch(source):
            raise InvalidInput(f"There is no file {source!r}.")
        return [source], None
    with read_table(source, reading, column) as read:
        if column is None and len(read.header) == 1:
            if read.find("text") is None:
                console.note(f"Taking {read.header[0][:60]!r} as the column's name. It is not annotated.")
            at = 0
        elif column is None and read.find("text") is None:
            raise InvalidInput(f"Say which column to annotate, with --column: {', '.join(read.names[:20])}.")
        else:
            at = read.column(column or "text")
        rows = [cells for _, cells in read.rows]
        console.warn(read.source.warnings)
    return [cells[at] for cells in rows], (read.header, rows)


def _lines(annotations: Sequence[Annotation]) -> Iterator[Sequence[object]]:
    """A line for each term, and for a lone text its runners-up too."""
    for each in annotations:
        text = each.text if len(each.text) <= 50 else f"{each.text[:49]}…"
        if not each.terms:
            yield text, None, "(failed)" if each.error else "(no term)", None, None, None, None
        others = each.alternatives if len(annotations) == 1 else ()
        for number, match in enumerate((*(each.terms or ()), *others)):
            first = "  or" if match in others else "" if number else text
            term = match.term
            yield (
                first,
                term.id,
                term.label,
                match.score,
                match.relation.name.lower(),
                match.needs_review,
                match.evidence,
            )


@evaluate.command("annotate")
@click.argument("file", type=InputFile())
@click.option(
    "--curated", is_flag=True, help="Annotate each of five folds as if the others had been curated."
)
@click.option(
    "--stored", is_flag=True, help="Use the store's curated decisions, which are otherwise ignored."
)
@click.option("--group-column", help="Rows that agree in this column share a fold.  [default: text]")
@click.option(
    "--bind", multiple=True, metavar="FIELD=ONTOLOGY", help="The ontology for rows whose `field` is this."
)
@click.option(
    "--predictions", type=InputFile(), help="Score this table, with columns text and predicted, instead."
)
@click.option(
    "--lin-terms", type=click.IntRange(2), help="N in Lin's information content.  [default: the file's terms]"
)
@_shared_options
@on_store()
def evaluate_annotate(
    graph: KnowledgeGraph,
    console: Console,
    file: Path,
    curated: bool,
    stored: bool,
    group_column: str | None,
    bind: list[str],
    predictions: Path | None,
    lin_terms: int | None,
    ontologies: list[str],
    under: list[str],
    workflow: str,
    **options: Any,
) -> None:
    """Score annotations against a table with the columns text and gold, whose terms are joined by |."""
    from kgrec.evaluate import annotate as scoring
    from kgrec.evaluate.annotate_files import read_examples, read_predictions
    from kgrec.records.decisions import Decisions

    if curated + stored + bool(predictions) > 1:
        raise InvalidInput("Give only one of --curated, --stored and --predictions.")
    (cutoffs, reading), terms = _settings(options), graph.terms
    scopes = {field: Scope((ontology,)) for field, ontology in pairs(bind, "FIELD=ONTOLOGY")}
    examples, warnings = read_examples(
        file, reading, terms, scope_of(ontologies, under) or Scope(), scopes, group_column
    )
    console.warn(warnings)
    if predictions:
        predicted = read_predictions(predictions, terms, examples)
    elif curated:
        predicted = scoring.ids(
            scoring.cross_validate(graph.annotator, terms, examples, Workflow(workflow), cutoffs)
        )
    else:
        decisions = graph.linker().decisions if stored else Decisions()
        predicted = scoring.ids(
            scoring.annotate(graph.annotator, examples, Workflow(workflow), cutoffs, decisions)
        )
    report = scoring.score(terms, examples, predicted, lin_terms)
    rows = [
        (name, f"{each.mean:.3f}", f"{each.low:.3f} to {each.high:.3f}")
        for name, each in report.measures.items()
    ]
    failures = f", of which {report.failed:,} failed and score 0" * bool(report.failed)
    console.result(
        report, f"{report.rows:,} rows{failures}", *table(("measure", "mean", "95% interval"), rows)
    )
