"""What a value says, as hashed clues and as phrases. Nothing here depends on other records."""

import re
import zlib
from functools import cached_property, lru_cache
from itertools import pairwise

import Stemmer
from msgspec import Struct

from kgrec.model.recommendations import ReasonKind
from kgrec.model.terms import IS_A_OR_PART_OF
from kgrec.records.bindings import pool_key
from kgrec.records.table import Value
from kgrec.terms.index import TermIndex
from kgrec.text.normalise import key
from kgrec.text.normalise import words as split_words

# Bounds on the work that one long value can cause.
_MOST_WORDS, _MOST_CHUNKS, _LONGEST_PHRASE, _LONGEST_READ = 120, 48, 4, 1000
_ANCESTORS, _NAMED_ANCESTORS = 16, 6
_START = 4  # Letters.
_CHUNK = re.compile(r"([^\s_,;:=|()\[\]/.\-]+(?:\.[0-9]+)?)")
_SIZES = (1, 1, 1, 2, 2, 3, 4)  # Word lengths that count as the same shape.
_JOINERS, _HYPHENS = (" ", "-", ".", "_"), ("-", ".")
_DENIES_NEXT, _DENIES_LAST = {"no", "non", "not", "without"}, {"free", "negative"}
_DENIED_ACROSS = (" ", "-")
# What a clue weighs, by its last bit, and how much less if it is inherited. Chosen, not tuned.
WEIGHTS, _INHERITED = (1.0, 0.3), 0.4

_key = lru_cache(50_000)(key)


