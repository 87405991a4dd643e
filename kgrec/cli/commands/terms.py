"""Ontologies and terms."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from kgrec.cli.console import Console, counted, table
from kgrec.cli.groups import kgrec, load, remove
from kgrec.cli.parameters import FileOrText, scope_of, scope_options
from kgrec.cli.running import on_store
from kgrec.model.errors import InvalidFile
from kgrec.model.terms import IS_A, IS_A_OR_PART_OF, Term

if TYPE_CHECKING:
    from kgrec.graph import KnowledgeGraph


@load.command("ontology")
@click.argument("source", type=FileOrText(), metavar="FILE|URL|OBO-ID")
@click.option("--name", help="Its name in the store.  [default: the file's stem]")
@on_store(creates=True)
def load_ontology(graph: KnowledgeGraph, console: Console, source: Path | str, name: str | None) -> None:
    """Load OBO, OWL, SKOS or OBO Graphs JSON, in place of any ontology of that name."""
    if isinstance(source, str) and "://" not in source and not source.replace("_", "").isalnum():
        raise InvalidFile.at(source, None, "there is no such file.")
    loaded = graph.load_ontology(source, name)
    console.warn(loaded.warnings)
    before = f", in place of {loaded.replaced.term_count:,}" if loaded.replaced else ""
    verb = "Loaded" if loaded.changed else "Already loaded"
    console.result(
        loaded, f"{verb} {loaded.ontology.name}: {counted(loaded.ontology.term_count, 'term')}{before}."
    )


@remove.command("ontology")
@click.argument("name")
@on_store()
def remove_ontology(graph: KnowledgeGraph, console: Console, name: str) -> None:
    """Remove an ontology. Values that were linked to its terms by name become plain text again."""
    console.result({"revision": graph.ontologies.remove(name)}, f"Removed the ontology {name}.")


@kgrec.command()
@click.argument("text")
@scope_options
@click.option("--limit", default=10, show_default=True, help="How many terms to show.")
@on_store()
def search(
    graph: KnowledgeGraph, console: Console, text: str, ontologies: list[str], under: list[str], limit: int
) -> None:
    """Find terms by name or synonym."""
    matches = graph.terms.search(text, scope_of(ontologies, under), limit)
    rows = [
        (m.term.id, m.term.label, m.score, m.scope and f"{m.matched} ({m.scope.lower()})") for m in matches
    ]
    console.result(matches, *table(("term", "label", "score", "synonym"), rows))


@kgrec.command()
@click.argument("id")
@click.option("--language", help="The language of the label.")
@click.option("--part-of", is_flag=True, help="Follow part_of as well as is_a.")
@on_store()
def term(graph: KnowledgeGraph, console: Console, id: str, language: str | None, part_of: bool) -> None:
    """Show a term with its synonyms and its place in the hierarchy."""
    terms, relations = graph.terms, IS_A_OR_PART_OF if part_of else IS_A
    found = terms.at(terms.require(id))
    label, synonyms, xrefs = terms.label(id, language), terms.synonyms(id), terms.xrefs(id)
    related: dict[str, list[Term]] = {
        "replaced_by": terms.replaced_by(id),
        "parents": terms.parents(id, relations),
        "children": terms.children(id, relations),
    }
    rows = [
        ("ontology", found.ontology),
        ("definition", found.definition),
        ("obsolete", found.obsolete and "yes"),
    ]
    rows += [(f"{synonym.scope.lower()} synonym", synonym.text) for synonym in synonyms]
    rows += [("xrefs", ", ".join(xrefs))]
    rows += [
        (name.replace("_", " "), f"{t.id} {t.label or ''}") for name, each in related.items() for t in each
    ]
    console.result(
        {"term": found, "label": label, "synonyms": synonyms, "xrefs": xrefs, **related},
        *table((found.id, label or ""), [row for row in rows if row[1]], empty=f"{found.id}  {label or ''}"),
    )
