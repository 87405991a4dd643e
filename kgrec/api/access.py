"""Who may ask what.

Without a token the server trusts this machine, so it must make sure that a request comes from a program
here, and not from another site's page in the user's browser.
"""

import hmac
import ipaddress
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from kgrec.api.pages import is_page
from kgrec.api.responses import Refusal, error_response
from kgrec.model.errors import InvalidInput

MIN_TOKEN = 8
LOOPBACK_ORIGINS = r"https?://(([a-z0-9-]+\.)*localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?"
_FORWARDED = ("forwarded", "x-forwarded-for")


@lru_cache(maxsize=256)
def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost" or host.endswith(".localhost")


@dataclass(frozen=True)
class Access:
    """With a `token`, all data needs it, except that `public` opens reads. `origins` may use CORS."""

    host: str = "127.0.0.1"
    token: str | None = None
    public: bool = False
    origins: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.token and not is_loopback(self.host):
            raise InvalidInput(
                f"Other machines can reach {self.host!r}, so the server needs a token. Set KGREC_TOKEN or --token."
            )
        if not self.token and self.public:
            raise InvalidInput("--public keeps writes behind a token. Set KGREC_TOKEN or --token.")
        if not self.token and "*" in self.origins:
            raise InvalidInput(
                "Any site could write to the store with --allow-origin '*'. Name the sites, or set a token."
            )
        if self.token and (
            len(self.token) < MIN_TOKEN or not (self.token.isascii() and self.token.isprintable())
        ):
            raise InvalidInput(
                f"A token needs {MIN_TOKEN} or more ASCII characters. `openssl rand -hex 16` makes one."
            )
        for origin in self.origins:
            parts = urlsplit(origin)
            if origin != "*" and (not parts.netloc or origin != f"{parts.scheme}://{parts.netloc}".lower()):
                raise InvalidInput(
                    f"{origin!r} is not an origin. Give one like https://example.org, without a path."
                )

    def admit(self, headers: Headers) -> bool:
        """Whether a request may write and spend. Raises if it may not even read."""
        if not self.token:
            self._check_is_local(headers)
            return True
        scheme, _, credentials = headers.get("authorization", "").partition(" ")
        if not scheme:
            if self.public:
                return False
            raise Refusal(401, "UNAUTHORIZED", "Send the server's token as `Authorization: Bearer TOKEN`.")
        offered = credentials.strip().encode("latin-1")
        if (
            scheme.lower() == "basic"
        ):  # For SPARQL clients and browsers: any user, with the token as password.
            self._check_origin(headers)  # Browsers attach this kind by themselves.
            with suppress(ValueError):
                offered = b64decode(offered).partition(b":")[2]
        if not hmac.compare_digest(offered, self.token.encode()):
            raise Refusal(401, "UNAUTHORIZED", "That is not the server's token.")
        return True

    def _check_is_local(self, headers: Headers) -> None:
        if not is_loopback(_hostname(f"//{headers.get('host', '')}")) or any(
            name in headers for name in _FORWARDED
        ):
            raise Refusal(
                403, "FORBIDDEN", "Without a token, this server answers only localhost, and no proxy."
            )
        self._check_origin(headers)

    def _check_origin(self, headers: Headers) -> None:
        origin = headers.get("origin")
        if origin is None:  # Images, scripts and frames are requested without one.
            foreign = (
                headers.get("sec-fetch-site") == "cross-site" and headers.get("sec-fetch-dest") != "document"
            )
        else:
            own = origin.partition("://")[2] == headers.get("host")
            foreign = not (own or origin in self.origins or is_loopback(_hostname(origin)))
        if foreign:
            raise Refusal(
                403, "FORBIDDEN", "Pages from that site may not use this server. --allow-origin lets them."
            )


@lru_cache(maxsize=256)
def _hostname(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        return "" if "@" in parts.netloc else parts.hostname or ""
    return ""


class Guard:
    """Refuses a request, or tells the endpoints by `request.state.trusted` how far to trust it.

    The pages hold no data, and must load before they can ask for the token.
    """

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and not (self._access.token and is_page(scope)):
            try:
                scope.setdefault("state", {})["trusted"] = self._access.admit(Headers(scope=scope))
            except Refusal as refusal:
                return await error_response(refusal)(scope, receive, send)
        return await self._app(scope, receive, send)
