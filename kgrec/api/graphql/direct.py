"""Lets graphql-core call the resolvers itself, since Strawberry's wrappers cost more than a search does.

So a resolver's `info` is graphql-core's, of which it may use `context` alone.
"""

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any

from graphql import (
    Executor,
    GraphQLError,
    GraphQLField,
    GraphQLInputObjectType,
    GraphQLObjectType,
    GraphQLScalarType,
    get_nullable_type,
)

_DEFINITION = "strawberry-definition"


def construct_directly(type: GraphQLInputObjectType) -> None:
    for field in type.fields.values():
        field.out_name = field.extensions[_DEFINITION].python_name
    origin = type.extensions[_DEFINITION].origin
    vars(type)["out_type"] = lambda values: origin(**values)


def resolver(field: GraphQLField) -> Callable[..., Any]:
    definition = field.extensions[_DEFINITION]
    if (method := definition.base_resolver) is None:
        get = attrgetter(definition.python_name)
        return lambda source, _: get(source)

    for argument in field.args.values():
        argument.out_name = argument.extensions[_DEFINITION].python_name
    function = getattr(method.wrapped_func, "__func__", method.wrapped_func)
    if method.info_parameter:
        return lambda source, info, /, **arguments: function(source, info=info, **arguments)
    return lambda source, _, /, **arguments: function(source, **arguments)


class DirectExecutor(Executor[None]):
    """Most of an answer is scalars that are plain attributes, which need no resolver and no `info`."""

    def execute_field(
        self,
        parent_type: GraphQLObjectType,
        source: Any,
        field_details_list: Any,
        path: Any,
        position_context: None,
    ) -> Any:
        plain = _plain_scalars(parent_type).get(field_details_list[0].node.name.value)
        if plain and (value := getattr(source, plain[0], None)) is not None:
            try:
                return plain[1].coerce_output_value(value)
            except GraphQLError:
                pass  # The usual way reports it.
        return super().execute_field(parent_type, source, field_details_list, path, position_context)


@cache
def _plain_scalars(type: GraphQLObjectType) -> dict[str, tuple[str, GraphQLScalarType]]:
    return {
        name: (definition.python_name, scalar)
        for name, field in type.fields.items()
        if (definition := field.extensions.get(_DEFINITION)) and not definition.base_resolver
        if isinstance(scalar := get_nullable_type(field.type), GraphQLScalarType)
    }
