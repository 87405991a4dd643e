"""Valid language tags for what files give as one."""

import re
from collections.abc import Generator, Iterator

from pyoxigraph import Literal

from kgrec.formats.ontology.faults import Faults

MAX_TOKEN_CHARACTERS = 16 << 20  # Oxigraph's own limit.

_STRING = "|".join(
    [rf"{q * 3}(?:[^{q}\\]++|\\[\s\S]|{q}(?!{q}{q}))*+{q * 3}" for q in "\"'"]
    + [rf"(?!{q * 3}){q}(?:[^{q}\\\n]++|\\.)*+{q}" for q in "\"'"]
)
_TOKEN = re.compile(
    rf"<(?!<)[^<>\n]*+>|#.*|\\.|(?P<string>{_STRING})(?:@(?P<tag>[\w-]++(?:\.[\w-]++(?![:\w]))*+))?"
    r"""|(?P<open>["'][\s\S]*+)"""
)


def mend_language(tag: str, value: str, faults: Faults) -> str | None:
    """The tag of the text `value`, respelt if need be, or None if it is beyond mending."""
    try:
        mended = Literal("", language=tag.replace("_", "-")).language
    except ValueError:
        mended = None
    if tag and mended != tag.lower():
        outcome = f"became {mended!r}" if mended else "was dropped"
        faults.add(f"{tag[:50]!r} on {value[:80]!r} is not a language tag, and {outcome}.")
    return mended


def with_mended_languages(pieces: Iterator[str], faults: Faults) -> Generator[str, None, None]:
    """Turtle or N-Triples without tags like `@en_US`, at which even a lenient parser stops."""
    held = ""

    def mend(token: re.Match[str]) -> str:
        nonlocal held
        if token["open"]:  # A long string that goes on in the next piece.
            held = token["open"] + held
            return ""
        if not token["tag"] or "--" in token["tag"]:
            return token[0]
        language = mend_language(token["tag"], token["string"].strip("\"'"), faults)
        return f"{token['string']}@{language}" if language else token["string"]

    for piece in pieces:
        lines, newline, held = (held + piece).rpartition("\n")
        yield _TOKEN.sub(mend, lines + newline)
        if len(held) > MAX_TOKEN_CHARACTERS:
            yield held
            yield from pieces
            return
    last, held = held, ""
    yield _TOKEN.sub(mend, last) + held
