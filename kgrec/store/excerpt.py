"""Part of a file of triples, to query in memory while the store is still loading the whole."""

from collections.abc import Collection, Iterator
from pathlib import Path

import pyoxigraph as ox

from kgrec.store.rows import rows


class Excerpt:
    """Holds, as `graph`, the triples with some written properties: `of_named` of IRIs, and `of_blank` of the rest."""

    def __init__(self, file: Path, graph: str, of_named: Collection[str], of_blank: Collection[str]) -> None:
        named, blank = ({each.encode() for each in properties} for properties in (of_named, of_blank))
        with file.open("rb") as lines:
            kept = b"".join(
                line for line in lines if line.split(b" ", 2)[1] in (named if line[:1] == b"<" else blank)
            )
        self._scratch = str(file.parent)
        self._store = ox.Store()
        self._store.bulk_load(kept, ox.RdfFormat.N_TRIPLES, to_graph=ox.NamedNode(graph), lenient=True)

    def select(self, query: str) -> Iterator[list[str]]:
        return rows(self._store, query, self._scratch)
