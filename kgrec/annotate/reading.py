"""What a text affirms, cut into the phrases that terms are matched against."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from kgrec.annotate.dictionary import Occurrence
from kgrec.annotate.space import Space
from kgrec.annotate.vocabulary import Vocabulary
from kgrec.annotate.words import coded_tokens, is_function_word, without_abbreviations
from kgrec.text.clauses import Claim, Clause, clauses
from kgrec.text.tokens import Token

_INSIDE_A_PHRASE = {"a", "an", "the", "of", "in", "for", "to"}
_TAG = re.compile(r"</?(b|i|u|em|strong|sub|sup|br|p)>", re.IGNORECASE)
_PHRASE_WORDS = 16
_PASSAGE_WORDS = 160  # Matching is quadratic in a passage's length, so a long text is taken in parts.


class Phrase(NamedTuple):
    """A run of content words within a clause."""

    clause: Clause
    tokens: list[Token]


@dataclass(frozen=True)
class Passage:
    """`occurrences` are the names that stand in it word for word."""

    text: str
    phrases: list[Phrase]
    occurrences: list[Occurrence]

    def wordings(self) -> list[str]:
        return [self.text[run[0].start : run[-1].end].lower() for _, run in self.phrases]


def plain(text: str) -> str:
    """Without abbreviations that it spells out, or the tags and entities that databases of descriptors export."""
    return without_abbreviations(html.unescape(_TAG.sub(" ", text)))


def affirmed(
    text: str, occurrences: list[Occurrence], vocabulary: Vocabulary, is_specimen: Callable[[int], bool]
) -> list[Clause]:
    """The clauses that call nothing absent, and nothing normal but a specimen.

    A name such as `absent speech` denies nothing.
    """

    def names_a_specimen(clause: Clause) -> bool:
        inside = (found for found in occurrences if clause.start <= found.start < clause.end)
        return vocabulary.is_of_specimens or any(is_specimen(found.names[0].term) for found in inside)

    whole = len(text.strip())
    names = [(start, end) for start, end, _ in occurrences if " " in text[start:end] or end - start == whole]
    return [
        clause
        for clause in clauses(text, names)
        if clause.claim is Claim.PRESENT or (clause.claim is Claim.NORMAL and names_a_specimen(clause))
    ]


def passages(text: str, space: Space) -> list[Passage]:
    text = plain(text)
    occurrences = space.dictionary.find(text)
    kept = affirmed(text, occurrences, space.vocabulary, space.is_specimen)
    groups: list[list[Phrase]] = []
    size = _PASSAGE_WORDS
    for phrase in _phrases(text, kept, occurrences):
        if size >= _PASSAGE_WORDS:
            groups.append([])
            size = 0
        groups[-1].append(phrase)
        size += len(phrase.tokens)

    def within(group: list[Phrase]) -> list[Occurrence]:
        starts = {token.start for phrase in group for token in phrase.tokens}
        return [occurrence for occurrence in occurrences if occurrence.start in starts]

    return [Passage(text, group, within(group)) for group in groups]


def _phrases(text: str, kept: list[Clause], occurrences: list[Occurrence]) -> Iterator[Phrase]:
    clause_at = {at: clause for clause in kept for at in range(clause.start, clause.end)}
    in_a_name = {at for start, end, _ in occurrences for at in range(start, end)}

    def phrase_of(token: Token) -> Clause | None:
        parts = (
            is_function_word(token, text)
            and token.word not in _INSIDE_A_PHRASE
            and token.start not in in_a_name
        )
        return None if parts else clause_at.get(token.start)

    for clause, run in groupby(coded_tokens(text), phrase_of):
        content = [token for token in run if not is_function_word(token, text)]
        if clause and any(token.word[0].isalpha() for token in content):
            for start in range(0, len(content), _PHRASE_WORDS):
                yield Phrase(clause, content[start : start + _PHRASE_WORDS])
