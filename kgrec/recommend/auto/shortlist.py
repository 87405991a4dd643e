"""The few dozen candidates that are worth weighing, and how the form names them."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from kgrec.recommend.auto.choices import Candidate, Choices
from kgrec.recommend.auto.clues import Phrase
from kgrec.recommend.auto.context import Context
from kgrec.recommend.auto.neighbours import Home, Neighbours
from kgrec.recommend.typed import SYNONYM, TYPO, WHOLE, fit
from kgrec.terms.search import Hit
from kgrec.terms.source import NameKind
from kgrec.text.placeholders import filled_key

_VOTED, _WORDED, _TYPED, _SEARCHED, _COPIED, _PARENTS = 20, 12, 8, 6, 16, 3
_MOST_NAMES = 300
_NEAR_MISS = 0.44  # The most that a term search scores with a typo.
_ECHOES_TO_COPY = 5  # A phrase is offered only from a field that has held the answer in this many groups.


class Mention(NamedTuple):
    """A phrase of the context's value at `place`. `kind` says which of a term's names it is."""

    phrase: Phrase
    place: int
    kind: NameKind = NameKind.LABEL


class Shortlist:
    """Each of its dicts is by pool. `fit` is with what was typed, and `from_below` is the vote of a term's kinds."""

    def __init__(
        self,
        choices: Choices,
        context: Context,
        near: Neighbours,
        home: Home,
        typed: list[str],
        taken: Collection[str],
    ) -> None:
        self.candidates: dict[str, Candidate] = {}
        self.mentions: dict[str, Mention] = {}
        self.fit: dict[str, float] = {}
        self.from_below: dict[str, float] = {}
        self._choices, self._typed = choices, typed
        self.fits = choices.fits(typed) if typed else choices.offered
        self.wholes = {
            phrase.name.whole: Mention(phrase, place) for phrase, place in reversed(context.phrases)
        }

        self._add_values(context, near, home)
        if choices.has_terms:
            self._add_terms(context, near)
        if choices.takes_any_text:
            self._add_phrases(context, near, home)
        self.excluded = list(taken)
        if typed and max(self.fit.values(), default=0) > TYPO:
            self.excluded += [pool for pool, level in self.fit.items() if level <= TYPO]
        for pool in self.excluded:
            self.candidates.pop(pool, None)

    def search(self, limit: int) -> list[Hit]:
        """Terms for what was typed, without near misses once anything fits."""
        hits = self._choices.search(self._typed, limit)
        fitting = max(self.fit.values(), default=0) > TYPO
        return [hit for hit in hits if hit.score > _NEAR_MISS or not fitting]

    def _add(self, candidate: Candidate, *other_names: str) -> None:
        level = 1.0
        if self._typed:
            level = float(self.fits[candidate.number]) if candidate.number >= 0 else 0
            level = level or fit(self._typed, candidate.name.key)
            level = level or SYNONYM * any(fit(self._typed, each) for each in other_names)
        if level:
            self.candidates[candidate.pool], self.fit[candidate.pool] = candidate, level

    def _add_values(self, context: Context, near: Neighbours, home: Home) -> None:
        choices, index = self._choices, self._choices.index
        fitting = self.fits > 0
        numbers = (
            choices.strongest(near.votes * np.sqrt(index.column("studies")), fitting, _VOTED)
            + home.values.tolist()
        )
        numbers += (
            choices.strongest(choices.standing + 100 + 4 * self.fits, fitting, _TYPED)
            if self._typed
            else choices.popular
        )
        if self._typed:
            numbers += choices.strongest(self.fits, self.fits == WHOLE, _TYPED)

        asked = np.concatenate([context.clues, np.fromiter({*self.wholes, *context.acronyms}, np.int64)])
        weights = np.full(len(asked), 4.0)
        weights[: len(context.clues)] = context.weights
        found, _ = index.names.under(asked, _MOST_NAMES)
        worded = np.bincount(found.seconds, weights[found.which], len(fitting)) / (
            index.column("words") + 0.5
        )
        numbers += choices.strongest(worded * (1 + near.votes), fitting, _WORDED)
        for number in dict.fromkeys(numbers):
            if fitting[number]:
                self._add(choices.of_value(number))

    def _add_terms(self, context: Context, near: Neighbours) -> None:
        choices = self._choices
        for phrase, place in context.phrases:
            for number, kind in choices.named(phrase.name.key):
                self._add(candidate := choices.of_term(number), phrase.name.key)
                self.mentions.setdefault(candidate.pool, Mention(phrase, place, kind))

        votes: dict[int, float] = {}
        for value in choices.strongest(near.votes, choices.offered, 8):
            if term := choices.index.terms[value]:
                for number in choices.reader.ancestors(term)[:4]:
                    votes[number] = votes.get(number, 0) + float(near.votes[value])
        above = sorted(
            (number for number in votes if choices.allowed.mask[number]),
            key=lambda each: (-round(votes[each], 6), each),
        )
        self.from_below = {choices.terms.iris[number]: votes[number] for number in above}
        for number in above[:_PARENTS]:
            self._add(choices.of_term(number))

        for hit in self.search(_SEARCHED) if self._typed else ():
            self._add(candidate := choices.of_term(hit.owner))
            if candidate.number < 0 or candidate.pool not in self.candidates:
                self.candidates[candidate.pool] = candidate
                self.fit[candidate.pool] = max(
                    self.fit.get(candidate.pool, 0), hit.score if hit.score > _NEAR_MISS else TYPO
                )

    def _add_phrases(self, context: Context, near: Neighbours, home: Home) -> None:
        """Words of the form that no record has as a value, such as a cell line in a title."""
        choices, sources = self._choices, near.echo_groups[context.filled].tolist()
        phrases = [
            (phrase, place)
            for phrase, place in context.phrases
            if sources[place] >= _ECHOES_TO_COPY and not phrase.inherited and len(phrase.name.key) > 1
        ]
        phrases.sort(key=lambda each: (each[0].cuts, len(each[0].name.words) * (not each[0].opens)))
        room = len(self.candidates) + _COPIED
        for phrase, place in phrases:
            if len(self.candidates) >= room:
                break
            pool = phrase.name.key
            if pool not in self.candidates and not choices.offers(pool) and _is_value(phrase):
                if choices.has_terms and choices.named(pool):
                    continue
                self._add(Candidate(pool, phrase.name, -1, None, phrase.text))
                self.mentions[pool] = Mention(phrase, place)


def _is_value(phrase: Phrase) -> bool:
    return filled_key(phrase.text) == phrase.name.key
