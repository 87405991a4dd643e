"""What the form's own study says or, while that has no records, the study that the form resembles most."""

from math import exp, log

from kgrec.recommend.auto.cells import NO_STUDY, TIE
from kgrec.recommend.auto.choices import Choices
from kgrec.recommend.auto.neighbours import Neighbours

_MOST_GROUPS = 8
_SMOOTHING, _TEMPERING = 0.3, 0.5  # Of naive Bayes. Chosen, not tuned.
ELSEWHERE = (0.0,) * 8


class Home:
    """`records` counts the study's records by value. `evidence` is for its most promising values:

    a 1, the value's share of the study and its records; its chance by naive Bayes within the study; how much of
    the form its records cover, and how much less than the best; their clues, and their echoes, that the form lacks.
    """

    def __init__(self, choices: Choices, near: Neighbours, study: int | None) -> None:
        columns = choices.index.groups
        groups, self.records = ({}, {}) if study is None else choices.of_study(study)
        self.known, self.nearest = bool(groups), 0.0
        if len(near.groups):
            self.nearest = near.similarity.item(near.similarity.argmax())
            tied = near.groups[near.similarity > self.nearest - 1e-6]
            closest = tied.item(columns["lot"].take(tied).argmax())
            study, value = columns["study"].item(closest), columns["value"].item(closest)
            if not self.known:
                groups, self.records = (
                    choices.of_study(study) if study < NO_STUDY else ({value: closest}, {value: 1})
                )
        self.size = sum(self.records.values())
        if len(groups) > _MOST_GROUPS:
            chosen = list(groups.values())
            promise = near.best[list(groups)] + 0.1 * columns["weight"][chosen] + TIE * columns["lot"][chosen]
            groups = {
                columns["value"].item(chosen[at]): chosen[at] for at in (-promise).argsort()[:_MOST_GROUPS]
            }
        self.evidence: dict[int, tuple[float, ...]] = {}
        self.cover = self.silent = 0.0
        if groups:
            self._weigh(choices, near, groups)

    def _weigh(self, choices: Choices, near: Neighbours, groups: dict[int, int]) -> None:
        columns, idf = choices.index.groups, near.idf
        counts = list(map(choices.counts, groups.values()))
        shared = [{clue: each[clue] for clue in idf if clue in each} for each in counts]
        sizes = [columns["described"].item(group) or 1 for group in groups.values()]
        covers = [sum(map(idf.__getitem__, each)) / (near.total + 1) for each in shared]
        odds = _odds(shared, sizes, [self.records[value] for value in groups])
        self.cover, all_odds = max(covers), sum(odds)
        for (value, group), held, met, size, cover, chance in zip(
            groups.items(), counts, shared, sizes, covers, odds, strict=True
        ):
            records, words = self.records[value], choices.of_value(value).name.words
            self.evidence[value] = (
                *(1, records / self.size, records, chance / all_odds, cover, self.cover - cover),
                (columns["clues"].item(group) - sum(met.values())) / size,
                sum([held.get(word, 0) for word in words if word not in idf]) / size,
            )
        self.silent = min([each[-1] for each in self.evidence.values()])


def _odds(shared: list[dict[int, int]], sizes: list[int], records: list[int]) -> list[float]:
    """Naive Bayes over the form's clues that the study has, each group's rates smoothed towards the study's."""
    if len(shared) == 1:
        return [1]
    totals: dict[int, int] = {}
    for counts in shared:
        for clue, count in counts.items():
            totals[clue] = totals.get(clue, 0) + count
    scale = sum(sizes) / _SMOOTHING
    logs = [
        sum([log(1 + scale * count / totals[clue]) for clue, count in counts.items()])
        - len(totals) * log(size + _SMOOTHING)
        for counts, size in zip(shared, sizes, strict=True)
    ]
    most = max(logs)
    return [count * exp(_TEMPERING * (each - most)) for count, each in zip(records, logs, strict=True)]
