"""Templates and their fields."""

from dataclasses import asdict

import strawberry
from strawberry import ID, Parent

from kgrec.api.graphql.context import Info
from kgrec.api.graphql.paging import Connection, paged
from kgrec.api.graphql.terms import Removal, Term
from kgrec.model import records as model
from kgrec.model import terms


@strawberry.type
class Option:
    value: str

    @strawberry.field(graphql_type=Term | None)
    @staticmethod
    def term(option: Parent[model.Option], info: Info) -> terms.Term | None:
        return info.context.quick.terms.cite(option.term) if option.term else None


@strawberry.type(
    description="A field may hold a term of any of the ontologies or branches, or one of the options."
)
class Binding:
    ontologies: list[ID]
    options: list[Option]

    @strawberry.field(graphql_type=list[Term])
    @staticmethod
    def under(binding: Parent[model.Binding], info: Info) -> list[terms.Term]:
        return [info.context.quick.terms.cite(iri) for iri in binding.under]


@strawberry.type
class Constraints:
    required: bool = False
    datatype: str | None = strawberry.field(
        default=None, description="An XML Schema type, such as `decimal`."
    )
    minimum: float | None = None
    maximum: float | None = None
    min_length: int | None = None
    max_length: int | None = None
    max_count: int | None = None
    pattern: str | None = strawberry.field(
        default=None, description="In RE2 syntax. A value must contain a match."
    )


@strawberry.type
class Field:
    name: str
    constraints: Constraints
    multiple: bool
    separator: str | None = strawberry.field(description="Splits a table's cell into several values.")
    recommended: bool = strawberry.field(description="Whether values are recommended for it.")

    @strawberry.field(graphql_type=Binding | None)
    @staticmethod
    def binding(field: Parent[model.Field]) -> model.Binding | None:
        return field.binding or None


@strawberry.type
class Template:
    fields: list[Field]

    @strawberry.field
    @staticmethod
    def id(template: Parent[model.Template]) -> ID:
        return ID(template.name)

    @strawberry.field
    @staticmethod
    def iri(template: Parent[model.Template], info: Info) -> str:
        return info.context.quick.journal.iris.template(template.name)

    @strawberry.field
    @staticmethod
    def record_count(template: Parent[model.Template], info: Info) -> int:
        return info.context.quick.records.count(template.name)


@strawberry.type
class TemplateChange:
    revision: int
    template: Template
    warnings: list[str]


@strawberry.input(description="A text, a term, or both.")
class OptionInput:
    value: str | None = None
    term: ID | None = None


@strawberry.input
class BindingInput:
    ontologies: list[ID] = strawberry.field(default_factory=list)
    under: list[ID] = strawberry.field(default_factory=list)
    options: list[OptionInput] = strawberry.field(default_factory=list)


@strawberry.input
class ConstraintsInput(Constraints):
    pass


@strawberry.input
class FieldInput:
    name: str
    binding: BindingInput | None = None
    constraints: ConstraintsInput | None = None
    multiple: bool = False
    separator: str | None = None
    recommended: bool = True


def _field(given: FieldInput) -> model.Field:
    binding = given.binding or BindingInput()
    options = tuple(model.Option(option.value or "", option.term) for option in binding.options)
    return model.Field(
        given.name,
        model.Binding(tuple(binding.ontologies), tuple(binding.under), options),
        model.Constraints(**asdict(given.constraints or ConstraintsInput())),
        given.multiple,
        given.separator,
        given.recommended,
    )


@strawberry.type
class Queries:
    @strawberry.field(graphql_type=Template | None)
    def template(self, info: Info, id: ID) -> model.Template | None:
        table = info.context.quick.tables.find(id)
        return table.template if table else None

    @strawberry.field
    def templates(self, info: Info, first: int = 100, after: str | None = None) -> Connection[Template]:
        return paged(info.context.quick.templates.all(), lambda template: template.name, first, after)


@strawberry.type
class Mutations:
    @strawberry.mutation(
        graphql_type=TemplateChange,
        description="Creates the template, or replaces its definition. A field that has values must stay.",
    )
    def save_template(self, info: Info, id: ID, fields: list[FieldInput]) -> object:
        return info.context.writable.templates.save(model.Template(id, tuple(map(_field, fields))))

    @strawberry.mutation(description="Removes the template with all its records.")
    def remove_template(self, info: Info, id: ID) -> Removal:
        return Removal(revision=info.context.writable.templates.remove(id))
