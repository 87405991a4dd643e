"""The two or three dozen candidates that are worth weighing, and how the form names them."""

from collections.abc import Collection

from kgrec.recommend.arrays import highest
from kgrec.recommend.auto.candidates import Candidate
from kgrec.recommend.auto.choices import Choices
from kgrec.recommend.auto.clues import Phrase, whole
from kgrec.recommend.auto.context import Context
from kgrec.recommend.auto.home import Home
from kgrec.recommend.auto.neighbours import Neighbours
from kgrec.recommend.typed import SYNONYM, TYPO, fit
from kgrec.terms.search import Hit
from kgrec.terms.source import NameKind

# How many candidates of each kind. These and the next were set on the development studies.
_VOTED, _WORDED, _SEARCHED, _COPIED, _PARENTS, _CHILDREN = 10, 3, 5, 6, 2, 4
_COMMON_WORD = 20  # A word that more values have picks none of them out.
# Phrases are copied only if new values are common among enough records, and from a field that has held about this
# many studies' values.
_LEAST_NOVELTY, _RECORDS_TO_COPY, _ECHOES_TO_COPY = 0.04, 12, 1.5
# How often a word that no record has is copied; and what a broken hyphen or an underscore leaves of a phrase's chance.
_UNTRIED, _BROKEN = 0.15, 0.2
_NEAR_MISS = 0.44  # The most that a term search scores with a typo.


class Shortlist:
    """Each of its dicts is by pool. `fit` is with what was typed, and `from_below` is the vote of a term's kinds.

    `mentions` has the terms that a phrase names, and by which kind of name.
    """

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
        self.mentions: dict[str, tuple[Phrase, NameKind]] = {}
        self.fit: dict[str, float] = {}
        self.from_below: dict[str, float] = {}
        self._choices, self._typed = choices, typed
        self.fits = choices.fits(typed) if typed else choices.offered

        leading = self._add_values(context, near, home, len(taken))
        if choices.has_terms:
            self._add_terms(context, near, leading)
        if (
            choices.takes_any_text
            and choices.novelty >= _LEAST_NOVELTY
            and choices.records >= _RECORDS_TO_COPY
        ):
            self._add_phrases(context, near)
        self.excluded = list(taken)
        if typed and max(self.fit.values(), default=0) > TYPO:
            self.excluded += [pool for pool, level in self.fit.items() if level <= TYPO]
        for pool in self.excluded:
            self.candidates.pop(pool, None)

    def search(self, limit: int) -> list[Hit]:
        """Terms for what was typed, without near misses once anything fits."""
        hits = self._choices.search(" ".join(self._typed), limit)
        fitting = max(self.fit.values(), default=0) > TYPO
        return [hit for hit in hits if hit.score > _NEAR_MISS or not fitting]

    def _add(self, candidate: Candidate, other_name: str = "") -> None:
        if typed := self._typed:
            level = self.fits.item(candidate.number) if candidate.number >= 0 else 0
            level = level or fit(typed, candidate.name.key) or SYNONYM * bool(fit(typed, other_name))
            if not level:
                return
            self.fit[candidate.pool] = level
        self.candidates[candidate.pool] = candidate

    def _add_values(self, context: Context, near: Neighbours, home: Home, spare: int) -> list[int]:
        """Those with most votes, which it returns; those that the form has words of; and those of its study."""
        choices, fits, index = self._choices, self.fits, self._choices.index
        promise = (near.votes + 0.02) * choices.trust
        leading = highest(promise * fits if self._typed else promise, _VOTED + spare)
        found: dict[int, float] = {}
        for clue, weight in zip(context.clues, context.weights, strict=True):
            if len(having := index.having.get(clue, ())) <= _COMMON_WORD:
                for number in having:
                    found[number] = found.get(number, 0) + weight
        worded = [
            (weight / (index.keys[number].count(" ") + 1.5), promise.item(number), number)
            for number, weight in found.items()
            if fits.item(number) and number not in leading
        ]
        best = [number for _, _, number in sorted(worded)[-_WORDED:]]
        wholes = choices.wholes
        numbers = [*leading, *best, *home.evidence, *wholes.get(whole("".join(self._typed)), ())]
        for spelling in context.phrases:
            numbers += wholes.get(spelling, ())
        for number in numbers:
            if level := fits.item(number):
                candidate = choices.of_value(number)
                self.candidates[candidate.pool], self.fit[candidate.pool] = candidate, level
        return leading

    def _add_terms(self, context: Context, near: Neighbours, leading: list[int]) -> None:
        choices, mask = self._choices, self._choices.allowed.mask
        for phrase in context.phrases.values():
            for number, kind in choices.named(phrase.key):
                self._add(candidate := choices.of_term(number), phrase.key)
                known = self.mentions.get(candidate.pool)
                if not known or (phrase.inherited, kind) < (known[0].inherited, known[1]):
                    self.mentions[candidate.pool] = phrase, kind

        votes: dict[int, float] = {}
        for value in leading[:_CHILDREN]:
            if term := choices.index.terms[value]:
                for number in choices.reader.ancestors(term)[:4]:
                    votes[number] = votes.get(number, 0) + near.votes.item(value) / near.all_votes
        above = sorted((-int(1e6 * vote + 0.1), number) for number, vote in votes.items() if mask[number])
        self.from_below = {choices.terms.iris[number]: votes[number] for _, number in above}
        for _, number in above[:_PARENTS]:
            self._add(choices.of_term(number))

        for hit in self.search(_SEARCHED) if self._typed else ():
            self._add(candidate := choices.of_term(hit.owner))
            if candidate.number < 0 or candidate.pool not in self.candidates:
                self.candidates[candidate.pool] = candidate
                self.fit[candidate.pool] = max(
                    self.fit.get(candidate.pool, 0), hit.score if hit.score > _NEAR_MISS else TYPO
                )

    def _add_phrases(self, context: Context, near: Neighbours) -> None:
        """Words of the form that no record has as a value, such as a product's code in a title.

        A phrase is as promising as its field, and its least copied word, have been.
        """
        choices, typed, sources = self._choices, self._typed, {}
        for name, clue in context.filled.items():
            echoed, silent = near.echoes[clue]
            if echoed >= _ECHOES_TO_COPY:
                sources[name] = echoed / (echoed + silent + 4)
        rates = {
            clue: (echoed + _UNTRIED) / (echoed + silent + 1)
            for clue, (echoed, silent) in near.echoes.items()
        }
        phrases = []
        for phrase in context.phrases.values():
            if phrase.stems and not phrase.inherited and (source := sources.get(phrase.source.field)):
                least = 1.0
                for stem in phrase.stems:
                    if (rate := rates.get(stem, _UNTRIED)) < least:
                        least = rate
                shape = _BROKEN ** (phrase.cuts + ("_" in phrase.text)) * (1 + phrase.opens)
                phrases.append((-int(1e7 * source * least * shape), phrase.key, phrase.text))
        room = len(self.candidates) + _COPIED
        for _, pool, text in sorted(phrases):
            if len(self.candidates) >= room:
                break
            if choices.offers(pool) or (typed and not fit(typed, pool)):
                continue
            if sum(kind <= NameKind.FORMER for _, kind in choices.named(pool)) != 1:  # Else it is that term.
                self._add(Candidate.of(choices.index, pool, pool, None, text))
