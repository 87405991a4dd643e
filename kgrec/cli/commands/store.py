"""The store as a whole."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kgrec.cli.console import Console, table
from kgrec.cli.groups import kgrec
from kgrec.cli.running import on_store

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
    console.result(
        {
            "store": str(graph.store.folder.path),
            "base_iri": graph.journal.iris.base,
            "revision": graph.revision,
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
    )
