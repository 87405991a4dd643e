"""Templates and records."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kgrec.cli.console import Console, counted
from kgrec.cli.groups import kgrec, load, remove
from kgrec.cli.parameters import InputFile, pairs, read_options
from kgrec.cli.running import on_store
from kgrec.formats.records.options import ReadOptions
from kgrec.model.errors import InvalidInput
from kgrec.model.records import Binding, Option

if TYPE_CHECKING:
    from kgrec.graph import KnowledgeGraph

_BINDING = "FIELD=ONTOLOGY|TERM"
_allow_option = click.option(
    "--allow", multiple=True, metavar="FIELD=VALUE", help="Add a value to the list that a field is bound to."
)


@load.command("records")
@click.argument("files", type=InputFile(), nargs=-1, required=True)
@click.option(
    "--template", required=True, metavar="NAME", help="The template to add to, or to make from the columns."
)
@click.option(
    "--bind", multiple=True, metavar=_BINDING, help="Bind a field to an ontology, or to a term's branch."
)
@_allow_option
@click.option(
    "--split", multiple=True, metavar="FIELD=SEPARATOR", help="A cell of this field holds several values."
)
@click.option("--local-ids", is_flag=True, help="Each study numbers its own samples; store IDs as STUDY:ID.")
@click.option("--global-ids", is_flag=True, help="An ID means one sample, even if its study has changed.")
@read_options
@on_store(creates=True)
def load_records(
    graph: KnowledgeGraph,
    console: Console,
    files: list[Path],
    template: str,
    bind: list[str],
    allow: list[str],
    split: list[str],
    local_ids: bool,
    global_ids: bool,
    **options: Any,
) -> None:
    """Load records from tables or repository downloads.

    A row whose ID is already stored updates that record in the file's columns. Loading a file again
    changes nothing.
    """
    separators = dict(pairs(split, "FIELD=SEPARATOR"))
    loaded = graph.load_records(
        files,
        template,
        ReadOptions(**options),
        _bindings(bind, allow),
        separators,
        local_ids=local_ids,
        global_ids=global_ids,
    )
    console.warn(loaded.warnings)
    console.result(
        loaded,
        f"{'The new template ' * loaded.is_new}{template}: {counted(loaded.added, 'record')} added, "
        f"{loaded.updated:,} updated, {loaded.unchanged:,} unchanged.",
        *_links(loaded.linked),
    )


@load.command("template")
@click.argument("file", type=InputFile())
@click.option("--name", help="Its name in the store.  [default: the one in the file]")
@on_store(creates=True)
def load_template(graph: KnowledgeGraph, console: Console, file: Path, name: str | None) -> None:
    """Load a CEDAR template."""
    change = graph.templates.load(file, name)
    console.warn(change.warnings)
    console.result(change, f"Loaded {change.template.name}: {counted(len(change.template.fields), 'field')}.")


@kgrec.command()
@click.argument("template")
@click.argument("bindings", nargs=-1, metavar=f"{_BINDING}...")
@_allow_option
@on_store()
def bind(
    graph: KnowledgeGraph, console: Console, template: str, bindings: list[str], allow: list[str]
) -> None:
    """Bind fields to ontologies or branches, and link their values.

    Repeat a field to allow several. This replaces the field's binding, and FIELD= frees it.
    """
    wanted = _bindings(bindings, allow)
    if not wanted:
        raise InvalidInput(f"Say what to bind, as {_BINDING} or with --allow.")
    change = graph.templates.bind(template, wanted)
    console.warn(change.warnings)
    console.result(
        change,
        *(f"{name} is {'bound' if binding else 'free'}." for name, binding in wanted.items()),
        *_links({name: counts for name, counts in change.linked.items() if name in wanted}),
    )


@remove.command("template")
@click.argument("name")
@on_store()
def remove_template(graph: KnowledgeGraph, console: Console, name: str) -> None:
    """Remove a template with all its records."""
    records = counted(graph.records.count(name), "record")
    console.result(
        {"revision": graph.templates.remove(name)}, f"Removed the template {name} and its {records}."
    )


def _links(linked: dict[str, tuple[int, int]]) -> list[str]:
    return [
        f"{name}: {n:,} of {counted(filled, 'value')} linked to a term."
        for name, (n, filled) in linked.items()
    ]


def _bindings(targets: list[str], options: list[str]) -> dict[str, Binding]:
    bindings: dict[str, Binding] = {}
    for field, target in pairs(targets, _BINDING):
        old = bindings.setdefault(field, Binding())
        prefix, _, number = target.rpartition("_")
        if ":" in target or (prefix and number.isdigit() and len(number) > 4):
            bindings[field] = replace(old, under=(*old.under, target))
        elif target:
            bindings[field] = replace(old, ontologies=(*old.ontologies, target))
    for field, value in pairs(options, "FIELD=VALUE"):
        old = bindings.get(field, Binding())
        bindings[field] = replace(old, options=(*old.options, Option(value)))
    return bindings
