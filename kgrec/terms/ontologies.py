"""Loading, listing and removing ontologies, and keeping the term index in step."""

import hashlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory

from kgrec.model import ntriples as nt
from kgrec.model import progress
from kgrec.model.errors import InvalidFile, NotFound
from kgrec.model.identifiers import check_name, digest
from kgrec.model.terms import Ontology
from kgrec.model.vocabulary import KGREC, RDF, SH, XSD
from kgrec.store.cache import Cache
from kgrec.store.journal import Change, Journal, Kind
from kgrec.store.protocol import Triples
from kgrec.store.sparql import drop, insert, query
from kgrec.terms.hierarchy import cycles
from kgrec.terms.index import TermIndex
from kgrec.terms.merge import Merged, merge
from kgrec.terms.source import Source, read_file, read_source


@dataclass
class Consequences:
    """What else must be written along with new terms, and what the user should hear of it."""

    operations: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class OntologyLoad:
    ontology: Ontology
    revision: int
    changed: bool
    replaced: Ontology | None
    warnings: list[str]


class Ontologies:
    """`consequences` is asked, under the write lock, before the terms change."""

    def __init__(self, journal: Journal, cache: Cache, scratch: Path) -> None:
        self.consequences: Callable[[TermIndex], Consequences] = lambda _: Consequences()
        self._journal = journal
        self._cache = cache
        self._scratch = scratch
        self._prefix = journal.iris.ontology("")
        self._index: TermIndex | None = None
        journal.followers.append(self._apply)

    @property
    def index(self) -> TermIndex:
        if self._index is None:
            with self._journal.lock:
                self._index = self._index or self._indexed(self._editions())
        return self._index

    def all(self) -> list[Ontology]:
        return [
            Ontology(name, self._prefix + name, held.version, len(held.own))
            for name, held in self.index.ontologies.items()
        ]

    def load(self, source: str | PathLike[str], name: str | None = None) -> OntologyLoad:
        """Load a file, a URL or an OBO Foundry ID, in place of any ontology of that name."""
        from kgrec.formats.download import default_name, local_copy
        from kgrec.formats.ontology import to_ntriples

        name = check_name("an ontology", name or default_name(fspath(source)))
        with local_copy(fspath(source)) as file, TemporaryDirectory(dir=self._scratch) as folder:
            triples = Path(folder, "ontology.nt")
            converted = to_ntriples(file, triples)
            with file.open("rb") as content:
                edition = digest(name, hashlib.file_digest(content, "sha256").hexdigest())
            with self._journal.slow():
                changed = self._editions().get(name) != edition
                replaced = self._named(name) if changed and name in self._editions() else None
                warnings = converted.warnings
                if changed:
                    warnings += self._store(source, triples, name, edition, converted.prefixes)
                    warnings += self._twins(name)
                return OntologyLoad(self._named(name), self._journal.revision, changed, replaced, warnings)

    def remove(self, name: str) -> int:
        """Values that were linked to its terms by name become plain text again."""
        with self._journal.slow():
            if name not in self._editions():
                raise NotFound.among("ontology", name, self._editions())
            graph = self._prefix + name
            with (
                progress.task(f"Removing {name}"),
                self._journal.store.stage(graph, None, drop(graph, self._about(name))) as staged,
            ):
                self._publish(staged, "", Change(graph, Kind.REMOVAL))
            self._cache.remove(f"ontology/{name}")
            return self._journal.revision

    def _store(
        self, source: str | PathLike[str], triples: Path, name: str, edition: str, prefixes: dict[str, str]
    ) -> list[str]:
        graph = self._prefix + name
        with progress.task(f"Storing {name}"), ThreadPoolExecutor(1) as meanwhile:
            reading = meanwhile.submit(read_file, triples, graph, name, prefixes)
            with self._journal.store.stage(graph, triples, drop(graph, self._about(name))) as staged:
                if not (found := reading.result()).own:
                    cause = "it has no terms (OWL classes or SKOS concepts). `kgrec load rdf` takes any RDF."
                    raise InvalidFile.at(source, None, cause)
                self._cache.save(f"ontology/{name}", edition, found)
                about = insert(self._about(name), self._describe(graph, name, found))
                return self._publish(staged, about, Change(graph, Kind.EDITION, edition)) + self._cycles(
                    found
                )

    def _named(self, name: str) -> Ontology:
        return next(each for each in self.all() if each.name == name)

    def _publish(self, staged: Triples, update: str, change: Change) -> list[str]:
        editions = self._editions() | {change.graph.removeprefix(self._prefix): change.item}
        index = self._indexed({name: edition for name, edition in editions.items() if edition})
        with self._journal.lock:
            also = self.consequences(index)
            self._journal.commit([update, *also.operations], [change, *also.changes], staged)
        return also.warnings

    def _apply(self, change: Change) -> None:
        if self._index and change.graph.startswith(self._prefix):
            self._index = self._indexed(self._editions())

    def _editions(self) -> dict[str, str]:
        return self._journal.names(self._prefix)

    def _indexed(self, editions: dict[str, str]) -> TermIndex:
        def build() -> Merged:
            with progress.task("Indexing terms"):
                return merge({name: self._source(name, edition) for name, edition in editions.items()})

        stamp = digest(sorted(editions.items()))
        return TermIndex(self._cache.get("terms", stamp, Merged, build), stamp)

    def _source(self, name: str, edition: str) -> Source:
        def build() -> Source:
            rows = self._journal.store.select(query("ontology-prefixes", about=self._about(name)))
            return read_source(
                self._journal.store, self._prefix + name, name, {row[0]: row[1] for row in sorted(rows)}
            )

        return self._cache.get(f"ontology/{name}", edition, Source, build)

    def _about(self, name: str) -> str:
        """The graph for what kgrec adds to an ontology, whose own graph stays as its authors wrote it."""
        return f"{self._journal.iris.base}about/ontology/{name}"

    def _describe(self, graph: str, name: str, source: Source) -> Iterator[str]:
        yield f"<{graph}> {RDF.type} {KGREC.Ontology} ; {KGREC.name} {nt.text(name)} ."
        for prefix, space in source.prefixes.items():
            declaration = f"<{self._about(name)}#{digest(prefix)}>"
            yield f"<{graph}> {SH.declare} {declaration} ."
            yield f"{declaration} {SH.prefix} {nt.text(prefix)} ; {SH.namespace} {nt.text(space)}^^{XSD.anyURI} ."
        for entry in (*source.own, *source.imported):  # A property path can't look inside a restriction.
            for whole in entry.part_of:
                yield f"<{entry.iri}> {KGREC.partOf} <{whole}> ."

    def _twins(self, name: str) -> list[str]:
        """A new release whose file has another name would otherwise seem to have replaced the old one."""
        held = self.index.ontologies
        own = set(held[name].own.tolist())
        return [
            f"Most of these terms are also {other}'s own. Where the two differ, {min(name, other)} wins. "
            f"For a new release, remove {name} and load it with --name {other}."
            for other, theirs in held.items()
            if other != name and 2 * len(own.intersection(theirs.own.tolist())) > len(own)
        ]

    def _cycles(self, source: Source) -> list[str]:
        found = cycles({entry.iri: entry.is_a for entry in (*source.own, *source.imported)})
        compress = self.index.prefixes.compress
        return [
            f"The hierarchy has a cycle: {' is_a '.join(map(compress, each))}." for each in islice(found, 10)
        ]
