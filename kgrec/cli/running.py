"""Giving a command its store: opened here, or through the server that already has it open."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kgrec.cli import channel
from kgrec.cli.console import Console, Emit, Terminal
from kgrec.model import progress
from kgrec.model.errors import InvalidInput, KgrecError, StoreInUse

if TYPE_CHECKING:
    from kgrec.graph import KnowledgeGraph

Action = Callable[..., None]
_PATIENCE = 120  # Seconds to wait for another command to finish with the store.
_actions: dict[str, Action] = {}


def _folder(_: click.Context, __: click.Parameter, store: str) -> Path:
    if "://" in store:
        raise InvalidInput("--store must name a folder.")
    return Path(store).expanduser().absolute()


store_option = click.option(
    "--store",
    envvar="KGREC_STORE",
    default="kgrec-data",
    metavar="DIR",
    callback=_folder,
    show_default=True,
    show_envvar=True,
    help="The store's folder.",
)
base_option = click.option(
    "--base-iri",
    envvar="KGREC_BASE_IRI",
    metavar="URL",
    help="What a new store's IRIs start with.  [default: http://localhost:8000/]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Write the result as JSON.")


def on_store(creates: bool = False) -> Callable[[Action], Action]:
    """Makes a command of `action(graph, console, **parameters)`; put it right above the function.

    The action may run in the server. So its parameters are JSON values or absolute paths, tuples may arrive
    as lists, and it reads no environment variable, prints only through the console and raises KgrecError.
    """

    def decorate(action: Action) -> Action:
        name = f"{action.__module__}:{action.__name__}"
        _actions[name] = action

        @wraps(action)
        def command(store: Path, as_json: bool, base_iri: str | None = None, **parameters: Any) -> None:
            request = {"action": name, "as_json": as_json, "base_iri": base_iri, "parameters": parameters}
            _dispatch(store, request, creates)

        return store_option(json_option(base_option(command) if creates else command))

    return decorate


def perform(graph: KnowledgeGraph, request: channel.Request, emit: Emit) -> None:
    if request["action"] not in _actions:
        raise KgrecError("The server that has the store open is another version of kgrec. Restart it.")
    graph.journal.check_base(request["base_iri"])
    console = Console(emit, request["as_json"])
    with progress.shown_by(console.task):
        _actions[request["action"]](graph, console, **request["parameters"])


def _dispatch(store: Path, request: channel.Request, creates: bool) -> None:
    terminal = Terminal()
    deadline = None
    while not channel.send(store, request, terminal):
        from kgrec.graph import KnowledgeGraph

        try:
            graph = KnowledgeGraph(store, create=creates, base_iri=request["base_iri"])
        except StoreInUse as error:
            if deadline is None:
                terminal("note", f"{error} Waiting for it…")
                deadline = time.monotonic() + _PATIENCE
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)
        else:
            with graph:
                return perform(graph, request, terminal)
    return None
