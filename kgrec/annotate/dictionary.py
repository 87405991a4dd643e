"""Finds the names of a vocabulary's terms in a text, word for word."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from kgrec.annotate.vocabulary import Name, Vocabulary
from kgrec.text.tokens import FUNCTION_WORDS, base_form, negated_by_affix, tokens

Words = tuple[str, ...]

_LONGEST_ACRONYM = 5
_PRONOUNCEABLE = re.compile(r"(?=.*[AEIOU])[A-Z]{1,5}")
_SIGNS = {"+": "positive", "-": "negative"}


class Occurrence(NamedTuple):
    start: int
    end: int
    names: list[Name]


class Dictionary:
    """Plurals and British spellings match their base forms. An acronym in running text matches in capitals."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        spelled = [spelling(name.text) for name in vocabulary.names]
        self.known = set(chain.from_iterable(spelled))
        self.base = base_forms(self.known)
        self.words = [tuple(map(self.base, name)) for name in spelled]

    @cached_property
    def _tables(self) -> tuple[dict[Words, list[Name]], dict[Words, tuple[int, ...]]]:
        """Each phrase's names, labels first; and the lengths of those with each first two words, longest first."""
        names, lengths = defaultdict(list), defaultdict(set)
        pairs = zip(self.vocabulary.names, self.words, strict=True)
        for name, phrase in sorted(pairs, key=lambda pair: pair[0].kind):
            if phrase:
                names[phrase].append(name)
                lengths[phrase[:2]].add(len(phrase))
        return names, {start: tuple(sorted(own, reverse=True)) for start, own in lengths.items()}

    def contradicted(self, text: str) -> Callable[[Sequence[str]], bool]:
        """A test of a name's words: `non-small cell carcinoma` contradicts those with `small` but no `non`."""
        denied = [(self.base(word), affix) for word, affix in negated_by_affix(text)]
        return lambda name: any(word in name and affix not in name for word, affix in denied)

    def find(self, text: str) -> list[Occurrence]:
        """The longest names in the text, from left to right. None starts or ends inside a compound."""
        phrase = tuple(map(self.base, spelling(text)))
        named, lengths = self._tables
        runs = [
            (first, first + length - 1, names)
            for first, word in enumerate(phrase)
            for length in lengths.get(phrase[first : first + 2], ()) + lengths.get((word,), ())
            if first + length <= len(phrase) and (names := named.get(phrase[first : first + length]))
        ]
        if not runs:
            return []
        found, contradicted = tokens(text), self.contradicted(text)
        occurrences: list[Occurrence] = []
        for first, last, names in runs:
            start, end = found[first].start, found[last].end
            overlaps = occurrences and start < occurrences[-1].end
            in_compound = (first and found[first - 1].start == start) or (
                last + 1 < len(found) and found[last + 1].end == end
            )
            if overlaps or in_compound or contradicted(phrase[first : last + 1]):
                continue
            if last - first + 1 < len(phrase):
                names = [name for name in names if _reads_as(name.text, text[start:end])]
            if names:
                occurrences.append(Occurrence(start, end, names))
        return occurrences


def spelling(text: str) -> list[str]:
    """The words of a text's tokens, found faster."""
    if text.isascii() and text.replace(" ", "").isalpha():
        return text.lower().split()
    return [word for chunk in text.split() for word in _spelling(chunk)]


@lru_cache(100_000)
def _spelling(chunk: str) -> list[str]:
    bare = chunk.strip("(),.;:")
    return [bare.lower()] if bare.isascii() and bare.isalpha() else [token.word for token in tokens(chunk)]


def base_forms(known: Container[str]) -> Callable[[str], str]:
    return lru_cache(200_000)(lambda word: _SIGNS.get(word) or base_form(word, known))


def is_acronym(name: str) -> bool:
    return len(name) <= _LONGEST_ACRONYM and name.isalpha() and not name[1:].islower()


def may_be_a_word(name: str) -> bool:
    """Whether a name is an acronym such as ALL, which in lower case could mean something else."""
    return bool(_PRONOUNCEABLE.fullmatch(name))


def _reads_as(name: str, written: str) -> bool:
    if is_acronym(name):
        return len(name) > 1 and written.removesuffix("s") == name
    return len(written) > 1 and written.lower() not in FUNCTION_WORDS
