"""A vocabulary's names by their spelling, in a form that is quick to read back from disk."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from kgrec.annotate.dictionary import Dictionary
from kgrec.annotate.vocabulary import KINDS, Name
from kgrec.terms.source import NameKind

_RELATING = frozenset(
    ("positive", "negative", "non", "not", "with", "without", "from", "derived", "high", "low")
)


@dataclass(frozen=True)
class Spellings:
    """`keys` is sorted, and the lists after it give each key's name. Phrases are made of base forms."""

    words: set[str]
    longest: int
    keys: list[str]
    terms: list[int]
    kinds: list[int]
    texts: list[str]

    @classmethod
    def of(cls, dictionary: Dictionary) -> Self:
        keys, names = [], []
        movable = set(filter(is_movable, dictionary.known))
        for name, phrase in zip(dictionary.vocabulary.names, dictionary.words, strict=True):
            if not movable.issuperset(phrase):
                own = [_joined(phrase)]
            elif len(phrase) > 1 and name.kind is NameKind.LABEL and "of" not in phrase:
                own = ["".join(phrase), _unordered(phrase), f"^{phrase[-1]}"]
            else:
                own = ["".join(phrase), _unordered(phrase)]
            if name.kind is NameKind.LABEL and len(phrase) > 2 and phrase[1] == "of":
                own.append(f"${phrase[0]}")
            keys += own
            names += [name] * len(own)
        longest = max((len(name.text) for name in names), default=0)
        order = sorted(range(len(keys)), key=keys.__getitem__)
        columns = ([names[at][column] for at in order] for column in range(3))
        return cls(dictionary.known, longest, [keys[at] for at in order], *columns)  # type: ignore[arg-type]

    def named(self, phrase: Sequence[str]) -> list[Name]:
        return self._names(_joined(phrase)) if phrase else []

    def reordered(self, phrase: Sequence[str]) -> list[Name]:
        """`cortex of kidney` for `kidney cortex`."""
        return self._names(_unordered(phrase)) if all(map(is_movable, phrase)) else []

    def ending_in(self, word: str) -> list[int]:
        """The terms with a label such as `renal cortex`, for `cortex`."""
        return [name.term for name in self._names(f"^{word}")]

    def headed_by(self, word: str) -> list[int]:
        """The terms with a label such as `fundus of stomach`, for `fundus`."""
        return [name.term for name in self._names(f"${word}")]

    def _names(self, key: str) -> list[Name]:
        names, at = [], bisect_left(self.keys, key)
        while at < len(self.keys) and self.keys[at] == key:
            names.append(Name(self.terms[at], KINDS[self.kinds[at]], self.texts[at]))
            at += 1
        return names


def is_movable(word: str) -> bool:
    """Order matters where a number, a sign, a letter or a relating word belongs to its neighbour."""
    return word == "of" or (len(word) > 2 and word.isalpha() and word not in _RELATING)


def _joined(phrase: Sequence[str]) -> str:
    """Without the breaks after letters: SK-OV-3 is SKOV3, but 1-5 is not 15."""
    if (letters := "".join(phrase)).isalpha():
        return letters
    return "".join([f"{word} " if word[-1].isdigit() else word for word in phrase])


def _unordered(phrase: Sequence[str]) -> str:
    return "~" + " ".join(sorted([word for word in phrase if word not in ("of", "the")]))
