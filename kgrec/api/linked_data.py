"""IRIs that resolve, descriptions of the dataset and its vocabulary, and exports."""

from itertools import chain
from urllib.parse import unquote, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from kgrec.api.rdf_responses import DATA_HEADERS, described, graph_type, in_query_thread, run, sent, site
from kgrec.api.responses import Refusal
from kgrec.graph import KnowledgeGraph
from kgrec.model.errors import InvalidInput, NotFound
from kgrec.model.identifiers import segment
from kgrec.rdf import descriptions
from kgrec.rdf.exports import export_format
from kgrec.rdf.media import GRAPHS
from kgrec.store.sparql import query

MAX_EXPORTS = 4
_EXPORT_TYPES = tuple(dict.fromkeys(("application/n-quads", *GRAPHS)))


async def resource(request: Request) -> Response:
    """What the store's base IRI and the request's path name together."""
    base = request.app.state.graph.journal.iris.base
    path = request.scope["raw_path"].decode("latin-1").removeprefix(urlsplit(base).path).removeprefix("/")
    if "/" not in path.removesuffix("/"):
        raise NotFound("There is nothing at this address. Try /graphql, /sparql or /.well-known/void.")
    return await _description(request, base + "/".join(segment(unquote(part)) for part in path.split("/")))


async def describe(request: Request) -> Response:
    """Any term by its CURIE, or anything by its IRI."""
    if not (id := request.query_params.get("id")):
        raise InvalidInput("Say what to describe, as ?id=CURIE or ?id=IRI.")
    return await _description(request, request.app.state.graph.terms.cite(id).iri)


async def _description(request: Request, iri: str) -> Response:
    graph: KnowledgeGraph = request.app.state.graph
    graph_type(request)
    if not await in_query_thread(lambda: graph.sparql(query("is-described", thing=iri)).boolean()):
        raise NotFound(f"The store says nothing about {iri}.")
    return sent(request, await run(request, query("describe", thing=iri)))


async def void(request: Request) -> Response:
    graph: KnowledgeGraph = request.app.state.graph
    return described(
        request, await in_query_thread(lambda: descriptions.void(site(request), graph.journal, graph.sparql))
    )


def vocabulary(request: Request) -> Response:
    return described(request, descriptions.shipped("kgrec"))


def shapes(request: Request) -> Response:
    return described(request, descriptions.shipped("shapes"))


class Export:
    """A failure midway breaks the connection, so that no client takes the part for the whole."""

    def __init__(self) -> None:
        self._running = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        format = export_format(
            request.query_params.get("format") or GRAPHS[graph_type(request, _EXPORT_TYPES)]
        )
        media_type = next(media_type for media_type, suffix in GRAPHS.items() if suffix == format)
        headers = DATA_HEADERS | {"Content-Disposition": f'attachment; filename="kgrec.{format}"'}
        if self._running >= MAX_EXPORTS:
            raise Refusal(
                503, "UNAVAILABLE", f"{MAX_EXPORTS} exports are running. Try again shortly.", Retry_After="30"
            )
        chunks = request.app.state.graph.exports.chunks(format, request.query_params.get("graph"))
        self._running += 1
        try:
            first = await run_in_threadpool(next, chunks, b"")  # Most errors come before it.
            body = () if request.method == "HEAD" else chain([first], chunks)
            await StreamingResponse(body, media_type=media_type, headers=headers)(scope, receive, send)
        finally:
            self._running -= 1
            chunks.close()


routes = [
    Route("/.well-known/void", void),
    Route("/vocabulary", vocabulary),
    Route("/shapes", shapes),
    Route("/describe", describe),
    Route("/export", Export(), methods=["GET"]),
]
last_route = Route("/{path:path}", resource)
