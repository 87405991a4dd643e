"""Where a remote store is, and how to sign in to it."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import blake2b
from os import PathLike
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit

from kgrec.model.errors import InvalidInput

ENGINES = ("oxigraph", "virtuoso", "other")
_MEANT_AS_URL = re.compile(r".*://|https?:/|([^/]*@)?[\w.-]+:\d+(/|$)")


@dataclass(frozen=True)
class Remote:
    """`url` is the query endpoint. `update`, `graphs` (the Graph Store) and `engine` follow from its replies.

    A user and password may also stand in a URL. `token` is sent as a bearer token. `copy` is the folder for
    the local copies.

    >>> print(Remote("https://ann:secret@example.org/query?key=secret"))
    https://example.org/query
    """

    url: str = field(repr=False)
    update: str | None = field(default=None, repr=False)
    graphs: str | None = field(default=None, repr=False)
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    engine: str | None = None
    timeout: float = 30
    copy: str | PathLike[str] | None = None

    def __post_init__(self) -> None:
        for name in ("url", "update", "graphs"):
            if (url := getattr(self, name)) is not None:
                parts = _split(url)
                bare = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
                object.__setattr__(self, name, bare)
                object.__setattr__(self, "user", self.user or unquote(parts.username or "") or None)
                object.__setattr__(self, "password", self.password or unquote(parts.password or "") or None)
        if self.engine not in (None, *ENGINES):
            raise InvalidInput(f"The store's engine must be one of: {', '.join(ENGINES)}.")
        if self.token and not (self.token.isascii() and self.token.isprintable() and " " not in self.token):
            raise InvalidInput("The store's token must be ASCII, without spaces.")
        if self.password and not self.user:
            raise InvalidInput("The store's password needs a user. Set --store-user.")

    def __str__(self) -> str:
        return self.url.partition("?")[0]

    @property
    def folder(self) -> Path:
        """Has a copy for each process on this machine, and the writer's socket."""
        cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "kgrec", "stores")
        name = blake2b(self.url.encode(), digest_size=8).hexdigest()
        return Path(self.copy or cache, name).expanduser().absolute()


Address = str | PathLike[str] | Remote


def locate(store: Address) -> Path | Remote:
    """What looks like a mistyped URL is refused, rather than made a folder."""
    if isinstance(store, Remote):
        return store
    return Remote(os.fspath(store)) if _MEANT_AS_URL.match(os.fspath(store)) else Path(store)


def _split(url: str) -> SplitResult:
    with suppress(ValueError):
        parts = urlsplit(url)
        stray = "@" in parts.path + parts.query or "#" in url or " " in url or not url.isprintable()
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not stray:
            return parts
    raise InvalidInput(  # Without the URL, in which a password may have gone astray.
        "A store's URL must be like http://localhost:7878/query. Percent-encode a password in it."
    )
