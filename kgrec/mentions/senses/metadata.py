"""MetaData: maximum entropy over the stems of the title, the sentence and the abstract, the journal and the period."""

from collections.abc import Sequence
from itertools import pairwise

from kgrec.mentions.senses.learning import Features, Rows, bag, fit, maximum_entropy
from kgrec.mentions.senses.lessons import Lessons
from kgrec.mentions.senses.occurrence import Judgement, Occurrence, stems
from kgrec.text.normalise import key

_PENALTY = 0.01
_METADATA = 0.1  # The journal and the period are one feature each, against a scope's dozens.


class Metadata:
    """With `stems_only` it is the paper's baseline: one bag of stems, without scopes or metadata."""

    def __init__(self, lessons: Lessons, stems_only: bool) -> None:
        self._lessons = lessons
        self._kind, self._features = ("stems", all_stems) if stems_only else ("metadata", _with_metadata)

    def judge(self, occurrences: Sequence[Occurrence], sense: str) -> list[Judgement] | None:
        if not (lesson := self._lessons.about(occurrences[0].phrase, sense)):
            return None
        solver = maximum_entropy(_PENALTY)
        classifier = self._lessons.fitted(
            self._kind,
            lesson,
            sense,
            "",
            lambda: fit(self._rows(lesson.occurrences), lesson.labels, lesson.sources, solver),
        )
        return classifier.judge(self._rows(occurrences))

    def _rows(self, occurrences: Sequence[Occurrence]) -> Rows:
        return Rows.of(list(map(self._features, occurrences)))


def all_stems(occurrence: Occurrence) -> Features:
    return bag("word", list(occurrence.topic))


def _with_metadata(occurrence: Occurrence) -> Features:
    before, after = occurrence.sentence
    journal, year = occurrence.document.journal, occurrence.document.year
    return (
        bag("title", _tuples(stems(occurrence.title)), 0.5)
        | bag("sentence", _tuples((*before, *stems(occurrence.phrase), *after)))
        | bag("abstract", list(occurrence.topic))
        | bag("journal", [key(journal)] if journal else [], _METADATA)
        | bag("period", [f"{year // 10}0s"] if year else [], _METADATA)
    )


def _tuples(found: Sequence[str]) -> list[str]:
    return [*found, *map(" ".join, pairwise(found))]
