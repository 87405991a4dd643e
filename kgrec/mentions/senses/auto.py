"""AUTO: what the ontologies and corpora say, corrected by whatever examples of the word there are."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from kgrec.mentions.senses.glosses import Reader
from kgrec.mentions.senses.learning import Classifier, Features, Rows, bag, fit, least_squares
from kgrec.mentions.senses.lessons import Lesson, Lessons, Uses, no_uses
from kgrec.mentions.senses.occurrence import Judgement, Method, Occurrence, added, evenly, form

# Tuned on folds 0 to 2 of the labelled senses.
_VIEWS = np.array([4.0, 1.0, 1.0, 0.5])
_PENALTY = 0.1
_CLASSIFIER = 4.0  # Takes a least-squares score to log-odds.
_LEAST_PRIOR, _PRIOR_DOCUMENTS, _UNCENTRED = 0.2, 20, 0.1
_SEEDS, _FEWEST_SEEDS = 0.1, 3  # The share is the paper's.
_SAMPLE = 100  # Of each label, to find the prior's boundary.
_FURTHER_TEXTS = 60  # They are read by the sentence model while a request waits.
_NAMED = 0.3  # A word is more often than not used for the term that has it as a name.


@dataclass(frozen=True)
class Prior:
    """The weighted sum of the methods that need no examples. `stamp` stands for all that they know."""

    methods: Sequence[tuple[float, Method]]
    stamp: str

    def judge(self, occurrences: Sequence[Occurrence], sense: str) -> list[Judgement]:
        columns = [(w, found) for w, method in self.methods if (found := method.judge(occurrences, sense))]
        return [
            added(*((w, found[at]) for w, found in columns), bias=_NAMED) for at in range(len(occurrences))
        ]


@dataclass(frozen=True)
class Auto:
    """The prior ranks one word's occurrences well, but where true ends and false begins differs from word to word.

    Labels place that boundary, and train a classifier on the words beside and around the word and, with a `reader`,
    its vectors. The more documents they come from, the less the prior counts. Texts without labels train the same
    classifier, on the tenth that the prior is surest of at each end. `further` finds such texts outside the lessons.
    """

    prior: Prior
    lessons: Lessons
    reader: Reader | None
    further: Uses = no_uses

    def judge(self, occurrences: Sequence[Occurrence], sense: str) -> list[Judgement]:
        priors = self.prior.judge(occurrences, sense)
        phrase = occurrences[0].phrase
        if lesson := self.lessons.about(phrase, sense):
            train = self._from_labels
            gain, share = _gains(lesson)
        elif lesson := self.lessons.unlabelled(phrase) or Lesson.unseen(
            form(phrase), self.further(phrase), _FURTHER_TEXTS
        ):
            train = self._from_texts
            gain, share = _CLASSIFIER, 1
        else:
            return priors
        kind = "vectors" if self.reader else "words"
        classifier = self.lessons.fitted(kind, lesson, sense, self.prior.stamp, lambda: train(lesson, sense))
        if not classifier.weights:
            return priors
        learnt = classifier.judge(self._rows(occurrences))
        return [added((gain, a), (share, b)) for a, b in zip(learnt, priors, strict=True)]

    def _from_labels(self, lesson: Lesson, sense: str) -> Classifier:
        found = fit(self._rows(lesson.occurrences), lesson.labels, lesson.sources, least_squares(_PENALTY))
        pairs = list(zip(lesson.occurrences, lesson.labels, strict=True))
        sides = ([each for each, label in pairs if label is side] for side in (True, False))
        boundary = fmean(self._priors(evenly(side, _SAMPLE), sense).mean() for side in sides)
        gain, share = _gains(lesson)
        return Classifier(found.weights, found.directions, found.bias - boundary * share / gain)

    def _from_texts(self, lesson: Lesson, sense: str) -> Classifier:
        """Texts that all seem to have one sense teach nothing."""
        priors = self._priors(lesson.occurrences, sense)
        size = max(round(_SEEDS * len(priors)), _FEWEST_SEEDS)
        order = priors.argsort(kind="stable")
        false, true = order[:size], order[-size:]
        if not priors[false].mean() < 0 < priors[true].mean():
            return Classifier({}, np.zeros((0, 0)), 0.0)
        rows = self._rows([lesson.occurrences[at] for at in (*false, *true)])
        sources = [lesson.sources[at] for at in (*false, *true)]
        return fit(rows, [False] * size + [True] * size, sources, least_squares(_PENALTY), centre=False)

    def _priors(self, occurrences: Sequence[Occurrence], sense: str) -> np.ndarray:
        return np.array([each.odds for each in self.prior.judge(occurrences, sense)])

    def _rows(self, occurrences: Sequence[Occurrence]) -> Rows:
        vectors = self.reader.read(occurrences) * np.sqrt(_VIEWS)[:, None] if self.reader else None
        return Rows.of(list(map(_features, occurrences)), vectors)


def _gains(lesson: Lesson) -> tuple[float, float]:
    """The classifier's weight and the prior's. With one document for a label, none can be held out to centre the
    classifier, and it leans to the other label."""
    n = lesson.documents
    prior = _LEAST_PRIOR + (1 - _LEAST_PRIOR) * _PRIOR_DOCUMENTS / (_PRIOR_DOCUMENTS + n)
    return _CLASSIFIER * (n / (n + 1) if n > 1 else _UNCENTRED), prior


def _features(occurrence: Occurrence) -> Features:
    before, after = occurrence.sentence
    beside = [" ".join((*before[-n:], "_")) for n in (1, 2)] + [" ".join(("_", *after[:n])) for n in (1, 2)]
    return (
        bag("beside", [*beside, occurrence.phrase])
        | bag("near", [each for each in (*before[-5:], *after[:5]) if each in occurrence.topic])
        | bag("word", list(occurrence.topic))
    )
