"""GraphQL over HTTP."""

import logging
from functools import lru_cache
from typing import Any

import msgspec
from graphql import (
    ExecutionResult,
    GraphQLError,
    OperationType,
    execute_sync,
    get_operation_ast,
)
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from kgrec.api.graphql.context import MAX_COST, Context, NeedsThread, TooCostly
from kgrec.api.graphql.direct import DirectExecutor
from kgrec.api.graphql.documents import Document, Invalid, prepare
from kgrec.api.graphql.schema import schema
from kgrec.api.negotiation import negotiate
from kgrec.api.responses import Refusal, content_type, json_response, public_message, read_body
from kgrec.graph import KnowledgeGraph
from kgrec.model.errors import KgrecError, LimitExceeded

_log = logging.getLogger(__name__)
_JSON, _GRAPHQL_JSON = "application/json", "application/graphql-response+json"
_SMALL_REQUEST = 8_000  # Bytes. A larger one is parsed in a thread, and not remembered.


class _Operation(msgspec.Struct, rename="camel"):
    query: str
    operation_name: str | None = None
    variables: dict[str, Any] | None = None
    extensions: dict[str, Any] | None = None


async def graphql(request: Request) -> Response:
    media_type = negotiate(request.headers.get("accept"), (_JSON, _GRAPHQL_JSON))
    if media_type is None:
        raise Refusal(406, "INVALID_INPUT", f"Answers come as {_GRAPHQL_JSON} or {_JSON}.")
    content = await _content(request)
    graph, trusted, may_write = request.app.state.graph, request.state.trusted, request.method == "POST"
    try:
        if len(content) > _SMALL_REQUEST:
            raise NeedsThread
        answer = _answer(graph, content, trusted, may_write, on_loop=True)
    except NeedsThread:
        answer = await run_in_threadpool(_answer, graph, content, trusted, may_write, on_loop=False)
    failed = "data" not in answer and media_type == _GRAPHQL_JSON
    return json_response(answer, 400 if failed else 200, media_type)


async def _content(request: Request) -> bytes:
    """The operation as JSON, however it was sent."""
    if request.method == "POST":
        if content_type(request) != _JSON:
            raise Refusal(415, "INVALID_INPUT", f"Send the operation as {_JSON}.")
        return await read_body(request)
    nested = ("variables", "extensions")
    given = request.query_params.items()
    return msgspec.json.encode({name: msgspec.Raw(v) if name in nested else v for name, v in given if v})


def _answer(
    graph: KnowledgeGraph, content: bytes, trusted: bool, may_write: bool, on_loop: bool
) -> dict[str, Any]:
    try:
        operation = msgspec.json.decode(content, type=_Operation)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise Refusal(400, "INVALID_INPUT", f"This is not a GraphQL request: {error}.") from None
    try:
        document = (_remembered if len(operation.query) <= _SMALL_REQUEST else _prepare)(operation.query)
        definition = get_operation_ast(document.node, operation.operation_name)
        writes = definition is not None and definition.operation is OperationType.MUTATION
        context = Context(graph, trusted, document.sizes, on_loop)
        if writes:
            if not may_write:
                raise Refusal(405, "INVALID_INPUT", "Send a mutation by POST.", Allow="POST")
            context.leave_loop()
        return _formatted(_execute(document, operation, context, writes))
    except Invalid as invalid:
        return {"errors": [_error(error) for error in invalid.errors]}
    except LimitExceeded as error:
        return {"errors": [_error(GraphQLError(str(error), original_error=error))]}


def _prepare(source: str) -> Document:
    return prepare(schema, source)


_remembered = lru_cache(maxsize=256)(_prepare)


def _execute(document: Document, operation: _Operation, context: Context, writes: bool) -> ExecutionResult:
    try:
        return execute_sync(
            schema,
            document.node,
            context_value=context,
            variable_values=operation.variables,
            operation_name=operation.operation_name,
            executor_class=DirectExecutor,
        )
    except TooCostly:
        raise LimitExceeded(
            f"The operation costs more than the limit of {MAX_COST:,}, at about one for each field in its answer. "
            + ("The writes that it had made stand." if writes else "Ask for less at once.")
        ) from None


def _formatted(result: ExecutionResult) -> dict[str, Any]:
    if not result.errors:
        return {"data": result.data}
    errors = {"errors": [_error(error) for error in result.errors]}
    return {"data": result.data} | errors if any(error.path for error in result.errors) else errors


def _error(error: GraphQLError) -> dict[str, Any]:
    cause = error.original_error
    if isinstance(cause, KgrecError):
        message, code = public_message(cause), cause.code
    elif error.path is None:
        message, code = error.message[:2_000], "INVALID_INPUT"
    else:
        _log.error("Resolving %s failed.", error.path, exc_info=cause or error)
        message, code = "Something went wrong on the server. Its log says what.", "INTERNAL_ERROR"
    return {**error.formatted, "message": message, "extensions": {"code": code}}
