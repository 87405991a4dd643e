"""The methods, built on one state of the ontologies, corpora and lexicons."""

from functools import cache, cached_property, lru_cache
from itertools import chain

from kgrec.mentions.corpora import Corpora
from kgrec.mentions.corpus import Corpus
from kgrec.mentions.senses.auto import Auto, Prior
from kgrec.mentions.senses.closest import ClosestSense
from kgrec.mentions.senses.cooc import MeanCooc, TermCooc, Threshold
from kgrec.mentions.senses.glosses import Glosses, Reader
from kgrec.mentions.senses.lessons import FEWEST_TEXTS, Lesson, Lessons, Uses, no_uses
from kgrec.mentions.senses.metadata import Metadata
from kgrec.mentions.senses.names import Names
from kgrec.mentions.senses.occurrence import Method, form
from kgrec.mentions.senses.self_training import SelfTraining
from kgrec.mentions.senses.stock import Stock
from kgrec.mentions.senses.vocabulary import Vocabulary
from kgrec.model.senses import SenseMethod, SenseOptions
from kgrec.terms.index import TermIndex

# Rounded from a logistic regression's weights, on folds 0 to 2 of the labelled senses with all words pooled.
_VOCABULARY, _COOCCURRENCE, _GLOSSES, _CLOSENESS = 1.5, 1.3, 0.55, 0.25


class Methods:
    """Each is built on its first use. `stamp` stands for the state."""

    def __init__(self, terms: TermIndex, stock: Stock, corpora: Corpora, stamp: str) -> None:
        self.terms = terms
        self.stamp = stamp
        self.names = names = Names(terms, stock.lexicon())
        self._stock = stock
        self._all_corpora = corpora
        self._closest = cache(lambda signed: ClosestSense(names, stock.signatures(terms) if signed else None))
        self._cooc = cache(lambda inferred: TermCooc(names, self.corpora, inferred))
        self._glosses = cache(lambda reader: Glosses(terms, reader))

    @cached_property
    def corpora(self) -> list[Corpus]:
        return list(map(self._all_corpora.get, self._all_corpora.names()))

    def quick(self, lessons: Lessons) -> Auto:
        """AUTO for the hundreds of mentions in an article: without the sentence model or Closest Sense."""
        return Auto(Prior(self._quick, self.stamp), lessons, None)

    def auto(self, lessons: Lessons, reader: Reader | None, further: Uses = no_uses) -> Auto:
        methods = [*self._quick, (_CLOSENESS, self._closest(True))]
        methods += [(_GLOSSES, self._glosses(reader))] if reader else []
        prior = Prior(methods, f"{self.stamp} in full {reader and reader.identity}")
        return Auto(prior, lessons, reader, further)

    def single(
        self,
        method: SenseMethod,
        options: SenseOptions,
        lessons: Lessons,
        further: Uses = no_uses,
    ) -> tuple[Method, str]:
        """One of the paper's methods, and what it needs. `further` finds a phrase outside the lessons."""
        if method is SenseMethod.CLOSEST_SENSE:
            needs = "an ontology in which the sense has a parent or a child: `kgrec load ontology FILE`"
            return self._closest(options.signatures), needs
        if method is SenseMethod.METADATA:
            needs = "occurrences of the word that do and that don't mean the sense: `kgrec load senses FILE`"
            return Metadata(lessons, options.stems_only), needs
        cooc = self._cooc(options.inferred)
        needs = (
            f"a corpus that has the sense{' or a term below it' * options.inferred}: `kgrec load corpus FILE`"
        )
        if not options.self_training:
            return Threshold(cooc, options.threshold), needs

        @lru_cache(1)
        def texts(phrase: str) -> Lesson | None:
            return Lesson.unseen(form(phrase), chain(lessons.examples(phrase), further(phrase)))

        needs += f"; and {FEWEST_TEXTS} occurrences of the word: `kgrec load senses FILE` or `load documents`"
        return SelfTraining(lessons, texts, cooc, f"{self.stamp} {options.inferred}"), needs

    @cached_property
    def _quick(self) -> list[tuple[float, Method]]:
        vocabulary = Vocabulary(self.terms, self._stock.shares(self.terms))
        return [(_VOCABULARY, vocabulary), (_COOCCURRENCE, MeanCooc(self.names, self.corpora))]
