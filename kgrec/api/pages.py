"""The web pages. They hold no data: their scripts, in static/, ask GraphQL for it."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from string import Template

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

_FOLDER = Path(__file__).with_name("static")
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_EDITORS = {"/graphql": "graphiql", "/sparql": "yasgui"}


@dataclass(frozen=True)
class _Borrowed:
    """A file of an npm package, as the CDN serves it."""

    path: str
    sha384: str

    @property
    def url(self) -> str:
        return f"https://cdn.jsdelivr.net/npm/{self.path}"

    @property
    def tag(self) -> str:
        checked = f'integrity="sha384-{self.sha384}" crossorigin="anonymous"'
        if self.path.endswith(".css"):
            return f'<link rel="stylesheet" href="{self.url}" {checked}>'
        return f'<script defer src="{self.url}" {checked}></script>'


@dataclass(frozen=True)
class _Page:
    """`module` names the script in static/ that fills it."""

    path: str
    title: str
    module: str
    borrowed: tuple[_Borrowed, ...] = ()


_GRAPHIQL = (
    _Borrowed(
        "react@18.3.1/umd/react.production.min.js",
        "DGyLxAyjq0f9SPpVevD6IgztCFlnMF6oW/XQGmfe+IsZ8TqEiDrcHkMLKI6fiB/Z",
    ),
    _Borrowed(
        "react-dom@18.3.1/umd/react-dom.production.min.js",
        "gTGxhz21lVGYNMcdJOyq01Edg0jhn/c22nsx0kyqP0TxaV5WVdsSH1fSDUf5YJj1",
    ),
    _Borrowed(
        "graphiql@4.1.2/dist/index.umd.js", "9XdHu7ajgGJziD4J1zNBKQ842Q/+zZfDv+ib1eMhZWBH6hPAs806x+Jbcf0yNO6B"
    ),
    _Borrowed(
        "graphiql@4.1.2/dist/style.css", "1el1QShFBnnXTx9x/Cprg82hZWKt0ry29OAYIXt05swbi0KcZDFoj0CWguMpopJr"
    ),
)
_YASGUI = (
    _Borrowed(
        "@zazuko/yasgui@4.6.2/build/yasgui.min.js",
        "PHnh6NwOkxapuqrOSGWoU3gL5yzpM3UyH8b61pBZa2CGVBIx3zaMRua0OjVzxTE5",
    ),
    _Borrowed(
        "@zazuko/yasgui@4.6.2/build/yasgui.min.css",
        "XrXS+j7Q5QPO5/8oDm3teEl9OpxieOPoG+28Qw1GpFjZcEGvZw++uYGBsSy/E3df",
    ),
)
_PAGES = (
    _Page("/", "Form", "form"),
    _Page("/annotate", "Annotate", "annotate"),
    _Page("/terms", "Terms", "terms"),
    _Page("/graphiql", "GraphQL", "graphiql", _GRAPHIQL),
    _Page("/yasgui", "SPARQL", "yasgui", _YASGUI),
)


def _html(page: _Page) -> str:
    """Addresses are relative, so that the pages work behind a proxy's path prefix."""
    links = (
        f'<a href=".{each.path}" aria-current="{"page" if each is page else "false"}">{each.title}</a>'
        for each in _PAGES
    )
    return Template((_FOLDER / "page.html").read_text("utf-8")).substitute(
        title=page.title,
        module=page.module,
        links="".join(links),
        borrowed="".join(file.tag for file in page.borrowed),
    )


def _policy(borrowed: tuple[_Borrowed, ...] = ()) -> str:
    """Our own scripts may not even parse text as markup. The editors need to, and style elements inline."""
    sources = " ".join(["'self'", *(file.url for file in borrowed)])
    if borrowed:
        rest = f"style-src {sources} 'unsafe-inline'; img-src 'self' data:; font-src data:"
    else:
        rest = "style-src 'self'; img-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'"
    return f"{_POLICY}; script-src {sources}; {rest}"


def _route(path: str, text: str, media_type: str, policy: str) -> Route:
    headers = {
        "Content-Security-Policy": policy,
        "X-Frame-Options": "DENY",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "same-origin",
        "Cache-Control": "no-cache",
        "Vary": "Origin",
        "ETag": f'"{sha256((text + policy).encode()).hexdigest()[:32]}"',
    }

    async def send(request: Request) -> Response:
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Response(status_code=304, headers=headers)
        return Response(text, headers=headers, media_type=media_type)

    return Route(path, send)


routes = [
    *(_route(page.path, _html(page), "text/html", _policy(page.borrowed)) for page in _PAGES),
    *(
        _route(f"/static/{file.name}", file.read_text("utf-8"), _MEDIA_TYPES[file.suffix], _policy())
        for file in _FOLDER.iterdir()
        if file.suffix in _MEDIA_TYPES
    ),
]
_PATHS = frozenset(route.path for route in routes)


def is_page(scope: Scope) -> bool:
    """Whether a request is for a page or one of its files."""
    return scope["method"] in ("GET", "HEAD") and scope["path"] in _PATHS


def lead_browsers(app: ASGIApp) -> ASGIApp:
    """Leads someone who opens an endpoint's bare address in a browser to its editor."""

    async def lead(scope: Scope, receive: Receive, send: Send) -> None:
        is_bare = scope.get("method") == "GET" and scope["path"] in _EDITORS and not scope["query_string"]
        is_led = is_bare and Headers(scope=scope).get("sec-fetch-dest") == "document"
        await (RedirectResponse(_EDITORS[scope["path"]], 303) if is_led else app)(scope, receive, send)

    return lead
