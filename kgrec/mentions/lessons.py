"""What annotated documents teach: further phrases for terms, and when a match is to be left alone.

A reading's chance of being right starts from how often curators marked that phrase with that term,

    prior = (marked + STRENGTH × the rules' score) / (seen + STRENGTH),

and a logistic regression corrects it by the same counts in narrower and wider views, such as with the next
word. It is fitted on each document with that document's own counts taken away, as a new one would be met.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from kgrec.mentions.fit import is_acronym
from kgrec.mentions.lexicon import Lexicon
from kgrec.mentions.phrases import Phrase
from kgrec.mentions.readings import Candidates, Reading, Trait, ranked
from kgrec.mentions.scan import Span

VERSION = 3
# Tuned on the development documents of CRAFT.
_STRENGTH = 1.2  # Just enough that one omission doesn't silence a term's label.
_LEANING = 0.3  # Added to the log-odds, since F1 is best when a little less than an even chance will do.
_BEFORE = re.compile(r"(\w+|[^\w\s])?\s*$")
_AFTER = re.compile(r"\s*(\w+|[^\w\s])?")
_TRAITS = {trait: at for at, trait in enumerate(Trait)}

Counts = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Cases:
    """One row for each reading that lessons have a say in. A row's first view is its phrase with its term."""

    spans: list[Span]
    readings: list[Reading]
    views: list[tuple[str, ...]]

    def only(self, rows: list[int]) -> "Cases":
        return Cases(
            [self.spans[r] for r in rows], [self.readings[r] for r in rows], [self.views[r] for r in rows]
        )


@dataclass(frozen=True)
class Lessons:
    """`covered` marks the terms that the documents were annotated with. `counts` has (marked, seen) by view."""

    phrases: list[Phrase] = field(default_factory=list)
    covered: np.ndarray = field(default_factory=lambda: np.zeros(0, np.bool_))
    counts: Counts = field(default_factory=dict)
    weights: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def rescore(self, lexicon: Lexicon, text: str, found: Candidates) -> None:
        if not self.counts:
            return
        cases = cases_of(lexicon, text, found, self.covered)
        if not cases.spans:
            return
        priors, features = describe(cases, looked_up(cases, self.counts))
        scores = 1 / (
            1 + np.exp(-(priors + _LEANING + (features @ self.weights if len(self.weights) else 0)))
        )
        changed: defaultdict[Span, dict[int, float]] = defaultdict(dict)
        for span, reading, score in zip(cases.spans, cases.readings, scores.tolist(), strict=True):
            changed[span][reading.term] = score
        for span, new in changed.items():
            readings = (each._replace(score=new.get(each.term, each.score)) for each in found[span])
            found[span] = ranked(readings)


def cases_of(lexicon: Lexicon, text: str, found: Candidates, covered: np.ndarray) -> Cases:
    cases = Cases([], [], [])
    for (start, end), readings in found.items():
        written = text[start:end]
        lemmas = written if is_acronym(written) else lexicon.lemmas[written]
        before = _word(_BEFORE.search(text, max(0, start - 20), start))
        after = _word(_AFTER.match(text, end, end + 20))
        for reading in readings:
            if covered[reading.term] and Trait.CURATED not in reading.traits:
                term, traits = reading.term, "+".join(reading.traits)
                pair = f"{term} {lemmas}"
                cases.spans.append((start, end))
                cases.readings.append(reading)
                cases.views.append((
                    pair, f"={term} {written}", f"#{term}", f"#{term} {traits}", f"<{pair}|{before}",
                    f">{pair}|{after}", f"<#{term}|{before}", f">#{term}|{after}", f"<|{before}", f">|{after}",
                ))  # fmt: skip
    return cases


def looked_up(cases: Cases, counts: Counts) -> np.ndarray:
    """(marked, seen) for each row and view."""
    found = [counts.get(view, (0.0, 0.0)) for views in cases.views for view in views]
    return np.array(found).reshape(len(cases.views), -1, 2)


def describe(cases: Cases, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's prior log-odds, and the features that correct it."""
    marked, seen = counts[:, :, 0], counts[:, :, 1]
    rules = np.array([min(reading.score, 0.97) for reading in cases.readings])
    prior = (marked[:, 0] + _STRENGTH * rules) / (seen[:, 0] + _STRENGTH)
    odds = _log_odds(prior)
    views = _log_odds((marked + _STRENGTH * prior[:, None]) / (seen + _STRENGTH)) - odds[:, None]
    novelty = 1 / (1 + seen[:, :1])
    traits = np.zeros((len(prior), len(_TRAITS) + 1))
    for row, reading in enumerate(cases.readings):
        traits[row, [_TRAITS[trait] for trait in reading.traits]] = 1
        traits[row, -1] = " " in cases.views[row][0].partition(" ")[2]

    # How sure the text is of the same term in other words.
    best: defaultdict[int, dict[str, float]] = defaultdict(dict)
    for reading, keys, chance in zip(cases.readings, cases.views, prior.tolist(), strict=True):
        best[reading.term][keys[0]] = chance
    leaders = {term: sorted(own.items(), key=lambda item: -item[1])[:2] for term, own in best.items()}
    support = np.array([
        next((chance for key, chance in leaders[reading.term] if key != keys[0]), 0.0)
        for reading, keys in zip(cases.readings, cases.views, strict=True)
    ])  # fmt: skip
    doubt = 4 * prior * (1 - prior)
    plain = np.column_stack(
        [odds, np.log1p(marked[:, 0]), support, support * doubt, novelty, np.ones(len(prior))]
    )
    return odds, np.hstack([views[:, 1:], views[:, 1:] * novelty, traits, traits * novelty, plain])


def _log_odds(chance: np.ndarray) -> np.ndarray:
    clipped = chance.clip(0.002, 0.998)
    return np.asarray(np.log(clipped / (1 - clipped)))


def _word(found: re.Match[str] | None) -> str:
    word = (found and found[1]) or ""
    return "0" if word.isdigit() else word.lower()
