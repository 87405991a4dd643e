"""Reading request bodies within a limit, and answering errors in one way."""

import logging

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from kgrec.model.errors import KgrecError

_log = logging.getLogger(__name__)

MAX_BODY = 8 << 20
_STATUS = {
    "NOT_FOUND": 404,
    "UNAUTHORIZED": 401,
    "NOT_ACCEPTABLE": 406,
    "CONFLICT": 409,
    "TIMED_OUT": 504,
    "UNAVAILABLE": 503,
    "STORE_ERROR": 503,
}


class Refusal(Exception):
    """An error of HTTP's own, or one of kgrec's with a particular status."""

    def __init__(self, status: int, code: str, message: str, **headers: str) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.headers = {name.replace("_", "-"): value for name, value in headers.items()}


def json_response(content: object, status: int = 200, media_type: str = "application/json") -> Response:
    return Response(msgspec.json.encode(content), status, media_type=f"{media_type}; charset=utf-8")


def error_response(error: Refusal | KgrecError) -> Response:
    """Every endpoint's errors have GraphQL's shape."""
    status = error.status if isinstance(error, Refusal) else _STATUS.get(error.code, 400)
    response = json_response(
        {"errors": [{"message": public_message(error), "extensions": {"code": error.code}}]}, status
    )
    if isinstance(error, Refusal):
        response.headers.update(error.headers)
    if status == 401:
        response.headers["WWW-Authenticate"] = 'Bearer, Basic realm="kgrec"'
    return response


def public_message(error: Refusal | KgrecError) -> str:
    """The store's errors name the server's files, so only its log gets them."""
    if error.code == "STORE_ERROR":
        _log.error("%s", error)
        return "The store could not be read or written, perhaps for lack of disk space. The server's log says why."
    return str(error).encode(errors="replace").decode()


async def read_body(request: Request, limit: int = MAX_BODY) -> bytes:
    too_large = Refusal(413, "LIMIT_EXCEEDED", f"The request's body is over the limit of {limit:,} bytes.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)


def content_type(request: Request) -> str:
    """The body's media type. It must be in UTF-8."""
    media, *parameters = (part.strip() for part in request.headers.get("content-type", "").lower().split(";"))
    for parameter in parameters:
        if parameter.startswith("charset=") and parameter[8:].strip('"') not in ("utf-8", "utf8"):
            raise Refusal(415, "INVALID_INPUT", "The request's body must be in UTF-8.")
    return media
