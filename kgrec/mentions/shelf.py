"""Named graphs of one kind, each written and removed as a whole."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike, fsencode
from pathlib import Path

from kgrec.model import progress
from kgrec.model.errors import NotFound
from kgrec.model.identifiers import check_name, digest
from kgrec.records.staging import triples_file
from kgrec.store.journal import Change, Journal, Kind
from kgrec.store.sparql import drop
from kgrec.terms.index import TermIndex


@dataclass(frozen=True)
class Loaded:
    """`replaced` says that something else had the name before."""

    name: str
    size: int
    revision: int
    changed: bool
    replaced: bool
    warnings: list[str]


class Shelf:
    """The graphs whose IRIs are the store's base, then `path`, then a name."""

    def __init__(self, journal: Journal, scratch: Path, path: str, kind: str) -> None:
        self._journal = journal
        self._scratch = scratch
        self.prefix = f"{journal.iris.base}{path}/"
        self._kind = kind

    def graph(self, name: str) -> str:
        return self.prefix + check_name(f"a {self._kind}", name)

    def editions(self) -> dict[str, str]:
        return self._journal.names(self.prefix)

    def put(self, name: str, triples: Iterable[str], edition: str | None = None) -> bool:
        """Replace the graph by lines of N-Triples, unless it has them already. Says whether it changed."""
        graph = self.graph(name)
        with (
            progress.task(f"Storing the {self._kind} {name}"),
            triples_file(self._scratch, (f"{triple} .\n" for triple in triples)) as file,
        ):
            with file.open("rb") as content:
                edition = edition or hashlib.file_digest(content, "sha256").hexdigest()
            with self._journal.slow():
                if self.editions().get(name) == edition:
                    return False
                with self._journal.store.stage(graph, file, drop(graph)) as staged:
                    self._journal.commit([], [Change(graph, Kind.EDITION, edition)], staged)
                return True

    def load(self, name: str, triples: Iterable[str], size: int, warnings: list[str]) -> Loaded:
        existed = name in self.editions()
        changed = self.put(name, triples)
        return Loaded(name, size, self._journal.revision, changed, changed and existed, warnings)

    def remove(self, name: str, *dependants: str) -> int:
        """Remove the graph, and with it the graphs in `dependants`."""
        with self._journal.slow():
            if name not in self.editions():
                raise NotFound.among(self._kind, name, self.editions())
            graphs = self.graph(name), *dependants
            with self._journal.store.stage(graphs[0], None, drop(*graphs)) as staged:
                return self._journal.commit([], [Change(graph, Kind.REMOVAL) for graph in graphs], staged)


def name_of(file: str | PathLike[str]) -> str:
    """The file's name without the suffixes that give its format.

    A name has only ASCII letters. Where others are dropped, a hash keeps one file from replacing another.

    >>> name_of("data/mouse.2019.gaf.gz"), name_of("My papers (1).xlsx")
    ('mouse.2019', 'My_papers_1')
    """
    stem = re.sub(r"(?i)(\.(gaf|[ct]sv|txt|xlsx|jsonl?))?(\.gz)?$", "", Path(file).name, count=1)
    apart = "" if stem.isascii() else f" {digest(fsencode(stem))[:6]}"
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", stem + apart).lstrip("_.-").rstrip("_")


def unknown_terms(terms: TermIndex, iris: Iterable[str]) -> list[str]:
    """A warning, if a file has terms that no loaded ontology has."""
    unknown = sorted(iri for iri in set(iris) if terms.number(iri) is None)
    if not unknown:
        return []
    example = terms.cite(unknown[0]).id
    return [f"No loaded ontology has {len(unknown):,} of its terms, such as {example}. They are kept as IDs."]
