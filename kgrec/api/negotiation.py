"""Choosing a media type by a request's Accept header."""

from collections.abc import Iterable
from functools import lru_cache


def negotiate(accept: str | None, offered: Iterable[str]) -> str | None:
    """The offered type that the client likes best, and the earliest offered among equals.

    >>> negotiate("application/sparql-results+json, text/turtle;q=0.8", ["application/n-triples", "text/turtle"])
    'text/turtle'
    """
    return _best((accept or "").strip() or "*/*", tuple(offered))


@lru_cache(maxsize=256)
def _best(accept: str, offered: tuple[str, ...]) -> str | None:
    ranges: dict[str, tuple[float, int]] = {}
    for place, part in enumerate(accept.lower().split(",")):
        media, *parameters = (piece.strip() for piece in part.split(";"))
        weights = [parameter[2:] for parameter in parameters if parameter.startswith("q=")]
        try:
            ranges.setdefault(media, (float(weights[0]) if weights else 1.0, -place))
        except ValueError:
            continue

    def liking(media: str) -> tuple[float, int, int]:
        for vagueness, name in enumerate((media, f"{media.partition('/')[0]}/*", "*/*")):
            if name in ranges:
                return ranges[name][0], -vagueness, ranges[name][1]
        return 0, 0, 0

    best = max(offered, key=liking)
    return best if liking(best)[0] > 0 else None
