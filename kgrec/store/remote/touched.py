"""What an update touches, so that the server can be sent its outcome rather than the update itself."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import pyoxigraph as ox

_BETWEEN = re.compile(r" ;\n(?=INSERT DATA |DELETE WHERE |DROP SILENT )")
_DROP = re.compile(r"DROP SILENT GRAPH <([^>]*)>")
_INSERT = re.compile(r"INSERT DATA \{(.*)\}", re.DOTALL)
_DELETE = re.compile(r"DELETE WHERE (\{ GRAPH <([^>]*)> \{ (<[^>]*>|\?\w+) .*\} \})")


@dataclass
class Touched:
    """The graphs that are replaced as a whole, and the IRIs whose triples are replaced in the others."""

    whole: set[str] = field(default_factory=set)
    subjects: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def note_update(self, update: str, before: ox.Store) -> None:
        for operation in filter(None, _BETWEEN.split(update)):
            if found := _DROP.fullmatch(operation):
                self.note_graph(found[1])
            elif found := _INSERT.fullmatch(operation):
                self.note_quads(ox.parse(found[1], ox.RdfFormat.TRIG, lenient=True))
            elif not (found := _DELETE.fullmatch(operation)):
                raise ValueError(f"A remote store can't take this kind of update: {operation[:200]}")
            elif found[3].startswith("<"):
                self._note(found[2], ox.NamedNode(found[3][1:-1]))
            else:
                solutions = before.query(f"SELECT DISTINCT {found[3]} {found[1]}")
                assert isinstance(solutions, ox.QuerySolutions)
                for solution in solutions:
                    self._note(found[2], solution[0])

    def note_quads(self, quads: Iterable[ox.Quad], default: str = "") -> None:
        for quad in quads:
            name = quad.graph_name
            self._note(name.value if isinstance(name, ox.NamedNode) else default, quad.subject)

    def note_graph(self, graph: str) -> None:
        self.whole.add(graph)
        self.subjects.pop(graph, None)

    def _note(self, graph: str, subject: object) -> None:
        if graph in self.whole:
            return
        if isinstance(subject, ox.NamedNode):
            self.subjects[graph].add(subject.value)
        else:
            self.note_graph(graph)


def outcome(update: str, before: ox.Store) -> tuple[Touched, ox.Store]:
    """What an update would touch, and that part of the store as it would then be."""
    touched, after = Touched(), ox.Store()
    touched.note_update(update, before)
    for graph in touched.whole:
        after.extend(before.quads_for_pattern(None, None, None, ox.NamedNode(graph)))
    for graph, subjects in touched.subjects.items():
        after.extend(described(before, graph, subjects))
    after.update(update)
    return touched, after


def described(store: ox.Store, graph: str, subjects: Iterable[str]) -> Iterator[ox.Quad]:
    name = ox.NamedNode(graph)
    for subject in subjects:
        yield from store.quads_for_pattern(ox.NamedNode(subject), None, None, name)


def has_graph(store: ox.Store, graph: str) -> bool:
    return any(True for _ in store.quads_for_pattern(None, None, None, ox.NamedNode(graph)))
