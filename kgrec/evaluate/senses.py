"""The paper's Table 4 on labelled occurrences: every method and variant, by cross-validation."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from kgrec.mentions.senses.lessons import Lessons, for_and_against
from kgrec.mentions.senses.occurrence import Method, Occurrence
from kgrec.mentions.senses.service import Disambiguator
from kgrec.model import progress
from kgrec.model.errors import InvalidInput, NotFound
from kgrec.model.identifiers import digest
from kgrec.model.senses import Example, SenseMethod, SenseOptions

Inventory = dict[str, tuple[list[str], list[str]]]  # The types of a word's sense, and of its other senses.

_FOLDS = 5
PAPER = {
    "CS1": (SenseMethod.CLOSEST_SENSE, SenseOptions(signatures=False)),
    "CS2": (SenseMethod.CLOSEST_SENSE, SenseOptions()),
    "TC1": (SenseMethod.TERM_COOC, SenseOptions(inferred=False)),
    "TC2": (SenseMethod.TERM_COOC, SenseOptions()),
    "TC3": (SenseMethod.TERM_COOC, SenseOptions(inferred=False, self_training=True)),
    "TC4": (SenseMethod.TERM_COOC, SenseOptions(self_training=True)),
    "bME": (SenseMethod.METADATA, SenseOptions(stems_only=True)),
    "MD1": (SenseMethod.METADATA, SenseOptions()),
}
# AUTO without examples, with the other folds' texts, with their labels, and with their labels as `mentions` runs it.
VARIANTS = (*PAPER, "cold", "texts", "AUTO", "quick")


@dataclass(frozen=True)
class Score:
    """In percent. F-measure weighs the labels equally, as in the paper's corpus, so always saying true scores 67."""

    f_measure: float
    balanced_accuracy: float


@dataclass(frozen=True)
class WordScores:
    """A variant that lacks its data for the word has no score."""

    word: str
    term: str
    true: int
    false: int
    scores: dict[str, Score]


@dataclass(frozen=True)
class SenseReport:
    """`means` are over the words that have a score. `lacking` says what a variant needs for the others."""

    words: list[WordScores]
    means: dict[str, Score]
    lacking: dict[str, str]


def evaluate_senses(
    disambiguator: Disambiguator,
    examples: Sequence[Example],
    inventory: Inventory | None = None,
    variants: Sequence[str] = VARIANTS,
    folds: Collection[str] = (),
) -> SenseReport:
    """Each fold is judged by methods that learnt from the other folds, and never from the store's own examples.

    Only `folds` are scored, if any are given. With an `inventory`, Closest Sense chooses between its types.
    """
    if unknown := set(variants).difference(VARIANTS):
        raise NotFound.among("variant", min(unknown), VARIANTS)
    examples = _in_folds(examples)
    known = sorted({str(each.fold) for each in examples})
    if unknown := set(folds).difference(known):
        raise NotFound.among("fold", min(unknown), known)
    by_word: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        by_word[example.word].append(example)
    groups: dict[tuple[str, str], list[Example]] = {}
    for word, term in sorted({(each.word, each.term) for each in examples}):
        true, false = for_and_against([e for e in by_word[word] if e.fold in (folds or known)], term)
        if true and false:
            groups[word, term] = true + false
    if not groups:
        raise InvalidInput("No word has both true and false occurrences to score.")
    terms = disambiguator.methods().terms
    words, lacking = [], {}
    for (word, term), tests in progress.track(groups.items(), "Evaluating", len(groups), 1):
        trial = _Trial(disambiguator, by_word[word], tests)
        labels = np.array([each.label for each in tests])
        scores = {}
        for variant in variants:
            answers = trial.answers(variant, terms.current(term), (inventory or {}).get(word))
            if isinstance(answers, str):
                lacking[variant] = answers
            else:
                scores[variant] = score(labels, answers)
        words.append(WordScores(word, terms.cite(term).id, int(labels.sum()), int((~labels).sum()), scores))
    return SenseReport(words, means(words), lacking)


def score(labels: np.ndarray, answers: np.ndarray) -> Score:
    """
    >>> score(np.array([True, True, True, False]), np.array([True, True, True, True])).balanced_accuracy
    50.0
    """
    recall, false_alarms = float(answers[labels].mean()), float(answers[~labels].mean())
    return Score(200 * recall / (1 + recall + false_alarms), 50 * (1 + recall - false_alarms))


def means(words: Sequence[WordScores]) -> dict[str, Score]:
    columns = {name: [word.scores[name] for word in words if name in word.scores] for name in VARIANTS}
    return {
        name: Score(fmean(each.f_measure for each in found), fmean(each.balanced_accuracy for each in found))
        for name, found in columns.items()
        if found
    }


def _in_folds(examples: Sequence[Example]) -> list[Example]:
    """Without folds of their own, documents are dealt into five."""
    given = sum(each.fold is not None for each in examples)
    if 0 < given < len(examples):
        raise InvalidInput("Give every occurrence a fold, or none.")
    sources = sorted({each.source for each in examples}, key=digest)
    dealt = {source: str(number % _FOLDS) for number, source in enumerate(sources)}
    return list(examples) if given else [replace(each, fold=dealt[each.source]) for each in examples]


class _Trial:
    """One word."""

    def __init__(self, disambiguator: Disambiguator, examples: list[Example], tests: list[Example]) -> None:
        self._disambiguator = disambiguator
        self._methods = disambiguator.methods()
        self._examples = examples
        self._folds = np.array([each.fold for each in tests])
        self._occurrences = list(map(Occurrence.of, tests))

    def answers(
        self, variant: str, sense: str, types: tuple[list[str], list[str]] | None
    ) -> np.ndarray | str:
        """Whether each test means the sense, or what the variant needs. A fold that it can't learn for is false."""
        odds = np.full(len(self._folds), np.nan)
        for fold in sorted(set(self._folds)):
            (tests,) = np.nonzero(self._folds == fold)
            method, needs = self._method(variant, [each for each in self._examples if each.fold != fold])
            judge = _best_odds(method, [self._occurrences[at] for at in tests])
            odds[tests] = (
                judge(types[0]) - judge(types[1]) if types and variant[:2] == "CS" else judge([sense])
            )
        return needs if np.isnan(odds).all() else odds > 0

    def _method(self, variant: str, training: list[Example]) -> tuple[Method, str]:
        if variant == "texts":
            training = [replace(each, label=None) for each in training]
        lessons = Lessons(self._methods.terms, training if variant != "cold" else ())
        if variant in PAPER:
            return self._methods.single(*PAPER[variant], lessons)
        if variant == "quick":
            return self._methods.quick(lessons), ""
        return self._methods.auto(lessons, self._disambiguator.reader), ""


def _best_odds(method: Method, occurrences: list[Occurrence]) -> Callable[[list[str]], np.ndarray]:
    def judge(senses: list[str]) -> np.ndarray:
        rows = [
            [each.odds for each in found] for sense in senses if (found := method.judge(occurrences, sense))
        ]
        return np.asarray(np.max(rows, axis=0)) if rows else np.full(len(occurrences), np.nan)

    return judge
