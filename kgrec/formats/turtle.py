"""N-Triples written again for people to read."""

from collections.abc import Iterable

from kgrec.model.vocabulary import PREFIXES, Namespace


def as_turtle(ntriples: bytes, known: Iterable[str], **more: Namespace) -> bytes:
    """With the prefixes that `known` names, and `more`."""
    import pyoxigraph as ox

    prefixes = {name: PREFIXES[name] for name in known} | {name: each.base for name, each in more.items()}
    parsed = ox.parse(ntriples, ox.RdfFormat.N_TRIPLES, lenient=True)
    return ox.serialize(parsed, format=ox.RdfFormat.TURTLE, prefixes=prefixes) or b""
