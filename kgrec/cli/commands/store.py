"""The store as a whole."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from kgrec.cli.console import Console, Terminal, table
from kgrec.cli.groups import kgrec
from kgrec.cli.parameters import InputFile, OutputFile
from kgrec.cli.running import json_option, on_store, store_option
from kgrec.model import progress
from kgrec.model.errors import InvalidInput

if TYPE_CHECKING:
    from kgrec.graph import KnowledgeGraph
    from kgrec.model.records import Field


@kgrec.command()
@on_store()
def status(graph: KnowledgeGraph, console: Console) -> None:
    """List the store's ontologies and templates."""

    def described(field: Field) -> str:
        binding = field.binding
        bound = [*binding.ontologies, *(graph.terms.cite(iri).id for iri in binding.under)]
        bound += [f"{len(binding.options)} options"] * bool(binding.options)
        return f"{field.name}={'|'.join(bound)}" if bound else field.name

    ontologies = graph.ontologies.all()
    templates = [(template, graph.records.count(template.name)) for template in graph.templates.all()]
    listed = (graph.journal.iris.ontology(""), graph.journal.iris.template(""))
    others = [iri for iri in graph.graphs.all() if not iri.startswith(listed)]
    console.result(
        {
            "store": str(graph.store.folder.path),
            "base_iri": graph.journal.iris.base,
            "revision": graph.revision,
            "graphs": graph.graphs.all(),
            "ontologies": ontologies,
            "templates": [
                {"name": t.name, "record_count": count, "fields": t.fields} for t, count in templates
            ],
        },
        f"{graph.store.folder.path} is at revision {graph.revision}, with base IRI {graph.journal.iris.base}",
        "",
        *table(
            ("ontology", "terms", "version"),
            [(o.name, o.term_count, o.version) for o in ontologies],
            "No ontologies.",
        ),
        "",
        *table(
            ("template", "records", "fields"),
            [(t.name, count, ", ".join(map(described, t.fields))) for t, count in templates],
            "No templates.",
        ),
        *(("", "other graphs", *others) if others else ()),
    )


@kgrec.command()
@click.argument("file", type=OutputFile())
@on_store()
def backup(graph: KnowledgeGraph, console: Console, file: Path | None) -> None:
    """Write the whole store to one file, even while it is being served."""
    if file is None:
        raise InvalidInput("Name a file for the backup.")
    graph.backup(file)
    console.result({"file": str(file)}, f"Wrote {file}.")


@kgrec.command()
@click.argument("file", type=InputFile())
@store_option
@json_option
def restore(file: Path, store: Path, as_json: bool) -> None:
    """Make a store from a backup. One that holds data is never overwritten."""
    from kgrec.graph import KnowledgeGraph

    console = Console(Terminal(), as_json)
    with progress.shown_by(console.task):
        KnowledgeGraph.restore(file, store)
        with KnowledgeGraph(store) as graph:
            graph.prepare()
            console.result({"revision": graph.revision}, f"Restored {store} at revision {graph.revision}.")
