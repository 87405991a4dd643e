"""Templates and records."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from kgrec.model.arguments import keep_as_tuples
from kgrec.model.errors import InvalidInput, NotFound


class Option(NamedTuple):
    """One entry of a field's list of values: a text, and the term that it stands for if any."""

    value: str
    term: str | None = None


@dataclass(frozen=True, slots=True)
class Binding:
    """What a field may hold: a term of any of the ontologies or branches, or one of the options."""

    ontologies: tuple[str, ...] = ()
    under: tuple[str, ...] = ()
    options: tuple[Option, ...] = ()

    def __post_init__(self) -> None:
        keep_as_tuples(self, "ontologies", "under", "options")

    def __bool__(self) -> bool:
        return bool(self.ontologies or self.under or self.options)


@dataclass(frozen=True, slots=True)
class Constraints:
    """Limits on a field's values. `datatype` is the local name of an XML Schema type, such as `decimal`."""

    required: bool = False
    datatype: str | None = None
    minimum: float | None = None
    maximum: float | None = None
    min_length: int | None = None
    max_length: int | None = None
    max_count: int | None = None
    pattern: str | None = None  # In RE2 syntax. A value must contain a match.


@dataclass(frozen=True, slots=True)
class Field:
    """`separator` splits a table's cell into several values; `recommended` turns recommendations on.

    An `inferred` field was only found in a file, so a later file may show that it is `multiple`.
    """

    name: str
    binding: Binding = Binding()
    constraints: Constraints = Constraints()
    multiple: bool = False
    separator: str | None = None
    recommended: bool = True
    inferred: bool = False


@dataclass(frozen=True, slots=True)
class Template:
    """It remembers the columns that first gave its records' IDs and studies, for later files."""

    name: str
    fields: tuple[Field, ...] = ()
    id_column: str | None = None
    study_column: str | None = None

    def field(self, name: str) -> Field:
        for field in self.fields:
            if field.name == name:
                return field
        raise NotFound.among("field", name, (field.name for field in self.fields))


class FieldValue(NamedTuple):
    """A value as it was typed, a term's ID, or both.

    `position` counts from 0 within each repeat that encloses the value, outermost first. Values of one
    repeated element are paired by it.
    """

    field: str
    value: str = ""
    term: str | None = None
    position: tuple[int, ...] = ()


Values = Iterable[FieldValue] | Mapping[str, str]


def field_values(values: Values) -> list[FieldValue]:
    """
    >>> field_values({"tissue": "liver"})
    [FieldValue(field='tissue', value='liver', term=None, position=())]
    """
    listed = [FieldValue(*item) for item in values.items()] if isinstance(values, Mapping) else list(values)
    if bad := [each for each in listed if not isinstance(each.value, str)]:
        raise InvalidInput(f"A value is text, and {bad[0].value!r} in {bad[0].field!r} is not.")
    return listed


class Row(NamedTuple):
    """A record as a file gives it, with the line that it starts on."""

    id: str | None
    study: str | None
    values: tuple[FieldValue, ...]
    line: int | None = None


@dataclass(frozen=True, slots=True)
class Record:
    """A stored record. The `term` of each value is the IRI that the value is linked to."""

    template: str
    id: str
    iri: str
    revision: int
    study: str | None
    values: tuple[FieldValue, ...]


@dataclass(frozen=True, slots=True)
class RecordChange:
    """The store's revision after a write, and the record as it was saved or, if deleted, as it last was."""

    revision: int
    record: Record | None
