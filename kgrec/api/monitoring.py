"""Health, Prometheus metrics, and waiting for a revision."""

import asyncio
from functools import cache
from time import perf_counter

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgrec.api.responses import Refusal, error_response, json_response
from kgrec.graph import KnowledgeGraph

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5, 30)
_MIN_REVISION = b"kgrec-min-revision"
_WAIT = 5  # Seconds that a request may wait for its revision.


class Monitor:
    def __init__(self, graph: KnowledgeGraph) -> None:
        self.routes = [Route("/health", self._health), Route("/metrics", self._metrics)]
        self._graph = graph
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        requests = Histogram(
            "kgrec_request_seconds",
            "Time to answer a request.",
            ["endpoint", "status"],
            buckets=_BUCKETS,
            registry=registry,
        )
        self._timer = cache(requests.labels)
        Gauge("kgrec_revision", "The store's revision.", registry=registry).set_function(
            lambda: graph.revision
        )
        if remote := graph.remote:
            up = Gauge("kgrec_store_up", "Whether the remote store is being followed.", registry=registry)
            up.set_function(lambda: remote.problem is None)
        self._records = Gauge("kgrec_records", "Records in a template.", ["template"], registry=registry)
        self._terms = Gauge("kgrec_terms", "An ontology's own terms.", ["ontology"], registry=registry)

    def middleware(self, app: ASGIApp) -> ASGIApp:
        async def timed(scope: Scope, receive: Receive, send: Send) -> None:
            start, status = perf_counter(), 500

            async def noting_status(message: Message) -> None:
                nonlocal status
                status = message.get("status", status)
                await send(message)

            try:
                await app(scope, receive, noting_status)
            finally:
                if scope["type"] == "http":
                    self._timer(getattr(scope.get("route"), "path", "none"), status).observe(
                        perf_counter() - start
                    )

        return timed

    def at_least(self, app: ASGIApp) -> ASGIApp:
        """Holds a request with `Kgrec-Min-Revision` until the answer will reflect that revision."""

        async def waiting(scope: Scope, receive: Receive, send: Send) -> None:
            for name, value in scope.get("headers", ()):
                if name == _MIN_REVISION and (refusal := await self._wait_for(value)):
                    return await error_response(refusal)(scope, receive, send)
            return await app(scope, receive, send)

        return waiting

    async def _wait_for(self, wanted: bytes) -> Refusal | None:
        if not (wanted.isdigit() and len(wanted) < 19):
            return Refusal(400, "INVALID_INPUT", "Kgrec-Min-Revision must be a revision's number.")
        deadline = perf_counter() + _WAIT
        while (revision := self._revision()) < int(wanted):
            if perf_counter() > deadline or not self._graph.remote:
                message = f"This server is at revision {revision}, not yet at {int(wanted)}."
                return Refusal(503, "UNAVAILABLE", message, Retry_After="1")
            await asyncio.sleep(0.01)
        return None

    def _revision(self) -> int:
        return self._graph.remote.answered if self._graph.remote else self._graph.revision

    async def _health(self, _: Request) -> Response:
        health = {"status": "ok", "revision": self._revision()}
        if remote := self._graph.remote:
            health["role"] = "replica" if remote.replica else "writer"
            if problem := remote.problem:
                return json_response(health | {"status": "unavailable", "message": problem}, 503)
        return json_response(health)

    def _metrics(self, _: Request) -> Response:
        self._records.clear()
        self._terms.clear()
        for name in self._graph.tables.names():
            self._records.labels(name).set(self._graph.records.count(name))
        for ontology in self._graph.ontologies.all():
            self._terms.labels(ontology.name).set(ontology.term_count)
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)
