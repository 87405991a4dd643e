"""Candidates as recommendations that say why."""

from collections.abc import Sequence
from functools import lru_cache

from kgrec.model.recommendations import Reason, ReasonKind, Recommendation
from kgrec.recommend.auto.candidates import Candidate
from kgrec.recommend.auto.choices import Choices
from kgrec.recommend.auto.evidence import Evidence
from kgrec.recommend.showing import quoted

_MOST_REASONS = 3
# A value of the form counts if one of its clues multiplies the candidate's odds by this much, and isn't a fluke.
_ODDS_RATIO, _LEAST_CONFIDENCE = 1.4, 0.06
_WORDING = {
    ReasonKind.NAMED: "named in {field}",
    ReasonKind.NAMED_BY_ANCESTOR: "named by a term above {field} {value}",
    ReasonKind.SEEN_WITH: "seen with {field} {value}",
    ReasonKind.SEEN_WITH_WORDS: "seen with words of {field} {value}",
    ReasonKind.SEEN_WITH_RELATIVES: "seen with terms related to {field} {value}",
}


def explained(evidence: Evidence, chosen: list[tuple[int, float]]) -> list[Recommendation]:
    """From the candidates' places and chances."""
    context, home, backing = evidence.context, evidence.home, evidence.near.backing
    reader = evidence.choices.reader
    clues = list(context.clues.values())
    telling = [at for at, code in enumerate(context.clues) if backing[at] and clues[at].kind and not code & 1]
    found = []
    for place, chance in chosen:
        candidate, kinds = evidence.candidates[place], {}
        if mention := evidence.mention(candidate):
            kinds[mention[0].source] = (
                ReasonKind.NAMED_BY_ANCESTOR if mention[0].inherited else ReasonKind.NAMED
            )
        prior, confidences = candidate.evidence[0], evidence.confidences[:, place].tolist()
        least = _ODDS_RATIO * prior / (1 + (_ODDS_RATIO - 1) * prior) + 1e-6
        counting = [
            (at >= context.exact, -int(1e5 * confidences[at] * context.weights[at] + 0.1), at)
            for at in telling
            if confidences[at] > _LEAST_CONFIDENCE and confidences[at] * (1 + 1 / backing[at]) > least
        ]
        for _, _, at in sorted(counting):
            source, kind = clues[at].source, clues[at].kind or ReasonKind.SEEN_WITH
            if source not in kinds or (at < context.exact and kinds[source] is ReasonKind.NAMED_BY_ANCESTOR):
                kinds[source] = kind
        reasons = [_reason(value.field, reader.label(value), kind) for value, kind in kinds.items()]
        in_study = home.records.get(candidate.number, 0) if home.known else 0
        found.append(described(evidence.choices, candidate, chance, reasons[:_MOST_REASONS], in_study))
    return found


def described(
    choices: Choices,
    candidate: Candidate,
    chance: float,
    reasons: Sequence[tuple[Reason, str]] = (),
    in_study: int = 0,
) -> Recommendation:
    value, term, records, studies, why = choices.shown(candidate.number, candidate.text, candidate.term)
    if in_study:
        why += f", {in_study:,} of them in this study"
    kept, clauses = zip(*reasons, strict=True) if reasons else ((), ())
    return Recommendation(
        value, term, chance, records, "; ".join((why, *clauses)) + ".", studies, in_study, kept
    )


@lru_cache(100)
def _reason(field: str, value: str, kind: ReasonKind) -> tuple[Reason, str]:
    return Reason(field, value, kind), _WORDING[kind].format(field=field, value=quoted(value))
