"""Records."""

from collections.abc import Sequence

import strawberry
from strawberry import ID, Parent

from kgrec.api.graphql.context import Info
from kgrec.api.graphql.paging import Connection, connection
from kgrec.api.graphql.terms import Term
from kgrec.model import records as model
from kgrec.model import terms
from kgrec.model.limits import MAX_VALUES, at_most
from kgrec.model.terms import IS_A_OR_PART_OF, Relation


@strawberry.input(description="Text, a term, or both. Repeat a field to give it several values.")
class FieldValueInput:
    field: str
    value: str | None = None
    term: ID | None = None
    position: list[int] | None = strawberry.field(default=None, description="As in FieldValue.")


def values_of(inputs: Sequence[FieldValueInput]) -> list[model.FieldValue]:
    at_most(MAX_VALUES, len(inputs), "values")
    return [
        model.FieldValue(each.field, each.value or "", each.term or None, tuple(each.position or ()))
        for each in inputs
    ]


@strawberry.type
class FieldValue:
    field: str
    position: list[int] = strawberry.field(
        description="Counts from 0 within each repeat around the value, outermost first. "
        "Values of one repeated element are paired by it."
    )

    @strawberry.field(description="As it was typed, or the term's label if only a term was given.")
    @staticmethod
    def value(value: Parent[model.FieldValue], info: Info) -> str:
        return value.value or (value.term and info.context.quick.terms.label(value.term)) or ""

    @strawberry.field(graphql_type=Term | None)
    @staticmethod
    def term(value: Parent[model.FieldValue], info: Info) -> terms.Term | None:
        return info.context.quick.terms.cite(value.term) if value.term else None


@strawberry.type
class Record:
    id: ID
    iri: str
    template: ID
    revision: int = strawberry.field(description="When it last changed. Pass it back as `unchangedSince`.")
    study: str | None
    values: list[FieldValue]


@strawberry.type(description="Every mutation returns the store's revision after it.")
class RecordChange:
    revision: int
    record: Record | None


@strawberry.type
class TermUsage:
    template: ID
    field: str
    record_count: int


@strawberry.type
class Queries:
    @strawberry.field(
        graphql_type=list[TermUsage],
        description="The fields that hold a term or what lies below it, the most used first.",
    )
    def term_usage(self, info: Info, term: ID, relations: Sequence[Relation] = IS_A_OR_PART_OF) -> object:
        return info.context.slow.records.usage(term, sorted(set(relations)))

    @strawberry.field(graphql_type=Record | None)
    def record(self, info: Info, template: ID, id: ID) -> model.Record | None:
        return info.context.quick.records.get(template, id)

    @strawberry.field(
        description="Records that meet every condition, in the order of their IDs. "
        "A term matches itself and what lies below it by `relations`."
    )
    def records(
        self,
        info: Info,
        template: ID,
        where: Sequence[FieldValueInput] = (),
        study: str | None = None,
        relations: Sequence[Relation] = IS_A_OR_PART_OF,
        first: int = 100,
        after: str | None = None,
    ) -> Connection[Record]:
        info.context.spend(500 * len(where))
        page = info.context.slow.records.page(
            template, values_of(where), study, sorted(set(relations)), first, after
        )
        return connection(
            page.records, [record.id for record in page.records], page.total, page.has_more, after
        )


@strawberry.type
class Mutations:
    @strawberry.mutation(
        graphql_type=RecordChange,
        description="Creates the record, or replaces the one with this ID. "
        "Refused if it has changed since `unchangedSince`.",
    )
    def save_record(
        self,
        info: Info,
        template: ID,
        id: ID | None = None,
        study: str | None = None,
        *,
        values: list[FieldValueInput],
        unchanged_since: int | None = None,
    ) -> model.RecordChange:
        return info.context.writable.records.save(template, values_of(values), id, study, unchanged_since)

    @strawberry.mutation(
        graphql_type=RecordChange, description="Returns the record as it last was, if there was one."
    )
    def delete_record(self, info: Info, template: ID, id: ID) -> model.RecordChange:
        return info.context.writable.records.delete(template, id)
