"""Turning what a write touches into steps for the server, with large content uploaded beforehand."""

from collections import Counter
from collections.abc import Iterable, Iterator
from io import SEEK_END, BytesIO
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

import msgspec
import pyoxigraph as ox

from kgrec.model.errors import Conflict, InvalidInput, Unavailable
from kgrec.model.vocabulary import KGREC
from kgrec.store.journal import new_token
from kgrec.store.remote.blanks import skolemised
from kgrec.store.remote.endpoint import Endpoint, retrying
from kgrec.store.remote.log import Write, entry, logged, owning
from kgrec.store.remote.touched import Touched, described, has_graph

STAGING = f"{KGREC.base}staging:"
_PIECE = 4 << 20  # Bytes in one upload. Virtuoso refuses 10 MB.
_INLINE = 32 << 10  # Bytes of triples that may stand in the update itself.
_LISTED = 300  # Subjects in a graph that the log lists. After more, a replica reads the whole graph.
_FEW = 500  # Triples that any engine deletes at once.


class Step(msgspec.Struct, array_like=True):
    """An operation that may be run twice, less its guard.

    One that `drains` deletes the ?s ?p ?o of its pattern, however many. `size` is the triples that it copies.
    """

    action: str
    pattern: str = ""
    drains: bool = False
    size: int = 0

    def sparql(self, guard: str, limit: int | None = None) -> str:
        pattern = f"{{ SELECT ?s ?p ?o {{ {self.pattern} }} LIMIT {limit} }}" if limit else self.pattern
        return f"{self.action} WHERE {{ {guard} {pattern} }}"


