"""The result of a user's query."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any

import msgspec

from kgrec.model.errors import InvalidInput
from kgrec.rdf.media import GRAPHS, RESULTS

if TYPE_CHECKING:
    import rdflib

IN_MEMORY = 1 << 20
_OTHER_KIND = "This is no result of {}. Use rows() for SELECT, boolean() for ASK, and graph() for the rest."


@dataclass(frozen=True)
class Result:
    """A whole result. Reading it, in any of these ways, uses it up."""

    media_type: str
    size: int
    _file: IO[bytes]

    def chunks(self) -> Iterator[bytes]:
        with self._file:
            yield from iter(lambda: self._file.read(IN_MEMORY), b"")

    def read(self) -> bytes:
        return b"".join(self.chunks())

    def rows(self) -> list[dict[str, str]]:
        """A SELECT's solutions as plain text, from the default format."""
        solutions = self._part("results", "SELECT")["bindings"]
        return [{name: term["value"] for name, term in solution.items()} for solution in solutions]

    def boolean(self) -> bool:
        return bool(self._part("boolean", "ASK"))

    def graph(self) -> rdflib.Graph:
        import rdflib

        content = self.read()
        if self.media_type not in GRAPHS:
            raise InvalidInput(_OTHER_KIND.format("CONSTRUCT or DESCRIBE"))
        return rdflib.Graph().parse(data=content, format=self.media_type)

    def _part(self, name: str, kind: str) -> Any:
        content = self.read()
        if RESULTS.get(self.media_type) != "json" or name not in (parts := msgspec.json.decode(content)):
            raise InvalidInput(_OTHER_KIND.format(f"{kind} in JSON"))
        return parts[name]
