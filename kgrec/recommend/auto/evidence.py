"""All that is known for and against each candidate, as a table of numbers, none of them negative.

No column depends on a field's name or on any particular value, so weights learned on one collection carry over
to another. Changing a column means training the defaults again: see benchmarks/recommend_defaults.py.
"""

import struct
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kgrec.recommend.auto.candidates import Candidate
from kgrec.recommend.auto.choices import Choices
from kgrec.recommend.auto.clues import Phrase
from kgrec.recommend.auto.context import Context
from kgrec.recommend.auto.home import ELSEWHERE, Home
from kgrec.recommend.auto.neighbours import Neighbours
from kgrec.recommend.auto.shortlist import Shortlist
from kgrec.recommend.typed import typed_words
from kgrec.records.table import Value
from kgrec.terms.source import NameKind

_UNWORDED, _UNNAMED = (0.0,) * 8, (0.0,) * 12
_OWN = 48  # The columns that differ between candidates.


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
        self.choices, self.typed = choices, typed_words(question.typed)
        self.context = context = Context(choices.reader, question.context)
        self.near = near = Neighbours(choices, context)
        self.home = Home(choices, near, question.study)
        self.shortlist = Shortlist(choices, context, near, self.home, self.typed, question.taken)
        self.candidates = list((self.shortlist.candidates | {each.pool: each for each in also}).values())
        self._numbers = np.array([each.number for each in self.candidates], np.int64)
        self.confidences = near.confidences(self._numbers)
        self.sheet = Sheet(self._table(), len(self.shortlist.candidates), choices.index.studies)

    def place(self, pool: str | None) -> int:
        """-1 if it is no candidate."""
        return next((place for place, each in enumerate(self.candidates) if each.pool == pool), -1)

    def mention(self, candidate: Candidate) -> tuple[Phrase, NameKind] | None:
        """The phrase of the form that names it, and by which kind of name."""
        if phrase := self.context.phrases.get(candidate.name.whole):
            return phrase, NameKind.LABEL
        return self.shortlist.mentions.get(candidate.pool)

    def _table(self) -> np.ndarray:
        candidates, home, shortlist, near = self.candidates, self.home, self.shortlist, self.near
        votes = (near.votes.take(self._numbers) / near.all_votes).tolist()
        voted: dict[int, float] = {}
        for candidate, vote in zip(candidates, votes, strict=True):
            for word in candidate.weights if vote else ():
                voted[word] = voted.get(word, 0) + vote
        own = [self.choices.of_value(number).name for number in home.evidence]
        shapes, at_home = {each.shape for each in own}, {word for each in own for word in each.words}
        clues = self.context.clues.keys()
        worded = [
            _UNWORDED if clues.isdisjoint(each.weights) else self._of_words(each) for each in candidates
        ]
        numbers: list[float] = []
        common = self._of_question(worded)
        for candidate, words, by_clues in zip(candidates, worded, self._of_clues(votes), strict=True):
            pool, total = candidate.pool, candidate.weight
            backed = owned = 0.0
            for word, weight in candidate.weights.items():
                backed += weight * voted.get(word, 0)
                if word in at_home:
                    owned += weight
            mention = self.mention(candidate)
            numbers += candidate.evidence
            numbers += by_clues
            numbers += words
            numbers += self._of_naming(*mention) if mention else _UNNAMED
            numbers += home.evidence.get(candidate.number, ELSEWHERE)
            numbers += (
                backed / total,
                owned / total,
                candidate.name.shape in shapes,
                shortlist.from_below.get(pool, 0),
            )
            numbers.append(shortlist.fit.get(pool, 1) ** 4 if self.typed else 0)
        table = np.empty((len(candidates), _OWN + len(common)), np.float32)
        table[:, :_OWN] = np.frombuffer(struct.pack(f"{len(numbers)}d", *numbers)).reshape(-1, _OWN)
        table[:, _OWN:] = common
        return table

    def _of_clues(self, votes: list[float]) -> Iterator[tuple[float, ...]]:
        """The vote and the nearest group; the surest rule, the surest of a whole value, and their weighted mean."""
        confidences, context, near = self.confidences, self.context, self.near
        telling = [
            clue.share * idf for clue, idf in zip(context.clues.values(), near.idf.values(), strict=True)
        ]
        weights = np.maximum.reduce(confidences, 1, initial=0) * telling
        return zip(
            votes,
            near.best.take(self._numbers).tolist(),
            np.maximum.reduce(confidences, initial=0).tolist(),
            np.maximum.reduce(confidences[: context.exact], initial=0).tolist(),
            (weights.dot(confidences) / (np.add.reduce(weights) + 0.05)).tolist(),
            strict=True,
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
