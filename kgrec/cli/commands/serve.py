"""The server."""

import os
import signal
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from kgrec.cli import channel
from kgrec.cli.console import Console, Terminal
from kgrec.cli.groups import kgrec
from kgrec.cli.running import PATIENCE, base_option, perform, socket_folder, store_options
from kgrec.model import progress
from kgrec.store.remote.address import Remote


@kgrec.command(context_settings={"show_default": True})
@click.option("--demo", is_flag=True, help="Serve made-up data from a temporary store, not yours.")
@click.option(
    "--host", default="127.0.0.1", envvar="KGREC_HOST", help="Any but a loopback address needs a token."
)
@click.option(
    "--port", default=8000, envvar="KGREC_PORT", type=click.IntRange(0, 65535), help="0 picks a free one."
)
@click.option("--token", envvar="KGREC_TOKEN", show_envvar=True, help="The secret that requests must carry.")
@click.option("--public", is_flag=True, help="Allow reads without the token.")
@click.option(
    "--allow-origin", "origins", multiple=True, metavar="URL", help="A site whose pages may call the server."
)
@click.option(
    "--query-timeout",
    default=30.0,
    type=click.FloatRange(0, 86_400, min_open=True),
    metavar="SECONDS",
    help="For one SPARQL query.",
)
@click.option(
    "--query-memory", default=2048, type=click.IntRange(128), metavar="MB", help="For one SPARQL query."
)
@click.option(
    "--query-result", default=512, type=click.IntRange(1), metavar="MB", help="For one SPARQL result."
)
@click.option(
    "--replica",
    is_flag=True,
    envvar="KGREC_REPLICA",
    show_envvar=True,
    help="Only read a remote store, following its writer.",
)
@click.option(
    "--keep-changes",
    default=10_000,
    envvar="KGREC_KEEP_CHANGES",
    type=click.IntRange(10),
    help="The length of the change log. A view or replica that is further behind is rebuilt.",
)
@store_options(hidden=False)
@base_option
def serve(
    demo: bool,
    host: str,
    port: int,
    token: str | None,
    public: bool,
    origins: tuple[str, ...],
    query_timeout: float,
    query_memory: int,
    query_result: int,
    replica: bool,
    keep_changes: int,
    store: Path | Remote,
    base_iri: str | None,
) -> None:
    """Serve GraphQL, SPARQL and linked data over HTTP."""
    from kgrec.api import server
    from kgrec.api.access import Access
    from kgrec.api.app import create_app
    from kgrec.demo import load_demo
    from kgrec.graph import KnowledgeGraph
    from kgrec.rdf.queries import Limits

    access = Access(host, token, public, tuple(origin.removesuffix("/").lower() for origin in origins))
    console = Console(Terminal(), as_json=False)
    with ExitStack() as stack:
        listener = stack.enter_context(server.listen(host, port))
        if demo:
            store = Path(stack.enter_context(TemporaryDirectory(prefix="kgrec-demo-")))
        with progress.shown_by(console.task):
            graph = stack.enter_context(KnowledgeGraph(store, base_iri=base_iri, replica=replica))
            graph.journal.keep = keep_changes
            if graph.remote and not replica:
                graph.remote.introduce("a server", PATIENCE)
                graph.remote.on_stop = partial(os.kill, os.getpid(), signal.SIGTERM)
                graph.remote.claim()
        if demo:
            load_demo(graph)
            console.note(
                f"The demo's records are made up. For other commands to use them: export KGREC_STORE={store}"
            )
        with progress.shown_by(console.task):
            graph.prepare()
        graph.sparql.limits = Limits(query_timeout, query_memory, query_result)
        app = create_app(graph, access)
        if not replica:
            stack.enter_context(channel.serving(socket_folder(store), partial(perform, graph)))
        console.note(f"Serving {server.address(listener)}/graphql")
        server.run(app, listener)
        if graph.remote and graph.remote.stopped:
            raise graph.remote.stopped
