"""The SPARQL 1.1 Protocol, for queries."""

from urllib.parse import parse_qs

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kgrec.api.rdf_responses import described, run, sent, site
from kgrec.api.responses import Refusal, content_type, read_body
from kgrec.graph import KnowledgeGraph
from kgrec.model.errors import InvalidInput
from kgrec.rdf import descriptions
from kgrec.rdf.media import READ_ONLY

_FORM, _QUERY, _UPDATE = (
    "application/x-www-form-urlencoded",
    "application/sparql-query",
    "application/sparql-update",
)


async def sparql(request: Request) -> Response:
    graph: KnowledgeGraph = request.app.state.graph
    parameters = await _parameters(request)
    queries = parameters.get("query", [])
    if "update" in parameters:
        raise Refusal(403, "READ_ONLY", READ_ONLY)
    if not parameters and request.method != "POST":
        return described(request, descriptions.service(site(request), graph.journal))
    if len(queries) != 1:
        raise InvalidInput(f"Send one query, not {len(queries)}.")
    default, named = (parameters.get(f"{part}-graph-uri", []) for part in ("default", "named"))
    return sent(request, await run(request, queries[0], default, named))


async def _parameters(request: Request) -> dict[str, list[str]]:
    encoded, direct = request.scope["query_string"], {}
    if request.method == "POST":
        media_type = content_type(request)
        if media_type not in (_FORM, _QUERY, _UPDATE):
            raise Refusal(415, "INVALID_INPUT", f"Send the query as {_QUERY} or {_FORM}.")
        body = await read_body(request)
        if media_type == _FORM:
            encoded += b"&" + body
        else:
            direct = {"query" if media_type == _QUERY else "update": body}
    try:
        parameters = parse_qs(
            encoded.decode(), keep_blank_values=True, errors="strict", max_num_fields=10_000
        )
        for name, text in direct.items():
            parameters.setdefault(name, []).append(text.decode("utf-8-sig"))
    except ValueError as error:
        raise InvalidInput(f"The request can't be read as UTF-8 parameters: {error}.") from None
    return parameters


routes = [Route(path, sparql, methods=["GET", "POST"]) for path in ("/sparql", "/sparql/")]
