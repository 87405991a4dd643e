"""From a text to its mentions, for one state of the ontologies, lessons and decisions."""

from functools import lru_cache

from kgrec.mentions.fit import Trait
from kgrec.mentions.lessons import Lessons
from kgrec.mentions.matcher import Candidates, Matcher, Span
from kgrec.mentions.negation import denied
from kgrec.mentions.phrases import Phrase, Phrases
from kgrec.mentions.reader import Lexicon, Readings
from kgrec.mentions.selection import informative, likely, longest
from kgrec.mentions.senses.service import MAX_SENSES, Disambiguator
from kgrec.model.limits import at_most
from kgrec.model.mentions import MAX_TEXT, Mention
from kgrec.model.senses import Disambiguation, Document, Sense
from kgrec.model.terms import IS_A, Scope
from kgrec.records.decisions import Decisions

# A reading is a sense of its span if it scores this share of the best one. If the context can't decide,
# the best one wins where no other is level with it, as a label wins over a related synonym.
_RIVAL = 0.68
_LEVEL = 0.9


class Search:
    def __init__(
        self, lexicon: Lexicon, lessons: Lessons, decisions: Decisions, senses: Disambiguator
    ) -> None:
        self.lexicon, self.lessons, self.decisions = lexicon, lessons, decisions
        self._senses = senses
        self._terms = terms = lexicon.terms
        decided = sorted({Phrase(each.text) for each in decisions if not each.field})
        phrases = Phrases([*lessons.phrases, *decided], lexicon.speller)
        self._matcher = lru_cache(16)(lambda scope: Matcher(lexicon, phrases, decisions, terms.mask(scope)))
        self._ancestors = lru_cache(10_000)(lambda term: frozenset(terms.hierarchy.ancestors(term, IS_A)))
        self._is_below = lambda term, other: other in self._ancestors(term)

    def find(
        self, text: str, scope: Scope | None = None, nested: bool = False, document: Document | None = None
    ) -> list[Mention]:
        at_most(MAX_TEXT, len(text), "characters in a text")
        found = self._matcher(scope or Scope()).candidates(text)
        self.lessons.rescore(self.lexicon, text, found)
        found = likely(found)
        kept = informative(text, found, self._is_below) if nested else longest(text, found)
        chosen = self._choose(text, kept, document)
        spans = sorted(
            (span for span in kept if span not in chosen or chosen[span].term or chosen[span].ambiguous),
            key=lambda span: (span[0], -span[1]),
        )
        negated = denied(text, spans)
        return [self._mention(text, span, kept[span], chosen.get(span), span in negated) for span in spans]

    def _choose(self, text: str, found: Candidates, document: Document | None) -> dict[Span, Disambiguation]:
        """Asks about names with several senses, and about terms for which labels say when a word isn't them."""
        taught = self._senses.taught(self._terms) if found else frozenset()
        asked = []
        for (start, end), readings in found.items():
            best = readings[0]
            if len(readings) > 1 or best.term in taught:
                rivals = [each.term for each in readings if each.score >= _RIVAL * best.score]
                if len(rivals) > 1 or (best.term in taught and Trait.CURATED not in best.traits):
                    asked.append((start, end, rivals[:MAX_SENSES]))
        answers = self._senses.choose(self._terms, text, asked, document)
        return {(start, end): answer for (start, end, _), answer in zip(asked, answers, strict=True)}

    def _mention(
        self, text: str, span: Span, readings: Readings, choice: Disambiguation | None, negated: bool
    ) -> Mention:
        (start, end), best = span, readings[0]
        term, score = self._terms.at(best.term), best.score
        if choice is None:
            return Mention(start, end, text[start:end], term, (Sense(term, score),), score, negated)
        leads = len(readings) == 1 or readings[1].score < _LEVEL * score
        chosen = choice.term or (term if leads else None)
        score = next((each.score for each in readings if self._terms.at(each.term) == chosen), score)
        return Mention(start, end, text[start:end], chosen, choice.senses, score, negated)
