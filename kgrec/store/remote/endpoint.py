"""The SPARQL 1.1 Protocol and the Graph Store, taking no reply on trust."""

import re
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl, urljoin

import httpx
import pyoxigraph as ox

from kgrec.model.errors import Unavailable
from kgrec.store.remote.address import Remote
from kgrec.store.remote.engines import ENGINES, engine_of

T = TypeVar("T")

PAUSES = (0.05, 0.25, 1.0)  # Seconds before each retry.
# Patience, as multiples of the store's timeout: for a sign of life, and for a request about a whole graph.
QUICK, LONG = 0, 20
_AT_LEAST = 3  # Seconds.
_RESULTS, _TRIPLES = "application/sparql-results+json", "application/n-triples"


class Interrupted(Unavailable):
    """No whole reply came. Another try may get one."""


class Unanswered(Interrupted):
    """The server may still be at work on the request, so it is not tried again."""


class Capped(Unavailable):
    """The server left rows out, and said so."""


class Row(NamedTuple):
    graph: Any
    subject: Any
    predicate: Any
    object: Any


def retrying(request: Callable[[], T]) -> T:
    for pause in PAUSES:
        try:
            return request()
        except Unanswered:
            raise
        except Interrupted:
            time.sleep(pause)
    return request()


class Endpoint:
    """Its errors reach clients, so they name neither the server nor the credentials."""

    def __init__(self, remote: Remote) -> None:
        self.remote = remote
        self.engine = ENGINES[remote.engine or "other"]
        self._client = httpx.Client(
            headers={"Authorization": f"Bearer {remote.token}"} if remote.token else {},
            verify=ssl.create_default_context()
            if "https:" in f"{remote.url}{remote.update}{remote.graphs}"
            else True,
            trust_env=False,
            limits=httpx.Limits(keepalive_expiry=2),
        )

    def close(self) -> None:
        self._client.close()

    def select(self, pattern: str, also: str = "", patience: float = 1) -> list[Row]:
        """What a pattern binds ?g, ?s, ?p and ?o to, checked against the server's own count. It is not retried.

        `also` is a pattern whose rows leave ?p unbound, and are not counted.
        """
        parts = (f"SELECT (COUNT(*) AS ?rows) {{ {pattern} }}", pattern, also)
        union = " UNION ".join(f"{{ {part} }}" for part in parts if part)
        solutions = self._solutions(f"SELECT ?g ?s ?p ?o ?rows {{ {union} }}", patience)
        rows = [Row(each["g"], each["s"], each["p"], each["o"]) for each in solutions if each["s"]]
        counted = [each["rows"].value for each in solutions if each["rows"]]
        if counted != [str(sum(row.predicate is not None for row in rows))] or any(
            r.object is None for r in rows
        ):
            raise Interrupted("The store's reply lacks some of its rows.")
        return rows

    def count(self, pattern: str, patience: float = 1) -> int:
        def ask() -> int:
            query = f"SELECT (COUNT(*) AS ?rows) {{ {pattern} }}"
            found = [each["rows"] for each in self._solutions(query, patience)]
            if len(found) != 1 or not (found[0] and found[0].value.isdecimal()):
                raise Interrupted("The store's reply lacks its row.")
            return int(found[0].value)

        return retrying(ask)

    def construct(self, query: str, file: IO[bytes]) -> None:
        """Writes N-Triples in place of the file's content. Only the caller can tell that they are all there."""

        def ask() -> None:
            file.seek(0)
            file.truncate()
            with self._reply("POST", self.remote.url, LONG, _TRIPLES, data={"query": query}) as reply:
                file.writelines(reply.iter_bytes())
            file.seek(0)

        retrying(ask)

    def update(self, update: str, patience: float = 1) -> None:
        """It is not retried."""
        url = self.remote.update or self._beside(self.engine.update)
        with self._reply("POST", url, patience, "*/*", "application/sparql-update", content=update) as reply:
            reply.read()

    def put(self, graph: str, triples: bytes) -> None:
        url = httpx.URL(self.remote.graphs or self._beside(self.engine.graphs)).copy_set_param("graph", graph)

        def send() -> None:
            with self._reply("PUT", url, LONG, "*/*", _TRIPLES, content=triples) as reply:
                reply.read()

        retrying(send)

    def _beside(self, name: str) -> str:
        path, mark, parameters = self.remote.url.partition("?")
        suffix = self.engine.signed_in if self.remote.user else ""
        return urljoin(path.removesuffix("/"), name + suffix) + mark + parameters

    def _solutions(self, query: str, patience: float) -> list[ox.QuerySolution]:
        with self._reply("POST", self.remote.url, patience, _RESULTS, data={"query": query}) as reply:
            content = reply.read()
        try:
            solutions = ox.parse_query_results(content, ox.QueryResultsFormat.JSON)
            if isinstance(solutions, ox.QuerySolutions):
                return list(solutions)
        except (SyntaxError, OSError):
            pass
        raise Interrupted("The store's reply is cut off, or is not from a SPARQL query endpoint.")

    @contextmanager
    def _reply(
        self, method: str, url: str | httpx.URL, patience: float, accept: str, sent: str = "", **body: Any
    ) -> Iterator[httpx.Response]:
        timeout = max(patience * self.remote.timeout, min(self.remote.timeout, _AT_LEAST))
        headers = {"Accept": accept} | ({"Content-Type": sent} if sent else {})
        limits = httpx.Timeout(timeout, connect=min(timeout, _AT_LEAST))
        try:
            for may_sign_in in (self._client.auth is None, False):
                with self._client.stream(method, url, headers=headers, timeout=limits, **body) as reply:
                    if not (may_sign_in and self._sign_in(reply)):
                        self._check(reply)
                        yield reply
                        return
        except httpx.TimeoutException:
            raise Unanswered("The store did not answer in time.") from None
        except (httpx.RequestError, httpx.InvalidURL) as error:
            raise Interrupted(f"The store can't be reached: {self._quoted(str(error))}") from None

    def _sign_in(self, reply: httpx.Response) -> bool:
        """In the way that the server asks for, so that one which wants a digest never sees the password."""
        if reply.status_code != 401 or not self.remote.user:
            return False
        digest = "digest" in reply.headers.get("www-authenticate", "").lower()
        scheme = httpx.DigestAuth if digest else httpx.BasicAuth
        self._client.auth = scheme(self.remote.user, self.remote.password or "")
        return True

    def _check(self, reply: httpx.Response) -> None:
        status = reply.status_code
        if status in (401, 403):
            raise Unavailable(f"The store refused kgrec's credentials, or wants some ({status}).")
        if status in (404, 405):
            raise Unavailable(
                f"The server has no such endpoint ({status}). Oxigraph's query endpoint is /query, and "
                "Virtuoso's /sparql. --store-update and --store-graphs set the other two."
            )
        if not reply.is_success:
            cause = (
                ""
                if "html" in reply.headers.get("content-type", "")
                else reply.read().decode(errors="replace")
            )
            kind = (
                Unanswered
                if status == 504
                else Interrupted
                if status >= 500 or status == 429
                else Unavailable
            )
            raise kind(
                f"The store answered {status} {self._quoted(reply.reason_phrase)} {self._quoted(cause)}".strip()
            )
        if status == 206 or "x-sql-state" in reply.headers:
            cause = self._quoted(reply.headers.get("x-sql-message", ""))
            raise Interrupted(f"The store broke off, and gave a partial reply. {cause}".strip())
        if "x-sparql-maxrows" in reply.headers:
            raise Capped("The store cut its reply short. It must allow 10,000 rows in a result.")
        if not self.remote.engine:
            self.engine = engine_of(reply.headers.get("server", ""))

    def _quoted(self, text: str) -> str:
        """The start of a server's message, which may repeat what it was sent."""
        keys = (value for _, value in parse_qsl(self.remote.url.partition("?")[2]))
        for secret in filter(None, (self.remote.password, self.remote.token, *keys)):
            text = text.replace(secret, "…")
        return re.sub(r"(?i)(basic|digest) .*", "…", text.strip().partition("\n")[0])[:200].rstrip(
            ". "
        ) + "." * bool(text)
