"""All that the rest of kgrec asks of an RDF store."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from kgrec.store.embedded import Fork
    from kgrec.store.folder import Folder


class Triples(Protocol):
    def select(self, query: str) -> Iterator[list[str]]:
        """The rows of a SELECT query as plain text, with "" for what is unbound."""

    def update(self, update: str) -> None:
        """Apply all of a SPARQL update or none of it, and return once it is synced.

        Its operations are joined by " ;\\n". Each is a `drop`, an `insert` without blank nodes, or a
        `DELETE WHERE` about one subject, which may be a variable, in one graph.
        """


class Store(Triples, Protocol):
    @property
    def folder(self) -> Folder:
        """This process's own files."""

    def stage(self, graph: str, quads: Path | None, first: str) -> AbstractContextManager[Triples]:
        """Run the update `first` and bulk-load an N-Quads file, unseen by other readers.

        Triples go into `graph`. This yields the store as it would then be. Its one `update` publishes
        everything at once; without that, nothing has happened. Updates to other graphs may go on meanwhile.
        """

    def fork(self, path: Path, patience: float = ...) -> Fork:
        """A local copy, until it is abandoned or has missed more than `patience` updates."""

    def abandon(self, fork: Fork) -> None: ...

    def close(self) -> None: ...
