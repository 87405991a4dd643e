"""All that is known for and against each candidate, as a table of numbers.

No column depends on a field's name or on any particular value, so weights learned on one collection carry over
to another. Changing a column means training the defaults again: see benchmarks/recommend_defaults.py.
"""

import math
from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from kgrec.recommend.arrays import pair
from kgrec.recommend.auto.choices import Candidate, Choices
from kgrec.recommend.auto.context import Context
from kgrec.recommend.auto.neighbours import Home, Neighbours
from kgrec.recommend.auto.shortlist import Mention, Shortlist
from kgrec.recommend.typed import WHOLE, typed_words
from kgrec.records.table import Value
from kgrec.terms.source import NameKind

Columns = dict[str, np.ndarray | float]
_NAMING = (
    *("named", "opens", "closes", "cuts", "underscore", "inherited", "synonym", "loose_synonym", "source"),
    *("acronym", "length", "term", "from_below", "fit", "own_shape"),
)
_UNNAMED = (0.0,) * 9


class Question(NamedTuple):
    """`study` is its number in the table, and `taken` are pools that are not to be offered."""

    context: Sequence[Value]
    typed: str | None = None
    study: int | None = None
    taken: Collection[str] = ()


class Sheet(NamedTuple):
    """A row of `table` for each candidate, the `shortlisted` ones first. `prior` is its share of the studies."""

    table: np.ndarray
    shortlisted: int
    prior: np.ndarray
    studies: int


