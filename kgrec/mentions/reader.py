"""The terms that a phrase may stand for, judged by the phrase alone."""

import re
from collections.abc import Iterable, Iterator
from math import prod
from typing import NamedTuple

import numpy as np

from kgrec.mentions.codes import Memo, Speller
from kgrec.mentions.dictionary import Dictionary
from kgrec.mentions.fit import Trait, spelling, wording
from kgrec.mentions.forms import Word
from kgrec.mentions.phrases import Phrase, Phrases
from kgrec.mentions.usage import Usage
from kgrec.model.curation import Predicate
from kgrec.records.decisions import Decisions
from kgrec.terms.index import TermIndex
from kgrec.terms.source import NameKind
from kgrec.text.tokens import FUNCTION_WORDS

THRESHOLD = 0.5
# A reading scores the product of its traits' factors. They were set from how often each trait was right in
# the development documents of CRAFT, GSC+ and ID-68, so that one doubt passes the threshold and few pairs do.
_FACTORS = {
    Trait.SYNONYM: 0.97,
    Trait.FORMER: 0.8,
    Trait.NARROW: 0.7,
    Trait.BROAD: 0.7,
    Trait.RELATED: 0.7,
    Trait.INFLECTED: 0.99,
    Trait.DERIVED: 0.85,
    Trait.STEMMED: 0.6,
    Trait.REORDERED: 0.9,
    Trait.TURNED: 0.85,
    Trait.RELINKED: 0.9,
    Trait.REPLACED: 0.75,
    Trait.SHORTENED: 0.85,
    Trait.ACRONYM: 1.0,
    Trait.RECASED: 0.6,
    Trait.SHORT: 0.3,
    Trait.EVERYDAY: 0.6,
    Trait.COORDINATED: 0.75,
    Trait.ABBREVIATED: 0.95,
    Trait.CLIPPED: 0.65,
    Trait.TAUGHT: 0.45,
    Trait.CURATED: 1.0,
}
_PANEL = re.compile(r"[A-Za-z]\d?")  # More often a figure's panel or a variable than a name.
_KINDS = {kind: [Trait[kind.name]] for kind in NameKind if kind > NameKind.EXACT} | {
    NameKind.LABEL: [],
    NameKind.EXACT: [Trait.SYNONYM],
}


class Reading(NamedTuple):
    """A term, by its number, that a phrase may stand for. `trim` is as a `Phrase`'s lead and trail."""

    term: int
    score: float
    traits: tuple[Trait, ...] = ()
    trim: tuple[int, int] = (0, 0)

    def plus(self, trait: Trait) -> "Reading":
        return Reading(self.term, self.score * _FACTORS[trait], (*self.traits, trait), self.trim)


Readings = tuple[Reading, ...]


class Lexicon:
    """All that one state of the ontologies gives to the finding of mentions."""

    def __init__(self, terms: TermIndex, dictionary: Dictionary) -> None:
        self.terms, self.dictionary = terms, dictionary
        self.speller = Speller(terms.names)
        self.usage = Usage(terms)
        self.lemmas: Memo[str, str] = Memo(lambda text: " ".join(w.lemma for w in self.speller.words(text)))


class Reader:
    """`read[phrase]` has its readings among the terms that `allowed` marks, the best first."""

    def __init__(self, lexicon: Lexicon, phrases: Phrases, decisions: Decisions, allowed: np.ndarray) -> None:
        self._lexicon, self._phrases, self._decisions, self._allowed = lexicon, phrases, decisions, allowed
        self._terms, self._words = lexicon.terms, lexicon.speller.words
        self.read: Memo[str, Readings] = Memo(self._read)

    def ruled(self, phrase: str, readings: Iterable[Reading]) -> Readings:
        """What is left of the readings after the decisions on this phrase, singular or plural."""
        found = list(readings)
        for decided in self._phrases.by_code.get(self._lexicon.speller.code(phrase), ()):
            traits = None if decided.term is not None else self._fit(phrase, decided.text)
            if traits is None or not {Trait.INFLECTED, Trait.ACRONYM}.issuperset(traits):
                continue
            ruling = self._decisions.ruling(self._terms, decided.text)
            meant = [each for each in ruling.accepted if each.predicate in (Predicate.EXACT, Predicate.CLOSE)]
            accepted = [self._terms.require(each.term or "") for each in meant]
            if curated := [Reading(term, 1.0, (Trait.CURATED,)) for term in accepted if self._allowed[term]]:
                return tuple(curated)
            if ruling.no_term:
                return ()
            found = [each for each in found if self._terms.iris[each.term] not in ruling.rejected]
        return tuple(sorted(found, key=lambda reading: (-reading.score, reading.term)))

    def _read(self, phrase: str) -> Readings:
        code = self._lexicon.speller.code(phrase)
        best: dict[int, Reading] = {}
        for term, traits in self._named(phrase, code):
            reading = _reading(term, traits)
            if term not in best or reading.score > best[term].score:
                best[term] = reading
        for taught in self._phrases.by_code.get(code, ()):
            if taught.term is not None and self._allowed[taught.term] and self._is_taught(phrase, taught):
                untaught = best.get(taught.term, _reading(taught.term, [Trait.TAUGHT]))
                best[taught.term] = untaught._replace(trim=(taught.lead, taught.trail))
        return self.ruled(phrase, best.values())

    def _is_taught(self, phrase: str, taught: Phrase) -> bool:
        if taught.lead or taught.trail:
            return phrase.lower() == taught.text.lower()
        traits = self._fit(phrase, taught.text)
        return traits is not None and {Trait.INFLECTED, Trait.ACRONYM}.issuperset(traits)

    def _named(self, phrase: str, code: int) -> Iterator[tuple[int, list[Trait]]]:
        index = self._terms.names
        for rank in self._lexicon.dictionary.named(code):
            term, kind = index.owners.item(rank), index.kinds.item(rank)
            name = self._terms.name_texts[index.places.item(rank)]
            if not self._allowed[term] or (traits := self._fit(phrase, name)) is None:
                continue
            words = self._words(name)
            if _PANEL.fullmatch(phrase) or (Trait.ACRONYM not in traits and _is_trivial(self._words(phrase))):
                traits.append(Trait.SHORT)
            elif kind and len(words) == 1 and Trait.ACRONYM not in traits:
                traits += [Trait.EVERYDAY] * self._lexicon.usage.is_everyday(words[0].written, term)
            yield term, _KINDS[kind] + traits

    def _fit(self, phrase: str, name: str) -> list[Trait] | None:
        spelt = spelling(phrase, name)
        worded = None if spelt is None else wording(self._words(phrase), self._words(name))
        return None if spelt is None or worded is None else spelt + worded


def _reading(term: int, traits: list[Trait]) -> Reading:
    return Reading(term, prod(map(_FACTORS.__getitem__, traits), start=1.0), tuple(traits))


def _is_trivial(words: list[Word]) -> bool:
    return all(word.written in FUNCTION_WORDS or word.written.isdigit() for word in words)
