"""A word in its context, and what every method makes of one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, Protocol, Self, TypeVar

from kgrec.model.senses import Document, Evidence, Example
from kgrec.text.normalise import key, words
from kgrec.text.tokens import FUNCTION_WORDS, base_form, stem, tokens

T = TypeVar("T")

_REACH = 1_000  # Characters that are read on each side, so a long text costs no more than an abstract.
_LONGEST_TITLE, _LONGEST_ABSTRACT = 500, 5_000
_SENTENCE_END = re.compile(r"[.!?]\s+(?![a-z])|\n\s*\n")
REASONS = 5


class Piece(NamedTuple):
    """A sentence, or the part of one on one side of the word. `nearness` is 1 there, and less further off."""

    text: str
    nearness: float


@dataclass(frozen=True)
class Occurrence:
    before: str
    phrase: str
    after: str
    document: Document

    @classmethod
    def at(cls, text: str, start: int, end: int, document: Document) -> Self:
        return cls(text[max(start - _REACH, 0) : start], text[start:end], text[end : end + _REACH], document)

    @classmethod
    @lru_cache(2_000)  # Several classifiers learn from one example.
    def of(cls, example: Example) -> Self:
        return cls.at(example.context, example.start, example.end, example.document)

    @property
    def title(self) -> str:
        return (self.document.title or "")[:_LONGEST_TITLE]

    @cached_property
    def sides(self) -> tuple[list[str], list[str]]:
        """The sentences before and after, nearest first."""
        return _SENTENCE_END.split(self.before)[::-1], _SENTENCE_END.split(self.after)

    @cached_property
    def sentence(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The stems before and after the word in its own sentence."""
        return stems(self.sides[0][0]), stems(self.sides[1][0])

    @cached_property
    def pieces(self) -> list[Piece]:
        """The whole context, with the document's title and abstract."""
        abstract = _SENTENCE_END.split((self.document.abstract or "")[:_LONGEST_ABSTRACT])
        near = [Piece(text, 1 / (1 + away)) for side in self.sides for away, text in enumerate(side)]
        return [*near, Piece(self.title, 0.5), *(Piece(text, 0.2) for text in abstract if text)]

    @cached_property
    def topic(self) -> dict[str, float]:
        """The nearness of each stem in the context that carries meaning, other than the word's own."""
        nearness: dict[str, float] = {}
        for piece in sorted(self.pieces, key=lambda piece: piece.nearness):
            nearness |= dict.fromkeys(content_stems(piece.text), piece.nearness)
        for own in stems(self.phrase):
            nearness.pop(own, None)
        return nearness

    def window(self, size: int) -> tuple[str, str, str]:
        """The phrase between as many words on each side."""
        before, after = self.before.rsplit(maxsplit=size)[-size:], self.after.split(maxsplit=size)[:size]
        gaps = " " * self.before[-1:].isspace(), " " * self.after[:1].isspace()
        return " ".join(before) + gaps[0], self.phrase, gaps[1] + " ".join(after)


class Judgement(NamedTuple):
    """`odds` is on the scale of log-odds: above 0, the word is more likely to mean the sense than not."""

    odds: float
    evidence: tuple[Evidence, ...] = ()


def added(*parts: tuple[float, Judgement], bias: float = 0) -> Judgement:
    """The weighted sum, with each reason's weight on the same scale."""
    evidence = (Evidence(e.kind, e.text, weight * e.weight) for weight, part in parts for e in part.evidence)
    return Judgement(bias + sum(weight * part.odds for weight, part in parts), strongest(evidence))


class Method(Protocol):
    def judge(self, occurrences: Sequence[Occurrence], sense: str) -> list[Judgement] | None:
        """For occurrences of one word and a term's IRI. None if the method lacks the data for that term."""


def strongest(evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
    return tuple(sorted((e for e in evidence if e.weight), key=lambda e: (-abs(e.weight), e.text))[:REASONS])


def strongest_of(kind: str, weights: dict[str, float]) -> tuple[Evidence, ...]:
    ranked = sorted(zip(map(abs, weights.values()), weights, strict=True), reverse=True)
    return tuple(Evidence(kind, text, weights[text]) for size, text in ranked[:REASONS] if size)


def evenly(items: Sequence[T], most: int) -> Sequence[T]:
    """At most so many of the items, from all along them.

    >>> evenly(range(10), 3)
    [0, 3, 6]
    """
    return items if len(items) <= most else [items[at * len(items) // most] for at in range(most)]


def form(phrase: str) -> str:
    """What a word's inflections mostly share."""
    return " ".join(map(stem, key(phrase).split()))


def uses_of(phrase: str, text: str) -> Iterator[tuple[int, int]]:
    """The spans of a phrase in a text, in any inflection.

    >>> list(uses_of("nucleus", "Two nuclei, one nucleus. Nucleases."))
    [(4, 10), (16, 23)]
    """
    wanted = words(phrase)
    for opening in re.finditer(rf"\b{re.escape(wanted[0][:3])}", text, re.IGNORECASE) if wanted else ():
        start = opening.start()
        found = tokens(text[start : start + 2 * len(phrase) + 20])[: len(wanted)]
        if len(found) == len(wanted) and all(map(_alike, (token.word for token in found), wanted)):
            yield start, start + found[-1].end


def _alike(a: str, b: str) -> bool:
    return a == b or base_form(a, {b}) == b or base_form(b, {a}) == a


@lru_cache(2_000)
def stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, words(text)))


@lru_cache(2_000)
def content_stems(text: str) -> tuple[str, ...]:
    return tuple(meaningful(words(text)))


def meaningful(found: Iterable[str]) -> Iterator[str]:
    return (stem(word) for word in found if len(word) > 2 and word.isalpha() and word not in FUNCTION_WORDS)
