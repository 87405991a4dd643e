"""The Python API, and the only place where the parts are wired together."""

from os import PathLike
from pathlib import Path
from typing import Self

from kgrec.annotate.service import Annotator
from kgrec.mentions.cooccurrences import Cooccurrences
from kgrec.mentions.corpora import Corpora
from kgrec.mentions.senses.service import Disambiguator
from kgrec.mentions.service import MentionFinder
from kgrec.rdf.exports import Exports
from kgrec.rdf.graphs import Graphs
from kgrec.rdf.queries import Queries
from kgrec.recommend.service import Recommender
from kgrec.records.annotations import SavedAnnotations
from kgrec.records.curation import Curation
from kgrec.records.links import Linker
from kgrec.records.loading import Loader
from kgrec.records.records import Records
from kgrec.records.tables import Tables
from kgrec.records.templates import Templates
from kgrec.store import backups
from kgrec.store.cache import Cache
from kgrec.store.opening import open_store
from kgrec.store.remote.address import Address
from kgrec.store.snapshots import Snapshots
from kgrec.terms.index import TermIndex
from kgrec.terms.ontologies import Ontologies
from kgrec.text.embedder import OnnxEmbedder


class KnowledgeGraph:
    """A store with its engines. Threads may share one; a second process can't open the same folder.

    `store` is a folder, a SPARQL server's query URL, or a `Remote`. A `replica` follows a remote store and only
    reads. `base_iri` starts the IRIs of everything in a new store.
    """

    def __init__(
        self,
        store: Address = "kgrec-data",
        *,
        create: bool = True,
        base_iri: str | None = None,
        replica: bool = False,
    ) -> None:
        self.store, journal, self.remote = open_store(store, create, base_iri, replica)
        self.journal = journal
        self.cache = cache = Cache(self.store.folder.cache)
        scratch = self.store.folder.scratch

        self.ontologies = Ontologies(journal, cache, scratch)
        self.tables = tables = Tables(journal, cache)
        self.templates = Templates(journal, tables, self.linker)
        self.records = Records(journal, tables, self.linker)
        self.curation = Curation(journal, cache, tables, self.linker, scratch)
        self.annotations = SavedAnnotations(journal, scratch)
        self.recommender = Recommender(journal, cache, tables, self.linker)

        self.embedder = OnnxEmbedder()
        self.annotator = Annotator(self.store.folder.cache, tables, self.linker, self.embedder)
        self.corpora = Corpora(journal, cache, self.ontologies, scratch)
        self.disambiguator = Disambiguator(
            journal, cache, self.ontologies, self.corpora, self.embedder, scratch, self.store.folder.cache
        )
        self.finder = MentionFinder(
            journal,
            cache,
            self.ontologies,
            self.corpora,
            self.disambiguator,
            lambda: self.curation.decisions,
            scratch,
        )
        self.disambiguator.texts = self.finder.texts
        self.graphs = Graphs(journal, scratch)
        self._snapshots = Snapshots(self.store, journal)
        self.sparql = Queries(self._snapshots, journal.iris.base, str(scratch))
        self.exports = Exports(self._snapshots, self.graphs)

        self.load_ontology = self.ontologies.load
        self.load_records = Loader(journal, tables, self.linker, scratch).load
        self.recommend = self.recommender.recommend
        self.review = self.recommender.review
        self.rules = self.recommender.rules
        self.annotate = self.annotator.annotate
        self.curate = self.curation.curate
        self.load_mappings = self.curation.load
        self.cooccurrences = Cooccurrences(journal, self.ontologies, self.corpora).find
        self.disambiguate = self.disambiguator.disambiguate
        self.mentions = self.finder.find
        self.load_documents = self.finder.documents.load
        self.load_corpus = self.corpora.load
        self.load_senses = self.disambiguator.load_senses
        self.load_lexicon = self.disambiguator.load_lexicon

        self.ontologies.consequences = lambda terms: self.templates.relinking(self.linker(terms))
        journal.after_slow_write.append(self.prepare)
        if self.remote:
            self.remote.follow(journal)

    @property
    def terms(self) -> TermIndex:
        """The terms of all loaded ontologies as they are now."""
        return self.ontologies.index

    @property
    def revision(self) -> int:
        """The number of the latest change."""
        return self.journal.revision

    def linker(self, terms: TermIndex | None = None) -> Linker:
        return Linker(terms or self.terms, (self.annotator.link,), self.curation.decisions)

    def prepare(self) -> None:
        """Open every view now, rather than on its first use."""
        self.annotator.prepare()
        self.corpora.prepare()
        self.finder.prepare()
        self.recommender.prepare(self.tables.names())

    def backup(self, file: str | PathLike[str]) -> None:
        backups.back_up(self.store, Path(file))

    @staticmethod
    def restore(file: str | PathLike[str], store: Address) -> None:
        """Make a store from a backup. One that holds data is never overwritten."""
        backups.restore(Path(file), store)

    def close(self) -> None:
        try:
            self.curation.checkpoint()
            self.recommender.prepare(self.tables.checkpoint())
        finally:
            self.sparql.close()
            self._snapshots.close()
            self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
