"""How SPARQL servers differ."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Engine:
    """`update` and `graphs` lie beside the query endpoint, with `signed_in` after them if there is a user.

    An `atomic` engine applies all of an update's operations at once, and answers a query from one state. `page`
    is the most triples to ask for at once, and `chunk` the most to delete. `altered` finds the terms that the
    engine would store as other terms.
    """

    update: str = "update"
    graphs: str = "store"
    signed_in: str = ""
    atomic: bool = False
    page: int | None = 10_000
    chunk: int = 1_000
    altered: re.Pattern[bytes] | None = None


_TEXT = rb'"(?:[^"\\]|\\.)*+"'
_XSD = rb"\^\^<http://www.w3.org/2001/XMLSchema#"
_LONG_IRI = rb"<[^<> ]{1800,}+>"
_ODD_INTEGER = rb'(?!"-?\d{1,18}")%b%binteger>' % (_TEXT, _XSD)
_ODD_DECIMAL = rb'(?!"-?(?:\d{1,15}|(?=[\d.]{3,16}")\d+\.\d+)")%b%bdecimal>' % (_TEXT, _XSD)
ENGINES = {
    "oxigraph": Engine(atomic=True, page=None, chunk=100_000),
    "virtuoso": Engine(
        "sparql",
        "sparql-graph-crud",
        "-auth",
        altered=re.compile(rb"(%b|%b|%b)|%b" % (_LONG_IRI, _ODD_INTEGER, _ODD_DECIMAL, _TEXT)),
    ),
    "other": Engine(),
}


def engine_of(server: str) -> Engine:
    """By a reply's Server header."""
    return ENGINES.get(server.partition("/")[0].lower(), ENGINES["other"])
