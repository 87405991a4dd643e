"""The one definition of when two spellings are the same text."""

import re
import unicodedata

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau "
    "upsilon phi chi psi omega"
)
_GREEK = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", _GREEK_NAMES.split(), strict=True))
_PLAIN = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys(map(chr, range(0x300, 0x370)), "")  # Accents, once decomposed.
    | dict.fromkeys("\u00ad\u200b\ufeff", "")
    | {"\u0338": " ≠ ", "’": "'", "ø": "o", "ł": "l", "æ": "ae", "œ": "oe"}
)
_WORD = re.compile(
    r"""
      [a-z]+                                  # Letters part from digits: MCF7 is MCF-7.
    | [0-9]+(?:[.,][0-9]+)* | (?<![\w.])\.[0-9]+  # 1.5 is not 15, nor is .5 the same as 5.
    | [+<>%]                                  # HER2+ is not HER2.
    | (?<![\s-])-(?![\w-]) | -$               # A minus that joins nothing is a sign: HER2-, -/-.
    | (?<![\w)%-])-(?=[0-9])                  # So is one that starts a number.
    | [α-ω] | [^\x00-\xbfα-ω\u2000-\u206f\u3000-\u3003\s]+  # Other scripts and symbols.
    """,
    re.VERBOSE,
)
_POSSESSIVE = re.compile(r"(?<=[a-z])'s\b")


def words(text: str) -> list[str]:
    """The text's words, without case, accents or punctuation that carries no meaning.

    >>> words("Ménière's TGF-β1, HER2- (1.5 mg)")
    ['meniere', 'tgf', 'beta', '1', 'her', '2', '-', '1.5', 'mg']
    """
    if text.isascii():
        return _split(text.lower())
    plain = unicodedata.normalize("NFKD", text.replace("™", "")).casefold().translate(_PLAIN)
    return [_GREEK.get(word, word) for word in _split(plain)]


def _split(text: str) -> list[str]:
    text = text.strip()
    return _WORD.findall(_POSSESSIVE.sub("", text) if "'" in text else text)


def key(text: str) -> str:
    """What equal spellings share.

    >>> key("Liver ") == key("LIVER")
    True
    """
    return " ".join(words(text))
