"""Finding mentions, with what the store's ontologies, annotated documents and decisions now say."""

import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from kgrec.mentions import dictionary, lessons
from kgrec.mentions.annotated import AnnotatedDocuments, texts_in
from kgrec.mentions.corpora import Corpora
from kgrec.mentions.dictionary import Dictionary
from kgrec.mentions.lessons import Lessons
from kgrec.mentions.lexicon import Lexicon
from kgrec.mentions.saved import SavedMentions
from kgrec.mentions.search import Search
from kgrec.mentions.senses.service import Disambiguator
from kgrec.mentions.teaching import teach
from kgrec.model import progress
from kgrec.model.errors import NotFound
from kgrec.model.identifiers import digest
from kgrec.model.mentions import Findings, Mention, Text
from kgrec.model.senses import Document
from kgrec.model.terms import Scope
from kgrec.records.decisions import Decisions
from kgrec.store.cache import Cache
from kgrec.store.journal import Journal
from kgrec.terms.ontologies import Ontologies


class MentionFinder:
    def __init__(
        self,
        journal: Journal,
        cache: Cache,
        ontologies: Ontologies,
        corpora: Corpora,
        disambiguator: Disambiguator,
        decisions: Callable[[], Decisions],
        scratch: Path,
    ) -> None:
        self.documents = AnnotatedDocuments(journal, ontologies, scratch)
        self.saved = SavedMentions(journal, corpora.given, scratch)
        self._store = journal.store
        self._cache = cache
        self._ontologies = ontologies
        self._disambiguator = disambiguator
        self._decisions = decisions
        self._building = threading.RLock()
        self._lexicon: Lexicon | None = None
        self._search: tuple[object, Search] | None = None

    def find(
        self, text: str, scope: Scope | None = None, nested: bool = False, document: Document | None = None
    ) -> list[Mention]:
        """The text's mentions in order. Without `nested`, the longest of those that overlap."""
        return self._current().find(text, scope, nested, document)

    def find_all(
        self, texts: Sequence[Text], scope: Scope | None = None, nested: bool = False
    ) -> list[Findings]:
        search = self._current()
        each = progress.track(texts, "Finding mentions", len(texts), step=1) if len(texts) > 1 else texts
        return [(text, search.find(text.text, scope, nested, text.about)) for text in each]

    def taught_by(self, texts: Sequence[Text]) -> Search:
        """A search that learns from these documents, and from none of the store's documents or decisions."""
        lexicon = self.lexicon()
        return Search(lexicon, teach(lexicon, [texts]), Decisions(), self._disambiguator)

    def texts(self) -> Iterator[Text]:
        """Every stored document that has its text."""
        for graph in (*map(self.documents.shelf.graph, self.documents.names()), *self.saved.graphs()):
            yield from texts_in(self._store, graph).values()

    def prepare(self) -> None:
        """Learn now, since that takes far longer than indexing names does."""
        if self.documents.names() and self._ontologies.index.ontologies:
            self._current()
        else:
            self._cache.remove("lessons")

    def lexicon(self) -> Lexicon:
        terms = self._ontologies.index
        if not terms.ontologies:
            raise NotFound("There are no terms to find. Load an ontology first: `kgrec load ontology FILE`.")

        def build() -> Dictionary:
            with progress.task("Indexing names"):
                return Dictionary.of(terms)

        with self._building:
            if self._lexicon is None or self._lexicon.terms is not terms:
                stamp = digest(dictionary.VERSION, terms.stamp)
                self._lexicon = Lexicon(terms, self._cache.get("mentions", stamp, Dictionary, build))
            return self._lexicon

    def _current(self) -> Search:
        editions, decisions = self.documents.shelf.editions(), self._decisions()
        state = self._ontologies.index, editions, decisions, self._disambiguator.stock.sets.editions()
        if (held := self._search) is None or held[0] != state:
            with self._building:
                if (held := self._search) is None or held[0] != state:
                    lexicon = self.lexicon()
                    search = Search(lexicon, self._lessons(lexicon, editions), decisions, self._disambiguator)
                    held = self._search = state, search
        return held[1]

    def _lessons(self, lexicon: Lexicon, editions: dict[str, str]) -> Lessons:
        if not editions:
            return Lessons()
        stamp = digest(dictionary.VERSION, lessons.VERSION, lexicon.terms.stamp, editions)
        return self._cache.get(
            "lessons", stamp, Lessons, lambda: teach(lexicon, list(map(self.documents.read, editions)))
        )
