"""Whether a field's values keep to its constraints."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date, datetime, time

import re2

from kgrec.model.errors import InvalidInput
from kgrec.model.records import Field, FieldValue, Template
from kgrec.text.patterns import is_pattern
from kgrec.text.placeholders import filled_key

_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_INTEGER = re.compile(r"[+-]?[0-9]+")


def _iso(parse: Callable[[str], object], shape: str) -> Callable[[str], bool]:
    def matches(text: str) -> bool:
        try:
            # A year or a month alone is a date of coarser granularity.
            parse({4: f"{text}-01-01", 7: f"{text}-01"}.get(len(text), text) if ":" not in text else text)
        except ValueError:
            return False
        return bool(re.match(shape, text))

    return matches


_DATE = r"\d{4}(-\d\d(-\d\d.*)?)?$"
_TYPES: dict[str, tuple[str, Callable[[str], object]]] = {
    **dict.fromkeys(("decimal", "double", "float"), ("a number", _NUMBER.fullmatch)),
    **dict.fromkeys(("integer", "int", "long", "short", "byte"), ("a whole number", _INTEGER.fullmatch)),
    "boolean": ("true or false", lambda text: text.lower() in ("true", "false", "1", "0")),
    "date": ("a date such as 2024-03-11", _iso(date.fromisoformat, _DATE)),
    "dateTime": ("a date and time such as 2024-03-11T14:30", _iso(datetime.fromisoformat, _DATE)),
    "time": ("a time such as 14:30", _iso(time.fromisoformat, r"\d\d(:|$)")),
    "anyURI": ("an address such as https://example.org", re.compile(r"[A-Za-z][\w+.-]*:\S+").fullmatch),
}


def check_limits(field: Field) -> None:
    """A slip here would otherwise show only as a refusal of every record."""
    limits = field.constraints
    for low, high in ((limits.minimum, limits.maximum), (limits.min_length, limits.max_length)):
        if not (-math.inf if low is None else low) <= (math.inf if high is None else high):
            raise InvalidInput(f"No value of {field.name!r} could lie between its limits, {low} and {high}.")
    if limits.pattern and not is_pattern(limits.pattern):
        raise InvalidInput(f"The pattern of {field.name!r} is not in RE2's syntax.")


def unchecked(template: Template) -> list[str]:
    """A warning for each datatype that is not known."""
    known = ["string", *_TYPES]
    return [
        f"Values of {field.name!r} will not be checked as {datatype!r}. The known types are {', '.join(known)}."
        for field in template.fields
        if (datatype := field.constraints.datatype) and datatype not in known
    ]


def check(field: Field, values: Sequence[FieldValue]) -> None:
    """Raises InvalidInput unless these, all of a record's values of the field, are allowed.

    A placeholder such as `not collected` is an answer to a required field, and fits any type.
    """
    limits = field.constraints
    if limits.required and not any(value.term or value.value.strip() for value in values):
        raise InvalidInput(f"The field {field.name!r} is required.")
    if len(values) > 1 and not field.multiple:
        raise InvalidInput(f"The field {field.name!r} takes one value, not {len(values):,}.")
    if limits.max_count is not None and values:
        # The limit holds within each repeat of the enclosing element.
        count = max(Counter(value.position[:-1] for value in values).values())
        if count > limits.max_count:
            raise InvalidInput(
                f"The field {field.name!r} takes at most {limits.max_count:,} values, not {count:,}."
            )
    for value in values:
        text = value.value.strip()
        if (need := _unmet(field, text)) and filled_key(text) is not None:
            raise InvalidInput(f"The field {field.name!r} must be {need}, not {text[:200]!r}.")


def _unmet(field: Field, text: str) -> str | None:
    limits = field.constraints
    if limits.datatype in _TYPES:
        description, matches = _TYPES[limits.datatype]
        if not matches(text):
            return description
    if limits.minimum is not None or limits.maximum is not None:
        if not _NUMBER.fullmatch(text):
            return "a number"
        if limits.minimum is not None and float(text) < limits.minimum:
            return f"at least {limits.minimum:.15g}"
        if limits.maximum is not None and float(text) > limits.maximum:
            return f"at most {limits.maximum:.15g}"
    if limits.min_length is not None and len(text) < limits.min_length:
        return f"at least {limits.min_length:,} characters long"
    if limits.max_length is not None and len(text) > limits.max_length:
        return f"at most {limits.max_length:,} characters long"
    if limits.pattern and not _has_match(field, limits.pattern, text):
        return f"text that matches {limits.pattern}"
    return None


def _has_match(field: Field, pattern: str, text: str) -> bool:
    """RE2 takes linear time, so no template's pattern can stall a write."""
    try:
        return bool(re2.search(pattern, text.encode(errors="replace").decode()))
    except re2.error:
        raise InvalidInput(f"The field {field.name!r} has a pattern that is not in RE2's syntax.") from None
