"""Giving a command its store: opened here, or through the server that already has it open."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kgrec.cli import channel
from kgrec.cli.console import Console, Emit, Terminal
from kgrec.model import progress
from kgrec.model.errors import KgrecError, StoreInUse
from kgrec.store.remote.address import ENGINES, Remote, locate

if TYPE_CHECKING:
    from kgrec.graph import KnowledgeGraph

Action = Callable[..., None]
PATIENCE = 120  # Seconds to wait for another command to finish with the store.
_actions: dict[str, Action] = {}


_REMOTE_OPTIONS: dict[str, dict[str, Any]] = {
    "update": {"metavar": "URL", "help": "The update endpoint, if not where the engine has it."},
    "graphs": {"metavar": "URL", "help": "The Graph Store endpoint, if not where the engine has it."},
    "user": {"help": "For Basic or Digest authentication."},
    "password": {"help": "The user's password."},
    "token": {"help": "A bearer token for the store."},
    "engine": {"type": click.Choice(ENGINES), "help": "If a proxy hides the store's Server header."},
    "timeout": {
        "type": click.FloatRange(0, 86_400, min_open=True),
        "metavar": "SECONDS",
        "help": "For one request to the store.  [default: 30]",
    },
    "copy": {"metavar": "DIR", "help": "For local copies of the store.  [default: ~/.cache/kgrec/stores]"},
}


def store_options(hidden: bool = True) -> Callable[[Action], Action]:
    """Gives a command `store`, a Path or a Remote. `kgrec serve --help` shows the options of the second."""

    def decorate(command: Action) -> Action:
        @wraps(command)
        def located(store: str, **parameters: Any) -> None:
            given = {name: value for name in _REMOTE_OPTIONS if (value := parameters.pop(f"store_{name}"))}
            found = locate(store)
            address = found.expanduser().absolute() if isinstance(found, Path) else replace(found, **given)
            command(store=address, **parameters)

        for name, settings in reversed(_REMOTE_OPTIONS.items()):
            variable = f"KGREC_STORE_{name.upper()}"
            click.option(f"--store-{name}", envvar=variable, show_envvar=True, hidden=hidden, **settings)(
                located
            )
        return click.option(
            "--store",
            envvar="KGREC_STORE",
            default="kgrec-data",
            metavar="DIR|URL",
            show_default=True,
            show_envvar=True,
            help="The store's folder, or the query endpoint of a SPARQL server.",
        )(located)

    return decorate


def socket_folder(store: Path | Remote) -> Path:
    return store if isinstance(store, Path) else store.folder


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
        def command(
            store: Path | Remote, as_json: bool, base_iri: str | None = None, **parameters: Any
        ) -> None:
            request = {"action": name, "as_json": as_json, "base_iri": base_iri, "parameters": parameters}
            _dispatch(store, request, creates)

        return store_options()(json_option(base_option(command) if creates else command))

    return decorate


def perform(graph: KnowledgeGraph, request: channel.Request, emit: Emit) -> None:
    if request["action"] not in _actions:
        raise KgrecError("The server that has the store open is another version of kgrec. Restart it.")
    graph.journal.check_base(request["base_iri"])
    console = Console(emit, request["as_json"])
    with progress.shown_by(console.task):
        _actions[request["action"]](graph, console, **request["parameters"])


def _dispatch(store: Path | Remote, request: channel.Request, creates: bool) -> None:
    terminal = Terminal()
    deadline = None
    while not channel.send(socket_folder(store), request, terminal):
        from kgrec.graph import KnowledgeGraph

        try:
            with progress.shown_by(Console(terminal, as_json=False).task):
                graph = KnowledgeGraph(store, create=creates, base_iri=request["base_iri"])
        except StoreInUse as error:
            if deadline is None:
                terminal("note", f"{error} Waiting for it…")
                deadline = time.monotonic() + PATIENCE
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)
        else:
            with graph:
                if graph.remote:
                    from kgrec.store.remote.lease import COMMAND

                    graph.remote.introduce(COMMAND, PATIENCE)
                return perform(graph, request, terminal)
    return None
