"""Answering with RDF or query results, in the format that the client likes best."""

import asyncio
import socket
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import rdflib
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from kgrec.api.negotiation import negotiate
from kgrec.api.responses import Refusal
from kgrec.model.errors import NotAcceptable
from kgrec.rdf.descriptions import serialised
from kgrec.rdf.media import GRAPHS, RESULTS
from kgrec.rdf.queries import Queries, Query
from kgrec.rdf.results import Result

T = TypeVar("T")

# Whatever a browser makes of the data, it may run nothing.
DATA_HEADERS = {"Vary": "Accept", "X-Content-Type-Options": "nosniff", "Content-Security-Policy": "sandbox"}
_SENT_AT_ONCE = 1 << 20
_MAX_WAITING = 128
_QUICK = 0.02  # Seconds.
# Queries wait in threads of their own, so that they can't use up the ones that writes need.
_threads = ThreadPoolExecutor(_MAX_WAITING, "sparql")
_waiting = 0


async def in_query_thread(work: Callable[[], T]) -> T:
    global _waiting
    if _waiting >= _MAX_WAITING:
        raise Refusal(503, "UNAVAILABLE", "Too many queries are waiting. Try again shortly.", Retry_After="5")
    _waiting += 1
    try:
        return await asyncio.get_running_loop().run_in_executor(_threads, work)
    finally:
        _waiting -= 1


def site(request: Request) -> str:
    """Where clients reach this server: at the store's base IRI, if a proxy has brought them from there."""
    base: str = request.app.state.graph.journal.iris.base
    proxied = "x-forwarded-for" in request.headers and not base.startswith("http://localhost")
    return base if proxied else str(request.base_url)


def graph_type(request: Request, offered: Sequence[str] = tuple(GRAPHS)) -> str:
    if media_type := negotiate(_accept(request), offered):
        return media_type
    raise NotAcceptable(f"This comes as {', '.join(offered)}.")


def described(request: Request, graph: rdflib.Graph) -> Response:
    media_type = graph_type(request)
    return Response(
        serialised(graph, media_type), media_type=_label(request, media_type), headers=DATA_HEADERS
    )


async def run(request: Request, query: str, default: Sequence[str] = (), named: Sequence[str] = ()) -> Result:
    sparql: Queries = request.app.state.graph.sparql
    accept = _accept(request)
    types = negotiate(accept, RESULTS), negotiate(accept, GRAPHS)
    if not (running := sparql.start_at_once(Query(query, default, named, *types))):
        return await in_query_thread(lambda: sparql(query, default, named, *types))
    try:  # A quick query is spared two changes of thread, which would take longer than it does.
        await _readable(running.socket)
        return running.result() if running.is_answered() else await in_query_thread(running.result)
    finally:
        running.abandon()


async def _readable(socket: socket.socket) -> None:
    loop, woken = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(socket.fileno(), woken.set)
    timer = loop.call_later(_QUICK, woken.set)
    try:
        await woken.wait()
    finally:
        timer.cancel()
        loop.remove_reader(socket.fileno())
        socket.setblocking(True)  # uvloop has turned that off.


def sent(request: Request, result: Result) -> Response:
    media_type = _label(request, result.media_type)
    if result.size <= _SENT_AT_ONCE:
        return Response(result.read(), media_type=media_type, headers=DATA_HEADERS)
    headers = DATA_HEADERS | {"Content-Length": str(result.size)}
    return StreamingResponse(result.chunks(), media_type=media_type, headers=headers)


def _is_browsing(request: Request) -> bool:
    return request.headers.get("sec-fetch-dest") == "document"


def _accept(request: Request) -> str | None:
    return None if _is_browsing(request) else request.headers.get("accept")


def _label(request: Request, media_type: str) -> str:
    """Someone who follows an IRI in a browser wants to read it, not download it."""
    return "text/plain" if _is_browsing(request) else media_type
