"""Which words count when texts and names are compared."""

import re
from collections.abc import Iterator
from itertools import dropwhile, groupby

from kgrec.text.tokens import FUNCTION_WORDS, Token, tokens

# Words for how a sample was taken or kept, which leave what it is unchanged.
_HANDLING = """
    biopsy biopsies sample samples specimen specimens tissue tissues section sections fragment fragments
    whole bulk fresh frozen ffpe cultured isolated purified sorted human mouse murine of from"""
HANDLING = frozenset(_HANDLING.split())

_ABBREVIATION = re.compile(r"\s\(([A-Za-z]{2,8})\)")
_LONGEST_FORM, _SPARE_WORDS = 120, 3  # Its characters, and the words that may lend the short form no letter.
_CODE = re.compile(r"(?<![a-z])[a-z]{1,4}[0-9]+(?:[a-z]{1,2}(?![a-z0-9]))?")
_LETTER_A = re.compile(r"(?<=\w[ -])A\b")


def without_abbreviations(text: str) -> str:
    """Less those that only repeat the words before them. Elsewhere, the same letters may mean something else.

    >>> without_abbreviations("basal cell (BC) carcinoma (UK)")
    'basal cell carcinoma (UK)'
    """

    def kept(found: re.Match[str]) -> str:
        before = text[max(0, found.start() - _LONGEST_FORM) : found.start()]
        return "" if _abbreviates(found[1], before) else found[0]

    return _ABBREVIATION.sub(kept, text) if "(" in text else text


def _abbreviates(short: str, before: str) -> bool:
    """Whether the letters come in order in the last few words, from the start of one."""
    letters = short.lower().removesuffix("s")
    words = before.lower().split()[-len(letters) - _SPARE_WORDS :]
    long = iter(" ".join(dropwhile(lambda word: word[0] != letters[0], words)))
    return not short[1:].islower() and all(letter in long for letter in letters)


def coded_tokens(text: str) -> Iterator[Token]:
    """The tokens, with a code as one word. `K562 cell` has nothing of `K cell`, nor `CD4` of `CD8`.

    >>> [token.word for token in coded_tokens("CD11b+ type-2")]
    ['cd11b', '+', 'type', '2']
    """
    for (start, end), run in groupby(tokens(text), lambda token: token[1:]):
        words = [token.word for token in run]
        if len(words) > 1:
            joined = " ".join(words)
            for code in _CODE.findall(text[start:end].lower()):
                joined = joined.replace(" ".join(re.findall(r"[a-z]+|[0-9]+", code)), code, 1)
            words = joined.split()
        yield from (Token(word, start, end) for word in words)


def is_function_word(token: Token, text: str) -> bool:
    """A word in a compound is none, and nor is the letter in `vitamin A`."""
    alone = token.word in FUNCTION_WORDS and token.end - token.start == len(token.word)
    return alone and not _LETTER_A.match(text, token.start)


def name_words(name: str) -> list[str]:
    """A name's first word always counts, or `Be cell` would be any cell."""
    if name.isascii() and name.replace(" ", "").isalpha() and " A" not in name:
        first, *rest = name.lower().split()
        return [first, *(word for word in rest if word not in FUNCTION_WORDS)]
    return [token.word for token in coded_tokens(name) if not (token.start and is_function_word(token, name))]
