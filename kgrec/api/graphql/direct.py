"""Lets graphql-core call the resolvers itself, since Strawberry's wrappers cost more than a search does.

So a resolver's `info` is graphql-core's, of which it may use `context` alone.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from graphql import GraphQLField, GraphQLInputObjectType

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
