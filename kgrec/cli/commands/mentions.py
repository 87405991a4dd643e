"""Finding mentions in running text, learning from annotated documents, and scoring that."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kgrec.cli.commands.corpora import name_option, report, table_options
from kgrec.cli.console import Console, counted, table
from kgrec.cli.groups import evaluate, kgrec, load, remove
from kgrec.cli.parameters import FileOrText, InputFile, OutputFile, pairs, scope_of, scope_options
from kgrec.cli.running import on_store
from kgrec.cli.workers import worker_options
from kgrec.formats.records.options import ReadOptions
from kgrec.model.errors import InvalidInput
from kgrec.model.files import replacing

if TYPE_CHECKING:
    from kgrec.graph import KnowledgeGraph
    from kgrec.model.mentions import Mention, Text
    from kgrec.model.terms import Scope

_FILE_NAME = re.compile(
    r"(\S+ ){0,5}\S*[^\s.]\.(txt|md|[ct]sv|xlsx|jsonl?|xml|html?|pdf|docx?)(\.gz)?|[.~]*/\S*", re.I
)
_nested = click.option("--nested", is_flag=True, help="Keep mentions that lie inside longer ones too.")
_encoding = click.option("--encoding", help="The file's text encoding.  [default: UTF-8, or as detected]")


@kgrec.command()
@click.argument("sources", type=FileOrText(), nargs=-1, required=True, metavar="TEXT|FILE...")
@scope_options
@_nested
@click.option(
    "-o", "--output", type=OutputFile(), help="A .csv, .tsv, .xlsx, .json, .jsonl, .ttl or .nt file."
)
@click.option("--format", help="One of those formats, whatever the output's name.")
@click.option("--save", metavar="NAME", help="Also add the mentions to the corpus of this name.")
@click.option("--column", help="A table's column of texts.  [default: text, or abstract]")
@click.option("--id-column", help="The column or key of IDs.  [default: doc_id, document, pmid or id]")
@table_options
@worker_options
@on_store()
def mentions(
    graph: KnowledgeGraph,
    console: Console,
    sources: list[str | Path],
    ontologies: list[str],
    under: list[str],
    nested: bool,
    output: Path | None,
    format: str | None,
    save: str | None,
    column: str | None,
    workers: int | None,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Find the terms that a text mentions. A file is plain text, JSON Lines or a table of texts."""
    from kgrec.batches import Workers, run
    from kgrec.formats.mentions import COLUMNS, by_document, mention_bytes, rows

    format = format or (output.name.lower().rpartition(".")[2] if output else None)
    if format:  # A mistake should show before the work.
        mention_bytes(format, [])
    if format == "xlsx" and not output:
        raise InvalidInput("A workbook needs a file. Give -o.")
    if output and any(isinstance(each, Path) and each.resolve() == output.resolve() for each in sources):
        raise InvalidInput(f"{output} is an input. Name another file for the output.")
    if save is not None:
        graph.finder.saved.check(save)
    texts = _texts(graph, console, sources, ReadOptions(**options), column)
    work = partial(_find, scope=scope_of(ontologies, under), nested=nested)
    found = list(
        zip(texts, run(graph, work, texts, "Finding mentions", Workers(workers, scheduler)), strict=True)
    )
    if output and format:
        with replacing(output) as file:
            file.write(mention_bytes(format, found))
        console.note(f"Wrote {counted(sum(len(each) for _, each in found), 'mention')} to {output}.")
    elif format:
        console.write(mention_bytes(format, found).decode())
    elif save is None or console.as_json:
        skip = len(texts) == 1
        lines = () if console.as_json else table(COLUMNS[skip:], (row[skip:] for row in rows(found)))
        console.result(by_document(found), *lines)
    if save is not None:
        saved = graph.finder.saved.save(found, save)
        replaced = f", {saved.replaced:,} of which replaced earlier ones" * bool(saved.replaced)
        documents = counted(saved.documents, "document")
        console.note(f"Saved {counted(saved.mentions, 'mention')} to {save}, in {documents}{replaced}.")


