"""Term Cooc's support vector machine, which teaches itself from texts without labels."""

from collections.abc import Callable, Sequence

import numpy as np

from kgrec.mentions.senses.cooc import TermCooc
from kgrec.mentions.senses.learning import Classifier, Rows, classifier, products, support_vectors
from kgrec.mentions.senses.lessons import Lesson, Lessons
from kgrec.mentions.senses.metadata import all_stems
from kgrec.mentions.senses.occurrence import Judgement, Occurrence

_SEEDS = 0.1
_BATCHES = 15  # The paper retrains after every text.


class SelfTraining:
    """The tenth of the texts with the highest co-occurrence start as true, and the lowest tenth as false.

    The rest join in batches, the most extreme scores first, under the labels that the machine then gives them.
    Its intercept is left out: with it, whichever label gains an early lead goes on to take nearly every text.
    """

    def __init__(
        self, lessons: Lessons, texts: Callable[[str], Lesson | None], cooc: TermCooc, stamp: str
    ) -> None:
        self._lessons = lessons
        self._texts = texts
        self._cooc = cooc
        self._stamp = stamp

    def judge(self, occurrences: Sequence[Occurrence], sense: str) -> list[Judgement] | None:
        texts = self._texts(occurrences[0].phrase)
        if not texts or not self._cooc.judge(occurrences[:1], sense):
            return None
        machine = self._lessons.fitted("svm", texts, sense, self._stamp, lambda: self._train(texts, sense))
        return machine.judge(_rows(occurrences))

    def _train(self, texts: Lesson, sense: str) -> Classifier:
        scores = [each.odds for each in self._cooc.judge(texts.occurrences, sense) or ()]
        order = np.argsort(scores, kind="stable")
        size = round(_SEEDS * len(order))
        signs = np.zeros(len(order))
        signs[order[:size]], signs[order[-size:]] = -1, 1
        middle = order[size:-size]
        waiting = middle[np.argsort(-np.abs(np.linspace(-1, 1, len(middle))), kind="stable")]
        rows = _rows(texts.occurrences)
        names, matrix, kernel = products(rows)
        for batch in (*np.array_split(waiting, _BATCHES), waiting[:0]):
            known = np.flatnonzero(signs)
            coefficients = np.zeros(len(signs))
            coefficients[known] = support_vectors(kernel[np.ix_(known, known)], signs[known])
            signs[batch] = np.where(kernel[batch] @ coefficients > 0, 1, -1)
        return classifier(names, matrix, rows, coefficients, 0)


def _rows(occurrences: Sequence[Occurrence]) -> Rows:
    return Rows.of(list(map(all_stems, occurrences)))
