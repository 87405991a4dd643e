"""CEDAR's template instances."""

import re
from collections.abc import Iterator
from typing import Any

from kgrec.model.records import FieldValue

_METADATA = ("@", "schema:", "pav:", "oslc:", "rdfs:", "skos:", "bibo:", "_annotations")
# An `@id` without a label is a link field's address, unless it has the look of a term.
_TERM = re.compile(r"[/#][A-Za-z]+_[A-Z]?[0-9]+$|\.owl#|purl\.bioontology\.org/ontology/")


def is_schema(node: dict[str, Any]) -> bool:
    """Whether this is a template, or an element or field of one."""
    return "metadatacenter.org/core/" in str(node.get("@type"))


def is_instance(node: dict[str, Any]) -> bool:
    return "schema:isBasedOn" in node or "@context" in node


def instance_id(instance: dict[str, Any]) -> str | None:
    return text(instance.get("@id")) or None


def text(scalar: Any) -> str:
    return "" if scalar is None else str(scalar).lower() if isinstance(scalar, bool) else str(scalar)


def values(element: dict[str, Any], prefix: str = "", position: tuple[int, ...] = ()) -> Iterator[FieldValue]:
    """The values under dotted paths.

    An attribute-value field lists names, whose values stand beside it in the element. It is read as a
    repeated element with the fields `name` and `value`.
    """
    children = {key: child for key, child in element.items() if not key.startswith(_METADATA)}
    listings = {key: child for key, child in children.items() if _lists_attributes(child, children)}
    attributes = {name for names in listings.values() for name in names}
    for key, child in children.items():
        if key in listings:
            for at, name in enumerate(child):
                yield FieldValue(f"{prefix}{key}.name", name, None, (*position, at))
                yield from _node(children[name], f"{prefix}{key}.value", (*position, at))
        elif key not in attributes:
            yield from _node(child, prefix + key, position)


def _lists_attributes(node: Any, siblings: dict[str, Any]) -> bool:
    return isinstance(node, list) and all(
        isinstance(name, str) and isinstance(siblings.get(name), dict) for name in node
    )


def _node(node: Any, path: str, position: tuple[int, ...]) -> Iterator[FieldValue]:
    if isinstance(node, list):
        for at, item in enumerate(node):
            yield from _node(item, path, (*position, at))
    elif not isinstance(node, dict):
        yield FieldValue(path, text(node), None, position)
    elif "@context" in node or not all(key.startswith(_METADATA) for key in node):
        yield from values(node, f"{path}.", position)
    elif isinstance(node.get("@value"), list):
        yield from _node(node["@value"], path, position)
    elif label := text(node.get("rdfs:label") or node.get("skos:prefLabel")):
        yield FieldValue(path, text(node.get("@value")) or label, text(node.get("@id")) or None, position)
    elif "@value" not in node and _TERM.search(text(node.get("@id"))):
        yield FieldValue(path, "", text(node["@id"]), position)
    else:
        yield FieldValue(path, text(node.get("@value")) or text(node.get("@id")), None, position)