def _find(
    graph: KnowledgeGraph, texts: Sequence[Text], scope: Scope | None, nested: bool
) -> list[list[Mention]]:
    return [found for _, found in graph.finder.find_all(texts, scope, nested)]


def _texts(
    graph: KnowledgeGraph,
    console: Console,
    sources: Sequence[str | Path],
    options: ReadOptions,
    column: str | None,
) -> list[Text]:
    from kgrec.formats.documents import read_documents, unnamed

    texts: dict[str, Text] = {}
    for source in sources:
        if isinstance(source, str):
            if len(sources) > 1 or column or _FILE_NAME.fullmatch(source):
                raise InvalidInput(f"There is no file {source[:200]!r}. Put quotes around a text.")
            return [unnamed(source)]
        read, warnings = read_documents(source, options, cache(graph.terms.iri), column=column)
        console.warn(warnings)
        for text in read:
            if texts.setdefault(text.id, text) != text:
                raise InvalidInput(f"{source}: an earlier, different document is also called {text.id!r}.")
    return list(texts.values())


@load.command("documents")
@click.argument("file", type=InputFile())
@name_option
@_encoding
@on_store(creates=True)
def load_documents(
    graph: KnowledgeGraph, console: Console, file: Path, name: str | None, encoding: str | None
) -> None:
    """Learn from annotated documents: JSON Lines with a text, and annotations that have an id and spans."""
    report(console, graph.load_documents(file, name, ReadOptions(encoding=encoding)), "document")


@remove.command("documents")
@click.argument("name")
@on_store()
def remove_documents(graph: KnowledgeGraph, console: Console, name: str) -> None:
    """Remove a set of annotated documents, and all that was learnt from it."""
    console.result({"revision": graph.finder.documents.remove(name)}, f"Removed the documents {name}.")


@evaluate.command("mentions")
@click.argument("file", type=InputFile())
@scope_options
@click.option(
    "--bind", multiple=True, metavar="SET=ONTOLOGY|TERM", help="Where one annotation set's terms come from."
)
@_nested
@click.option(
    "--ignore", type=InputFile(), help="A table of terms that curators left out: id, and set if any."
)
@click.option(
    "--curated", is_flag=True, help="Learn from four fifths of the documents and score the rest, five times."
)
@click.option("--stored", is_flag=True, help="Use the store's documents and decisions, otherwise ignored.")
@_encoding
@on_store()
def evaluate_mentions(
    graph: KnowledgeGraph,
    console: Console,
    file: Path,
    ontologies: list[str],
    under: list[str],
    bind: list[str],
    nested: bool,
    ignore: Path | None,
    curated: bool,
    stored: bool,
    encoding: str | None,
) -> None:
    """Score exact spans and terms against annotated documents.

    Each annotation set is searched for separately, by default in the ontologies that its terms come from.
    """
    from kgrec.evaluate import mentions as scoring
    from kgrec.formats.documents import read_documents

    if curated and stored:
        raise InvalidInput("Give only one of --curated and --stored.")
    terms, finder = graph.terms, graph.finder
    texts, warnings = read_documents(file, ReadOptions(encoding=encoding), cache(terms.iri), annotated=True)
    console.warn(warnings)
    scopes = scoring.scopes_of(terms, texts, scope_of(ontologies, under), pairs(bind, "SET=ONTOLOGY|TERM"))
    if curated:
        runs = scoring.cross_validation(finder, texts)
    else:
        runs = iter([(finder.find if stored else finder.taught_by([]).find, texts)])
    scores = scoring.score(terms, runs, scopes, nested, scoring.read_ignored(ignore, terms) if ignore else ())
    rows = [
        (s.set, s.gold, s.found, s.right, f"{s.precision:.3f}", f"{s.recall:.3f}", f"{s.f1:.3f}")
        for s in scores
    ]
    console.result(scores, *table(("set", "gold", "found", "right", "precision", "recall", "F1"), rows))
