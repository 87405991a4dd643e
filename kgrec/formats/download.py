"""A local file for a path, a URL or an OBO Foundry ID."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from kgrec.model.errors import InvalidFile, InvalidInput, LimitExceeded, NotFound, Unavailable
from kgrec.model.progress import task

OBO_URL = "https://purl.obolibrary.org/obo/"
TIMEOUT_SECONDS = 60.0
MAX_BYTES = 32 << 30

_URL = re.compile(r"https?://(?:[^/?#]*@)?([^?#]*)", re.IGNORECASE)
_OBO_ID = re.compile(r"[A-Za-z][A-Za-z0-9_]{1,31}")
_SUFFIXES = re.compile(
    r"(?<=.)(\.(obo|owl|rdfs?|xml|ttl|nt|nq|trig|n3|json|jsonld|skos|txt))*(\.gz)?$", re.IGNORECASE
)


def default_name(source: str) -> str:
    """The file's name without the suffixes that give its format.

    >>> default_name("data/uberon.obo.gz"), default_name("https://example.org/so.owl?raw=1")
    ('uberon', 'so')
    """
    return _SUFFIXES.sub("", _file_name(source), count=1)


@contextmanager
def local_copy(source: str) -> Iterator[Path]:
    """The file itself, or a download that lasts as long as the context."""
    if os.path.isfile(source):  # noqa: PTH113  (Path.is_file raises on a long URL)
        yield Path(source)
        return
    urls = _urls(source)
    with TemporaryDirectory(prefix="kgrec-") as folder:
        for url in urls:
            target = Path(folder, _file_name(url))
            if _fetch(url, target):
                break
        else:
            tried = " or ".join(map(_shown, urls))
            raise NotFound(
                f"There is nothing at {tried}."
                if urls == [source]
                else f"{source}: no such file, and no such OBO Foundry ontology at {tried}."
            )
        yield target


def _urls(source: str) -> list[str]:
    if _URL.match(source):
        return [source]
    if os.path.exists(source):  # noqa: PTH110
        raise InvalidFile.at(source, None, "this is a folder or a pipe, not a file.")
    if _OBO_ID.fullmatch(source):
        base = (os.environ.get("KGREC_OBO_URL") or OBO_URL).rstrip("/")
        return [f"{base}/{source.lower()}.{suffix}" for suffix in ("obo", "owl")]
    raise InvalidFile.at(source, None, "no such file.")


def _file_name(source: str) -> str:
    if not (url := _URL.match(source)):
        return PurePath(source).name
    name = unquote(url[1].rstrip("/").rpartition("/")[2])
    return re.sub(r"[^\w.+-]", "_", name)[-60:].lstrip(".") or "download"


def _shown(url: str) -> str:
    """The URL without its password and query, which may hold a key."""
    return f"{url.partition(':')[0]}://{match[1]}" if (match := _URL.match(url)) else url


def _fetch(url: str, target: Path) -> bool:
    """Whether there was anything at the URL."""
    import httpx

    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=TIMEOUT_SECONDS) as response:
            if response.status_code in (404, 410):
                return False
            if response.status_code != 200:
                raise Unavailable(f"{_shown(url)} answered {response.status_code} {response.reason_phrase}.")
            total = int(response.headers.get("Content-Length", 0)) or None
            with target.open("wb") as file, task(f"Downloading {target.name}", total) as advance:
                done = 0
                for data in response.iter_bytes():
                    file.write(data)
                    if max(file.tell(), total or 0) > MAX_BYTES:
                        raise LimitExceeded(f"{_shown(url)} is over the limit of {MAX_BYTES >> 30} GB.")
                    advance(response.num_bytes_downloaded - done)
                    done = response.num_bytes_downloaded
    except (httpx.InvalidURL, UnicodeError) as error:
        raise InvalidInput(f"{_shown(url)!r} is not a valid URL: {error}") from None
    except (httpx.HTTPError, OSError) as error:
        raise Unavailable(f"{_shown(url)} could not be downloaded: {error}") from None
    return True
