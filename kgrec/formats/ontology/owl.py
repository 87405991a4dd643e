"""OWL constructs as N-Triples. Every node and predicate here is a string in N-Triples syntax."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import TextIO

from kgrec.model.ntriples import XSD, literal, text

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"


def rdfs(name: str) -> str:
    return f"<{RDFS}{name}>"


def owl(name: str) -> str:
    return f"<{OWL}{name}>"


def oio(name: str) -> str:
    return f"<{OBO_IN_OWL}{name}>"


TYPE = f"<{RDF}type>"
TRUE = literal(True)
CLASS = owl("Class")
LABEL = rdfs("label")
SUBCLASS_OF = rdfs("subClassOf")
DEFINITION = f"<{OBO}IAO_0000115>"
REPLACED_BY = f"<{OBO}IAO_0100001>"
XREF = oio("hasDbXref")
SYNONYM_TYPE = oio("hasSynonymType")
SYNONYMS = {scope.upper(): oio(f"has{scope}Synonym") for scope in ("Exact", "Broad", "Narrow", "Related")}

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
                f"{axiom} {TYPE} <{OWL}Axiom> .\n"
                f"{axiom} <{OWL}annotatedSource> {subject} .\n"
                f"{axiom} <{OWL}annotatedProperty> {predicate} .\n"
                f"{axiom} <{OWL}annotatedTarget> {value} .\n"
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

    def restriction(self, relation: str, filler: str, kind: str = "someValuesFrom") -> str:
        return self.blank((TYPE, owl("Restriction")), (owl("onProperty"), relation), (owl(kind), filler))

    def cardinality(self, relation: str, filler: str, kind: str, number: str) -> str:
        node = self.restriction(relation, filler, "onClass")
        self.add(node, owl(kind), f"{text(number)}^^<{XSD}nonNegativeInteger>")
        return node

    def collection(self, members: Iterable[str]) -> str:
        rest = f"<{RDF}nil>"
        for member in reversed(list(members)):
            rest = self.blank((f"<{RDF}first>", member), (f"<{RDF}rest>", rest))
        return rest

    def combination(self, kind: str, members: Iterable[str]) -> str:
        """The class that is the `intersectionOf` or `unionOf` the members."""
        return self.blank((TYPE, CLASS), (owl(kind), self.collection(members)))
