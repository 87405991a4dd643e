"""Recommendations."""

from collections.abc import Sequence

import strawberry
from strawberry import ID

from kgrec.api.graphql.context import Info
from kgrec.api.graphql.records import FieldValueInput, values_of
from kgrec.api.graphql.terms import Term
from kgrec.model import recommendations as model
from kgrec.model.recommendations import Strategy


@strawberry.type
class Recommendation:
    value: str = strawberry.field(description="The text to show: the term's label where there is a term.")
    term: Term | None
    score: float
    support: int = strawberry.field(description="How many stored records back it.")


@strawberry.type
class Queries:
    @strawberry.field(graphql_type=list[Recommendation])
    def recommend(
        self,
        info: Info,
        template: ID,
        field: str,
        context: Sequence[FieldValueInput] = (),
        typed: str | None = None,
        study: str | None = None,
        strategy: Strategy = Strategy.AUTO,
        limit: int = 5,
    ) -> list[model.Recommendation]:
        graph = info.context.quick if strategy is Strategy.AUTO else info.context.slow
        return graph.recommend(template, field, values_of(context), typed, study, strategy, limit)
