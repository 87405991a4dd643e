"""All that is known for and against each candidate, as a table of numbers, none of them negative.

No column depends on a field's name or on any particular value, so weights learned on one collection carry over
to another. Changing a column means training the defaults again: see benchmarks/recommend_defaults.py.
"""

import struct
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from kgrec.recommend.auto.candidates import Candidate
from kgrec.recommend.auto.choices import Choices
from kgrec.recommend.auto.clues import Phrase
from kgrec.recommend.auto.context import Context
from kgrec.recommend.auto.home import ELSEWHERE, Home
from kgrec.recommend.auto.neighbours import Neighbours
from kgrec.recommend.auto.rivals import Rivals
from kgrec.recommend.auto.shortlist import Shortlist
from kgrec.recommend.typed import typed_words
from kgrec.records.table import Value
from kgrec.terms.source import NameKind

_UNWORDED, _UNNAMED = (0.0,) * 8, (0.0,) * 12
_OWN = 53  # The columns that are worked out for one candidate at a time.
# Studies that have a clue, and two bounds on its idf. Chosen, not tuned.
_FLUKE, _UNCOMMON, _RARE = 2.5, 1.5, 2.5


class Question(NamedTuple):
    """`study` is its number in the table, and `taken` are pools that are not to be offered."""

    context: Sequence[Value]
    typed: str | None = None
    study: int | None = None
    taken: Collection[str] = ()


class Sheet(NamedTuple):
    """A row of `table` for each candidate, the `shortlisted` ones first."""

    table: np.ndarray
    shortlisted: int
    studies: int

    @property
    def prior(self) -> np.ndarray:
        """Each candidate's share of the studies."""
        return self.table[:, 0]


