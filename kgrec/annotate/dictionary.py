"""Finds the names of a vocabulary's terms in a text, word for word."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from kgrec.annotate.vocabulary import Name, Vocabulary
from kgrec.text.tokens import FUNCTION_WORDS, Token, base_form, negated_by_affix, tokens

_LONGEST_ACRONYM = 5
_SIGNS = {"+": "positive", "-": "negative"}


class Occurrence(NamedTuple):
    start: int
    end: int
    names: list[Name]


class Dictionary:
    """Plurals and British spellings match their base forms. An acronym in running text matches in capitals."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        spelled = [[token.word for token in tokens(name.text)] for name in vocabulary.names]
        known = {word for name in spelled for word in name}
        self.base = lru_cache(200_000)(lambda word: _SIGNS.get(word) or base_form(word, known))
        self.words = [tuple(map(self.base, name)) for name in spelled]
        self._names: dict[tuple[str, ...], list[Name]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for name, phrase in zip(vocabulary.names, self.words, strict=True):
            if phrase:
                self._names[phrase].append(name)
                self._lengths[phrase[0]].add(len(phrase))

    def named(self, phrase: tuple[str, ...]) -> list[Name]:
        """The names made of just these base forms."""
        return self._names.get(phrase, [])

    def contradicted(self, text: str) -> Callable[[Sequence[str]], bool]:
        """A test of a name's words: `non-small cell carcinoma` contradicts those with `small` but no `non`."""
        denied = [(self.base(word), affix) for word, affix in negated_by_affix(text)]
        return lambda name: any(word in name and affix not in name for word, affix in denied)

    def find(self, text: str, found: Sequence[Token]) -> list[Occurrence]:
        """The longest names among the text's tokens, from left to right. None starts or ends inside a compound."""
        phrase = tuple(self.base(token.word) for token in found)
        contradicted = self.contradicted(text)
        occurrences, first = [], 0
        while first < len(phrase):
            step = 1
            if first == 0 or found[first - 1].start != found[first].start:
                for length in sorted(self._lengths.get(phrase[first], ()), reverse=True):
                    last = first + length - 1
                    if last >= len(phrase) or not (names := self.named(phrase[first : last + 1])):
                        continue
                    start, end = found[first].start, found[last].end
                    if last + 1 < len(phrase) and found[last + 1].end == end:
                        continue
                    if length < len(phrase):
                        names = [name for name in names if _reads_as(name.text, text[start:end])]
                    if names and not contradicted(phrase[first : last + 1]):
                        occurrences.append(Occurrence(start, end, names))
                        step = length
                        break
            first += step
        return occurrences


def is_acronym(name: str) -> bool:
    return len(name) <= _LONGEST_ACRONYM and name.isalpha() and not name[1:].islower()


def _reads_as(name: str, written: str) -> bool:
    if is_acronym(name):
        return len(name) > 1 and written.removesuffix("s") == name
    return len(written) > 1 and written.lower() not in FUNCTION_WORDS
