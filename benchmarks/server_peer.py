"""The baseline of server.py: a Strawberry app with default settings that recommends five constants."""

import strawberry
from strawberry.asgi import GraphQL


@strawberry.input
class FieldValueInput:
    field: str
    value: str | None = None


@strawberry.type
class Term:
    id: strawberry.ID


@strawberry.type
class Recommendation:
    value: str
    score: float
    support: int
    term: Term | None


ANSWER = [
    Recommendation(value="liver", score=0.5, support=3, term=Term(id=strawberry.ID("UBERON:0002107")))
] * 5


@strawberry.type
class Query:
    @strawberry.field
    def recommend(
        self, template: strawberry.ID, field: str, context: list[FieldValueInput]
    ) -> list[Recommendation]:
        return ANSWER


app = GraphQL(strawberry.Schema(Query))