class Evidence:
    """`also` are candidates to weigh whether or not they make the shortlist."""

    def __init__(self, choices: Choices, question: Question, also: Sequence[Candidate] = ()) -> None:
        self.choices, self.typed = choices, typed_words(question.typed, choices.offers)
        self.context = context = Context(choices.reader, question.context)
        self.near = near = Neighbours(choices, context)
        self.home = Home(choices, near, question.study)
        self.shortlist = Shortlist(choices, context, near, self.home, self.typed, question.taken)
        self.candidates = list((self.shortlist.candidates | {each.pool: each for each in also}).values())
        numbers = np.array([each.number for each in self.candidates], np.int64)
        self.confidences = near.confidences(numbers)
        by_clues, shortlisted = self._of_clues(numbers), len(self.shortlist.candidates)
        self.rivals = Rivals(self.candidates, shortlisted, *by_clues[:2].tolist())
        self.sheet = Sheet(self._table(by_clues), shortlisted, choices.index.studies)

    def place(self, pool: str | None) -> int:
        """-1 if it is no candidate."""
        return next((place for place, each in enumerate(self.candidates) if each.pool == pool), -1)

    def mention(self, candidate: Candidate) -> tuple[Phrase, NameKind] | None:
        """The phrase of the form that names it, and by which kind of name."""
        if phrase := self.context.phrases.get(candidate.name.whole):
            return phrase, NameKind.LABEL
        return self.shortlist.mentions.get(candidate.pool)

    def _table(self, by_clues: np.ndarray) -> np.ndarray:
        candidates, home, shortlist, context = self.candidates, self.home, self.shortlist, self.context
        own = [self.choices.of_value(number).name for number in home.evidence]
        shapes, at_home = {each.shape for each in own}, {word for each in own for word in each.words}
        clues, phrases = context.clues.keys(), context.phrases.keys()
        worded = [
            _UNWORDED if clues.isdisjoint(each.weights) else self._of_words(each) for each in candidates
        ]
        numbers: list[float] = []
        for candidate, words, by_rivals in zip(candidates, worded, self.rivals.evidence, strict=True):
            pool, read, mention = candidate.pool, candidate.name, self.mention(candidate)
            numbers += candidate.evidence
            numbers += by_rivals
            numbers += words
            numbers += self._of_naming(*mention) if mention else _UNNAMED
            numbers += home.evidence.get(candidate.number, ELSEWHERE)
            numbers += (
                sum(map(candidate.weights.__getitem__, at_home & candidate.words)) / candidate.weight,
                read.shape in shapes,
                len(context.starts.intersection(read.starts)) / (len(read.starts) or 1),
                not phrases.isdisjoint(read.acronyms),
                shortlist.from_below.get(pool, 0),
                shortlist.fit.get(pool, 1) ** 4 if self.typed else 0,
            )
        common = self._of_question(worded)
        table = np.empty((len(candidates), _OWN + len(by_clues) + len(common)), np.float32)
        table[:, :_OWN] = np.frombuffer(struct.pack(f"{len(numbers)}d", *numbers)).reshape(-1, _OWN)
        table[:, _OWN : -len(common)] = by_clues.T
        table[:, -len(common) :] = common
        return table

    def _of_clues(self, numbers: np.ndarray) -> np.ndarray:
        """Rows: the vote and the surest rule; the nearest group and the milder vote; the surest rule of a whole value,
        and of a clue that is neither common nor a fluke; the rules' weighted mean; the studies that rare clues meet."""
        confidences, context, near = self.confidences, self.context, self.near
        idf, backing = np.array([[*near.idf.values()], near.backing])
        weights = np.maximum.reduce(confidences, 1, initial=0) * idf
        weights *= [clue.share for clue in context.clues.values()]
        company = near.company.take(numbers)
        return np.array(
            [
                near.votes.take(numbers) / near.all_votes,
                np.maximum.reduce(confidences, initial=0),
                near.best.take(numbers),
                company,
                company / (np.add.reduce(near.company) + 1e-9),
                np.maximum.reduce(confidences[: context.exact], initial=0),
                np.maximum.reduce(confidences[(backing > _FLUKE) & (idf > _UNCOMMON)], initial=0),
                weights.dot(confidences) / (np.add.reduce(weights) + 0.05),
                ((backing + 1) * (idf > _RARE)).dot(confidences),
            ]
        )

    def _of_words(self, candidate: Candidate) -> tuple[float, ...]:
        """How much of it the form has. A word is copied as often as it is in this field when it is in the others."""
        clues, echoes, usage = self.context.clues, self.near.echoes, self.choices.index.usage
        named = copies = most = uncopied = 0.0
        least, rarest = 1.0, 1e9
        for word, weight in candidate.weights.items():
            copied = 0.0
            if word in clues:
                strength, (echoed, silent) = clues[word].strength, echoes[word]
                copied = strength * (echoed + (0.3 if usage.get(word) else 0.05)) / (echoed + silent + 1)
                named += weight * strength
                copies += copied
                most = copied if copied > most else most
                rarest = echoed + silent if echoed + silent < rarest else rarest
                uncopied = silent if silent > uncopied else uncopied
            least = copied if copied < least else least
        return (
            named,
            copies,
            named / candidate.weight,
            candidate.weight - named + 1e-9,
            most,
            least,
            uncopied,
            rarest,
        )

    def _of_naming(self, phrase: Phrase, kind: NameKind) -> tuple[float, ...]:
        """The last is how often the phrase's field has held this field's value."""
        text, (echoed, silent) = phrase.text, self.near.echoes[self.context.filled[phrase.source.field]]
        return (
            len(text[:5]),
            "_" in text,
            text.isupper(),
            text.islower(),
            text[0].islower(),
            phrase.opens,
            phrase.closes,
            phrase.cuts,
            phrase.inherited,
            kind > 0,
            kind > NameKind.FORMER,
            (echoed + 0.2) / (echoed + silent + 4),
        )

    def _of_question(self, worded: list[tuple[float, ...]]) -> tuple[float, ...]:
        """The same for every candidate: they tell how far to trust the rest. The last is a constant."""
        choices, home = self.choices, self.home
        return (
            *(home.known, home.size, len(home.records), home.cover, home.silent, home.nearest),
            list(home.records.values()).count(1) / (home.size + 1),
            len("".join(self.typed)),
            bool(self.typed),
            *choices.traits,
            self.near.total,
            len(self.context.values),
            max([row[0] for row in worded], default=0),
            max([row[1] for row in worded], default=0),
            1,
        )
