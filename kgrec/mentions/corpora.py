"""Loading and removing corpora, and keeping what is inferred about them in step with the ontologies."""

from collections.abc import Iterator
from functools import cache
from os import PathLike
from pathlib import Path

from kgrec.formats.records import ReadOptions
from kgrec.formats.web_annotations import document_iri
from kgrec.mentions.corpus import Corpus, Subjects
from kgrec.mentions.shelf import Loaded, Shelf, name_of, unknown_terms
from kgrec.model import ntriples as nt
from kgrec.model import progress
from kgrec.model.errors import NotFound, Unavailable
from kgrec.model.identifiers import digest
from kgrec.model.vocabulary import DCTERMS, KGREC, RDF
from kgrec.store.cache import Cache
from kgrec.store.journal import Journal
from kgrec.store.sparql import query
from kgrec.terms.ontologies import Ontologies

_VERSION = 1


class Corpora:
    """A corpus is a graph in which each `kgrec:Document` has its terms as `dcterms:subject`.

    A second graph holds the closure of the hierarchy above those terms, and each term's number of documents.
    """

    def __init__(self, journal: Journal, cache: Cache, ontologies: Ontologies, scratch: Path) -> None:
        self.given = Shelf(journal, scratch, "corpus", "corpus")
        self.derived = Shelf(journal, scratch, "about/corpus", "hierarchy of")
        self._journal = journal
        self._cache = cache
        self._ontologies = ontologies
        self._open: dict[str, tuple[str, Corpus]] = {}

    def names(self) -> list[str]:
        return list(self.given.editions())

    def load(
        self, file: str | PathLike[str], name: str | None = None, options: ReadOptions = ReadOptions()
    ) -> Loaded:
        """Load a GAF file or a table of documents and terms, in place of any corpus of that name."""
        from kgrec.formats.corpus import read_corpus

        name = name or name_of(file)
        graph, terms = self.given.graph(name), self._ontologies.index
        with progress.task(f"Reading {Path(file).name}"):
            documents, warnings = read_corpus(Path(file), options, cache(terms.iri))

        def triples() -> Iterator[str]:
            for id, iris in sorted(documents.items()):
                document = f"<{document_iri(graph, id)}>"
                yield f"{document} {RDF.type} {KGREC.Document}"
                yield from (f"{document} {DCTERMS.subject} {nt.iri(iri)}" for iri in sorted(iris))

        warnings += unknown_terms(terms, set().union(*documents.values()))
        return self.given.load(name, triples(), len(documents), warnings)

    def remove(self, name: str) -> int:
        revision = self.given.remove(name, self.derived.graph(name))
        self._open.pop(name, None)
        self._cache.remove(f"subjects/{name}")
        self._cache.remove(f"corpus/{name}")
        return revision

    def get(self, name: str) -> Corpus:
        if (edition := self.given.editions().get(name)) is None:
            raise NotFound.among("corpus", name, self.names())
        terms = self._ontologies.index

        def read() -> Subjects:
            return Subjects.of(
                self._journal.store.select(query("corpus-terms", corpus=self.given.graph(name)))
            )

        def build() -> Corpus:
            with progress.task(f"Indexing {name}"):
                return Corpus.of(self._cache.get(f"subjects/{name}", edition, Subjects, read), edition, terms)

        stamp = digest(_VERSION, edition, terms.stamp)
        held = self._open.get(name)
        if held is None or held[0] != stamp:
            held = self._open[name] = stamp, self._cache.get(f"corpus/{name}", stamp, Corpus, build)
        return held[1]

    def infer(self, name: str) -> None:
        """Write the corpus's second graph anew, if the corpus or the hierarchy above it has changed."""
        if self._is_stale(name):
            if self._journal.is_replica:
                raise Unavailable(
                    f"The store's writer has yet to count the corpus {name}. Try again shortly."
                )
            with self._journal.slow():
                if self._is_stale(name):
                    corpus = self.get(name)
                    self.derived.put(name, corpus.triples(self.given.graph(name)), corpus.edition)

    def prepare(self) -> None:
        for name in self.names():
            self.get(name)
            if not self._journal.is_replica:
                self.infer(name)

    def _is_stale(self, name: str) -> bool:
        return self.derived.editions().get(name) != self.get(name).edition
