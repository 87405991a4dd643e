"""Choosing among a word's senses."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path

from kgrec.formats.records import ReadOptions
from kgrec.mentions.corpora import Corpora
from kgrec.mentions.senses.glosses import ContextEmbedder, Reader
from kgrec.mentions.senses.lessons import MOST, Lessons
from kgrec.mentions.senses.methods import Methods
from kgrec.mentions.senses.occurrence import Judgement, Occurrence, evenly, uses_of
from kgrec.mentions.senses.request import check_options, checked_document, occurrence_in
from kgrec.mentions.senses.stock import Stock
from kgrec.mentions.senses.verdict import ANY_LEAD, CLEAR_LEAD, among_rivals, decide
from kgrec.mentions.shelf import Loaded
from kgrec.model import progress
from kgrec.model.errors import NotFound, Unavailable
from kgrec.model.identifiers import digest
from kgrec.model.limits import at_most
from kgrec.model.mentions import Text
from kgrec.model.senses import Disambiguation, Document, Example, SenseMethod, SenseOptions
from kgrec.store.cache import Cache
from kgrec.store.journal import Journal
from kgrec.terms.index import TermIndex
from kgrec.terms.ontologies import Ontologies
from kgrec.text.normalise import key

MAX_SENSES = 100
_VERSION = 1


class Disambiguator:
    """`texts` gives further stored texts, for self-training. `vectors` is a folder to cache in."""

    def __init__(
        self,
        journal: Journal,
        cache: Cache,
        ontologies: Ontologies,
        corpora: Corpora,
        embedder: ContextEmbedder,
        scratch: Path,
        vectors: Path,
    ) -> None:
        self.texts: Callable[[], Iterable[Text]] = tuple
        self.stock = Stock(journal, cache, scratch)
        self._journal = journal
        self._cache = cache
        self._ontologies = ontologies
        self._corpora = corpora
        self._reader = Reader(embedder, vectors)
        self._remembered_uses = lru_cache(32)(lambda phrase, _: evenly(list(self._find_uses(phrase)), MOST))
        self._methods: Methods | None = None
        self._lessons: tuple[str, Lessons] | None = None

    def disambiguate(
        self,
        text: str,
        start: int,
        end: int,
        senses: Sequence[str] | None = None,
        method: SenseMethod = SenseMethod.AUTO,
        document: Document | None = None,
        options: SenseOptions | None = None,
    ) -> Disambiguation:
        """Which of `senses` the span means. Without them: every term that has the span as a name."""
        methods = self.methods()
        terms, lessons = methods.terms, self.lessons(methods.terms)
        occurrence = occurrence_in(text, start, end, checked_document(terms, document))
        check_options(method, options := options or SenseOptions())
        iris = self._senses(methods, lessons, occurrence.phrase, senses, method)
        if method is SenseMethod.AUTO:
            auto = methods.auto(lessons, self.reader if iris else None, self._uses)
            return decide(terms, among_rivals(auto, methods.names, occurrence, iris))
        single, needs = methods.single(method, options, lessons, self._uses)
        found = {iri: single.judge([occurrence], iri) for iri in iris}
        if iris and not any(found.values()):
            raise NotFound(
                f"{method} has nothing on {occurrence.phrase!r} as {terms.cite(iris[0]).id}. It needs {needs}."
            )
        judged = {iri: each[0] if each else Judgement(-math.inf) for iri, each in found.items()}
        return decide(terms, judged, ANY_LEAD)

    def choose(
        self,
        terms: TermIndex,
        text: str,
        spans: Sequence[tuple[int, int, Sequence[int]]],
        document: Document | None = None,
    ) -> list[Disambiguation]:
        """For a text's mentions, each with its senses by number. Only labels can rule out all of a span's senses."""
        if not spans:
            return []
        lessons, document = self.lessons(terms), checked_document(terms, document)
        auto = self.methods(terms).quick(lessons)
        occurrences = [Occurrence.at(text, start, end, document) for start, end, _ in spans]
        answers = []
        for occurrence, (_, _, numbers) in zip(occurrences, spans, strict=True):
            iris = [terms.iris[number] for number in numbers]
            judged = {iri: auto.judge([occurrence], iri)[0] for iri in iris}
            untaught = [iri for iri in iris if not lessons.about(occurrence.phrase, iri)]
            if untaught and (best := max(judged[iri].odds for iri in untaught)) < CLEAR_LEAD:
                judged |= {
                    iri: judged[iri]._replace(odds=judged[iri].odds - best + CLEAR_LEAD) for iri in untaught
                }
            answers.append(decide(terms, judged))
        return answers

    def load_senses(
        self,
        file: str | PathLike[str],
        name: str | None = None,
        options: ReadOptions = ReadOptions(),
        train: bool = True,
    ) -> Loaded:
        """Load occurrences of ambiguous words, in place of any set of that name.

        Without `train`, each word is learnt when it is first asked about.
        """
        loaded, examples = self.stock.load_examples(self._ontologies.index, file, name, options)
        if not train:
            return loaded
        methods = self.methods()
        terms, lessons = methods.terms, self.lessons(methods.terms)
        samples = {(each.word, terms.current(each.term)): each for each in examples}
        idle = []
        for (word, sense), example in progress.track(samples.items(), "Learning senses", len(samples), 1):
            if lessons.about(word, sense) or lessons.unlabelled(word):
                for auto in (methods.quick(lessons), methods.auto(lessons, self.reader)):
                    auto.judge([Occurrence.of(example)], sense)
            else:
                idle.append(f"{word!r} as {terms.cite(sense).id}")
        if idle:
            more = f" and {len(idle) - 5:,} more" * (len(idle) > 5)
            loaded.warnings.append(
                f"Nothing is learnt for {', '.join(idle[:5])}{more} until it has both labels."
            )
        return loaded

    def load_lexicon(
        self, file: str | PathLike[str], name: str | None = None, options: ReadOptions = ReadOptions()
    ) -> Loaded:
        """Load a table of phrases and terms, in place of any lexicon of that name."""
        return self.stock.load_lexicon(self._ontologies.index, file, name, options)

    @cached_property
    def reader(self) -> Reader | None:
        """None if the sentence model can't be had, which is tried once."""
        try:
            return self._reader if self._reader.identity else None
        except Unavailable as error:
            logging.getLogger(__name__).warning("Senses are chosen without a sentence model. %s", error)
            return None

    def methods(self, terms: TermIndex | None = None) -> Methods:
        terms = terms or self._ontologies.index
        stamp = digest(_VERSION, terms.stamp, self._corpora.given.editions(), self.stock.lexicons.editions())
        held = self._methods
        if held is None or held.stamp != stamp:
            held = self._methods = Methods(terms, self.stock, self._corpora, stamp)
        return held

    def lessons(self, terms: TermIndex) -> Lessons:
        stamp, held = digest(terms.stamp, self.stock.sets.editions()), self._lessons
        if held is None or held[0] != stamp:
            held = self._lessons = stamp, Lessons(terms, self.stock.examples(), self._cache)
        return held[1]

    def _senses(
        self,
        methods: Methods,
        lessons: Lessons,
        phrase: str,
        given: Sequence[str] | None,
        method: SenseMethod,
    ) -> list[str]:
        """A lexicon's terms may be mere types, so other methods take them only for a name that nothing else has."""
        terms, names = methods.terms, methods.names
        if given is None:
            iris = names.senses(phrase) + lessons.senses(phrase)
            iris += names.lexicon_senses(phrase) if method is SenseMethod.CLOSEST_SENSE or not iris else []
        else:
            at_most(MAX_SENSES, len(given), "senses")
            iris = list(map(terms.current, given))
            for id, iri in zip(given, iris, strict=True):
                if not (
                    terms.get(iri)
                    or iri in lessons.senses(phrase)
                    or any(iri in c.places for c in methods.corpora)
                ):
                    terms.require(id)
        at_most(MAX_SENSES, len(set(iris)), "senses")
        return list(dict.fromkeys(iris))

    def _uses(self, phrase: str) -> Sequence[Example]:
        return self._remembered_uses(key(phrase), digest(sorted(self._journal.editions.items())))

    def _find_uses(self, phrase: str) -> Iterator[Example]:
        """The first use of a phrase in each of the further texts."""
        for text in self.texts():
            if span := next(uses_of(phrase, text.text), None):
                use = Occurrence.at(text.text, *span, text.about or Document())
                context, start = use.before + use.phrase + use.after, len(use.before)
                yield Example(
                    phrase, "", None, context, start, start + len(use.phrase), text.id, use.document
                )
