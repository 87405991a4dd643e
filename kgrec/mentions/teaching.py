"""Drawing lessons from annotated documents."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kgrec.mentions.lessons import Cases, Counts, Lessons, cases_of, describe, looked_up
from kgrec.mentions.lexicon import Lexicon
from kgrec.mentions.matcher import Matcher, scanner_for
from kgrec.mentions.phrases import Phrase, Phrases
from kgrec.mentions.readings import Trait
from kgrec.model import progress
from kgrec.model.limits import MAX_SHORT_TEXT
from kgrec.model.mentions import Text
from kgrec.model.terms import IS_A, Relation
from kgrec.records.decisions import Decisions
from kgrec.terms.index import TermIndex
from kgrec.terms.prefixes import namespace

_PENALTY = 10.0  # On the squared weights, so that a few documents change little but their own phrases.
_LARGE = 1_000  # Terms.
_WORD_START = re.compile(r"[^\W_]*$")
_WORD_END = re.compile(r"[^\W_]*")


class _Gold(NamedTuple):
    start: int
    end: int
    term: int
    whole: bool


def teach(lexicon: Lexicon, collections: Sequence[Sequence[Text]]) -> Lessons:
    """A collection is taken to mark every mention from the ontologies that its labels come from."""
    terms = lexicon.terms
    golds = [[list(_gold(terms, text)) for text in texts] for texts in collections]
    branches = [_branches(terms, {each.term for gold in own for each in gold}) for own in golds]
    documents = [
        (text.text, gold, branch)
        for texts, own, branch in zip(collections, golds, branches, strict=True)
        for text, gold in zip(texts, own, strict=True)
    ]
    phrases = sorted({_phrase(text, each) for text, gold, _ in documents for each in gold if each.whole})
    if not phrases:
        return Lessons()
    covered = np.any([branch > 0 for branch in branches], axis=0)
    indexed = Phrases(phrases, lexicon.speller)
    matcher = Matcher(lexicon, scanner_for(lexicon, indexed), indexed, Decisions(), covered & terms.offered)

    examples = []
    totals: Counts = {}
    for text, gold, branch in progress.track(documents, "Learning from documents", len(documents), step=1):
        cases = cases_of(lexicon, text, matcher.candidates(text), branch > 0)
        if cases.spans:
            right, telling = _verdicts(cases, gold, branch)
            own = _counts(cases, right, telling)
            examples.append((cases, right, telling, own))
            for view, (marked, seen) in own.items():
                before = totals.get(view, (0.0, 0.0))
                totals[view] = before[0] + marked, before[1] + seen
    if not examples:
        return Lessons(phrases)

    rows = []
    for cases, right, telling, own in examples:
        others = (looked_up(cases, totals) - looked_up(cases, own)).round(6)
        met = np.array([Trait.TAUGHT not in each.traits for each in cases.readings]) | (others[:, 0, 0] > 0)
        if len(kept := met.nonzero()[0].tolist()):
            priors, features = describe(cases.only(kept), others[kept])
            rows.append(np.column_stack([right[kept], priors, features])[telling[kept]])
    table = np.vstack(rows) if rows else np.zeros((0, 2))
    return Lessons(phrases, covered, totals, _fit(table[:, 0], table[:, 1], table[:, 2:]))


def _gold(terms: TermIndex, text: Text) -> Iterator[_Gold]:
    for label in text.labels or ():
        term = terms.number(terms.current(label.term))
        start, end = label.spans[0][0], label.spans[-1][1]
        if term is not None and terms.offered[term] and end - start <= MAX_SHORT_TEXT:
            yield _Gold(start, end, term, len(label.spans) == 1)


def _branches(terms: TermIndex, labelled: set[int]) -> np.ndarray:
    """Numbers, from 1, the namespaces that have labelled terms, and within them each large hierarchy apart.

    A large hierarchy without labels gets 0, as does GO's molecular function beside labelled processes.
    """
    spaces = sorted({namespace(terms.iris[term]) for term in labelled})
    numbers = {space: number for number, space in enumerate(spaces, 1)}
    in_space = np.array([numbers.get(namespace(iri), 0) for iri in terms.iris], np.int32)
    roots = (np.diff(terms.hierarchy.up[Relation.IS_A].starts) == 0).nonzero()[0].tolist()
    trees = [tree for root in roots if len(tree := terms.hierarchy.descendants([root], IS_A)) >= _LARGE]
    branches = in_space.copy()
    for number, tree in enumerate(sorted(trees, key=lambda tree: not labelled.isdisjoint(tree)), 1):
        branches[tree] = 0 if labelled.isdisjoint(tree) else in_space[tree] + number * len(spaces)
    return np.asarray(branches * (in_space > 0))


def _phrase(text: str, gold: _Gold) -> Phrase:
    """The label's text, widened to whole words."""
    lead = trail = 0
    if text[gold.start].isalnum() and (
        before := _WORD_START.search(text, max(0, gold.start - 30), gold.start)
    ):
        lead = len(before[0])
    if text[gold.end - 1].isalnum() and (after := _WORD_END.match(text, gold.end, gold.end + 30)):
        trail = len(after[0])
    return Phrase(text[gold.start - lead : gold.end + trail], gold.term, lead, trail)


def _verdicts(cases: Cases, gold: list[_Gold], branch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which rows are right, and which tell anything: one left unmarked inside a longer mention doesn't."""
    marked = {each[:3] for each in gold}
    rows = [
        (start + each.trim[0], end - each.trim[1], each.term)
        for (start, end), each in zip(cases.spans, cases.readings, strict=True)
    ]
    inside = {
        (at, branch[term]): end - start
        for start, end, term in sorted(marked.intersection(rows), key=lambda row: row[1] - row[0])
        for at in range(start, end)
    }
    right = np.array([row in marked for row in rows])
    return right, right | [inside.get((start, branch[term]), 0) <= end - start for start, end, term in rows]


def _counts(cases: Cases, right: np.ndarray, telling: np.ndarray) -> Counts:
    """One document's n uses count as √n, since they are far from independent."""
    seen = Counter(view for row in telling.nonzero()[0].tolist() for view in cases.views[row])
    marked = Counter(view for row in right.nonzero()[0].tolist() for view in cases.views[row])
    return {view: (marked[view] / count**0.5, count**0.5) for view, count in seen.items()}


def _fit(right: np.ndarray, priors: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Penalised logistic regression on top of the priors."""
    from scipy.optimize import minimize

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = priors + features @ weights
        costs = np.logaddexp(0, odds)
        errors = np.exp(odds - costs) - right
        return (
            costs - right * odds
        ).sum() + _PENALTY * weights @ weights / 2, errors @ features + _PENALTY * weights

    return np.asarray(minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x)
