"""The store's named graphs, and the ones that users add themselves."""

from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory

from kgrec.model import ntriples as nt
from kgrec.model import progress
from kgrec.model.errors import InvalidFile, InvalidInput, NotFound
from kgrec.model.identifiers import check_name
from kgrec.model.limits import at_most
from kgrec.model.vocabulary import KGREC
from kgrec.store.journal import Change, Journal, Kind, new_token
from kgrec.store.sparql import drop

MAX_GRAPHS = 10_000


@dataclass(frozen=True)
class GraphLoad:
    revision: int
    added: list[str]
    replaced: list[str]
    warnings: list[str]


class Graphs:
    """A graph is named by its IRI, by that less the store's base, or by its last part if that is unique."""

    def __init__(self, journal: Journal, scratch: Path) -> None:
        self._journal = journal
        self._scratch = scratch

    def all(self) -> list[str]:
        return sorted(self._journal.editions)

    def own(self) -> list[str]:
        """The graphs that users added."""
        return [graph for graph in self.all() if self._is_users(graph)]

    def iri(self, name: str, among: list[str] | None = None) -> str:
        base = self._journal.iris.base
        graphs = {graph.removeprefix(base): graph for graph in (self.all() if among is None else among)}
        if graph := graphs.get(name.removeprefix(base)):
            return graph
        found = [short for short, graph in graphs.items() if short != graph and short.endswith(f"/{name}")]
        if len(found) > 1:
            raise InvalidInput(f"{name!r} could be {' or '.join(found)}. Give one of those.")
        if not found:
            raise NotFound.among("graph", name, graphs)
        return graphs[found[0]]

    def load(self, file: str | PathLike[str], name: str | None = None) -> GraphLoad:
        """Load RDF, in place of the graphs that it has.

        Its named graphs keep their IRIs. Its default graph gets `name`, which may be an IRI.
        """
        from kgrec.formats.download import default_name
        from kgrec.formats.ontology import to_ntriples

        name = name or default_name(fspath(file))
        default = nt.iri(name)[1:-1] if ":" in name else self._journal.iris.graph(check_name("a graph", name))
        with TemporaryDirectory(dir=self._scratch) as folder:
            quads = Path(folder, "graphs.nq")
            converted = to_ntriples(Path(file), quads, keep_graphs=True)
            graphs = sorted({graph or default for graph in converted.graphs})
            at_most(MAX_GRAPHS, len(graphs), "graphs in one file")
            if reserved := [graph for graph in graphs if not self._is_users(graph)]:
                cause = (
                    f"the graph {reserved[0]} is one that kgrec manages. "
                    "To copy a store, give `kgrec restore` a file from `kgrec backup`."
                )
                raise InvalidFile.at(file, None, cause)
            with self._journal.slow(), progress.task("Storing triples"):
                replaced = [graph for graph in graphs if graph in self._journal.editions]
                with self._journal.store.stage(default, quads, drop(*replaced)) as staged:
                    changes = [Change(graph, Kind.EDITION, new_token()) for graph in graphs]
                    revision = self._journal.commit([], changes, staged)
        return GraphLoad(revision, sorted(set(graphs) - set(replaced)), replaced, converted.warnings)

    def remove(self, name: str) -> int:
        with self._journal.slow():
            return self._journal.remove(self.iri(name, self.own()))

    def _is_users(self, graph: str) -> bool:
        iris = self._journal.iris
        return graph.startswith(iris.graph("")) or not graph.startswith((iris.base, KGREC.base))
