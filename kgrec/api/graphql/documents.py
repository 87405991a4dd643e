"""Parsing and checking a GraphQL document, within limits that keep both quick."""

from dataclasses import dataclass

from graphql import (
    DocumentNode,
    ExecutableDefinitionNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    GraphQLSchema,
    InlineFragmentNode,
    SelectionSetNode,
    parse,
    validate,
)

from kgrec.model.errors import LimitExceeded
from kgrec.model.limits import at_most

MAX_TOKENS = 50_000
MAX_DEPTH = 20
MAX_FIELDS = 2_000
MAX_ALIASES = 200
_TOO_DEEP = f"The document is nested past the limit of {MAX_DEPTH} levels."


@dataclass(frozen=True)
class Document:
    """`sizes` has the number of fields selected below each field, by node identity."""

    node: DocumentNode
    sizes: dict[int, int]


class Invalid(Exception):
    def __init__(self, errors: list[GraphQLError]) -> None:
        self.errors = errors


def prepare(schema: GraphQLSchema, source: str) -> Document:
    try:
        node = parse(source, max_tokens=MAX_TOKENS)
        sizes = _Measure(node).sizes
        errors = validate(schema, node, max_errors=20)
    except GraphQLError as error:
        if "nested too deeply" in error.message:
            raise LimitExceeded(_TOO_DEEP) from None
        raise Invalid([error]) from None
    except RecursionError:
        raise LimitExceeded(_TOO_DEEP) from None
    if errors:
        raise Invalid(errors)
    return Document(node, sizes)


class _Measure:
    """Walks each definition with its fragments spread, and gives up as soon as it passes a limit."""

    def __init__(self, document: DocumentNode) -> None:
        self.sizes: dict[int, int] = {}
        self._fragments = {
            d.name.value: d for d in document.definitions if isinstance(d, FragmentDefinitionNode)
        }
        self._selections = self._aliases = 0
        for definition in document.definitions:
            if isinstance(definition, ExecutableDefinitionNode) and not isinstance(
                definition, FragmentDefinitionNode
            ):
                self._size(definition.selection_set, 1, ())

    def _size(self, selections: SelectionSetNode | None, depth: int, within: tuple[str, ...]) -> int:
        size = 0
        for selection in selections.selections if selections else ():
            self._selections += 1
            at_most(MAX_FIELDS, self._selections, "fields in a document")
            if isinstance(selection, FieldNode):
                self._aliases += bool(selection.alias)
                at_most(MAX_ALIASES, self._aliases, "aliases")
                at_most(MAX_DEPTH, depth, "levels of nesting")
                below = self.sizes[id(selection)] = self._size(selection.selection_set, depth + 1, within)
                size += 1 + below
            elif isinstance(selection, InlineFragmentNode):
                size += self._size(selection.selection_set, depth, within)
            elif isinstance(selection, FragmentSpreadNode):
                name = selection.name.value
                if name in self._fragments and name not in within:  # Validation reports the others.
                    size += self._size(self._fragments[name].selection_set, depth, (*within, name))
        return size
