"""Curators' decisions."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kgrec.cli.console import Console, counted, table
from kgrec.cli.groups import kgrec, load, remove
from kgrec.cli.parameters import F, InputFile, OutputFile, read_options
from kgrec.cli.running import on_store
from kgrec.formats.records.options import ReadOptions
from kgrec.model.curation import Decision, Predicate, Verdict
from kgrec.model.errors import InvalidInput
from kgrec.model.files import replacing

if TYPE_CHECKING:
    from kgrec.graph import KnowledgeGraph

_COLUMNS = ("id", "template", "field", "text", "verdict", "term", "label", "curator")


def _deciding(command: F) -> F:
    template = click.option("--template", metavar="NAME", help="With --field: decide for that field alone.")
    field = click.option("--field", metavar="NAME")
    curator = click.option("--curator", envvar="KGREC_CURATOR", show_envvar=True, help="Who decided.")
    return template(field(curator(command)))


@kgrec.command()
@click.argument("text")
@click.argument("term", required=False)
@click.option("--reject", is_flag=True, help="The text does not mean this term.")
@click.option("--no-term", is_flag=True, help="No term applies to the text.")
@click.option(
    "--predicate",
    type=click.Choice(Predicate, case_sensitive=False),
    default=Predicate.EXACT,
    help="How the term relates to the text; `broad` says that the term is broader.  [default: exact]",
)
@_deciding
@on_store()
def curate(
    graph: KnowledgeGraph,
    console: Console,
    text: str,
    term: str | None,
    reject: bool,
    no_term: bool,
    predicate: str,
    template: str | None,
    field: str | None,
    curator: str | None,
) -> None:
    """Decide that a text means a term, that it doesn't, or that no term applies."""
    if no_term == (term is not None):
        raise InvalidInput("Give either a term or --no-term.")
    verdict = Verdict.REJECT if reject else Verdict.ACCEPT
    change = graph.curate(text, term, verdict, template, field, curator, Predicate(predicate))
    console.result(change, *table(_COLUMNS, [_row(graph, change.curation)]))


@kgrec.command()
@click.argument("id")
@on_store()
def withdraw(graph: KnowledgeGraph, console: Console, id: str) -> None:
    """Withdraw a decision. `kgrec curations` lists their IDs."""
    change = graph.curation.withdraw(id)
    console.result(change, f"Withdrew the decision on {change.curation.text!r}.")


@kgrec.command()
@click.argument("text", required=False)
@click.option("--term", help="Only decisions on this term.")
@click.option("--template", metavar="NAME", help="Only the decisions of this template's fields.")
@click.option("--field", metavar="NAME", help="Only this field's decisions.")
@click.option("-o", "--output", type=OutputFile(), help="Write them to this file, as SSSOM/TSV.")
@on_store()
def curations(
    graph: KnowledgeGraph,
    console: Console,
    text: str | None,
    term: str | None,
    template: str | None,
    field: str | None,
    output: Path | None,
) -> None:
    """List the decisions, or those on one text."""
    from kgrec.formats.sssom import decisions_text

    if output and output.suffix.lower() not in (".tsv", ".txt", ""):
        raise InvalidInput(f"Decisions are written as SSSOM/TSV, so name the file {output.stem}.sssom.tsv.")
    found = graph.curation.find(text, term, template, field)
    if output is None:
        return console.result(found, *table(_COLUMNS, [_row(graph, each) for each in found], "No decisions."))
    cited = ((each, graph.terms.cite(each.term) if each.term else None) for each in found)
    with replacing(output) as file:
        file.write(decisions_text(cited).encode())
    return console.result({"file": str(output)}, f"Wrote {counted(len(found), 'decision')} to {output}.")


@kgrec.command()
@click.argument("template")
@click.argument("field", required=False)
@click.option("--limit", default=20, type=click.IntRange(1), show_default=True, help="How many to show.")
@on_store()
def unlinked(graph: KnowledgeGraph, console: Console, template: str, field: str | None, limit: int) -> None:
    """List the values of bound fields that await a curator, the most used first, with candidate terms."""
    waiting = graph.curation.unlinked(template, field)
    found = [(value, graph.curation.candidates(value)) for value in waiting[:limit]]
    rows = [
        (value.field, value.text, value.uses, "; ".join(f"{m.term.id} {m.term.label}" for m in matches))
        for value, matches in found
    ]
    console.result(
        [{"field": v.field, "text": v.text, "uses": v.uses, "candidates": matches} for v, matches in found],
        *table(("field", "value", "uses", "candidates"), rows, "No value awaits a curator."),
    )
    if len(waiting) > limit:
        console.note(f"These are the first {limit:,} of {len(waiting):,}. --limit shows more.")


@load.command("mappings")
@click.argument("file", type=InputFile())
@_deciding
@read_options
@on_store(creates=True)
def load_mappings(
    graph: KnowledgeGraph,
    console: Console,
    file: Path,
    template: str | None,
    field: str | None,
    curator: str | None,
    **options: Any,
) -> None:
    """Load decisions: SSSOM, a table with the columns text and gold, or a sheet from `kgrec review`."""
    loaded = graph.load_mappings(file, ReadOptions(**options), template, field, curator)
    console.warn(loaded.warnings)
    console.result(
        loaded,
        f"{counted(loaded.added, 'decision')} added, {loaded.unchanged:,} unchanged, {loaded.replaced:,} replaced.",
    )


@remove.command("annotations")
@click.argument("name")
@on_store()
def remove_annotations(graph: KnowledgeGraph, console: Console, name: str) -> None:
    """Remove a set of saved annotations."""
    console.result({"revision": graph.annotations.remove(name)}, f"Removed the annotations {name}.")


def _row(graph: KnowledgeGraph, decision: Decision) -> tuple[str | None, ...]:
    term = graph.terms.cite(decision.term) if decision.term else None
    named = (term.id, term.label) if term else (None, "(no term)")
    place = decision.id, decision.template, decision.field
    return *place, decision.text, decision.verdict.lower(), *named, decision.curator
