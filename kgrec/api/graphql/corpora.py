"""Corpora and co-occurrences."""

from typing import Any

import strawberry
from strawberry import ID, Parent

from kgrec.api.graphql.context import Info
from kgrec.api.graphql.paging import Connection, paged
from kgrec.api.graphql.terms import Removal, Term
from kgrec.model import senses as model

_COST_OF_COUNTING = 10_000


@strawberry.type
class Cooccurrence:
    term: Term
    documents: int = strawberry.field(
        description="Documents that have both terms; when inferred, either may be there through a term below it."
    )
    log_odds: float


@strawberry.type(description="Documents with their terms: a loaded file, or saved mentions.")
class Corpus:
    @strawberry.field
    @staticmethod
    def id(name: Parent[Any]) -> ID:
        return ID(name)

    @strawberry.field(description="The IRI of its named graph.")
    @staticmethod
    def graph(name: Parent[Any], info: Info) -> str:
        return info.context.quick.corpora.given.graph(name)

    @strawberry.field
    @staticmethod
    def document_count(name: Parent[Any], info: Info) -> int:
        return info.context.slow.corpora.get(name).size


@strawberry.type
class Queries:
    @strawberry.field(
        graphql_type=list[Cooccurrence],
        description="Ordered by documents × logOdds. The term's own ancestors and descendants are left out. "
        "`corpus` may also be a template.",
    )
    def cooccurrences(
        self, info: Info, term: ID, corpus: ID, inferred: bool = True, min_documents: int = 2, limit: int = 20
    ) -> list[model.Cooccurrence]:
        info.context.spend(_COST_OF_COUNTING)
        return info.context.slow.cooccurrences(term, corpus, inferred, min_documents, limit)

    @strawberry.field
    def corpora(self, info: Info, first: int = 100, after: str | None = None) -> Connection[Corpus]:
        return paged(info.context.quick.corpora.names(), str, first, after)


@strawberry.type
class Mutations:
    @strawberry.mutation
    def remove_corpus(self, info: Info, id: ID) -> Removal:
        return Removal(revision=info.context.writable.corpora.remove(id))
