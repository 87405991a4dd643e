"""The store as RDF."""

from __future__ import annotations

import codecs
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kgrec.cli.console import Console, counted, table
from kgrec.cli.groups import kgrec, load, remove
from kgrec.cli.parameters import FileOrText, InputFile, OutputFile
from kgrec.cli.running import on_store
from kgrec.model.errors import InvalidFile, InvalidInput
from kgrec.rdf.media import GRAPHS, RESULTS

if TYPE_CHECKING:
    from kgrec.graph import KnowledgeGraph

_OTHER_TABLES = ("xls", "xlsm", "ods")  # Refused as tables, not as RDF.


@kgrec.command()
@click.argument("query", type=FileOrText(), metavar="QUERY|FILE")
@click.option(
    "--format",
    type=click.Choice(dict.fromkeys([*RESULTS.values(), *GRAPHS.values()])),
    help="[default: a table, or Turtle]",
)
@click.option(
    "--timeout", type=click.FloatRange(0, 86_400, min_open=True), metavar="SECONDS", help="[default: 30]"
)
@on_store()
def sparql(
    graph: KnowledgeGraph, console: Console, query: Path | str, format: str | None, timeout: float | None
) -> None:
    """Run a SPARQL query on the union of all graphs."""
    from msgspec import json

    defaults = ("json", "jsonld" if console.as_json else "ttl")
    types = [
        next((media_type for media_type, name in formats.items() if name == (format or default)), None)
        for formats, default in zip((RESULTS, GRAPHS), defaults, strict=True)
    ]
    result = graph.sparql(_text(query), results_type=types[0], graph_type=types[1], seconds=timeout)
    if format or console.as_json or result.media_type in GRAPHS:
        _print(console, result.chunks())
    elif "boolean" in (answer := json.decode(result.read())):
        console.result(None, str(answer["boolean"]).lower())
    else:
        names = answer["head"]["vars"]
        rows = ([row.get(name, {}).get("value") for name in names] for row in answer["results"]["bindings"])
        console.result(None, *table(names, rows, "No results."))


@kgrec.command()
@click.option(
    "-o", "--output", type=OutputFile(), help="The suffix picks the format.  [default: standard output]"
)
@click.option("--graph", "name", metavar="NAME|IRI", help="Only this ontology, template or other graph.")
@click.option("--template", metavar="NAME", help="Only this template's records.")
@click.option(
    "--format",
    help="nq, trig or jsonld, which keep graphs apart; ttl, nt or rdf; or for records, csv, tsv or xlsx.",
)
@on_store()
def export(
    graph: KnowledgeGraph,
    console: Console,
    output: Path | None,
    name: str | None,
    template: str | None,
    format: str | None,
) -> None:
    """Write the store or one graph as RDF, or a template's records as a table."""
    from kgrec.formats.table_writer import TABLE_FORMATS

    if name and template:
        raise InvalidInput("Give only one of --graph and --template.")
    suffix = Path(output.name.removesuffix(".gz")).suffix[1:] if output else ""
    if (format or suffix).lower() in (*TABLE_FORMATS, *_OTHER_TABLES):
        return _export_table(graph, console, output, template or name, format)
    if template:
        name = graph.journal.iris.template(graph.tables.get(template).template.name)
    if output:
        graph.exports.write(output, name, format)
        console.result({"file": str(output)}, f"Wrote {output}.")
    else:
        _print(console, graph.exports.chunks(format or "nq", name))
    return None


def _export_table(
    graph: KnowledgeGraph, console: Console, output: Path | None, template: str | None, format: str | None
) -> None:
    from kgrec.sheets.export import export_records

    names = graph.tables.names()
    if template is None and len(names) != 1:
        raise InvalidInput(
            f"A table holds one template's records. Give --template: {', '.join(names) or 'none yet'}."
        )
    if output is None:
        raise InvalidInput("A table needs a file. Give -o.")
    done = export_records(graph, template or names[0], output, format)
    keys = shlex.join(["--id-column", done.id_column, "--study-column", done.study_column])
    console.result(
        done, f"Wrote {counted(done.records, 'record')} to {output}. To load them elsewhere, give {keys}."
    )


@load.command("rdf")
@click.argument("file", type=InputFile())
@click.option(
    "--name", "--graph", metavar="NAME|IRI", help="For the file's default graph.  [default: its stem]"
)
@on_store(creates=True)
def load_rdf(graph: KnowledgeGraph, console: Console, file: Path, name: str | None) -> None:
    """Load your own triples, in place of any graphs of the same names."""
    loaded = graph.graphs.load(file, name)
    console.warn(loaded.warnings)
    console.result(
        loaded, *(f"Added {iri}" for iri in loaded.added), *(f"Replaced {iri}" for iri in loaded.replaced)
    )


@remove.command("graph")
@click.argument("name", metavar="NAME|IRI")
@on_store()
def remove_graph(graph: KnowledgeGraph, console: Console, name: str) -> None:
    """Remove a graph that `kgrec load rdf` added."""
    console.result({"revision": graph.graphs.remove(name)}, f"Removed the graph {name}.")


def _text(query: Path | str) -> str:
    if isinstance(query, str):
        if query.endswith((".rq", ".sparql")):
            raise InvalidFile.at(query, None, "there is no such file.")
        return query
    from kgrec.formats.ontology.chunks import chunks

    return "".join(chunks(query))


def _print(console: Console, chunks: Iterable[bytes]) -> None:
    text = "\n"
    for text in codecs.iterdecode(chunks, "utf-8"):
        console.write(text)
    if not text.endswith("\n"):
        console.write("\n")
