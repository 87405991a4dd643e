"""Links a value to the one term that it names, without a model. Where in doubt, it says so."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kgrec.annotate.dictionary import base_forms, is_acronym, may_be_a_word, spelling
from kgrec.annotate.spellings import Spellings, is_movable
from kgrec.annotate.vocabulary import Name, Vocabulary
from kgrec.annotate.words import HANDLING, without_abbreviations
from kgrec.model.annotations import Basis, Match
from kgrec.model.curation import Predicate
from kgrec.model.errors import InvalidInput
from kgrec.model.limits import MAX_SHORT_TEXT
from kgrec.terms.source import NameKind
from kgrec.text.normalise import key

_HANDLING_OR_HEALTHY = HANDLING | {"normal", "healthy"}
_CELL_LINE = re.compile(r"[\s_-](cell[\s_-]?lines?|cells?)$", re.IGNORECASE)
_CITATION = re.compile(r"(?P<alone>[^\s\[(]+)|(?P<wording>.*)[\[(](?P<id>[^\s\[(]+)[\])]")
_IMPLIED_HEADS = ("cell", "tissue")
_SMALL_BINDING, _NARROW_BINDING = 40, 200  # Terms.
_AMBIGUOUS_LETTERS = 3
_SPARE_CHARACTERS = 40  # By which a value may be longer than any name.
_OTHER_SENSES = 20
_REWORDED, _DOUBTFUL = 0.97, 0.8  # Scores.


class _Reading(NamedTuple):
    """What a value may come down to, and the names that say that."""

    words: Sequence[str]
    names: list[Name]
    relation: Predicate = Predicate.CLOSE
    safe: bool = True


class Linker:
    """Tries ever freer readings of the whole value, and stops at the first that is a name.

    No reading drops or changes a word that could matter, so `non-small cell lung cancer` never becomes
    `small cell lung cancer`. Nor are typos mended: `macrocephaly` is one letter from `microcephaly`.
    """

    def __init__(self, vocabulary: Vocabulary, spellings: Spellings) -> None:
        self._vocabulary = vocabulary
        self._spellings = spellings
        self._base = base_forms(spellings.words)

    def link(self, text: str) -> Match | None:
        """A match that needs no review is sure enough to be stored without asking anyone."""
        text = text.strip()
        if (":" in text or "_" in text) and (cited := self._cited(text)):
            return cited
        for reading in (
            self._readings(text) if len(text) <= self._spellings.longest + _SPARE_CHARACTERS else ()
        ):
            if not reading.names:
                continue
            ranked = _ranked(reading, text)
            if not ranked or ranked[0][1].kind > NameKind.NARROW:
                continue
            rank, name = ranked[0]
            rivals = [other for other, its_name in ranked if its_name.term != name.term]
            if rank in rivals:
                return None
            # A label gives way only to another term's exact name that is spelled alike; a synonym, to any.
            disputed = "?" in text or any(
                name.kind is not NameKind.LABEL or other[:2] <= rank[:2] for other in rivals
            )
            sure = (
                reading.safe
                and not (disputed or self._is_initials(name))
                and self._hierarchy_agrees(name, reading.words)
            )
            relation = reading.relation if name.is_exact else Predicate.BROAD
            score = _DOUBTFUL if not sure else 1.0 if relation is Predicate.EXACT else _REWORDED
            return self._vocabulary.match(name, score, text, Basis.LEXICAL, relation, sure)
        return None

    def _cited(self, text: str) -> Match | None:
        """For `UBERON:0002107`, or `liver [UBERON:0002107]`, which needs review unless its two parts agree."""
        parts = _CITATION.fullmatch(text) if len(text) <= MAX_SHORT_TEXT else None
        try:
            term = self._vocabulary.find(parts["id"] or parts["alone"]) if parts else None
        except InvalidInput:
            return None
        if parts is None or term is None:
            return None
        wording = (parts["wording"] or "").strip()
        sure = not wording or any(name.term == term for name in self._named(spelling(wording)))
        name = Name(term, NameKind.LABEL, self._vocabulary.term(term).id)
        score, relation = (1.0, Predicate.EXACT) if sure else (_DOUBTFUL, Predicate.CLOSE)
        return self._vocabulary.match(name, score, text, Basis.LEXICAL, relation, sure)

    def _readings(self, text: str) -> Iterator[_Reading]:
        words = spelling(text)
        if not words:
            return
        yield _Reading(words, self._named(words), Predicate.EXACT)
        if len(text) == 1 and len(self._vocabulary) <= _SMALL_BINDING:
            labels = (
                name for name in self._vocabulary.names if name.kind is NameKind.LABEL and name.text.isalpha()
            )
            yield _Reading(words, [name for name in labels if key(name.text).startswith(words[0])])
        if (shorter := without_abbreviations(text)) != text:
            yield from self._readings(shorter)
        yield _Reading(words, self._reordered(words))
        for rest in _trimmed(words, HANDLING):
            yield _Reading(rest, self._named(rest) or self._reordered(rest))
        for rest in _trimmed(words, _HANDLING_OR_HEALTHY):
            specimens = [name for name in self._named(rest) if self._vocabulary.is_specimen(name.term)]
            yield _Reading(rest, specimens, Predicate.BROAD)
        if suffix := _CELL_LINE.search(text):  # HeLa cells are HeLa, but stem cells are no stem.
            rest = spelling(text[: suffix.start()])
            yield _Reading(
                rest, [name for name in self._named(rest) if name.text[1:] and not name.text.islower()]
            )
        for head in _IMPLIED_HEADS:
            yield _Reading([*words, head], self._named([*words, head]), safe=False)

    def _named(self, words: Sequence[str]) -> list[Name]:
        return self._spellings.named([*map(self._base, words)])

    def _reordered(self, words: Sequence[str]) -> list[Name]:
        return self._spellings.reordered([*map(self._base, words)])

    def _is_initials(self, name: Name) -> bool:
        """In a wide field a few letters stand for many things, and an ontology lists only some: MDS, AD."""
        is_short = len(name.text) <= _AMBIGUOUS_LETTERS and is_acronym(name.text)
        return is_short and name.kind is not NameKind.LABEL and len(self._vocabulary) > _NARROW_BINDING

    def _hierarchy_agrees(self, name: Name, words: Sequence[str]) -> bool:
        """Whether the last word is used as the hierarchy would have it.

        Most terms called `… cortex` are not below `cortex`, so that word alone has other senses. A synonym has them as
        soon as two labels elsewhere are headed by it: the eye's `fundus`, or the gut's `villus`. And a synonym that
        ends in another term's label is doubtful unless it lies below that term.
        """
        lies_below = self._vocabulary.lies_below
        if len(words) == 1:
            word = self._base(words[0])
            kinds = self._spellings.ending_in(word)
            if name.kind is not NameKind.LABEL:
                others = {*kinds, *self._spellings.headed_by(word)}
                return sum(not lies_below(other, name.term) for other in others) <= 1
            most = max(_OTHER_SENSES, len(kinds) / 2)
            return len(kinds) < most or sum(not lies_below(kind, name.term) for kind in kinds) < most
        heads = [] if name.kind is NameKind.LABEL or not is_movable(words[-1]) else self._named(words[-1:])
        return all(lies_below(name.term, head.term) for head in heads if head.kind is NameKind.LABEL)


def _ranked(reading: _Reading, text: str) -> list[tuple[tuple[bool, bool, NameKind], Name]]:
    """Exact names first, and among them those spelled as the text is. `all` is not `ALL`."""
    written = " ".join(reading.words)
    names = [name for name in reading.names if name.text in text or not may_be_a_word(name.text)]
    return sorted(((not name.is_exact, key(name.text) != written, name.kind), name) for name in names)


def _trimmed(words: list[str], spare: frozenset[str]) -> list[list[str]]:
    """What is left after taking ever more spare words off either end."""
    if words[0] not in spare and words[-1] not in spare:
        return []
    leading = next((at for at, word in enumerate(words) if word not in spare), None)
    trailing = next((at for at, word in enumerate(reversed(words)) if word not in spare), None)
    if leading is None or trailing is None or leading + trailing > len(spare):
        return []
    rests = [words[start : len(words) - cut] for start in range(leading + 1) for cut in range(trailing + 1)]
    return sorted(rests, key=len, reverse=True)[1:]
