"""Curators' decisions, and the values that await one."""

from datetime import datetime

import strawberry
from strawberry import ID, Parent

from kgrec.api.graphql.context import Info
from kgrec.api.graphql.paging import Connection, paged
from kgrec.api.graphql.terms import Term, TermMatch
from kgrec.model import curation as model
from kgrec.model import terms
from kgrec.model.curation import Predicate, Verdict

_COST_OF_A_SEARCH = 200
_MOST = 10**12  # Of revisions, or of a value's uses. Cursors sort as text.


@strawberry.type(description="A curator's word on whether a text means a term.")
class Curation:
    id: ID
    text: str
    verdict: Verdict
    predicate: Predicate = strawberry.field(description="How the term relates to the text.")
    template: ID | None
    field: str | None
    curator: str | None
    source: str | None = strawberry.field(description="The file that it was loaded from.")
    time: datetime

    @strawberry.field(graphql_type=Term | None, description="Null where no term applies.")
    @staticmethod
    def term(decision: Parent[model.Decision], info: Info) -> terms.Term | None:
        return info.context.quick.terms.cite(decision.term) if decision.term else None


@strawberry.type
class CurationChange:
    revision: int
    curation: Curation


@strawberry.type(description="A text of a bound field that has no term, and that no curator has settled.")
class UnlinkedValue:
    template: ID
    field: str
    text: str = strawberry.field(description="In its commonest spelling.")
    uses: int = strawberry.field(description="How often records have any of its spellings.")

    @strawberry.field(graphql_type=list[TermMatch], description="Terms of the binding that it may mean.")
    @staticmethod
    def candidates(value: Parent[model.UnlinkedValue], info: Info, limit: int = 3) -> list[terms.TermMatch]:
        info.context.spend(_COST_OF_A_SEARCH)
        return info.context.quick.curation.candidates(value, limit)


@strawberry.type
class Queries:
    @strawberry.field(description="The decisions that meet every condition, the earliest first.")
    def curations(
        self,
        info: Info,
        text: str | None = None,
        term: ID | None = None,
        template: ID | None = None,
        field: str | None = None,
        first: int = 100,
        after: str | None = None,
    ) -> Connection[Curation]:
        found = info.context.slow.curation.find(text, term, template, field)
        return paged(found, lambda decision: f"{_MOST + decision.revision}:{decision.id}", first, after)

    @strawberry.field(description="The values that await a curator, the most used first.")
    def unlinked_values(
        self, info: Info, template: ID, field: str | None = None, first: int = 100, after: str | None = None
    ) -> Connection[UnlinkedValue]:
        found = info.context.slow.curation.unlinked(template, field)
        return paged(found, lambda each: f"{2 * _MOST - each.uses}:{each.field}\0{each.text}", first, after)


@strawberry.type
class Mutations:
    @strawberry.mutation(
        graphql_type=CurationChange,
        description="A curator's word on whether a text means a term; accepting no term says that none "
        "applies. With `field`, for that field alone.",
    )
    def curate(
        self,
        info: Info,
        text: str,
        term: ID | None = None,
        *,
        verdict: Verdict,
        template: ID | None = None,
        field: str | None = None,
        curator: str | None = None,
        predicate: Predicate = Predicate.EXACT,
    ) -> model.CurationChange:
        return info.context.writable.curate(text, term, verdict, template, field, curator, predicate)

    @strawberry.mutation(
        graphql_type=CurationChange, description="Values are linked again as if it had never been made."
    )
    def withdraw_curation(self, info: Info, id: ID) -> model.CurationChange:
        return info.context.writable.curation.withdraw(id)
