"""What a value says, as hashed clues. Nothing here depends on other records."""

import re
import zlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import Stemmer

from kgrec.model.terms import IS_A_OR_PART_OF
from kgrec.records.table import Value
from kgrec.terms.index import TermIndex
from kgrec.text.normalise import key
from kgrec.text.placeholders import filled_key

# Bounds on the work that one long value can cause.
_MOST_WORDS, _MOST_CHUNKS, _LONGEST_PHRASE, _LONGEST_READ = 120, 48, 4, 1000
_ANCESTORS, _NAMED_ANCESTORS = 16, 6
_CHUNK = re.compile(r"[^\s_,;:=|()\[\]/.\-]+(?:\.[0-9]+)?")
_FAINT = 1


def code(text: str) -> int:
    """A clue's number. It is even, unless `_word` has marked it as faint."""
    return zlib.crc32(text.encode(errors="surrogatepass")) & 0x7FFFFFFE


def filled(field: str) -> int:
    return code(f"?{field}")


@lru_cache(50_000)
def _word(word: str) -> int:
    """Bare numbers and single letters often meet by chance."""
    if len(word) == 1 or word.isdigit():
        return code(word) | _FAINT
    return code(Stemmer.Stemmer("english", 0).stemWord(word))


def _words(words: list[str]) -> list[int]:
    """Stems, and each word joined to a number that follows it, as in MCF7."""
    joined = [code(a + b) for a, b in pairwise(words) if b[0] <= "9" and a[0] > "9"]
    return [*map(_word, words), *joined]


def _whole(words: str) -> int:
    """The same for spellings that differ in spacing or a plural s."""
    joined = words.replace(" ", "")
    return code("=" + (joined[:-1] if len(joined) > 3 and joined[-1] == "s" else joined))


class Name(NamedTuple):
    """A normalised text. Its `shape` is the lengths of its first words, and which are numbers."""

    key: str
    words: tuple[int, ...]
    whole: int
    acronyms: tuple[int, ...]
    shape: int


@lru_cache(50_000)
def name(normalised: str) -> Name:
    words = normalised.split()[:_MOST_WORDS]
    initials = "".join([word[0] if len(word) > 2 and word.isalpha() else " " for word in words[:12]])
    acronyms = [
        _whole(run[at : at + size])
        for run in initials.split()
        for size in (3, 4)
        for at in range(len(run) - size + 1)
    ]
    shape = "~" + "".join(["0" if word[0] <= "9" else "aabbcd"[min(len(word), 6) - 1] for word in words[:4]])
    return Name(
        normalised, tuple(dict.fromkeys(_words(words))), _whole(normalised), tuple(acronyms), code(shape)
    )


class Phrase(NamedTuple):
    """A few words of a text, which may name another field's value. `cuts` counts the hyphens that it breaks."""

    text: str
    name: Name
    opens: bool
    closes: bool
    cuts: int
    inherited: bool


_key = lru_cache(50_000)(key)


def _phrases(text: str, inherited: bool = False) -> Iterator[Phrase]:
    chunks = [
        (found.start(), found.end(), _key(found[0])) for found in _CHUNK.finditer(text, 0, _LONGEST_READ)
    ]
    chunks = [chunk for chunk in chunks[:_MOST_CHUNKS] if chunk[2]]
    for first, (start, end, words) in enumerate(chunks):
        for at in range(first, min(first + _LONGEST_PHRASE, len(chunks))):
            if at > first:
                if text[end : chunks[at][0]] not in (" ", "-", ".", "_"):
                    break
                end, words = chunks[at][1], f"{words} {chunks[at][2]}"
            cuts = (text[start - 1 : start] in ("-", ".")) + (text[end : end + 1] in ("-", "."))
            yield Phrase(text[start:end], name(words), first == 0, at == len(chunks) - 1, cuts, inherited)
    if len(chunks) > 1 and len(text) < _LONGEST_READ and (whole := filled_key(text)):
        yield Phrase(text, name(whole), True, True, 0, inherited)


def term_of(value: Value) -> str | None:
    """The term that the value counts as."""
    return value.term if value.term == value.pool else None


class Reader:
    """Reads a linked value as its term, whatever was typed, and also as the term's nearest ancestors."""

    def __init__(self, terms: TermIndex) -> None:
        self.terms = terms
        self.ancestors = lru_cache(10_000)(self._ancestors)
        self.inherited = lru_cache(10_000)(self._inherited)
        self._term_phrases = lru_cache(2_000)(self._read_term)

    def label(self, value: Value) -> str:
        term = term_of(value)
        return (term and self.terms.cite(term).label) or value.text

    def name(self, value: Value) -> Name:
        return name(_key(self.label(value)) if term_of(value) else value.pool or "")

    def clues(self, value: Value) -> list[int]:
        """That the field is filled (first), that it has this value, the value's words, and what it inherits."""
        term = term_of(value)
        words = _key(self.label(value)) if term else value.pool or ""
        own = [filled(value.field), code(f"{value.field}={value.pool}"), *_words(words.split()[:_MOST_WORDS])]
        return list(dict.fromkeys((*own, *self.inherited(value.field, term)) if term else own))

    def phrases(self, value: Value) -> list[Phrase]:
        term = term_of(value)
        return self._term_phrases(term, self.label(value)) if term else list(_phrases(value.text.strip()))

    def _ancestors(self, iri: str) -> list[int]:
        number = self.terms.number(iri)
        return [] if number is None else self.terms.hierarchy.ancestors(number, IS_A_OR_PART_OF)[:_ANCESTORS]

    def _ancestor_labels(self, iri: str) -> list[str]:
        return [self.terms.at(number).label or "" for number in self.ancestors(iri)[:_NAMED_ANCESTORS]]

    def _inherited(self, field: str, iri: str) -> list[int]:
        above = [code(f"{field}={self.terms.iris[number]}") for number in self.ancestors(iri)]
        return above + [word for label in self._ancestor_labels(iri) for word in name(key(label)).words]

    def _read_term(self, iri: str, label: str) -> list[Phrase]:
        inherited = (
            phrase for each in self._ancestor_labels(iri) for phrase in _phrases(each, inherited=True)
        )
        return [*_phrases(label), *inherited]
