"""Ontology files, and RDF files of any kind, turned into N-Triples that a strict parser accepts."""

from dataclasses import dataclass
from pathlib import Path

from kgrec.formats.ontology.faults import Faults
from kgrec.formats.ontology.obo import convert_obo
from kgrec.formats.ontology.obographs import convert_obographs
from kgrec.formats.ontology.rdf import convert_rdf
from kgrec.formats.ontology.syntax import Syntax, syntax_of


@dataclass(frozen=True)
class Converted:
    """The prefixes that a file declares, what had to be mended or left out, and its graphs ("" by default)."""

    prefixes: dict[str, str]
    warnings: list[str]
    graphs: list[str]


def to_ntriples(source: Path, target: Path, keep_graphs: bool = False) -> Converted:
    """Write the triples of `source` to `target`, which is of no use after an InvalidFile.

    Named graphs are merged, or with `keep_graphs` written as N-Quads.
    """
    faults, graphs = Faults(source), [""]
    match syntax := syntax_of(source):
        case Syntax.OBO:
            prefixes = convert_obo(source, target, faults)
        case Syntax.OBO_GRAPHS:
            prefixes = convert_obographs(source, target, faults)
        case _:
            prefixes, graphs = convert_rdf(source, syntax, target, faults, keep_graphs)
    return Converted(prefixes, faults.warnings(), graphs)
