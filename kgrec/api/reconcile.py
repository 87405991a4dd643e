"""A Reconciliation API 0.2 service for each ontology, as OpenRefine uses it."""

from html import escape
from importlib.metadata import version
from urllib.parse import parse_qs

import msgspec
from anyio import CapacityLimiter, to_thread
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from kgrec.api.rdf_responses import site
from kgrec.api.reconcile_matching import ANY_TERM, Json, Query, Reconciler, entity, scope_of
from kgrec.api.responses import Refusal, content_type, json_response, read_body
from kgrec.graph import KnowledgeGraph
from kgrec.model.errors import InvalidInput, NotFound
from kgrec.model.limits import MAX_LIST
from kgrec.model.terms import IS_A_OR_PART_OF, Scope, Term
from kgrec.model.vocabulary import OWL
from kgrec.terms.index import TermIndex

BATCH_SIZE = 100
MAX_BATCH = MAX_LIST
_MAX_BODY = 2 << 20
_SUGGESTIONS, _SYNONYMS_SHOWN = 10, 8
_SEARCHED = 200  # The same for every cursor, since a deeper search may rank differently.
_THREADS = CapacityLimiter(4)  # Batches that wait for a model's vectors leave the other threads free.
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
    "X-Content-Type-Options": "nosniff",
}
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{name}</title>
<style>body {{ font: 13px/1.4 system-ui, sans-serif; margin: 8px }} p {{ margin: 0 0 4px }}</style>
<p><b>{name}</b> <code>{id}</code></p>
{details}</html>
"""


async def service(request: Request) -> Response:
    """The manifest, or the results of the batch in `queries`."""
    graph, ontology = _served(request)
    sent = request.query_params.get("queries")
    if request.method == "POST":
        if content_type(request) not in ("application/x-www-form-urlencoded", ""):
            raise Refusal(415, "INVALID_INPUT", "Send a URL-encoded form with the batch in `queries`.")
        sent = _form_field(await read_body(request, _MAX_BODY)) or sent or ""
    if sent is None:
        return json_response(_manifest(request, graph, ontology))
    try:
        queries = msgspec.json.decode(sent, type=dict[str, Query])
    except (msgspec.DecodeError, RecursionError) as error:
        raise InvalidInput(f"`queries` must be a JSON object of queries. {error}.") from None
    if len(queries) > MAX_BATCH:
        raise Refusal(413, "LIMIT_EXCEEDED", f"{len(queries):,} queries is over the limit of {MAX_BATCH:,}.")
    state = request.app.state
    if not hasattr(state, "reconciler"):
        state.reconciler = Reconciler(graph)
    return json_response(
        await to_thread.run_sync(state.reconciler.results, ontology, queries, limiter=_THREADS)
    )


def suggest_entity(request: Request) -> Response:
    graph, ontology = _served(request)
    scope = scope_of(graph.terms, ontology, request.query_params.getlist("type"))
    return _suggestions(request, graph.terms, scope, branches=False)


def suggest_type(request: Request) -> Response:
    graph, ontology = _served(request)
    return _suggestions(request, graph.terms, Scope((ontology,)), branches=True)


def preview(request: Request) -> Response:
    terms = _served(request)[0].terms
    term = terms.at(terms.require(request.query_params.get("id", "")))
    details = {
        "": term.definition,
        "Obsolete": term.obsolete and (_names(terms.replaced_by(term.iri), "use ") or "no replacement"),
        "Synonyms": "; ".join(synonym.text for synonym in terms.synonyms(term.iri)[:_SYNONYMS_SHOWN]),
        "Kind of": _names(terms.parents(term.iri)),
    }
    paragraphs = (
        f"<p>{name and f'<i>{name}:</i> '}{escape(text)}</p>\n" for name, text in details.items() if text
    )
    page = _PAGE.format(name=escape(term.label or term.id), id=escape(term.id), details="".join(paragraphs))
    return HTMLResponse(page, headers=_PAGE_HEADERS)


def _served(request: Request) -> tuple[KnowledgeGraph, str]:
    graph, ontology = request.app.state.graph, request.path_params["ontology"]
    if "callback" in request.query_params:
        raise InvalidInput("JSONP is not offered. Use CORS, as OpenRefine does from version 3.3.")
    if ontology not in graph.terms.ontologies:
        raise NotFound.among("ontology", ontology, graph.terms.ontologies)
    return graph, ontology


def _form_field(body: bytes) -> str | None:
    try:
        return parse_qs(body.decode(), errors="strict").get("queries", [""])[0]
    except UnicodeDecodeError:
        raise InvalidInput("The form must be in UTF-8.") from None


def _manifest(request: Request, graph: KnowledgeGraph, ontology: str) -> Json:
    url = f"{site(request).removesuffix('/')}/reconcile/{ontology}"
    page = f"{url}/preview?id={{{{id}}}}"
    return {
        "versions": ["0.2"],
        "name": f"{ontology} (kgrec)",
        "serviceVersion": version("kgrec"),
        "identifierSpace": f"{graph.journal.iris.base}describe?id=",
        "schemaSpace": f"{OWL.base}Class",
        "defaultTypes": [ANY_TERM],
        "batchSize": BATCH_SIZE,
        "view": {"url": page},
        "preview": {"url": page, "width": 420, "height": 160},
        "suggest": {
            kind: {"service_url": url, "service_path": f"/suggest/{kind}"} for kind in ("entity", "type")
        },
    }


def _suggestions(request: Request, terms: TermIndex, scope: Scope, branches: bool) -> Response:
    prefix, cursor = request.query_params.get("prefix"), request.query_params.get("cursor") or "0"
    if prefix is None or not (cursor.isascii() and cursor.isdigit() and len(cursor) < 10):
        raise InvalidInput("Give `prefix`, and as `cursor` only a number of suggestions to skip.")
    end = int(cursor) + _SUGGESTIONS
    found = [match.term for match in terms.search(prefix, scope, _SEARCHED)]
    if branches:
        found = [term for term in found if terms.hierarchy.children(terms.require(term.iri), IS_A_OR_PART_OF)]
    return json_response({"result": [entity(term) for term in found[int(cursor) : end]]})


def _names(terms: list[Term], start: str = "") -> str:
    return "; ".join(f"{start}{term.label or term.id}" for term in terms)


routes = [
    Route("/reconcile/{ontology}", service, methods=["GET", "POST"]),
    Route("/reconcile/{ontology}/", service, methods=["GET", "POST"]),
    Route("/reconcile/{ontology}/suggest/entity", suggest_entity),
    Route("/reconcile/{ontology}/suggest/type", suggest_type),
    Route("/reconcile/{ontology}/preview", preview),
]
