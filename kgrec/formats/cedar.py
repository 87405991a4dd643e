"""CEDAR's templates."""

import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kgrec.formats.records import jsonl
from kgrec.formats.records.cedar import is_instance, is_schema
from kgrec.formats.records.file import tidy
from kgrec.formats.records.options import ReadOptions
from kgrec.formats.records.source import Source
from kgrec.model.limits import MAX_FIELDS
from kgrec.model.records import Binding, Constraints, Field, Option, Template
from kgrec.text.patterns import is_pattern

Node = dict[str, Any]
_DATATYPES = {"numeric": "decimal", "link": "anyURI", "date": "date", "boolean": "boolean"}


@dataclass(frozen=True)
class _Place:
    """Where a field stands: whether an element around it repeats, or may be left out."""

    path: str = ""
    repeated: bool = False
    optional: bool = False


def read_template(path: Path) -> tuple[Template, list[str]]:
    """The template, and warnings about whatever in it kgrec does not enforce."""
    with ExitStack() as stack:
        source = Source(path, ReadOptions(), stack)
        if source.is_zip or not source.start.lstrip().startswith(("{", "[")):
            cause = "this is not a CEDAR template, which is JSON. A table's header makes its own template"
            raise source.error(None, f"{cause} in `kgrec load records`.")
        documents = [document for _, document in jsonl.documents(source)]
    root = documents[0] if len(documents) == 1 and isinstance(documents[0], dict) else {}
    if not is_schema(root) and is_instance(root) and "properties" not in root:
        raise source.error(None, "this is a CEDAR instance. Load it with `kgrec load records`.")
    if not (is_schema(root) or "_ui" in root) or "properties" not in root:
        raise source.error(None, "this is not a CEDAR template, which is one JSON object with 'properties'.")
    try:
        fields = _with_switches(source, list(_fields(source, root, _Place())))
        title = root.get("schema:name") or root.get("_ui", {}).get("title") or ""
        name = _slug(title) or _slug(source.name.stem) or "cedar"
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"a part of the template does not have CEDAR's shape ({type(error).__name__}: {error})."
        raise source.error(None, cause) from None
    if not 0 < len(fields) <= MAX_FIELDS:
        raise source.error(None, f"it has {len(fields):,} fields, and a template has 1 to {MAX_FIELDS:,}.")
    seen: set[str] = set()
    for field in fields:
        if field.name.casefold() in seen:
            raise source.error(None, f"two fields have the path {field.name!r}. Rename one.")
        seen.add(field.name.casefold())
    return Template(name, fields), source.warnings


def _slug(title: str) -> str:
    """
    >>> _slug("NCBI BioSample - Human Package 1.0")
    'ncbi-biosample-human-package-1.0'
    """
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9_.]+", "-", plain).strip("-_.")[:100]


def _with_switches(source: Source, found: list[tuple[Field, bool | None]]) -> tuple[Field, ...]:
    """An author who turned recommendations on for some fields chose those. Otherwise all have them."""
    default = not any(switch for _, switch in found)
    fields = tuple(
        replace(field, recommended=default if switch is None else switch) for field, switch in found
    )
    if off := [field.name for field in fields if not field.recommended]:
        source.warn(None, f"the template leaves recommendations off for {', '.join(off)}.")
    return fields


