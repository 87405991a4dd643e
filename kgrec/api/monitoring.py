"""Health, and Prometheus metrics."""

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

from kgrec.api.responses import json_response
from kgrec.graph import KnowledgeGraph

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5, 30)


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

    async def _health(self, _: Request) -> Response:
        return json_response({"status": "ok", "revision": self._graph.revision})

    def _metrics(self, _: Request) -> Response:
        self._records.clear()
        self._terms.clear()
        for name in self._graph.tables.names():
            self._records.labels(name).set(self._graph.records.count(name))
        for ontology in self._graph.ontologies.all():
            self._terms.labels(ontology.name).set(ontology.term_count)
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)