def _code(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass")) & 0x7FFFFFFE


@lru_cache(50_000)
def _word(word: str) -> int:
    """Bare numbers and single letters often meet by chance, and their clues are odd."""
    if len(word) == 1 or word.isdigit():
        return _code(word) | 1
    return _code(Stemmer.Stemmer("english", 0).stemWord(word))


def _words(words: list[str]) -> list[int]:
    """Stems, and each word joined to a number that follows it, as in MCF7. A denied word is another word."""
    found, denying = list(map(_word, words)), False
    for at, (first, second) in enumerate(pairwise(words)):
        denying = first in _DENIES_NEXT or (denying and "of" in (first, second))  # "no history of asthma"
        if second[0] <= "9" < first[0]:
            found.append(_code(first + second))
        elif denying:
            found[at + 1] = _word("non" + second)
        elif second in _DENIES_LAST:
            found[at] = _word("non" + first)
    return found


def _starts(words: list[str]) -> tuple[str, ...]:
    return tuple([word[:_START] for word in words if len(word) >= _START])


def whole(normalised: str) -> str:
    """The same for spellings that differ in spacing or a plural s.

    >>> whole("stem cells") == whole("stemcell")
    True
    """
    joined = normalised.replace(" ", "")
    return joined.removesuffix("s") if len(joined) > 3 else joined


class Name(Struct, frozen=True, gc=False):
    """A normalised text. Its `shape` stands for the lengths of its first words, and which are numbers.

    `starts` are the first letters of its longer words, which "esophagus" shares with "esophageal".
    `acronyms` are its initials, also without the first or the last, as in HUVEC.
    """

    key: str
    words: tuple[int, ...]
    whole: str
    shape: int
    starts: tuple[str, ...]
    acronyms: tuple[str, ...]


@lru_cache(50_000)
def name(normalised: str) -> Name:
    words = normalised.split()[:_MOST_WORDS]
    shape = 1
    for word in words[:4]:
        shape = 5 * shape + (0 if word[0] <= "9" else _SIZES[len(word[:6])])
    initials = "".join([word[0] for word in words]) if 2 < len(words) < 8 else ""
    return Name(
        normalised,
        tuple(dict.fromkeys(_words(words))),
        whole(normalised),
        -shape,
        _starts(words),
        tuple([whole(each) for each in (initials, initials[1:], initials[:-1]) if len(each) > 2]),
    )


class Clue(Struct, frozen=True, gc=False):
    """How a clue came into a form. Its `share` of its value's clues makes a long title count once."""

    source: Value
    kind: ReasonKind | None
    strength: float
    share: float


class Phrase(Struct, frozen=True, gc=False):
    """A few words of a value, which may name another field's. `cuts` counts the hyphens that it breaks.

    `stems` are the clues of its words, without the faint ones.
    """

    key: str
    stems: tuple[int, ...]
    text: str
    source: Value
    opens: bool
    closes: bool
    cuts: int
    inherited: bool


class Reading(Struct, frozen=True, gc=False):
    """A value of a form. `filled` and `exact` are the clues that its field has a value, and this one."""

    filled: int
    exact: int
    clues: dict[int, Clue]
    phrases: dict[str, Phrase]
    inherited_clues: dict[int, Clue]
    inherited_phrases: dict[str, Phrase]
    starts: tuple[str, ...]


def _phrases(text: str, normalised: str, source: Value, inherited: bool) -> dict[str, Phrase]:
    """Runs of up to four chunks that no comma or bracket divides, and all of the text.

    What is denied is left out, as in "without lung cancer", "non-smoker" and "asthma-free".
    """
    parts = _CHUNK.split(text[:_LONGEST_READ])
    gaps, chunks = parts[::2], parts[1 : 2 * _MOST_CHUNKS : 2]
    read, size, found = list(map(_chunk, chunks)), len(chunks), {}
    denial = ""
    for first, (words, stems) in enumerate(read):
        if denial and gaps[first] in _DENIED_ACROSS and words[:1] > "9":
            denial = "" if denial == "non" else denial
            continue
        denial = words if words in _DENIES_NEXT else ""
        written, cut, end = chunks[first], gaps[first][-1:] in _HYPHENS, first + 1
        while words:
            cuts = cut + (gaps[end][:1] in _HYPHENS)
            if end == size or read[end][0] not in _DENIES_LAST or gaps[end] not in _DENIED_ACROSS:
                found[whole(words)] = Phrase(
                    words, stems, written, source, not first, end == size, cuts, inherited
                )
            if end == size or end - first == _LONGEST_PHRASE or gaps[end] not in _JOINERS or not read[end][0]:
                break
            words, stems = f"{words} {read[end][0]}", stems + read[end][1]
            written, end = written + gaps[end] + chunks[end], end + 1
    if size > 1 and len(text) < _LONGEST_READ and normalised:
        stems = tuple([stem for _, stems in read for stem in stems])
        found[whole(normalised)] = Phrase(normalised, stems, text, source, True, True, 0, inherited)
    return found


@lru_cache(50_000)
def _chunk(text: str) -> tuple[str, tuple[int, ...]]:
    split = split_words(text)
    return " ".join(split), tuple([clue for clue in _words(split) if not clue & 1])


def term_of(value: Value) -> str | None:
    """The term that the value counts as."""
    return value.term if value.term == value.pool else None


class Reader:
    """Reads a linked value as its term, whatever was typed, and also as the term's nearest ancestors."""

    def __init__(self, terms: TermIndex) -> None:
        self.terms = terms
        self.ancestors = lru_cache(10_000)(self._ancestors)
        self._remembered = lru_cache(2_000)(self._read)
        self._label = lru_cache(10_000)(lambda iri: terms.cite(iri).label)
        self._inherited = lru_cache(10_000)(self._inherited_from)

    @cached_property
    def names(self) -> frozenset[str]:
        """Of all terms, normalised."""
        return frozenset(self.terms.names.keys)

    def label(self, value: Value) -> str:
        term = term_of(value)
        return (term and self._label(term)) or value.text

    def key(self, value: Value) -> str:
        if term_of(value):
            return _key(self.label(value)[:_LONGEST_READ])
        return pool_key(value.pool or "")[:_LONGEST_READ]

    def clues(self, value: Value) -> tuple[int, ...]:
        """That the field is filled (first), that it has this value, the value's words, and what it inherits."""
        own, term = self._own(value), term_of(value)
        return tuple(dict.fromkeys(own + self._inherited(value.field, term) if term else own))

    def read(self, value: Value) -> Reading:
        return self._remembered(value) if len(value.text) < _LONGEST_READ else self._read(value)

    def _own(self, value: Value) -> list[int]:
        words = _words(self.key(value).split()[:_MOST_WORDS])
        return [_code(f"?{value.field}"), _code(f"{value.field}={value.pool}"), *words]

    def _read(self, value: Value) -> Reading:
        (filled, exact, *words), term = self._own(value), term_of(value)
        inherited = self._inherited(value.field, term) if term else []
        share = 1 / (2 + len(words) + len(inherited))
        clues = dict.fromkeys(words, Clue(value, ReasonKind.SEEN_WITH_WORDS, 1, share))
        clues[filled], clues[exact] = Clue(value, None, 1, share), Clue(value, ReasonKind.SEEN_WITH, 1, share)
        normalised = self.key(value)
        phrases = _phrases(self.label(value).strip(), normalised, value, False)
        above: dict[str, Phrase] = {}
        for label in reversed(self._ancestor_labels(term)) if term else ():
            above |= _phrases(label, _key(label), value, True)
        relatives = dict.fromkeys(inherited, Clue(value, ReasonKind.SEEN_WITH_RELATIVES, _INHERITED, share))
        return Reading(filled, exact, clues, phrases, relatives, above, _starts(normalised.split()))

    def _ancestors(self, iri: str) -> list[int]:
        number = self.terms.number(iri)
        return [] if number is None else self.terms.hierarchy.ancestors(number, IS_A_OR_PART_OF)[:_ANCESTORS]

    def _ancestor_labels(self, iri: str) -> list[str]:
        return [self.terms.at(number).label or "" for number in self.ancestors(iri)[:_NAMED_ANCESTORS]]

    def _inherited_from(self, field: str, iri: str) -> list[int]:
        above = [_code(f"{field}={self.terms.iris[number]}") for number in self.ancestors(iri)]
        return above + [word for label in self._ancestor_labels(iri) for word in name(_key(label)).words]