class Draft:
    """One write. Its uploads go to graphs whose names start with its own, and nothing else changes yet.

    If it `is_new_history`, the log doesn't lead to it, so every copy is made anew.
    """

    def __init__(self, endpoint: Endpoint, scratch: Path) -> None:
        self.name = f"{STAGING}{new_token()}:"
        self.uploads: list[str] = []
        self.steps: list[Step] = []
        self.is_in_doubt = False
        self.is_new_history = False
        self._endpoint = endpoint
        self._scratch = str(scratch)
        self._touched = Touched()
        self._owned: dict[str, bool] = {}

    def add(self, touched: Touched, before: ox.Store, after: ox.Store) -> None:
        for graph, subjects in touched.subjects.items():
            with SpooledTemporaryFile(_PIECE, dir=self._scratch) as file:
                content = (quad.triple for quad in described(after, graph, subjects))
                ox.serialize(content, file, ox.RdfFormat.N_TRIPLES)
                self._replace_subjects(graph, subjects, before, file)
        for graph in sorted(touched.whole):
            with SpooledTemporaryFile(_PIECE, dir=self._scratch) as file:
                after.dump(file, ox.RdfFormat.N_TRIPLES, from_graph=ox.NamedNode(graph))
                self._replace_graph(graph, before, file)

    def entry(self, previous: Write, write: Write) -> str:
        """The triples that tell replicas of the write. A graph, as a predicate, leads to its subjects."""
        said = [f"{KGREC.number} {write.number}", f'{KGREC.head} "{write}"']
        said += [f'{KGREC.after} "{previous}"'] * (not self.is_new_history)
        said += [f"{KGREC.rewrote} <{graph}>" for graph in self._touched.whole]
        said += [
            f"<{graph}> <{each}>" for graph, subjects in self._touched.subjects.items() for each in subjects
        ]
        return "".join(f"{entry(write.number)} {each} .\n" for each in said)

    def _replace_graph(self, graph: str, before: ox.Store, file: IO[bytes]) -> None:
        filled = _size(file) > 0
        if not self._own(graph, before, filled):
            return
        held = f"GRAPH <{graph}> {{ ?s ?p ?o }}"
        self.steps.append(Step(f"DELETE {{ {held} }}", held, drains=True))
        self._copy(graph, _pieces(file))
        self._touched.note_graph(graph)
        if not filled:
            self._owned[graph] = False
            self.steps.append(Step(f"DELETE {{ {logged(owning(graph))} }}"))

    def _replace_subjects(self, graph: str, subjects: set[str], before: ox.Store, file: IO[bytes]) -> None:
        if not self._own(graph, before, _size(file) > 0):
            return
        self._delete(graph, Counter(str(quad.subject) for quad in described(before, graph, subjects)))
        if len(subjects) > _LISTED or any(skolemised(piece) != piece for piece in _pieces(file)):
            self._touched.note_graph(graph)
        elif graph not in self._touched.whole:
            self._touched.subjects[graph] |= subjects
        if _size(file) > _INLINE:
            self._copy(graph, _pieces(file))
        else:
            for piece in _pieces(file):
                self.steps.append(
                    Step(f"INSERT {{ GRAPH <{graph}> {{ {self._sendable(piece).decode()} }} }}")
                )

    def _delete(self, graph: str, sizes: Counter[str]) -> None:
        """Deletes the triples of some written subjects."""
        held = f"GRAPH <{graph}> {{ ?s ?p ?o }}"
        if len(sizes) > _LISTED:
            marks = "".join(f"{subject} {KGREC.replaced} {KGREC.store} .\n" for subject in sizes)
            for piece in _pieces(BytesIO(marks.encode())):
                marked = f"GRAPH <{self._upload(piece)}> {{ ?s {KGREC.replaced} {KGREC.store} }}"
                self.steps.append(Step(f"DELETE {{ {held} }}", f"{marked} {held}", drains=True))
        elif sizes:
            listed = f"VALUES ?s {{ {' '.join(sizes)} }}"
            self.steps.append(Step(f"DELETE {{ {held} }}", f"{listed} {held}", drains=sizes.total() > _FEW))

    def _own(self, graph: str, before: ox.Store, filled: bool) -> bool:
        """Takes an empty graph on when there is something to put in it. False if it stays someone else's."""
        if graph not in self._owned:
            self._owned[graph] = has_graph(before, graph) or bool(self._endpoint.count(logged(owning(graph))))
        if filled and not self._owned[graph]:
            is_new = graph not in self._touched.whole
            if is_new and self._endpoint.count(f"SELECT ?s {{ GRAPH <{graph}> {{ ?s ?p ?o }} }} LIMIT 1"):
                raise Conflict(f"The store has a graph {graph} that is not kgrec's. Use another name.")
            self._owned[graph] = True
            self.steps.append(Step(f"INSERT {{ {logged(owning(graph))} }}"))
        return self._owned[graph]

    def _copy(self, graph: str, pieces: Iterable[bytes]) -> None:
        for piece in pieces:
            source = f"GRAPH <{self._upload(piece)}> {{ ?s ?p ?o }}"
            self.steps.append(
                Step(f"INSERT {{ GRAPH <{graph}> {{ ?s ?p ?o }} }}", source, size=piece.count(b"\n"))
            )

    def _upload(self, piece: bytes) -> str:
        graph, triples = f"{self.name}{len(self.uploads)}", self._sendable(piece)
        self.uploads.append(graph)
        retrying(lambda: self._endpoint.update(f"INSERT DATA {{ {staged(graph)} }}"))
        self._endpoint.put(graph, triples)
        sent, kept = piece.count(b"\n"), self._endpoint.count(f"GRAPH <{graph}> {{ ?s ?p ?o }}")
        if kept != sent:
            raise Unavailable(
                f"The store kept {kept:,} of {sent:,} triples that it was sent. Nothing was written."
            )
        return graph

    def _sendable(self, piece: bytes) -> bytes:
        altered = self._endpoint.engine.altered
        if altered and (term := next(filter(None, altered.findall(piece)), None)):
            raise InvalidInput(
                "This store's engine would alter a term that is too long or not a valid number, so nothing was "
                f"written: {term[:200].decode(errors='replace')}"
            )
        return skolemised(piece)


def staged(graph: str) -> str:
    """Notes an upload, so that the next writer can drop it if this one is killed."""
    return logged(f"{KGREC.staging} {KGREC.graph} <{graph}> .")


def _size(file: IO[bytes]) -> int:
    return file.seek(0, SEEK_END)


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    while lines := file.readlines(_PIECE):
        yield b"".join(lines)
