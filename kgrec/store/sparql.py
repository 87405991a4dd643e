"""SPARQL text: the files in `queries/` with their parameters filled in, and the updates that kgrec sends."""

import re
from collections.abc import Iterable
from functools import cache

from kgrec.model import ntriples as nt
from kgrec.model.shipped import QUERIES

_PARAMETER = re.compile(r"^(PREFIX (\w+): )<[^>]*>$|^( *VALUES \(?\?(\w+)[^{\n]*)\{[^}]*\}", re.MULTILINE)
_DROP = re.compile(r"^DROP SILENT GRAPH <([^>]*)>", re.MULTILINE)


def query(name: str, /, **parameters: str | Iterable[str]) -> str:
    """The query in `queries/<name>.rq`, about other things than the demo's.

    A string is an IRI for the `PREFIX` of that name; Oxigraph plans far better with constants than with
    variables bound from outside. Anything else is rows of written terms for the `VALUES` block whose first
    variable has that name.
    """

    def fill(found: re.Match[str]) -> str:
        value = parameters.pop(found[2] or found[4], None)
        if value is None:
            return found[0]
        if isinstance(value, str):
            return found[1] + nt.iri(value)
        return f"{found[3]}{{ {' '.join(value)} }}"

    filled = _PARAMETER.sub(fill, _source(name))
    if parameters:
        raise TypeError(f"{name}.rq has no parameter {', '.join(parameters)}")
    return filled


@cache
def _source(name: str) -> str:
    return (QUERIES / f"{name}.rq").read_text("utf-8")


def insert(graph: str, triples: Iterable[str]) -> str:
    body = "\n".join(triples)
    return body and f"INSERT DATA {{ GRAPH {nt.iri(graph)} {{\n{body}\n}} }}"


def delete_subjects(graph: str, subjects: Iterable[str]) -> str:
    """Deletes all that a graph says about some written subjects."""
    name = nt.iri(graph)
    return " ;\n".join(f"DELETE WHERE {{ GRAPH {name} {{ {subject} ?p ?o }} }}" for subject in subjects)


def drop(*graphs: str) -> str:
    return " ;\n".join(f"DROP SILENT GRAPH {nt.iri(graph)}" for graph in graphs)


def dropped(update: str) -> list[str]:
    """
    >>> dropped(drop("urn:a", "urn:b"))
    ['urn:a', 'urn:b']
    """
    return _DROP.findall(update)
