"""Sets of documents that curators have annotated, each in a graph of its own."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from os import PathLike
from pathlib import Path

from kgrec.formats.records import ReadOptions
from kgrec.formats.web_annotations import labelled_triples
from kgrec.mentions.shelf import Loaded, Shelf, name_of, unknown_terms
from kgrec.model import progress
from kgrec.model.mentions import Label, Text
from kgrec.model.senses import Document
from kgrec.store.journal import Journal
from kgrec.store.protocol import Triples
from kgrec.store.sparql import query
from kgrec.terms.ontologies import Ontologies


class AnnotatedDocuments:
    def __init__(self, journal: Journal, ontologies: Ontologies, scratch: Path) -> None:
        self.shelf = Shelf(journal, scratch, "documents", "set of documents")
        self._store = journal.store
        self._ontologies = ontologies

    def names(self) -> list[str]:
        return list(self.shelf.editions())

    def load(
        self, file: str | PathLike[str], name: str | None = None, options: ReadOptions = ReadOptions()
    ) -> Loaded:
        """Load span-annotated documents, in place of any set of that name."""
        from kgrec.formats.documents import read_documents

        name = name or name_of(file)
        graph, terms = self.shelf.graph(name), self._ontologies.index
        with progress.task(f"Reading {Path(file).name}"):
            texts, warnings = read_documents(Path(file), options, cache(terms.iri), annotated=True)
        warnings += unknown_terms(terms, (label.term for text in texts for label in text.labels or ()))
        return self.shelf.load(name, labelled_triples(graph, texts), len(texts), warnings)

    def remove(self, name: str) -> int:
        return self.shelf.remove(name)

    def read(self, name: str) -> list[Text]:
        graph = self.shelf.graph(name)
        spans: defaultdict[str, defaultdict[tuple[str, str], list[tuple[int, int]]]]
        spans = defaultdict(lambda: defaultdict(list))
        for document, annotation, term, start, end in self._store.select(
            query("annotated-spans", documents=graph)
        ):
            spans[document][annotation, term].append((int(start), int(end)))

        def labels(document: str) -> tuple[Label, ...]:
            found = sorted((sorted(parts), term) for (_, term), parts in spans[document].items())
            return tuple(Label(term, tuple(parts)) for parts, term in found)

        return [replace(text, labels=labels(iri)) for iri, text in texts_in(self._store, graph).items()]


def texts_in(store: Triples, graph: str) -> dict[str, Text]:
    """A graph's documents by IRI, without their labels."""
    rows = sorted(store.select(query("annotated-documents", documents=graph)))
    return {
        iri: Text(id, text, Document(title or None, None, journal or None, int(year) if year else None))
        for iri, id, text, title, journal, year in rows
    }
