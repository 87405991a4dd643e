"""The syntax of OBO 1.2 and 1.4, read tolerantly: stanzas, and the parts of a tag's value."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kgrec.formats.ontology.chunks import chunks
from kgrec.model.errors import InvalidFile

MAX_STANZA_CHARACTERS = 16 << 20

_HEADING = re.compile(r"\n[ \t\ufeff]*+\[([A-Za-z]++)\]")
_STRING = r'[^"\\]*+(?:\\.[^"\\]*+)*+'
_QUALIFIER = re.compile(rf'([^\s={{}},"]++)\s*+=\s*+(?:"({_STRING})"|([^\s,{{}}"]++))')
_END = rf"(?:!|(\{{\s*+(?:{_QUALIFIER.pattern}[\s,]*+)++\}})\s*+(?:!|$))"
# No space need come before a comment or qualifiers. But free text has such marks, and so has a URL after / or #.
_TEXT_END, _ID_END = re.compile(rf"[ \t]{_END}"), re.compile(rf"[^\\/#]{_END}")
_QUOTED = re.compile(rf'"({_STRING})"')
_XREF_LIST = re.compile(rf'\[((?:[^\]"\\]++|\\.|"{_STRING}"|")*+)\]')
_XREF = re.compile(rf'((?:[^,"{{\\]++|\\.)++)(?:"{_STRING}"\s*+)?(?:\{{[^{{}}]*+\}})?')
_WORD = re.compile(r"(?:\\.|\S)++")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "W": " "}

Qualifiers = tuple[tuple[str, str], ...]


class Stanza(NamedTuple):
    """`body` begins with what follows the heading on `line`. The header is a stanza with no `kind`."""

    kind: str
    line: int
    body: str


def stanzas(source: Path, description: str | None = None) -> Iterator[Stanza]:
    """The header, then each stanza. Only the body of the last one keeps its final newline."""
    kind, line, body = "", 0, "\n"
    for chunk in chunks(source, description):
        body, *rest = _HEADING.split(body + chunk)
        for next_kind, next_body in zip(rest[::2], rest[1::2], strict=True):
            yield Stanza(kind, line, body)
            kind, line, body = next_kind.capitalize(), line + body.count("\n") + 1, next_body
        if len(body) > MAX_STANZA_CHARACTERS:
            raise InvalidFile.at(
                source, line, f"a stanza is over the limit of {MAX_STANZA_CHARACTERS >> 20} MB."
            )
    yield Stanza(kind, line, body)


def unescape(value: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPED.get(match[1], match[1]), value) if "\\" in value else value


def plain(value: str) -> tuple[str, Qualifiers]:
    """An unquoted value without its comment, and its trailing qualifiers.

    >>> plain('vT{2} {source="EX:1"} ! a comment')
    ('vT{2}', (('source', 'EX:1'),))
    """
    if ("!" in value or "{" in value) and (end := _TEXT_END.search(" " + value)):
        return unescape(value[: end.start()].rstrip()), _qualifiers(end[1])
    return unescape(value), ()


def identifiers(value: str) -> tuple[list[str], Qualifiers]:
    """As `plain`, for a value that consists of IDs.

    >>> identifiers("part_of EX:1! a comment")
    (['part_of', 'EX:1'], ())
    """
    qualifiers: Qualifiers = ()
    if ("!" in value or "{" in value) and (end := _ID_END.search(" " + value)):
        value, qualifiers = value[: end.start()], _qualifiers(end[1])
    if "\\" in value:
        return list(map(unescape, _WORD.findall(value))), qualifiers
    return value.split(), qualifiers


def identifier(value: str) -> tuple[str, Qualifiers]:
    """For a value that is one ID. Some files have spaces in theirs."""
    words, qualifiers = identifiers(value)
    return " ".join(words), qualifiers


def _qualifiers(block: str | None) -> Qualifiers:
    pairs = _QUALIFIER.findall(block) if block else ()
    return tuple([(key, unescape(string or word)) for key, string, word in pairs])


def quoted(value: str) -> tuple[str, str, str] | None:
    """What precedes the value's first quoted string, the string, and what follows it.

    >>> quoted('EX:1 "one" xsd:string'), quoted('EX:1 ! "one"')
    (('EX:1', 'one', ' xsd:string'), None)
    """
    start = value.find('"')
    while start > 0 and value[start - 1] == "\\":
        start = value.find('"', start + 1)
    if start < 0 or not (match := _QUOTED.match(value, start)):
        return None
    before = value[:start]
    if " !" in before or " {" in before:
        return None
    return unescape(before.strip()), unescape(match[1]), value[match.end() :]


def references(rest: str) -> tuple[list[str], list[str], Qualifiers]:
    r"""The words, cross-references and qualifiers that follow a definition's or synonym's text.

    >>> references(r' EXACT LATIN [EX:1 "one, two", EX:a\,b]')
    (['EXACT', 'LATIN'], ['EX:1', 'EX:a,b'], ())
    """
    before = rest.partition("[")[0]
    if "!" in before or "{" in before or not (match := _XREF_LIST.match(rest, len(before))):
        words, qualifiers = plain(rest)
        return words.split(), [], qualifiers
    xrefs = [unescape(name) for xref in _XREF.findall(match[1]) if (name := xref.strip())]
    return before.split(), xrefs, plain(rest[match.end() :])[1]
