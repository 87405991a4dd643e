"""The store as a whole."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from kgrec.cli.console import Console, Terminal, table
from kgrec.cli.groups import kgrec
from kgrec.cli.parameters import InputFile, OutputFile
from kgrec.cli.running import json_option, on_store, store_options
from kgrec.model import progress
from kgrec.model.errors import InvalidInput

if TYPE_CHECKING:
    from kgrec.graph import KnowledgeGraph
    from kgrec.model.records import Field
    from kgrec.store.remote.address import Remote


@kgrec.command()
@on_store()
def status(graph: KnowledgeGraph, console: Console) -> None:
    """List the store's ontologies, templates and corpora."""

    def described(field: Field) -> str:
        binding = field.binding
        bound = [*binding.ontologies, *(graph.terms.cite(iri).id for iri in binding.under)]
        bound += [f"{len(binding.options)} options"] * bool(binding.options)
        return f"{field.name}={'|'.join(bound)}" if bound else field.name

    where = str(graph.remote.remote if graph.remote else graph.store.folder.path)
    ontologies = graph.ontologies.all()
    templates = [(template, graph.records.count(template.name)) for template in graph.templates.all()]
    corpora = {name: graph.corpora.get(name).size for name in graph.corpora.names()}
    iris = graph.journal.iris
    listed = (iris.ontology(""), iris.template(""), graph.corpora.given.prefix, graph.corpora.derived.prefix)
    others = [iri for iri in graph.graphs.all() if not iri.startswith(listed)]
    console.result(
        {
            "store": where,
            "base_iri": graph.journal.iris.base,
            "revision": graph.revision,
            "graphs": graph.graphs.all(),
            "ontologies": ontologies,
            "corpora": [{"name": name, "document_count": size} for name, size in corpora.items()],
            "templates": [
                {"name": t.name, "record_count": count, "fields": t.fields} for t, count in templates
            ],
        },
        f"{where} is at revision {graph.revision}, with base IRI {graph.journal.iris.base}",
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
        *(("", *table(("corpus", "documents"), list(corpora.items()))) if corpora else ()),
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
@store_options()
@json_option
def restore(file: Path, store: Path | Remote, as_json: bool) -> None:
    """Make a store from a backup. One that holds data is never overwritten."""
    from kgrec.graph import KnowledgeGraph

    console = Console(Terminal(), as_json)
    with progress.shown_by(console.task):
        KnowledgeGraph.restore(file, store)
        with KnowledgeGraph(store) as graph:
            graph.prepare()
            console.result({"revision": graph.revision}, f"Restored {store} at revision {graph.revision}.")
