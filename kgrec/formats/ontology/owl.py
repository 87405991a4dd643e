"""OWL constructs as N-Triples. Every node and predicate here is a string in N-Triples syntax."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import TextIO

from kgrec.model.ntriples import literal, text
from kgrec.model.vocabulary import OBO, OBO_IN_OWL, OWL, RDF, RDFS, XSD

TYPE = RDF.type
TRUE = literal(True)
CLASS = OWL.Class
LABEL = RDFS.label
SUBCLASS_OF = RDFS.subClassOf
DEFINITION = OBO.IAO_0000115
REPLACED_BY = OBO.IAO_0100001
XREF = OBO_IN_OWL.hasDbXref
SYNONYM_TYPE = OBO_IN_OWL.hasSynonymType
SYNONYMS = {
    "EXACT": OBO_IN_OWL.hasExactSynonym,
    "BROAD": OBO_IN_OWL.hasBroadSynonym,
    "NARROW": OBO_IN_OWL.hasNarrowSynonym,
    "RELATED": OBO_IN_OWL.hasRelatedSynonym,
}

Annotation = tuple[str, str]
"""A predicate and its object."""


class Writer:
    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._lines: list[str] = []
        self._numbers = count()

    def add(self, subject: str, predicate: str, value: str, annotations: Sequence[Annotation] = ()) -> None:
        self._lines.append(f"{subject} {predicate} {value} .\n")
        if annotations:
            axiom = f"_:b{next(self._numbers)}"
            self._lines.append(
                f"{axiom} {TYPE} {OWL.Axiom} .\n"
                f"{axiom} {OWL.annotatedSource} {subject} .\n"
                f"{axiom} {OWL.annotatedProperty} {predicate} .\n"
                f"{axiom} {OWL.annotatedTarget} {value} .\n"
            )
            for key, note in annotations:
                self._lines.append(f"{axiom} {key} {note} .\n")

    def flush(self) -> None:
        self._file.write("".join(self._lines))
        self._lines.clear()

    def blank(self, *properties: Annotation) -> str:
        node = f"_:b{next(self._numbers)}"
        for predicate, value in properties:
            self._lines.append(f"{node} {predicate} {value} .\n")
        return node

    def restriction(self, relation: str, filler: str, kind: str = OWL.someValuesFrom) -> str:
        return self.blank((TYPE, OWL.Restriction), (OWL.onProperty, relation), (kind, filler))

    def cardinality(self, relation: str, filler: str, kind: str, number: str) -> str:
        node = self.restriction(relation, filler, OWL.onClass)
        self.add(node, kind, f"{text(number)}^^{XSD.nonNegativeInteger}")
        return node

    def collection(self, members: Iterable[str]) -> str:
        rest = RDF.nil
        for member in reversed(list(members)):
            rest = self.blank((RDF.first, member), (RDF.rest, rest))
        return rest

    def combination(self, kind: str, members: Iterable[str]) -> str:
        """The class that is the `intersectionOf` or `unionOf` the members."""
        return self.blank((TYPE, CLASS), (kind, self.collection(members)))
