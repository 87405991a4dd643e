"""Which syntax a file is in. Its content decides: `.owl` is often Turtle, and a download has no suffix."""

import re
from contextlib import closing
from enum import StrEnum
from pathlib import Path

from kgrec.formats.ontology.chunks import chunks
from kgrec.model.errors import InvalidFile


class Syntax(StrEnum):
    OBO = "OBO"
    OBO_GRAPHS = "OBO Graphs JSON"
    RDF_XML = "RDF/XML"
    JSON_LD = "JSON-LD"
    TRIG = "Turtle"  # TriG includes Turtle and N-Triples.
    N_QUADS = "N-Quads"
    N3 = "N3"


CONVERT = "which kgrec does not read. Save it as RDF/XML or Turtle, with Protégé or `robot convert`."

_TABLE = "this looks like a table, not an ontology. `kgrec load records` reads those."
_COMMENTS = re.compile(r"(?:[\s\ufeff]++|[#!].*+)*+")
_REFUSED = {
    r"(?i)<!doctype\s+html|<(?:html|head|body)[\s>]": "this is a web page, not an ontology.",
    r"(?:Prefix|Ontology)\s*\(": f"this is OWL functional syntax, {CONVERT}",
    r"(?:Prefix|Ontology|Class):\s": f"this is OWL Manchester syntax, {CONVERT}",
    r"PK\x03\x04": "this is a zip archive. Unpack it first.",
    r"(?i)(?!(?:prefix|base|graph|version)\s)[\w\"*][^\t,;:<\n]*+[\t,;][^:<\n]*+\n": _TABLE,
    r"version https://git-lfs": "this is a Git LFS pointer, not the file itself. Run `git lfs pull`.",
}
_XML = re.compile(r"<[?!]|<[\w:.-]++\s++[\w:.-]++\s*=")
_JSON = re.compile(r'\{\s*+["}]|\[\s*+(?:[{[]|\]\s*+\Z)')
_OBO = re.compile(r"\[[A-Za-z]+\]|[A-Za-z][\w-]*+:")
_NODE = r"(?:<[^<>\n]*+>|_:[^\s<]++)[ \t]*+"
_LITERAL = r'"(?:[^"\\\n]|\\.)*+"(?:@[\w.-]++|\^\^<[^<>\n]*+>)?[ \t]*+'
_QUAD = re.compile(rf"^{_NODE}{_NODE}(?:{_NODE}|{_LITERAL}){_NODE}\.", re.MULTILINE)


def head_of(source: Path) -> str:
    """The start of the file, whatever its encoding: every syntax announces itself in ASCII."""
    with closing(chunks(source, encoding="latin-1")) as pieces:
        return next(pieces).encode("latin-1").decode("utf-8-sig", "replace")


def syntax_of(source: Path) -> Syntax:
    head = head_of(source)
    start = _COMMENTS.sub("", head, count=1)
    suffix = Path(source.name.lower().removesuffix(".gz")).suffix
    for pattern, cause in _REFUSED.items():
        if re.match(pattern, start):
            raise InvalidFile.at(source, head.count("\n") - start.count("\n") + 1, cause)
    if not head.strip():
        raise InvalidFile.at(source, None, "the file is empty.")
    if "\0" in start[:100]:
        raise InvalidFile.at(source, 1, "this is not UTF-8 text. Save the file as UTF-8.")
    if _XML.match(start):
        return Syntax.RDF_XML
    if _JSON.match(start):
        return Syntax.OBO_GRAPHS if re.search(r'"graphs"\s*+:', start) else Syntax.JSON_LD
    if _OBO.match(start):
        return Syntax.OBO
    if suffix == ".n3":
        return Syntax.N3
    if suffix in (".nq", ".nquads") or (start.startswith(("<", "_:")) and _QUAD.search(start)):
        return Syntax.N_QUADS
    return Syntax.TRIG
