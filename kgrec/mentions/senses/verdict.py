"""From the senses' log-odds to the one that is meant."""

import math
from functools import cache

from kgrec.mentions.senses.auto import Auto
from kgrec.mentions.senses.names import Names
from kgrec.mentions.senses.occurrence import Judgement, Occurrence, added
from kgrec.model.senses import Disambiguation, Evidence, Sense
from kgrec.terms.index import TermIndex

_MOST_RIVALS = 100
# The log-odds by which the best sense must beat the next: in AUTO, and in the paper's methods.
CLEAR_LEAD, ANY_LEAD = 0.25, 1e-6


def decide(terms: TermIndex, judged: dict[str, Judgement], lead: float = CLEAR_LEAD) -> Disambiguation:
    """Scores are the softmax of the senses' log-odds, beside a 0 for none of them."""
    ranked = sorted(judged, key=lambda iri: (-judged[iri].odds, iri))
    odds = [judged[iri].odds for iri in ranked]
    top = max([0, *odds])
    total = math.exp(-top) + sum(math.exp(each - top) for each in odds)
    senses = tuple(
        Sense(terms.cite(iri), math.exp(judged[iri].odds - top) / total, judged[iri].evidence)
        for iri in ranked
    )
    if not top:
        return Disambiguation(None, senses)
    ambiguous = len(odds) > 1 and odds[0] - odds[1] < lead
    return Disambiguation(None if ambiguous else senses[0].term, senses, ambiguous)


def among_rivals(auto: Auto, names: Names, occurrence: Occurrence, iris: list[str]) -> dict[str, Judgement]:
    """Unless labels speak for it, a sense loses to a clearly better one that wasn't asked about."""
    judge = cache(lambda iri: auto.judge([occurrence], iri)[0])
    judged = {iri: judge(iri) for iri in iris}
    for iri in iris:
        rivals = [] if auto.lessons.about(occurrence.phrase, iri) else names.rivals(occurrence.phrase, iri)
        unasked = [each for each in rivals if each not in iris][:_MOST_RIVALS]
        odds, best = max(((judge(each).odds, each) for each in unasked), default=(0, ""))
        if odds > max(judged[iri].odds, 0) + CLEAR_LEAD:
            reason = Evidence("rival", names.terms.cite(best).label or best, odds)
            judged[iri] = added((1, judged[iri]), (-1, Judgement(odds, (reason,))))
    return judged
