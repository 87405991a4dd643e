"""Senses of ambiguous words."""

import strawberry
from strawberry import ID

from kgrec.api.graphql.terms import Term
from kgrec.model import senses as model


@strawberry.input
class DocumentInput:
    title: str | None = None
    abstract: str | None = None
    journal: str | None = None
    year: int | None = None
    terms: list[ID] | None = strawberry.field(default=None, description="Terms it is known to be about.")


def document_of(given: DocumentInput | None) -> model.Document | None:
    if given is None:
        return None
    return model.Document(given.title, given.abstract, given.journal, given.year, tuple(given.terms or ()))


@strawberry.type
class Evidence:
    kind: str
    text: str
    weight: float = strawberry.field(description="Positive for the sense, negative against it.")


@strawberry.type
class Sense:
    term: Term
    score: float
    evidence: list[Evidence] = strawberry.field(description="The strongest reasons first.")
