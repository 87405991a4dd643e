"""The whole schema: the `Queries` and `Mutations` of every module in this package."""

import pkgutil
from collections.abc import Callable, Iterable, Sized
from importlib import import_module
from typing import Any

import strawberry
from graphql import (
    GraphQLArgument,
    GraphQLInputField,
    GraphQLInputObjectType,
    GraphQLList,
    GraphQLObjectType,
    GraphQLResolveInfo,
    GraphQLSchema,
    Undefined,
    get_nullable_type,
)
from strawberry.tools import merge_types

from kgrec.api import graphql
from kgrec.api.graphql import direct
from kgrec.api.graphql.context import Context

_COST_OF_A_ROOT_LIST = 100


def _root(name: str, part: str) -> type:
    names = {module.name for module in pkgutil.iter_modules(graphql.__path__)} - {"schema", "endpoint"}
    modules = [import_module(f"{graphql.__name__}.{module}") for module in sorted(names)]
    return merge_types(name, tuple(getattr(module, part) for module in modules if hasattr(module, part)))


def _metered(resolve: Callable[..., Any]) -> Callable[..., Any]:
    """Charges for a list's items, and all that is selected of them, before any of that is resolved."""

    def metered(source: Any, info: GraphQLResolveInfo[Context], /, **arguments: Any) -> Any:
        items = resolve(source, info, **arguments)
        if isinstance(items, Sized):
            size = sum(info.context.sizes.get(id(node), 0) for node in info.field_nodes)
            info.context.spend(_COST_OF_A_ROOT_LIST * (info.path.prev is None) + len(items) * max(size, 1))
        return items

    return metered


def _hide_null_defaults(inputs: Iterable[GraphQLArgument | GraphQLInputField]) -> None:
    """Python's `= None` already applies to what is left out, so the schema needn't say `= null`."""
    for each in inputs:
        if each.default_value is None or (each.default and each.default.value is None):
            each.default_value, each.default = Undefined, None


def _build() -> GraphQLSchema:
    built = strawberry.Schema(_root("Query", "Queries"), _root("Mutation", "Mutations"))._schema
    for type in built.type_map.values():
        if isinstance(type, GraphQLInputObjectType):
            _hide_null_defaults(type.fields.values())
            direct.construct_directly(type)
        elif isinstance(type, GraphQLObjectType) and not type.name.startswith("__"):
            for field in type.fields.values():
                _hide_null_defaults(field.args.values())
                field.resolve = direct.resolver(field)
                if isinstance(get_nullable_type(field.type), GraphQLList):
                    field.resolve = _metered(field.resolve)
    return built


schema = _build()
