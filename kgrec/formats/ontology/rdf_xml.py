"""The checks on XML that Oxigraph leaves out: it names no lines, and takes a file that is cut short."""

import re
from collections.abc import Generator
from pathlib import Path
from xml.parsers import expat

from kgrec.formats.ontology.chunks import chunks
from kgrec.formats.ontology.syntax import CONVERT, head_of
from kgrec.model.errors import InvalidFile
from kgrec.model.vocabulary import OWL, RDF

MAX_DEPTH = 5000  # Parsing costs the square of the depth.

_DECLARATION = re.compile(r"""\A\s*<\?xml\s(?:[^>]*?encoding\s*=\s*["']([\w.-]+))?[^>]*>""")
_SINGLE_QUOTED_ENTITY = re.compile(r"""(<!ENTITY\s+[\w.-]+\s+)'([^'"]*)'""")  # Oxigraph refuses these.
_ENCODINGS = ("iso-8859-1", "iso-8859-15", "latin1", "windows-1252", "cp1252")


def checked_xml(source: Path, description: str, prefixes: dict[str, str]) -> Generator[str, None, None]:
    """The file's text, each piece checked before it is handed on. Fills `prefixes` from the root element."""
    parser = expat.ParserCreate(namespace_separator="")
    depth = 1

    def declare(prefix: str | None, iri: str | None) -> None:
        if prefix and iri and prefix != "xml":
            prefixes[prefix] = iri

    def enter(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_DEPTH:
            raise InvalidFile.at(source, parser.CurrentLineNumber, f"it is nested over {MAX_DEPTH:,} deep.")

    def leave(name: str) -> None:
        nonlocal depth
        depth -= 1

    def check_root(name: str, attributes: dict[str, str]) -> None:
        parser.StartElementHandler, parser.StartNamespaceDeclHandler = enter, None
        if name == f"{OWL.base}Ontology" and f"{RDF.base}about" not in attributes:
            raise InvalidFile.at(source, parser.CurrentLineNumber, f"this is OWL/XML, {CONVERT}")
        if name.lower().endswith("html"):
            raise InvalidFile.at(source, parser.CurrentLineNumber, "this is a web page, not an ontology.")
        if name != f"{RDF.base}RDF" and RDF.base not in prefixes.values():
            raise InvalidFile.at(source, parser.CurrentLineNumber, "this is XML, but not RDF/XML.")

    parser.StartNamespaceDeclHandler, parser.StartElementHandler = declare, check_root
    parser.EndElementHandler = leave
    declaration = _DECLARATION.match(head_of(source))
    declared = (declaration[1] or "").lower() if declaration else ""
    pieces = chunks(source, description, declared if declared in _ENCODINGS else "utf-8-sig")
    try:
        for number, piece in enumerate(pieces):
            if number == 0:  # The text is decoded by now, whatever its declaration says.
                piece = _DECLARATION.sub(lambda match: "\n" * match[0].count("\n"), piece)
                piece = _SINGLE_QUOTED_ENTITY.sub(r'\1"\2"', piece)
            parser.Parse(piece)
            yield piece
    except expat.ExpatError as error:
        raise InvalidFile.at(source, error.lineno, f"bad XML: {expat.ErrorString(error.code)}.") from None
    try:
        parser.Parse("", True)
    except expat.ExpatError as error:
        raise InvalidFile.at(source, error.lineno, "the XML is cut short.") from None
