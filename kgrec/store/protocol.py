"""All that the rest of kgrec asks of an RDF store."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol


class Triples(Protocol):
    def select(self, query: str) -> Iterator[list[str]]:
        """The rows of a SELECT query as plain text, with "" for what is unbound."""

    def update(self, update: str) -> None:
        """Apply all of a SPARQL update or none of it, and return once it is synced."""


class Store(Triples, Protocol):
    def stage(self, graph: str, quads: Path | None, first: str) -> AbstractContextManager[Triples]:
        """Run the update `first` and bulk-load an N-Quads file, unseen by other readers.

        Triples go into `graph`. This yields the store as it would then be. Its one `update` publishes
        everything at once; without that, nothing has happened. Updates to other graphs may go on meanwhile.
        """
