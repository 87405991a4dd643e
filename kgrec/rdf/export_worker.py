"""The child process that writes a snapshot, or one graph of it, to standard output."""

import sys
from operator import attrgetter

import pyoxigraph as ox

from kgrec.model.vocabulary import PREFIXES


def export(snapshot: str, extension: str, graph: str) -> None:
    store, format = ox.Store.read_only(snapshot), ox.RdfFormat.from_extension(extension)
    assert format
    quads = store.quads_for_pattern(None, None, None, ox.NamedNode(graph) if graph else None)
    content = quads if format.supports_datasets else map(attrgetter("triple"), quads)
    ox.serialize(content, sys.stdout.buffer, format, prefixes=PREFIXES)


if __name__ == "__main__":
    export(*sys.argv[1:])
