"""Words with their places in a text, and the forms under which they are looked up."""

import re
from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

import Stemmer

from kgrec.text.normalise import words

_FUNCTION_WORDS = """
    a about after also an and any are as at be because been before being between both by can could did do does
    due during each either for from had has have he her his if in into is it its may nor of on onto or our per
    she so some such than that the their them then there these they this those through to under until upon very
    via was we were when where which who whose will with within would"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())

_LETTER = r"""[^\s,;:.()\[\]{}"“”!?/]"""
_DASH = r"(?<!\S)[-–—]+(?!\S)"  # Between spaces it is punctuation; in `CD4(-)` it is a sign.
_PIECE = re.compile(rf"(?!{_DASH})(?:{_LETTER}|(?<=\d)[.,](?=\d)|(?<![\w.])\.(?=\d))+")
_PLURALS = [
    ("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("es", "is"), ("ices", "ex"), ("ices", "ix"),
    ("ges", "x"), ("ae", "a"), ("i", "us"), ("a", "um"), ("a", "on"), ("mata", "ma"), ("ora", "ur"),
    ("feet", "foot"), ("teeth", "tooth"), ("mice", "mouse"),
]  # fmt: skip
_PLURALS_BY_END = {end[-1]: [rule for rule in _PLURALS if rule[0][-1] == end[-1]] for end, _ in _PLURALS}
_BRITISH = re.compile(r"[ao](?=e[a-z]{3})|(?<=[a-z]{3}o)u(?=r)")
_AFFIXED = re.compile(
    r"\bnon[\s‐‑–-]+([a-z]+)|\b([a-z]+)(?:[‐‑–-]free\b|\sfree\b(?!\s\w))", re.IGNORECASE | re.ASCII
)
_SHORTEST_INFLECTED = 4


class Token(NamedTuple):
    """The parts of `MCF-7` or `low-set` are words of their own, and share the whole's place."""

    word: str
    start: int
    end: int


def tokens(text: str) -> list[Token]:
    """
    >>> [tuple(token) for token in tokens("Low-set (ears)")]
    [('low', 0, 7), ('set', 0, 7), ('ears', 9, 13)]
    """
    return [Token(word, *piece.span()) for piece in _PIECE.finditer(text) for word in _words(piece[0])]


@lru_cache(50_000)
def _words(piece: str) -> tuple[str, ...]:
    return tuple(words(piece))


@lru_cache(200_000)
def stem(word: str) -> str:
    return str(Stemmer.Stemmer("english", 0).stemWord(word))  # A stemmer can't be shared between threads.


def base_form(word: str, known: Container[str]) -> str:
    """The singular in American spelling, as far as that is one of the `known` words.

    >>> [base_form(word, {"abscess", "ganglion", "tumor"}) for word in ("abscesses", "ganglia", "tumours", "ass")]
    ['abscess', 'ganglion', 'tumor', 'ass']
    """
    if len(word) < _SHORTEST_INFLECTED:
        return word
    american = _BRITISH.sub("", word)
    for spelling in (word,) if american == word else (american, word):
        if not spelling.endswith(("ss", "us", "is")):
            for plural, ending in _PLURALS_BY_END.get(spelling[-1], ()):
                if (
                    spelling.endswith(plural)
                    and (singular := spelling.removesuffix(plural) + ending) in known
                ):
                    return singular
        if spelling in known:
            return spelling
    return word


def negated_by_affix(text: str) -> list[tuple[str, str]]:
    """The words that stand as `non-word` or `word-free`, each with its affix.

    >>> negated_by_affix("non small cell, seizure-free, serum free T4")
    [('small', 'non'), ('seizure', 'free')]
    """
    return [((a or b).lower(), "non" if a else "free") for a, b in _AFFIXED.findall(text)]
