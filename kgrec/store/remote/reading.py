"""Reading what a copy lacks, as the server had it after one write.

The log says which subjects and graphs each write replaced, never what with, so it keeps no deleted text. They are
read as they are now, which may be after later writes. So reading goes on until no later write is left.
"""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO

import pyoxigraph as ox

from kgrec.model import ntriples as nt
from kgrec.model import progress
from kgrec.model.errors import Unavailable
from kgrec.model.vocabulary import KGREC
from kgrec.store.embedded import Staged
from kgrec.store.journal import PROVENANCE, new_token
from kgrec.store.protocol import Triples
from kgrec.store.remote.blanks import restored
from kgrec.store.remote.copy import Copy, Position
from kgrec.store.remote.endpoint import LONG, Capped, Endpoint, Interrupted, Row, retrying
from kgrec.store.remote.lease import SILENCE
from kgrec.store.remote.log import STATE, State, Write, entry, logged, own_graphs, read_state
from kgrec.store.sparql import delete_subjects, insert

_BATCH = 64  # Writes in one query.
_OVERLAP = 200  # Triples that pages share, since a write between two of them shifts the second.
_END = re.compile(rb"\.[ \t\r]*$", re.MULTILINE)


class Reading:
    """One catching-up. Nobody sees any of it until `target` gets the update that `finish` returns.

    `check` is shown each state of the server, and may raise.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        copy: Copy,
        start: Position,
        stack: ExitStack,
        check: Callable[[State], None],
    ) -> None:
        self.target: Triples = copy
        self._endpoint = endpoint
        self._copy = copy
        self._stack = stack
        self._check = check
        self._id, self._known, self._lineage = start.id, start.head, start.lineage
        self._batch = _BATCH
        self._subjects: dict[str, dict[str, list[str]]] = defaultdict(dict)
        self._stale: set[str] = set()
        self._downloaded: set[str] = set()

    def finish(self, state: State) -> tuple[str, Position]:
        while True:
            state = self._with_news(state)
            self._check(state)
            if state.is_forked:
                raise Unavailable("Two writers have written to the store at once. The writer mends its log.")
            if self._known is None or self._id != state.id:
                self._start_over(state)
            if self._stale:
                self._download()
            state, sizes = self._round(state)
            if (
                self._known == state.head
                and not (self._stale or state.pending or state.is_forked)
                and sizes is not None
            ):
                self._check(state)
                return self._update(sizes), Position(self._id, self._known, self._lineage)

    def _with_news(self, state: State) -> State:
        """Waits while a write is under way and all before it is known."""
        heard = time.monotonic()
        while state.pending and self._known in (None, state.head):
            self._check(state)
            time.sleep(min(0.1, max(0.003, (time.monotonic() - heard) / 10)))
            before, state = state, read_state(self._endpoint)
            if (state.beat, state.head) != (before.beat, before.head):
                heard = time.monotonic()
            elif time.monotonic() > heard + SILENCE:
                raise Unavailable(
                    "A write to the store was cut short. The writer finishes it when it starts."
                )
        return state

    def _start_over(self, state: State) -> None:
        self._id, self._known, self._lineage = state.id, state.head, new_token()
        held = {graph.value for graph in self._fork().named_graphs()} - {PROVENANCE}
        self._stale = own_graphs(self._endpoint) | held
        self._subjects.clear()

    def _round(self, before: State) -> tuple[State, dict[str, int] | None]:
        """Reads the next writes. Returns the state after that, and perhaps the sizes of the downloaded graphs."""
        assert self._known
        atomic, last = self._endpoint.engine.atomic, self._known.number + self._batch
        may_finish = last >= before.head.number
        numbers = range(self._known.number + 1, (last if atomic else min(last, before.head.number)) + 1)
        sized = self._downloaded if may_finish else set()
        try:
            rows = retrying(lambda: self._select([entry(number) for number in numbers], sized))
        except Capped:
            self._batch, self._known = max(1, self._batch // 4), self._known if self._batch > 1 else None
            return before, None
        after = State.of([row for row in rows if not row.graph]) if atomic else read_state(self._endpoint)
        known = self._known
        self._take(rows, numbers)
        if self._known == known != (after if atomic else before).head:
            self._known = None  # The log has forgotten the next write, or the server has lost the last.
        sizes = {row.subject.value: int(row.object.value) for row in rows if row.predicate is None}
        return after, sizes if may_finish and (atomic or before.head == after.head) else None

    def _select(self, entries: list[str], sized: set[str]) -> list[Row]:
        listed = " ".join(entries)
        pattern = f"{{ {STATE} }}"
        if entries:
            pattern += f" UNION {{ VALUES ?s {{ {listed} }} {logged('?s ?p ?o')} }}"
            replaced = (
                f"SELECT DISTINCT ?g ?s {{ VALUES ?w {{ {listed} }} {logged('?w ?g ?s')} FILTER isIRI(?s) }}"
            )
            pattern += f" UNION {{ {{ {replaced} }} GRAPH ?g {{ ?s ?p ?o }} }}"
        graphs = " ".join(map(nt.iri, sized))
        sizes = (
            f"SELECT ?s (COUNT(*) AS ?o) {{ VALUES ?s {{ {graphs} }} GRAPH ?s {{ ?a ?b ?c }} }} GROUP BY ?s"
        )
        return self._endpoint.select(pattern, graphs and sizes, LONG if graphs else 1)

    def _take(self, rows: list[Row], numbers: range) -> None:
        said: dict[tuple[str, str], list[Row]] = defaultdict(list)
        for row in rows:
            said[row.graph.value if row.graph else "", str(row.subject)].append(row)
        for number in numbers:
            about = {str(row.predicate): row.object.value for row in said["", entry(number)]}
            if about.get(KGREC.after) != str(self._known) or KGREC.head not in about:
                return
            self._known = Write.parse(about[KGREC.head])
            for row in said["", entry(number)]:
                if str(row.predicate) == KGREC.rewrote:
                    self._stale.add(row.object.value)
                elif isinstance(row.object, ox.NamedNode):
                    graph, subject = row.predicate.value, str(row.object)
                    triples = [f"{subject} {each.predicate} {each.object} ." for each in said[graph, subject]]
                    self._subjects[graph][subject] = triples

    def _download(self) -> None:
        own = own_graphs(self._endpoint)
        for graph in progress.track(self._stale, "Copying from the store", len(self._stale), step=1):
            self._fork().remove_graph(ox.NamedNode(graph))
            self._subjects.pop(graph, None)
            try:
                self._fork().bulk_extend(self._quads(graph) if graph in own else ())
            except SyntaxError:
                raise Interrupted("The store's reply is cut off or damaged.") from None
        self._downloaded, self._stale = self._downloaded - self._stale | self._stale & own, set()

    def _quads(self, graph: str) -> Iterator[ox.Quad]:
        query = f"CONSTRUCT {{ ?s ?p ?o }} WHERE {{ GRAPH {nt.iri(graph)} {{ ?s ?p ?o }} }}"
        page, offset = self._endpoint.engine.page, 0
        with TemporaryFile(dir=self._copy.folder.scratch) as file:
            while True:
                self._endpoint.construct(f"{query} LIMIT {page} OFFSET {offset}" if page else query, file)
                received = 0
                for quads in _as_quads(file, graph):
                    received += len(quads)
                    yield from quads
                if not page or received < page:
                    return
                offset += page - _OVERLAP

    def _fork(self) -> ox.Store:
        if not isinstance(self.target, Staged):
            self.target = self._stack.enter_context(self._copy.stage(PROVENANCE, None, ""))
        return self.target.fork.database.oxigraph

    def _update(self, sizes: dict[str, int]) -> str:
        operations = (
            operation
            for graph, subjects in self._subjects.items()
            for operation in (
                delete_subjects(graph, subjects),
                insert(graph, map("\n".join, subjects.values())),
            )
        )
        update = " ;\n".join(filter(None, operations))
        if not self._downloaded:
            return update
        self._fork().update(update)
        for graph in self._downloaded:
            [(found,)] = self.target.select(f"SELECT (COUNT(*) AS ?n) {{ GRAPH <{graph}> {{ ?s ?p ?o }} }}")
            if int(found) != sizes.get(graph, 0):
                raise Interrupted(
                    f"The store sent {int(found):,} of the {sizes.get(graph, 0):,} triples in {graph}."
                )
        return ""


def _as_quads(triples: IO[bytes], graph: str) -> Iterator[list[ox.Quad]]:
    """Oxigraph's own loader would give the blank nodes new labels."""
    ending = f" <{graph}> .".encode()
    while lines := triples.readlines(1 << 20):
        yield list(ox.parse(_END.sub(ending, restored(b"".join(lines))), ox.RdfFormat.N_QUADS, lenient=True))
