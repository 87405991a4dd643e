"""Ontologies and terms."""

from dataclasses import dataclass
from enum import StrEnum

from kgrec.model.arguments import Choice, keep_as_tuples


class SynonymScope(StrEnum):
    EXACT = "EXACT"
    BROAD = "BROAD"
    NARROW = "NARROW"
    RELATED = "RELATED"


class Relation(Choice):
    IS_A = "IS_A"
    PART_OF = "PART_OF"


IS_A = (Relation.IS_A,)
IS_A_OR_PART_OF = (Relation.IS_A, Relation.PART_OF)


@dataclass(frozen=True, slots=True)
class Scope:
    """`ontologies` keeps their own terms; `under` keeps the given terms and what lies below them."""

    ontologies: tuple[str, ...] = ()
    under: tuple[str, ...] = ()
    relations: tuple[Relation, ...] = IS_A_OR_PART_OF

    def __post_init__(self) -> None:
        keep_as_tuples(self, "ontologies", "under", "relations")


@dataclass(frozen=True, slots=True)
class Term:
    """A term, named by its default label. One that no loaded ontology describes has no ontology."""

    id: str
    iri: str
    label: str | None = None
    definition: str | None = None
    ontology: str | None = None
    obsolete: bool = False


@dataclass(frozen=True, slots=True)
class Synonym:
    text: str
    scope: SynonymScope
    language: str | None = None


@dataclass(frozen=True, slots=True)
class TermMatch:
    """`matched` is the term's name that matched, and `scope` is that name's, unless it is a label."""

    term: Term
    score: float
    matched: str
    scope: SynonymScope | None = None


@dataclass(frozen=True, slots=True)
class Ontology:
    name: str
    graph: str
    version: str | None
    term_count: int
