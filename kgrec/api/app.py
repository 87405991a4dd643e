"""The web application."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kgrec.api import linked_data, pages, reconcile, sparql
from kgrec.api.access import LOOPBACK_ORIGINS, Access, Guard
from kgrec.api.graphql.endpoint import graphql
from kgrec.api.monitoring import Monitor
from kgrec.api.responses import Refusal, error_response
from kgrec.graph import KnowledgeGraph
from kgrec.model.errors import KgrecError


def create_app(graph: KnowledgeGraph, access: Access = Access()) -> Starlette:
    monitor = Monitor(graph)
    app = Starlette(
        routes=[
            Route("/graphql", graphql, methods=["GET", "POST"]),
            *sparql.routes,
            *reconcile.routes,
            *monitor.routes,
            *pages.routes,
            *linked_data.routes,
            linked_data.last_route,
        ],
        middleware=[
            Middleware(monitor.middleware),
            Middleware(
                CORSMiddleware,
                allow_origins=access.origins,
                allow_origin_regex=LOOPBACK_ORIGINS,
                allow_methods=["GET", "POST"],
                allow_headers=["*"],
            ),
            Middleware(pages.lead_browsers),
            Middleware(Guard, access),
            Middleware(monitor.at_least),
        ],
        exception_handlers=dict.fromkeys((Refusal, KgrecError, HTTPException, Exception), _failure),
    )
    app.state.graph = graph
    return app


async def _failure(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        code = "NOT_FOUND" if error.status_code == 404 else "INVALID_INPUT"
        error = Refusal(error.status_code, code, f"{error.detail}.", **(error.headers or {}))
    elif not isinstance(error, Refusal | KgrecError):  # Starlette raises it again, for the server to log.
        error = Refusal(500, "INTERNAL_ERROR", "Something went wrong on the server. Its log says what.")
    return error_response(error)
