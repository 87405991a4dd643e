"""Whether a filled value fits the rest of its record, and whether a more specific term would fit better."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kgrec.model.recommendations import FieldReview, ReasonKind, Recommendation
from kgrec.model.terms import IS_A_OR_PART_OF
from kgrec.recommend.auto.choices import Choices
from kgrec.recommend.auto.evidence import Evidence, Question
from kgrec.recommend.auto.explain import described, explained
from kgrec.recommend.auto.suggest import LIKELY, ranked, suggestions
from kgrec.recommend.auto.weights import Weights
from kgrec.recommend.showing import quoted
from kgrec.records.table import Value
from kgrec.terms.source import NameKind

_MOST_VALUES = 200
_SHORTEST_NAME = 3
_MANY_STUDIES = 10  # Chosen, not tuned.


def review(
    choices: Choices, weights: Weights, question: Question, filled: Sequence[Value], limit: int
) -> FieldReview:
    """`filled` are the field's own values. The review is of the most surprising one."""
    name, given = choices.field.name, [choices.of_given(value) for value in filled[:_MOST_VALUES]]
    evidence = Evidence(choices, question, given)
    chances = weights.chances(evidence.sheet)
    if not given:
        return FieldReview(name, suggestions=tuple(suggestions(evidence, chances, limit)))

    places = [evidence.place(each.pool) for each in given]
    surprises = weights.surprises(evidence.sheet, places)
    if not (question.context or evidence.home.known):
        surprises = np.minimum(surprises, 0)
    place, surprise = places[surprises.argmax()], float(surprises.max())
    specific = _more_specific(evidence, chances, places)
    if surprise < weights.threshold or _is_broader(evidence, chances, place):
        return FieldReview(
            name, False, surprise, (specific,)[:limit] if specific else (), more_specific=specific
        )

    doubted = described(choices, evidence.candidates[place], 0)
    others = [each for each in ranked(evidence, chances) if each[0] not in places][: max(limit, 1)]
    better = explained(evidence, others)
    reason = _reason(evidence, doubted, better)
    return FieldReview(name, True, surprise, tuple(better[:limit]), doubted.value, reason, specific)


def is_stray(choices: Choices, value: Value) -> bool:
    """New to a field that has seen many studies, most of which bring nothing new."""
    settled = (
        choices.index.studies >= _MANY_STUDIES and choices.novelty < LIKELY and not choices.index.free_text
    )
    return settled and not (value.term or choices.offers(value.pool))


def is_at_home(choices: Choices, value: Value) -> bool:
    number = choices.index.numbers.get(value.pool or "")
    return number is not None and choices.index.column("studies")[number] >= _MANY_STUDIES


def misplaced(if_empty: FieldReview, weights: Weights, value: Value, home: str) -> FieldReview:
    """As when a sheet's columns have slipped."""
    reason = f"No record has {quoted(value.text)} here, and many studies have it as their {home}."
    return replace(if_empty, unlikely=True, surprise=weights.threshold, value=value.text, reason=reason)


def _below(evidence: Evidence, place: int, above: int) -> bool:
    terms = evidence.choices.terms
    lower, upper = ((term := evidence.candidates[at].term) and terms.number(term) for at in (place, above))
    return isinstance(lower, int) and upper in terms.hierarchy.ancestors(lower, IS_A_OR_PART_OF)


def _is_broader(evidence: Evidence, chances: np.ndarray, place: int) -> bool:
    """A term above the one that is expected is vague, not wrong."""
    return bool(len(chances)) and _below(evidence, int(chances.argmax()), place)


def _more_specific(evidence: Evidence, chances: np.ndarray, places: list[int]) -> Recommendation | None:
    for place, chance in ranked(evidence, chances):
        mention = evidence.mention(candidate := evidence.candidates[place])
        named = bool(
            mention
            and not (mention[0].inherited or mention[0].cuts)
            and mention[1] <= NameKind.FORMER
            and len(mention[0].text) >= _SHORTEST_NAME
        )
        supported = candidate.term and place not in places and (named or chance >= LIKELY)
        if supported and any(_below(evidence, place, given) for given in places):
            (found,) = explained(evidence, [(place, chance)])
            if found.term and (found.reasons or found.study_support):
                return found
    return None


def _reason(evidence: Evidence, doubted: Recommendation, better: list[Recommendation]) -> str:
    context, reader = evidence.context.values, evidence.choices.reader
    against = (
        [(each.field, each.value) for each in better[0].reasons if each.kind is not ReasonKind.NAMED]
        if better
        else []
    )
    against = against or [(value.field, reader.label(value)) for value in context[:3]]
    where = " and ".join(f"{field} {quoted(value)}" for field, value in against)
    in_study = bool(better and better[0].study_support)
    setting = " ".join(filter(None, ["in this study" * (in_study or not where), where and f"with {where}"]))
    expected = f" {quoted(better[0].value)} is more likely. {better[0].explanation}" if better else ""
    return f"{quoted(doubted.value)} is known from other records, but is unlikely {setting}.{expected}"
