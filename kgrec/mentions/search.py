"""From a text to its mentions, for one state of the ontologies, lessons, senses and decisions."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from kgrec.mentions.choice import rivals, settled
from kgrec.mentions.endings import with_any_endings
from kgrec.mentions.lessons import Lessons
from kgrec.mentions.lexicon import Lexicon
from kgrec.mentions.matcher import Matcher, scanner_for
from kgrec.mentions.negation import denied
from kgrec.mentions.phrases import Phrase, Phrases
from kgrec.mentions.readings import Candidates, Trait
from kgrec.mentions.selection import informative, likely, longest
from kgrec.mentions.senses.service import Disambiguator
from kgrec.model.limits import at_most
from kgrec.model.mentions import MAX_TEXT, Mention
from kgrec.model.senses import Document, Sense
from kgrec.model.terms import Scope
from kgrec.records.decisions import Decisions

_ASKED_AT_ONCE = 1_000  # Each holds its context in memory meanwhile.


class Search:
    def __init__(
        self, lexicon: Lexicon, lessons: Lessons, decisions: Decisions, senses: Disambiguator
    ) -> None:
        self._lexicon, self._lessons, self._senses = lexicon, lessons, senses
        self._terms = terms = lexicon.terms
        labelled = [
            Phrase(word, term, source=Trait.LABELLED)
            for word, sense in senses.lessons(terms).labelled
            if (term := terms.number(sense)) is not None
        ]
        self._labelled = {phrase.term for phrase in labelled}
        decided = sorted({Phrase(each.text) for each in decisions if not each.field})
        phrases = Phrases([*lessons.phrases, *labelled, *decided], lexicon.speller)
        scanner = scanner_for(lexicon, phrases)
        self._matcher = lru_cache(16)(
            lambda scope: Matcher(lexicon, scanner, phrases, decisions, terms.mask(scope or Scope()))
        )
        self._only_sense = lru_cache(50_000)(lambda term, score: (Sense(terms.at(term), score),))

    def find(
        self, text: str, scope: Scope | None = None, nested: bool = False, document: Document | None = None
    ) -> list[Mention]:
        at_most(MAX_TEXT, len(text), "characters in a text")
        return with_any_endings(lambda plain: self._find(plain, scope, nested, document), text)

    def _find(self, text: str, scope: Scope | None, nested: bool, document: Document | None) -> list[Mention]:
        found = self._matcher(scope).candidates(text)
        self._lessons.rescore(self._lexicon, text, found)
        found = likely(found)
        kept = informative(text, found, self._lexicon.is_no_kind_of) if nested else longest(text, found)
        mentions = list(self._mentions(text, kept, document))
        negated = denied(text, [(each.start, each.end) for each in mentions])
        return (
            [replace(m, negated=True) if (m.start, m.end) in negated else m for m in mentions]
            if negated
            else mentions
        )

    def _mentions(self, text: str, found: Candidates, document: Document | None) -> Iterator[Mention]:
        """Asks about names with several senses, and about terms for which labels say when a word isn't them."""
        asked = {}
        for span, readings in found.items():
            if len(readings) > 1:
                readings = found[span] = rivals(self._lexicon, text[span[0] : span[1]], readings)
            if len(readings) > 1 or (
                readings[0].term in self._labelled and Trait.CURATED not in readings[0].traits
            ):
                asked[span] = *span, [each.term for each in readings]
        questions = list(asked.values())
        answers = (
            answer
            for at in range(0, len(questions), _ASKED_AT_ONCE)
            for answer in self._senses.choose(
                self._terms, text, questions[at : at + _ASKED_AT_ONCE], document
            )
        )
        chosen = dict(zip(asked, answers, strict=True))
        for start, end in sorted(found, key=lambda span: (span[0], -span[1])):
            best = found[start, end][0]
            if (choice := chosen.get((start, end))) is None:
                only = self._only_sense(best.term, best.score)
                yield Mention(start, end, text[start:end], only[0].term, only, best.score)
            elif choice.term or choice.ambiguous:
                term, senses = settled(self._lexicon, found[start, end], choice)
                yield Mention(start, end, text[start:end], term, senses, best.score)
