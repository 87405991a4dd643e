"""A process's local copy of kgrec's graphs on the server."""

import shutil
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pyoxigraph as ox

from kgrec.model import ntriples as nt
from kgrec.model.errors import StoreError, StoreInUse
from kgrec.model.vocabulary import KGREC
from kgrec.store.embedded import EmbeddedStore
from kgrec.store.journal import PROVENANCE, new_token
from kgrec.store.remote.log import Write


@dataclass(frozen=True)
class Position:
    """The store that a copy is of, and its last write. `lineage` changes when it is copied anew."""

    id: str = ""
    head: Write | None = None
    lineage: str = ""

    def saving(self, previous: "Position") -> str:
        """The update that notes it, to go with the content."""
        return f"DELETE DATA {{ {previous._quads()} }} ;\nINSERT DATA {{ {self._quads()} }}"

    def _quads(self) -> str:
        said = {KGREC.id: self.id, KGREC.head: str(self.head), KGREC.lineage: self.lineage}
        triples = (f"{KGREC.store} {property} {nt.text(value)} ." for property, value in said.items())
        return f"GRAPH <{PROVENANCE}> {{ {' '.join(triples)} }}"


class Copy(EmbeddedStore):
    """`seat` names its folder, for good."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, create=True)
        seat = self.folder.path / "seat"
        if not (seat.exists() and seat.stat().st_size):
            seat.write_text(new_token())
        self.seat = seat.read_text()

    @property
    def oxigraph(self) -> ox.Store:
        return self._open().oxigraph

    def position(self) -> Position:
        rows = self.select(f"SELECT ?p ?o {{ GRAPH <{PROVENANCE}> {{ ?s ?p ?o }} }}")
        said = {f"<{property}>": value for property, value in rows}
        return (
            Position(said[KGREC.id], Write.parse(said[KGREC.head]), said[KGREC.lineage])
            if said
            else Position()
        )


def free_copy(folder: Path) -> Copy:
    """The first copy in the folder that no process has open. A damaged one is begun again."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    paths = (folder / f"copy-{number}" for number in count())
    while True:
        path = next(paths)
        try:
            return Copy(path)
        except StoreInUse:
            continue
        except StoreError:
            shutil.rmtree(path, ignore_errors=True)
            return Copy(path)
