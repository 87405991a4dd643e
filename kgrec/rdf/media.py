"""The formats that answers come in, by media type, the preferred one first."""

import re

from kgrec.model.errors import NotAcceptable

RESULTS = {
    "application/sparql-results+json": "json",
    "application/sparql-results+xml": "xml",
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "application/json": "json",
    "application/xml": "xml",
}
GRAPHS = {
    "text/turtle": "ttl",
    "application/n-triples": "nt",
    "application/rdf+xml": "rdf",
    "application/ld+json": "jsonld",
    "application/n-quads": "nq",
    "application/trig": "trig",
    "text/n3": "n3",
    "application/json": "jsonld",
    "application/xml": "rdf",
}
READ_ONLY = "SPARQL only reads here. Write through GraphQL or `kgrec load`."
_NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")


def as_xml(chunk: bytes) -> bytes:
    """Oxigraph writes text into XML as it is, though parsers drop a carriage return and refuse other controls."""
    if _NOT_IN_XML.search(chunk):
        raise NotAcceptable("The data has a control character that XML can't hold. Ask for another format.")
    return chunk.replace(b"\r", b"&#13;")