class Evidence:
    """`also` are candidates to weigh whether or not they make the shortlist."""

    def __init__(self, choices: Choices, question: Question, also: Sequence[Candidate] = ()) -> None:
        self.choices, index = choices, choices.index
        self.typed = typed_words(question.typed)
        self.context = Context(choices.reader, question.context)
        self.near = Neighbours(index, self.context)
        self.home = Home(index, self.context, self.near, question.study)
        self.shortlist = Shortlist(choices, self.context, self.near, self.home, self.typed, question.taken)
        self.candidates = list((self.shortlist.candidates | {each.pool: each for each in also}).values())
        self.names: list[str] = []
        self.sheet = Sheet(np.zeros((0, 0), np.float32), 0, np.zeros(0), index.studies)
        if self.candidates:
            self._numbers = np.array([each.number for each in self.candidates])
            self._seen = (self._numbers >= 0).nonzero()[0]
            self._slots = np.full(len(index.pools), len(self.candidates))
            self._slots[self._numbers[self._seen]] = self._seen
            columns = self._of_records()
            columns |= self._of_clues()
            columns |= self._of_study()
            columns |= self._of_words(np.asarray(columns["own"]))
            columns |= self._of_naming()
            columns |= self._of_question(columns)
            self.names, table = list(columns), np.empty((len(columns), len(self.candidates)), np.float32)
            for row, column in enumerate(columns.values()):
                table[row] = column
            self.sheet = Sheet(table.T, len(self.shortlist.candidates), self.prior, index.studies)

    def place(self, pool: str | None) -> int:
        """-1 if it is no candidate."""
        return next((place for place, each in enumerate(self.candidates) if each.pool == pool), -1)

    def mention(self, candidate: Candidate) -> Mention | None:
        return self.shortlist.mentions.get(candidate.pool) or self.shortlist.wholes.get(candidate.name.whole)

    def _of_records(self) -> Columns:
        index, near, seen = self.choices.index, self.near, self._numbers[self._seen]
        by_value = near.votes, near.bold_votes, near.best, *map(index.column, ("mass", "studies", "records"))
        found = np.zeros((len(by_value), len(self.candidates)))
        found[:, self._seen] = [column[seen] for column in by_value]
        self.votes, bold_votes, best, mass, studies, records = found
        self.prior = mass * (studies > 0) / max(index.studies, 1)
        return {
            "vote": np.log(self.votes + 1e-4) / 4 + 1,
            "bold_vote": np.log(bold_votes + 1e-4) / 4 + 1,
            "best": 2 * best,
            "mass": np.log(mass + 0.02) / 2,
            "prior": np.log(self.prior + 1e-4) / 4 + 1,
            "studies": np.log1p(studies) / 2,
            "records": np.log1p(records) / 5,
            "unused": studies == 0,
            "single": studies == 1,
        }

    def _of_clues(self) -> Columns:
        """Each clue taken alone, as a rule with a confidence; and the rules together, in several ways."""
        context, prior = self.context, self.prior
        joint, self.backing = self.near.together(self._slots, len(self.candidates))
        totals = self.backing[:, None]
        self.confidences = confidences = joint / (totals + 1)
        spread = (
            2 * context.weights / np.bincount(context.owners)[context.owners]
        )  # A long title counts once.
        telling = spread * self.near.idf * np.sqrt((confidences * confidences).sum(1))
        return {
            "confidence": 2 * confidences.max(0, initial=0),
            "exact_confidence": 2 * confidences[context.exact].max(0, initial=0),
            "mean_confidence": np.log(telling @ confidences / (telling.sum() + 0.1) + 0.003) / 3 + 1,
            "gain": 2 * np.log1p(np.maximum(confidences - prior * (totals / (totals + 1)), 0).sum(0)),
            "naive_bayes": spread @ np.log((joint + (4 * prior + 0.02)) / (totals + 4) / (prior + 0.005)) / 6,
        }

    def _of_study(self) -> Columns:
        home = self.home
        columns = {
            "own": np.ones(len(home.values)),
            "own_share": home.share,
            "own_records": np.log(home.records) / 2,
            "own_chance": 1 + np.log(home.chance + 1e-3) / 7,
            "own_cover": home.cover,
            "own_gap": 3 * (home.cover - home.cover.max(initial=0)),
            "own_missing": np.log1p(home.missing) / 2,
            "own_silent": np.minimum(home.silent, 3) / 2,
        }
        found = np.zeros((len(columns), len(self.candidates) + 1))
        found[:, self._slots[home.values]] = list(columns.values())
        return dict(zip(columns, found[:, :-1], strict=True))

    def _of_words(self, own: np.ndarray) -> Columns:
        """A word is copied as often as it is in this field when it is in the others."""
        index, near, context = self.choices.index, self.near, self.context
        lists = [each.name.words or (0,) for each in self.candidates]
        sizes = np.fromiter(map(len, lists), np.int64, len(lists))
        starts, words = sizes.cumsum() - sizes, np.fromiter(chain.from_iterable(lists), np.int64)
        shapes = np.array([each.name.shape for each in self.candidates])
        usage = index.usage.get(pair(np.concatenate([words, shapes]), 0))
        uses, shape_uses = usage[: len(words)], usage[len(words) :]
        weights = np.log1p((index.studies + 1) / (uses + 1)) * np.where(words & 1, 0.4, 1.0)

        by_clue = np.zeros((5, len(context.clues) + 1))
        by_clue[:, :-1] = (
            np.where(context.inherited, 0.5, 1.0),
            near.echo_mass,
            near.clue_mass,
            near.studies,
            self.home.frequency,
        )
        places = context.clues.searchsorted(words)
        places[np.append(context.clues, -1)[places] != words] = len(context.clues)
        present, echoes, occurs, studies, at_home = by_clue[:, places]
        copied = present * (echoes + np.where(uses > 0, 0.3, 0.05)) / (occurs + 1)

        ordered = np.sort(words)
        same = ordered.searchsorted(words)
        voted = np.bincount(same, self.votes.repeat(sizes))[same]
        owned = np.bincount(same, own.repeat(sizes))[same] > 0
        sums = [weights, weights * present, weights * voted, weights * owned, copied, uses > 0, at_home]
        total, named, voted, owned, copies, known, at_home = np.add.reduceat(np.array(sums), starts, axis=1)
        most = np.maximum.reduceat(np.array([copied, occurs - echoes, -copied, -studies]), starts, axis=1)
        self.named_share = named / total
        return {
            "words": np.log(sizes),
            "named_share": self.named_share,
            "named_weight": np.log1p(named) / 2,
            "unnamed_weight": np.log1p(total - named) / 2,
            "words_voted": 2 * np.sqrt(voted / total),
            "words_own": owned / total,
            "words_known": known / sizes,
            "words_at_home": at_home / sizes,
            "copies": copies,
            "copies_gap": copies - copies.max(),
            "most_copied": 2 * most[0],
            "least_copied": -2 * most[2],
            "not_copied": np.log1p(np.maximum(most[1], 0)) / 2,
            "rarest": np.log1p(-most[3]) / 2,
            "shape": np.log((shape_uses + 0.1) / (index.studies + 1)) / 4 + 1,
        }

    def _of_naming(self) -> Columns:
        shortlist, filled, near = self.shortlist, self.context.filled, self.near
        sources = (np.log((near.echo_mass[filled] + 0.2) / (near.clue_mass[filled] + 4)) / 3 + 2).tolist()
        shapes = {self.choices.of_value(number).name.shape for number in self.home.values.tolist()}
        acronyms, wholes = self.context.acronyms, shortlist.wholes.keys()
        numbers: list[float] = []
        for candidate in self.candidates:
            pool, name = candidate.pool, candidate.name
            if mention := self.mention(candidate):
                phrase, place, kind = mention
                numbers += (0.5 + min(len(phrase.text), 5) / 10, phrase.opens, phrase.closes, phrase.cuts)
                numbers += (
                    "_" in phrase.text,
                    phrase.inherited,
                    kind > 0,
                    kind > NameKind.FORMER,
                    sources[place],
                )
            else:
                numbers += _UNNAMED
            numbers += (
                name.whole in acronyms or not wholes.isdisjoint(name.acronyms),
                math.log(len(name.key) + 1) / 2,
                candidate.term is not None,
                shortlist.from_below.get(pool, 0) ** 0.5,
                2 * shortlist.fit.get(pool, WHOLE) - 1.6 if self.typed else 0,
                name.shape in shapes,
            )
        return dict(zip(_NAMING, np.array(numbers, np.float32).reshape(-1, len(_NAMING)).T, strict=True))

    def _of_question(self, columns: Columns) -> Columns:
        """The same for every candidate: they tell how far to trust the rest."""
        index, home = self.choices.index, self.home
        records = int(home.all_records.sum())
        return {
            "study_known": home.known,
            "study_records": math.log1p(records) / 3,
            "study_values": math.log1p(len(home.all_values)) / 2,
            "study_novelty": np.count_nonzero(home.all_records == 1) / (records + 1),
            "study_cover": home.cover.max(initial=0),
            "study_silent": home.silent.min(initial=2) / 2,
            "typed": bool(self.typed),
            "typed_length": math.log(len("".join(self.typed)) or 1),
            "novelty": self.choices.novelty,
            "size": math.log1p(index.studies) / 5,
            "without_studies": index.loose_records / max(index.studies, 1),
            "bound": self.choices.has_terms,
            "closed": self.choices.allowed.is_closed,
            "linked": self.choices.linked,
            "context": math.log1p(self.near.total) / 3,
            "context_values": math.log1p(len(self.context.values)) / 2,
            "nearest": 2 * self.near.similarity.max(initial=0),
            "most_named": np.max(columns["named"]),
            "most_copies": np.max(columns["copies"]),
        }
