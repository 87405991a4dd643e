"""Which of a span's readings it means: by the context, and by how well each name fits."""

from math import exp, sqrt

from kgrec.mentions.lexicon import Lexicon
from kgrec.mentions.readings import Reading, Readings, Trait
from kgrec.mentions.senses.service import MAX_SENSES
from kgrec.model.senses import Disambiguation, Sense
from kgrec.model.terms import Term

# A name as the ontology has it is a sense of its span if it scores _RIVAL of the best reading, and a variant of
# a name if it is _LEVEL with it.
_RIVAL = 0.68
_LEVEL = 0.98
_NAMING = 2.0  # So a label leads an exact synonym by 0.35 in log-odds, and a related one by 1.1.
_CLEAR_LEAD = exp(0.25)


def rivals(lexicon: Lexicon, phrase: str, readings: Readings) -> Readings:
    """The readings that the context is asked about.

    It may tell a cortex from the cerebral cortex, but no longer phrase's readings that lie one below the other.
    Of those, the one that fits better stays, or else the broader.
    """
    best = readings[0]
    least = best.score * (_RIVAL if best.is_name else _LEVEL)
    found = [r for r in readings[:MAX_SENSES] if r.score >= least and (r.is_name or not best.is_name)]
    if best.is_name and phrase.isalnum():
        return tuple(found)

    def yields_to(a: Reading, b: Reading) -> bool:
        if lexicon.is_below(a.term, b.term):
            return b.score >= _LEVEL * a.score
        return lexicon.is_below(b.term, a.term) and a.score < _LEVEL * b.score

    return tuple(a for a in found if not any(yields_to(a, b) for b in found)) or (best,)


def settled(
    lexicon: Lexicon, readings: Readings, choice: Disambiguation
) -> tuple[Term | None, tuple[Sense, ...]]:
    """The term, or None if the span stays ambiguous, and the senses with the best first.

    Between a term and its own kinds or parts, the term is the safe answer.
    """
    best, terms = readings[0], lexicon.terms
    by_iri = {terms.iris[each.term]: each for each in readings}
    naming = 0 if Trait.ACRONYM in best.traits else _NAMING
    weights = [
        s.score * exp(-naming * sqrt(1 - by_iri[s.term.iri].score / best.score)) for s in choice.senses
    ]
    scale = sum(each.score for each in choice.senses) / sum(weights)
    senses = sorted(
        (
            Sense(each.term, scale * weight, each.evidence)
            for each, weight in zip(choice.senses, weights, strict=True)
        ),
        key=lambda sense: -sense.score,
    )
    close = {by_iri[s.term.iri].term: s for s in senses if s.score * _CLEAR_LEAD > senses[0].score}
    for term, sense in close.items():
        if all(other == term or lexicon.is_below(other, term) for other in close):
            return sense.term, (sense, *(other for other in senses if other is not sense))
    return None, tuple(senses)
