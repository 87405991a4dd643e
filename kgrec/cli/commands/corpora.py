"""Corpora and co-occurrences."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kgrec.cli.console import Console, counted, table
from kgrec.cli.groups import kgrec, load, remove
from kgrec.cli.parameters import F, InputFile, read_options
from kgrec.cli.running import on_store
from kgrec.formats.records.options import ReadOptions

if TYPE_CHECKING:
    from kgrec.graph import KnowledgeGraph
    from kgrec.mentions.shelf import Loaded

name_option = click.option("--name", help="Its name in the store.  [default: the file's stem]")


def table_options(command: F) -> F:
    """The fields of ReadOptions that say how a table was saved."""
    return read_options(command, ("delimiter", "quotes", "encoding", "header_row", "sheet"))


def report(console: Console, loaded: Loaded, item: str) -> None:
    console.warn(loaded.warnings)
    verb = "Replaced" if loaded.replaced else "Loaded" if loaded.changed else "Already loaded"
    console.result(loaded, f"{verb} {loaded.name}: {counted(loaded.size, item)}.")


@load.command("corpus")
@click.argument("file", type=InputFile())
@name_option
@click.option("--id-column", help="The column that names the document.  [default: document]")
@table_options
@on_store(creates=True)
def load_corpus(
    graph: KnowledgeGraph, console: Console, file: Path, name: str | None, **options: Any
) -> None:
    """Load documents with their terms: a GAF file, or a table with the columns document and terms."""
    report(console, graph.corpora.load(file, name, ReadOptions(**options)), "document")


@remove.command("corpus")
@click.argument("name")
@on_store()
def remove_corpus(graph: KnowledgeGraph, console: Console, name: str) -> None:
    """Remove a corpus, or a set of saved mentions."""
    console.result({"revision": graph.corpora.remove(name)}, f"Removed the corpus {name}.")


@kgrec.command()
@click.argument("term")
@click.option("--corpus", required=True, metavar="NAME", help="A corpus, saved mentions or a template.")
@click.option(
    "--inferred/--direct",
    default=True,
    help="Whether a term counts where one below it is.  [default: inferred]",
)
@click.option("--min-documents", default=2, show_default=True, help="Leave out rarer pairs.")
@click.option("--limit", default=20, show_default=True, help="How many terms to show.")
@on_store()
def cooccurrences(
    graph: KnowledgeGraph,
    console: Console,
    term: str,
    corpus: str,
    inferred: bool,
    min_documents: int,
    limit: int,
) -> None:
    """List the terms that share documents with a term, by documents × log-odds."""
    found = graph.cooccurrences(term, corpus, inferred, min_documents, limit)
    rows = [(each.term.id, each.term.label, each.documents, each.log_odds) for each in found]
    console.result(found, *table(("term", "label", "documents", "log-odds"), rows))
