"""Recommendations, reviews and rules."""

from collections.abc import Sequence
from typing import Annotated

import strawberry
from strawberry import ID

from kgrec.api.graphql.context import Info
from kgrec.api.graphql.records import FieldValue, FieldValueInput, values_of
from kgrec.api.graphql.terms import Term
from kgrec.model import recommendations as model
from kgrec.model.recommendations import ReasonKind, Strategy

_QUICK_CHARACTERS, _QUICK_VALUES, _QUICK_LIMIT = 2_000, 40, 50


@strawberry.type(description="A value of the form that counted for a suggestion, and how.")
class Reason:
    field: str
    value: str
    kind: ReasonKind


@strawberry.type(description="Records with every value of the premise tend to have the conclusion.")
class Rule:
    premise: list[FieldValue]
    conclusion: FieldValue
    confidence: float = strawberry.field(description="The share of them that do.")
    support: int = strawberry.field(description="How many of them do.")
    lift: float = strawberry.field(description="The confidence, over the conclusion's share of all records.")


@strawberry.type
class Recommendation:
    value: str = strawberry.field(description="The text to show: the term's label where there is a term.")
    term: Term | None
    score: float = strawberry.field(description="For AUTO, the probability that this is the value.")
    support: int = strawberry.field(description="How many stored records back it.")
    explanation: str = strawberry.field(description="Why it is suggested, in a sentence.")
    studies: int | None = strawberry.field(description="For AUTO, how many studies those records are from.")
    study_support: int | None = strawberry.field(description="For AUTO, how many are from the given study.")
    reasons: list[Reason] = strawberry.field(description="For AUTO, the context that counted most.")
    rule: Rule | None = strawberry.field(description="For RULES, the rule behind it.")


@strawberry.type
class FieldReview:
    field: str
    unlikely: bool
    surprise: float | None = strawberry.field(
        description="The log-odds that the value belongs to some other record. Null for an empty field."
    )
    suggestions: list[Recommendation] = strawberry.field(
        description="For an empty field, in place of an unlikely value, or else the more specific term."
    )
    value: str | None = strawberry.field(description="Which of the field's values is unlikely.")
    reason: str | None = strawberry.field(description="Why it is unlikely.")
    more_specific: Recommendation | None = strawberry.field(
        description="A term below the given one, where the record supports it."
    )


@strawberry.type
class Queries:
    @strawberry.field(graphql_type=list[Recommendation], description="Values for a field, best first.")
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
        values = values_of(context)
        is_quick = (
            strategy is Strategy.AUTO
            and limit <= _QUICK_LIMIT
            and len(values) <= _QUICK_VALUES
            and sum(len(each.value) for each in values) <= _QUICK_CHARACTERS
            and info.context.quick.recommender.is_ready(template, field, bool(typed))
        )
        graph = info.context.quick if is_quick else info.context.slow
        return graph.recommend(template, field, values, typed, study, strategy, limit)

    @strawberry.field(
        graphql_type=list[FieldReview],
        description="A whole form at once: one entry for each field of the template.",
    )
    def review(
        self,
        info: Info,
        template: ID,
        values: Sequence[FieldValueInput],
        study: str | None = None,
        limit: int = 5,
        fields: Annotated[
            list[str] | None, strawberry.argument(description="Review only these, in this order.")
        ] = None,
        record: Annotated[
            ID | None,
            strawberry.argument(description="The stored record that the form shows. It is no evidence."),
        ] = None,
    ) -> list[model.FieldReview]:
        return info.context.slow.recommender.review(template, values_of(values), study, limit, fields, record)

    @strawberry.field(
        graphql_type=list[Rule], description="A template's strongest rules, or those for one field."
    )
    def rules(self, info: Info, template: ID, field: str | None = None, limit: int = 20) -> list[model.Rule]:
        return info.context.slow.recommender.rules(template, field, limit)
