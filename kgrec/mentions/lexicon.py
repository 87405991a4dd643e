"""All that one state of the ontologies gives to the finding of mentions."""

from bisect import bisect_left, bisect_right
from functools import lru_cache

import numpy as np

from kgrec.mentions.codes import Memo, Speller
from kgrec.mentions.dictionary import Dictionary
from kgrec.model.terms import IS_A, IS_A_OR_PART_OF
from kgrec.terms.index import TermIndex
from kgrec.terms.prefixes import namespace

# Tuned on CRAFT.
_MANY_TERMS = 4
_OWNING_SHARE = 0.3
_MANY_NAMES, _NAMES_TO_READ = 5, 200
_WELL_CLASSIFIED = 3  # Ancestors.


class Lexicon:
    def __init__(self, terms: TermIndex, dictionary: Dictionary) -> None:
        self.terms, self.dictionary = terms, dictionary
        self.speller = Speller(terms.names, dictionary.words)
        self.lemmas = Memo(lambda text: " ".join(word.lemma for word in self.speller.words(text)))
        self.is_set_phrase = lru_cache(20_000)(self._is_set_phrase)
        self.is_loose = lru_cache(20_000)(self._is_loose)
        self.is_below = lru_cache(20_000)(self._is_below)
        self.is_no_kind_of = lru_cache(20_000)(self._is_no_kind_of)
        self._descendants = lru_cache(32)(lambda term: terms.hierarchy.descendants([term], IS_A_OR_PART_OF))
        self._codes, self._ranks = dictionary.codes.data, dictionary.ranks.data
        self._varied = dictionary.varied.data

    def named(self, code: int) -> tuple[list[int], list[int]]:
        """The ranks of the names that have this code, and of those that have a variant with it."""
        first = bisect_left(self._codes, code)
        last = bisect_right(self._codes, code, first)
        middle = bisect_left(self._varied, True, first, last)
        return self._ranks[first:middle].tolist(), self._ranks[middle:last].tolist()

    def _is_set_phrase(self, *words: str) -> bool:
        """Whether many names have these words in a row, so that they mean something as they are: small intestine."""
        names, phrase = self.terms.names, " ".join(words)
        ranks = min(map(self._names_with, words), key=len)[:_NAMES_TO_READ]
        texts = (self.terms.name_texts[place].lower() for place in names.places[ranks].tolist())
        return sum(phrase in text for text in texts) >= _MANY_NAMES

    def _names_with(self, word: str) -> np.ndarray:
        words, postings = self.terms.names.words, self.terms.names.postings
        first, last = postings.starts[[bisect_left(words, word), bisect_right(words, word)]]
        return postings.targets[first:last]

    def _is_loose(self, word: str, term: int) -> bool:
        """Whether the word is in the names of many terms, of which few lie below this one.

        `Bone` then passes as a name of the bone element, but `loss` not as one of copy number loss.
        Several ontologies may have one finding, so for a finding only its own counts.
        """
        names, iris = self.terms.names, self.terms.iris
        space = namespace(iris[term]) if self.dictionary.findings[term] else ""
        owners = names.owners[self._names_with(word)]
        first, last = bisect_left(iris, space), bisect_left(iris, space + "\U0010ffff")
        users = set(owners[(owners >= first) & (owners < last)].tolist())
        if len(users) < _MANY_TERMS:
            return False
        below = users.intersection([term, *self._descendants(term)])
        return len(below) < _OWNING_SHARE * len(users)

    def _is_below(self, term: int, other: int) -> bool:
        return other in self.terms.hierarchy.ancestors(term, IS_A_OR_PART_OF)

    def _is_no_kind_of(self, term: int, other: int) -> bool:
        """Whether one ontology has put both in their places, and the first not below the second."""
        own, others = (self.terms.hierarchy.ancestors(each, IS_A) for each in (term, other))
        is_placed = min(len(own), len(others)) >= _WELL_CLASSIFIED and not set(own).isdisjoint(others)
        return is_placed and other not in own
