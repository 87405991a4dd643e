"""Labelled occurrences and lexicons as triples, and all else that the methods read from the store."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from os import PathLike
from pathlib import Path

from kgrec.formats.records import ReadOptions
from kgrec.mentions.senses.closest import Signatures
from kgrec.mentions.senses.names import Lexicon
from kgrec.mentions.senses.vocabulary import Shares
from kgrec.mentions.shelf import Loaded, Shelf, name_of, unknown_terms
from kgrec.model import ntriples as nt
from kgrec.model.identifiers import digest
from kgrec.model.senses import Document, Example
from kgrec.model.vocabulary import DCTERMS, KGREC, RDF
from kgrec.store.cache import Cache
from kgrec.store.journal import Journal
from kgrec.store.sparql import query
from kgrec.terms.index import TermIndex

_VERSION = 1


@dataclass(frozen=True)
class _Examples:
    all: list[Example]


class Stock:
    def __init__(self, journal: Journal, cache: Cache, scratch: Path) -> None:
        self.sets = Shelf(journal, scratch, "senses", "set of senses")
        self.lexicons = Shelf(journal, scratch, "lexicon", "lexicon")
        self._journal = journal
        self._cache = cache

    def load_examples(
        self, terms: TermIndex, file: str | PathLike[str], name: str | None, options: ReadOptions
    ) -> tuple[Loaded, list[Example]]:
        from kgrec.formats.senses import read_examples

        graph = self.sets.graph(name := name or name_of(file))
        examples, warnings = read_examples(Path(file), options, cache(terms.iri))
        nodes = {f"<{graph}/{digest(example)}>": example for example in examples}
        triples = (f"{node} {said}" for node in sorted(nodes) for said in _description(nodes[node]))
        warnings += unknown_terms(terms, (example.term for example in examples))
        return self.sets.load(name, triples, len(nodes), warnings), examples

    def load_lexicon(
        self, terms: TermIndex, file: str | PathLike[str], name: str | None, options: ReadOptions
    ) -> Loaded:
        from kgrec.formats.corpus import read_lexicon

        graph = self.lexicons.graph(name := name or name_of(file))
        counts, warnings = read_lexicon(Path(file), options, cache(terms.iri))

        def triples() -> Iterator[str]:
            for (phrase, iri), count in sorted(counts.items()):
                node = f"<{graph}/{digest(phrase, iri)}>"
                yield f"{node} {KGREC.phrase} {nt.text(phrase)}"
                yield f"{node} {KGREC.sense} {nt.iri(iri)}"
                yield f"{node} {KGREC.uses} {nt.literal(count)}"

        warnings += unknown_terms(terms, (iri for _, iri in counts))
        return self.lexicons.load(name, triples(), len(counts), warnings)

    def examples(self) -> list[Example]:
        def read() -> _Examples:
            described: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
            for name in editions:
                rows = self._journal.store.select(query("graph-triples", graph=self.sets.graph(name)))
                for node, property, value in rows:
                    described[node][f"<{property}>"].append(value)
            return _Examples(list(map(_example, described.values())))

        editions = self.sets.editions()
        return self._cache.get("senses", digest(_VERSION, editions), _Examples, read).all if editions else []

    def lexicon(self) -> Lexicon:
        def read() -> Lexicon:
            selects = (query("lexicon-phrases", lexicon=self.lexicons.graph(name)) for name in editions)
            return Lexicon.of(row for select in selects for row in self._journal.store.select(select))

        editions = self.lexicons.editions()
        return (
            self._cache.get("lexicon-phrases", digest(_VERSION, editions), Lexicon, read)
            if editions
            else read()
        )

    def shares(self, terms: TermIndex) -> Shares:
        return self._cache.get("word-shares", digest(_VERSION, terms.stamp), Shares, lambda: Shares.of(terms))

    def signatures(self, terms: TermIndex) -> Signatures:
        selects = (
            query("signatures", ontology=self._journal.iris.ontology(name)) for name in terms.ontologies
        )
        rows = [row for select in selects for row in self._journal.store.select(select)]
        return Signatures(
            ends=[(property, end) for property, end, _ in rows if end],
            parents=[(property, parent) for property, _, parent in rows if parent],
        )


def _description(example: Example) -> Iterator[str]:
    document = example.document
    values = {
        KGREC.word: example.word,
        KGREC.means: example.label,
        KGREC.context: example.context,
        KGREC.start: example.start,
        KGREC.end: example.end,
        KGREC.fold: example.fold,
        DCTERMS.source: example.source,
        DCTERMS.title: document.title,
        DCTERMS.abstract: document.abstract,
        KGREC.journal: document.journal,
        KGREC.year: document.year,
    }
    yield f"{RDF.type} {KGREC.Occurrence}"
    yield f"{KGREC.sense} {nt.iri(example.term)}"
    yield from (f"{DCTERMS.subject} {nt.iri(iri)}" for iri in document.terms)
    yield from (f"{property} {nt.literal(value)}" for property, value in values.items() if value is not None)


def _example(about: dict[str, list[str]]) -> Example:
    one = {property: values[0] for property, values in about.items()}
    return Example(
        one[KGREC.word],
        one[KGREC.sense],
        one[KGREC.means] == "true" if KGREC.means in one else None,
        one[KGREC.context],
        int(one[KGREC.start]),
        int(one[KGREC.end]),
        one[DCTERMS.source],
        Document(
            one.get(DCTERMS.title),
            one.get(DCTERMS.abstract),
            one.get(KGREC.journal),
            int(one[KGREC.year]) if KGREC.year in one else None,
            tuple(sorted(about[DCTERMS.subject])),
        ),
        one.get(KGREC.fold),
    )
