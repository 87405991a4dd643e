"""Candidates as recommendations that say why."""

import numpy as np

from kgrec.model.recommendations import Reason, ReasonKind, Recommendation
from kgrec.recommend.auto.choices import Candidate, Choices
from kgrec.recommend.auto.evidence import Evidence
from kgrec.recommend.showing import commonest, counted, quoted, shown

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


def explained(evidence: Evidence, places: list[int], chances: list[float]) -> list[Recommendation]:
    if not places:
        return []
    context, home = evidence.context, evidence.home
    shrunk, prior = evidence.confidences[:, places], evidence.prior[places]
    plain = shrunk * (1 + 1 / np.maximum(evidence.backing, 1e-9))[:, None]
    counts = (shrunk > _LEAST_CONFIDENCE) & (plain * (1 - prior) > _ODDS_RATIO * prior * (1 - plain))
    counts[context.filled] = False
    counts[(context.clues & 1) > 0] = False
    clues, columns = counts.nonzero()
    order = (-shrunk[clues, columns] * context.weights[clues]).argsort(kind="stable")
    kinds: list[dict[int, ReasonKind]] = [{} for _ in places]
    for column, place in enumerate(places):
        if mention := evidence.mention(evidence.candidates[place]):
            inherited = mention.phrase.inherited
            kinds[column][mention.place] = ReasonKind.NAMED_BY_ANCESTOR if inherited else ReasonKind.NAMED
    exact = counts[context.exact].tolist()
    clues = clues[order]
    for column, owner, inherited in zip(
        columns[order].tolist(),
        context.owners[clues].tolist(),
        context.inherited[clues].tolist(),
        strict=True,
    ):
        kind = ReasonKind.SEEN_WITH_RELATIVES if inherited else ReasonKind.SEEN_WITH_WORDS
        kinds[column].setdefault(owner, ReasonKind.SEEN_WITH if exact[owner][column] else kind)

    own = dict(zip(home.all_values.tolist(), home.all_records.tolist(), strict=True)) if home.known else {}
    labels = list(map(evidence.choices.reader.label, context.values))
    found = []
    for place, chance, counting in zip(places, chances, kinds, strict=True):
        candidate = evidence.candidates[place]
        reasons = [Reason(context.values[at].field, labels[at], kind) for at, kind in counting.items()]
        found.append(
            described(
                evidence.choices, candidate, chance, reasons[:_MOST_REASONS], own.get(candidate.number, 0)
            )
        )
    return found


def described(
    choices: Choices, candidate: Candidate, chance: float, reasons: list[Reason], in_study: int = 0
) -> Recommendation:
    index, number = choices.index, candidate.number
    text, records, studies = candidate.text, 0, 0
    if number >= 0:
        text, records = commonest(index.spellings[number]), int(index.values["records"][number])
        studies = int(index.values["studies"][number] - index.values["loose"][number])
    if records:
        parts = [
            f"In {counted(records, 'record')}"
            + (f" of {counted(studies, 'study', 'studies')}" if studies else "")
        ]
    else:
        parts = ["Allowed, and not used yet" if choices.field.binding else "Not used yet"]
    if in_study:
        parts[0] += f", {in_study:,} of them in this study"
    parts += [_WORDING[each.kind].format(field=each.field, value=quoted(each.value)) for each in reasons]
    value, term = shown(choices.terms, choices.field, text, candidate.term)
    return Recommendation(
        value, term, chance, records, "; ".join(parts) + ".", studies, in_study, tuple(reasons)
    )
