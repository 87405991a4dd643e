"""The terms that a phrase may stand for, judged by the phrase alone."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from kgrec.mentions.codes import Memo, code_of
from kgrec.mentions.everyday import EVERYDAY
from kgrec.mentions.fit import clipping, is_acronym, spelling, wording
from kgrec.mentions.forms import Word
from kgrec.mentions.lexicon import Lexicon
from kgrec.mentions.phrases import Phrase, Phrases
from kgrec.mentions.readings import Reading, Readings, Trait, ranked
from kgrec.model.curation import Decision, Predicate
from kgrec.records.decisions import Decisions
from kgrec.terms.source import NameKind
from kgrec.text.normalise import key
from kgrec.text.tokens import FUNCTION_WORDS

# More often a figure's panel, a variable, a unit or an element than a name.
_SYMBOL = re.compile(r"[A-Za-z]\d?|[A-Z][a-z]|[a-z][A-Z]")
_KINDS = {kind: [Trait[kind.name]] for kind in NameKind if kind > NameKind.EXACT} | {
    NameKind.LABEL: [],
    NameKind.EXACT: [Trait.SYNONYM],
}
_EXACT = 0.95  # The least score of an exact name, inflected or not.
_BEST_VARIED = 0.87  # No varied name of a finding rivals a reading above this.
_SAME_PHRASE = {Trait.INFLECTED, Trait.ACRONYM}


class Reader:
    """`read[phrase]` has its readings among the terms that `allowed` marks, the best first."""

    def __init__(self, lexicon: Lexicon, phrases: Phrases, decisions: Decisions, allowed: np.ndarray) -> None:
        self._lexicon, self._phrases, self._decisions = lexicon, phrases, decisions
        self._terms, self._words = lexicon.terms, lexicon.speller.words
        self._allowed, self._findings = allowed.data, lexicon.dictionary.findings.data
        self.read = Memo(self._read)

    def ruled(self, phrase: str, readings: Iterable[Reading]) -> Readings:
        """What is left of the readings after the decisions on this phrase, singular or plural."""
        found = list(readings)
        for decided in self._phrases.like(phrase):
            if decided.term is not None or not (
                key(phrase) == key(decided.text) or self._is(phrase, decided)
            ):
                continue
            ruling = self._decisions.ruling(self._terms, decided.text)
            accepted = [
                self._terms.require(each.term or "") for each in ruling.accepted if _names(each, phrase)
            ]
            if curated := [self._plain(term).plus(Trait.CURATED) for term in accepted if self._allowed[term]]:
                return tuple(curated)
            if ruling.no_term:
                return ()
            found = [each for each in found if self._terms.iris[each.term] not in ruling.rejected]
        return ranked(found)

    def _read(self, phrase: str) -> Readings:
        said = self._words(phrase)
        own, varied = self._lexicon.named(code_of(said))
        readings = list(self._named(phrase, said, own)) if own else []
        if varied and not any(
            each.is_finding and (each.is_name or each.score > _BEST_VARIED) for each in readings
        ):
            readings += self._named(phrase, said, varied)
        best: dict[int, Reading] = {}
        for reading in readings:
            if reading.term not in best or reading.score > best[reading.term].score:
                best[reading.term] = reading
        for taught in self._phrases.like(phrase):
            if taught.term is not None and self._allowed[taught.term] and self._is(phrase, taught):
                known, given = best.get(taught.term), self._plain(taught.term).plus(taught.source)
                if known is None or (taught.source is Trait.LABELLED and known.score < given.score):
                    known = given
                best[taught.term] = known._replace(trim=(taught.lead, taught.trail))
        return self.ruled(phrase, best.values())

    def _is(self, phrase: str, given: Phrase) -> bool:
        if given.lead or given.trail:
            return phrase.lower() == given.text.lower()
        if phrase == given.text:
            return True
        traits = _fit(phrase, self._words(phrase), given.text, self._words(given.text))
        return traits is not None and _SAME_PHRASE.issuperset(traits)

    def _named(self, phrase: str, said: Sequence[Word], ranks: list[int]) -> Iterator[Reading]:
        index, lower = self._terms.names, phrase.lower()
        names = [
            (term, index.kinds.item(rank), self._terms.name_texts[index.places.item(rank)])
            for rank in ranks
            if self._allowed[term := index.owners.item(rank)]
        ]
        verbatim = {term for term, kind, name in names if kind <= NameKind.EXACT and name.lower() == lower}
        for term, kind, name in names:
            if term in verbatim and len(said) > 1 and name.lower() != lower:
                continue
            named, reading = self._words(name), self._plain(term)
            if len(said) == 1 and len(named) == 2:
                traits, reading = (
                    clipping(phrase, said[0], named),
                    reading._replace(cue=named[0].code),
                )
            else:
                traits = _fit(phrase, said, name, named)
                if traits is None and reading.is_finding and self._qualifies_the_same(phrase, name):
                    traits = [Trait.REPLACED]
            if traits is not None:
                traits = _KINDS[kind] + traits
                yield reading.plus(*traits, *self._doubts(phrase, said, named, term, traits))

    def _qualifies_the_same(self, phrase: str, name: str) -> bool:
        """`Profound deafness` for `profound hearing impairment`: one word, and then names of one term."""
        (word, _, rest), (other, _, inner) = phrase.partition(" "), name.partition(" ")
        if not (rest and inner and word.lower() == other.lower()):
            return False
        named = {hit.owner for hit in self._terms.named(inner)}
        return any(each.term in named and each.score >= _EXACT for each in self.read[rest])

    def _doubts(
        self, phrase: str, said: Sequence[Word], named: Sequence[Word], term: int, traits: list[Trait]
    ) -> list[Trait]:
        """What speaks against a phrase that is too slight to be sure of."""
        is_label = _SAME_PHRASE.issuperset(traits)
        if _SYMBOL.fullmatch(phrase):
            return [Trait.SHORT]
        if Trait.ACRONYM in traits:
            return []
        if all(_is_slight(word.written) for word in said):
            return [Trait.SHORT]
        if len(said) > 1:
            is_set = Trait.REPLACED in traits and self._lexicon.is_set_phrase(
                *[word.written for word in said]
            )
            return [Trait.EVERYDAY] * is_set
        is_everyday = not EVERYDAY.isdisjoint((said[0].written, said[0].lemma, said[0].noun))
        if is_label:
            return [Trait.EVERYDAY] * (is_everyday and self._lexicon.is_loose(named[0].written, term))
        if is_everyday:
            return [Trait.EVERYDAY]
        is_synonym = traits[0] is not Trait.DERIVED and Trait.CLIPPED not in traits
        return [Trait.LOOSE] * (is_synonym and self._lexicon.is_loose(named[0].written, term))

    def _plain(self, term: int) -> Reading:
        return Reading(term, bool(self._findings[term]))


def _names(decision: Decision, phrase: str) -> bool:
    """Whether an accepted text is a name in prose too. What suits a table's cell may not: `M`, `no`, `all` for ALL."""
    if decision.predicate not in (Predicate.EXACT, Predicate.CLOSE) or len(phrase) == 1:
        return False
    if is_acronym(phrase):
        return True
    return not (is_acronym(decision.text) or all(map(_is_slight, key(phrase).split())))


def _is_slight(word: str) -> bool:
    return word in FUNCTION_WORDS or word in ("no", "not", "yes", "all") or word.isdigit()


def _fit(phrase: str, said: Sequence[Word], name: str, named: Sequence[Word]) -> list[Trait] | None:
    if phrase.lower() == name.lower() and not (is_acronym(phrase) or is_acronym(name)):
        return []
    spelt = spelling(phrase, name)
    worded = None if spelt is None else wording(said, named)
    return None if spelt is None or worded is None else spelt + worded