def _fields(source: Source, element: Node, parent: _Place) -> Iterator[tuple[Field, bool | None]]:
    """Each field under the element, with its recommendation switch if it has one."""
    properties = element["properties"]
    for key in dict.fromkeys([*element.get("_ui", {}).get("order", []), *properties]):
        slot = properties.get(key, {})
        repeats = slot.get("type") == "array"
        node = slot.get("items", {}) if repeats else slot
        kind = str(node.get("@type")).rpartition("/")[2]
        place = _Place(parent.path + key, parent.repeated or repeats, parent.optional)
        if repeats and kind.startswith("Template") and int(slot.get("minItems", 0)) > 1:
            source.warn(None, f"{place.path!r}: the minimum of {slot['minItems']} repeats is not enforced.")
        most = int(slot.get("maxItems") or 0) or None  # CEDAR writes 0 for no limit.
        if kind == "TemplateElement":
            if most:
                source.warn(None, f"{place.path!r}: the maximum of {most} repeats is not enforced.")
            optional = parent.optional or (repeats and not int(slot.get("minItems", 0)))
            yield from _fields(source, node, _Place(f"{place.path}.", place.repeated, optional))
        elif kind == "TemplateField":
            switch = node.get("_ui", {}).get("valueRecommendationEnabled")
            for field in _field(source, node, place, most):
                yield field, None if switch is None else bool(switch)


def _field(source: Source, node: Node, place: _Place, most: int | None) -> list[Field]:
    input_type = node.get("_ui", {}).get("inputType")
    if input_type == "attribute-value":
        limit = Constraints(max_count=most)
        return [
            Field(tidy(f"{place.path}.{part}"), constraints=limit, multiple=True)
            for part in ("name", "value")
        ]
    rules = node.get("_valueConstraints") or {}
    unenforced: list[str] = []
    binding = _binding(rules, unenforced)
    datatype = rules.get("numberType") or rules.get("temporalType") or _DATATYPES.get(input_type)
    if rules.get("requiredValue") and place.optional:
        unenforced.append("being required, since its element may be left out")
    if rules.get("decimalPlace") is not None:
        unenforced.append("the number of decimal places")
    constraints = Constraints(
        required=bool(rules.get("requiredValue")) and not place.optional,
        datatype=datatype and datatype.rpartition(":")[2],
        minimum=_number(rules.get("minValue")),
        maximum=_number(rules.get("maxValue")),
        min_length=int(rules.get("minLength") or 0) or None,
        max_length=int(rules.get("maxLength") or 0) or None,
        max_count=most,
        pattern=_pattern(rules.get("regex"), unenforced),
    )
    if unenforced:
        source.warn(None, f"{place.path!r}: not enforced: {'; '.join(unenforced)}.")
    multiple = place.repeated or input_type == "checkbox" or bool(rules.get("multipleChoice"))
    return [Field(tidy(place.path), binding, constraints, multiple)]


def _number(text: str | None) -> float | None:
    return float(text) if text not in (None, "") and math.isfinite(float(text)) else None


def _pattern(pattern: str | None, unenforced: list[str]) -> str | None:
    if pattern and not is_pattern(pattern):
        unenforced.append(f"the regular expression {pattern!r}, which is not in RE2's syntax")
        return None
    return pattern or None


def _binding(rules: Node, unenforced: list[str]) -> Binding:
    ontologies, branches, classes, literals, value_sets, actions = (
        rules.get(key) or []
        for key in ("ontologies", "branches", "classes", "literals", "valueSets", "actions")
    )
    if value_sets:
        # Enforcing the field's other sources alone would refuse the sets' own values.
        names = ", ".join(str(found.get("name") or found.get("uri")) for found in value_sets)
        unenforced.append(f"its terms, since the value sets {names} live in BioPortal")
        return Binding()
    deleted = {action.get("termUri") for action in actions if action.get("action") == "delete"}
    if deleted and (ontologies or branches):
        unenforced.append(f"the exclusion of {', '.join(sorted(deleted))}")
    if any(int(branch.get("maxDepth") or 0) for branch in branches):
        unenforced.append("the depth limit of a branch")
    options = [Option(str(literal["label"])) for literal in literals if literal["label"]]
    options += [
        Option(str(term.get("prefLabel") or term["label"]), term["uri"].strip())
        for term in classes
        if term["uri"] not in deleted
    ]
    return Binding(
        tuple(dict.fromkeys(ontology["acronym"].lower() for ontology in ontologies)),
        tuple(dict.fromkeys(branch["uri"].strip() for branch in branches)),
        tuple(dict.fromkeys(options)),
    )
