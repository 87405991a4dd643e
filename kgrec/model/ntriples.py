"""RDF terms in the syntax that N-Triples and SPARQL share. Text reaches the store through these alone."""

import re
from datetime import datetime

from msgspec.json import encode

from kgrec.model.errors import InvalidInput

XSD = "http://www.w3.org/2001/XMLSchema#"
_ABSOLUTE_IRI = re.compile(r'[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\\ud800-\udfff]*')


def iri(value: str) -> str:
    if not _ABSOLUTE_IRI.fullmatch(value):
        raise InvalidInput(f"{value[:200]!r} is not a valid IRI.")
    return f"<{value}>"


def text(value: str) -> str:
    r"""A plain string. Every escape that JSON writes means the same in N-Triples.

    >>> print(text('5" \\ µg\n'))
    "5\" \\ µg\n"
    """
    try:
        return encode(value).decode()
    except UnicodeEncodeError:
        raise InvalidInput(f"{value[:200]!a} is not valid Unicode text.") from None


def literal(value: str | bool | int | float | datetime) -> str:
    match value:
        case str():
            return text(value)
        case bool():
            return f'"{str(value).lower()}"^^<{XSD}boolean>'
        case int():
            return f'"{value}"^^<{XSD}integer>'
        case float():
            return f'"{value!r}"^^<{XSD}double>'
        case datetime():
            return f'"{value.isoformat(timespec="seconds")}"^^<{XSD}dateTime>'
