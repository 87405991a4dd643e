"""A planned change to a template's records: checked, linked, and turned into what the store must do."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from kgrec.model import ntriples as nt
from kgrec.model.errors import InvalidInput, NotFound
from kgrec.model.limits import MAX_SHORT_TEXT, MAX_VALUE, MAX_VALUES, at_most
from kgrec.model.records import Constraints, Field, FieldValue
from kgrec.records import constraints
from kgrec.records.bindings import is_unlisted, permits
from kgrec.records.links import Linker
from kgrec.records.rdf import RecordTriples
from kgrec.records.table import Position, Table, Value
from kgrec.store.sparql import delete_subjects


class Edit:
    """Collects the records that differ from the stored ones in `draft`. `stored` is only read."""

    def __init__(self, stored: Table, linker: Linker, writer: RecordTriples, revision: int) -> None:
        self.draft = Table(stored.template, revision)
        self._stored = stored
        self._linker = linker
        self._writer = writer
        self._fields = {field.name: field for field in stored.template.fields}
        self._constrained = [field for field in self._fields.values() if field.constraints != Constraints()]
        self._numbers: dict[FieldValue, int] = {}
        self._refused: dict[int, InvalidInput] = {}
        self._replaced: list[int] = []

    def put(
        self, id: str, study: str | None, values: Sequence[FieldValue], only: Collection[str] | None = None
    ) -> None:
        """Create or replace a record. With `only`, its other fields stay, as does its study if none is given."""
        _check_identifier("a record's ID", id)
        if study is not None and study not in self.draft.study_numbers:
            _check_identifier("a study's ID", study)
        at_most(MAX_VALUES, len(values), "values in one record")
        row = self._stored.rows.get(id)
        repeats = len({value.field for value in values}) < len(values)
        if repeats:
            values = list(_in_position(values))
        cells = [self._numbers[value] if value in self._numbers else self._number(value) for value in values]
        positions = [value.position for value in values]
        if self._refused:
            self._check_kept(cells, row)
        if row is not None:
            before = set(self._stored.placed(row))
            if only is not None:
                kept = sorted((each for each in before if each[0].field not in only), key=_order)
                cells += [self.draft.number(value) for value, _ in kept]
                positions += [position for _, position in kept]
                study = self._stored.study(row) if study is None else study
            after = {(self.draft.values[n], position) for n, position in zip(cells, positions, strict=True)}
            if (after, study) == (before, self._stored.study(row)):
                return
            self._replaced.append(row)
        if repeats or self._constrained:
            self._check([self.draft.values[number] for number in cells], positions)
        self.draft.put(id, study, cells, positions, self.draft.revision)

    def delete(self, id: str) -> None:
        self._replaced.append(self._stored.rows[id])

    @property
    def replaced(self) -> int:
        return len(self._replaced)

    def deletions(self) -> str:
        """Removes the records that are replaced or deleted, and the values that nothing will have."""
        stored = self._stored
        released = Counter(number for row in self._replaced for number in stored.row(row))
        unused = (stored.values[number] for number, count in released.items() if count == stored.uses[number])
        nodes = [self._writer.node(value) for value in unused if not self.draft.used(value.cell)]
        records = [subject for row in self._replaced for subject in self._writer.subjects(stored, row)]
        return delete_subjects(self._writer.graph, records + nodes)

    def triples(self) -> Iterator[str]:
        return self._writer.table(self.draft, self._stored)

    def _number(self, given: FieldValue) -> int:
        field = self._fields.get(given.field) or self._stored.template.field(given.field)
        at_most(MAX_VALUE, len(given.value), f"characters in a value of {field.name!r}")
        if not given.value.isascii():
            nt.text(given.value)
        if given.position and (min(given.position) < 0 or max(given.position) >= MAX_VALUES):
            raise InvalidInput(f"A position in {field.name!r} must be from 0 to {MAX_VALUES - 1}.")
        term = given.term and self._linker.terms.iri(given.term)
        value = self._stored.used((field.name, given.value, term or None))
        value = value or self._linker.value(self._stored.template.name, field, given.value, term or None)
        number = self._numbers[given] = self.draft.number(value)
        if field.binding:
            self._check_binding(field, value, number)
        return number

    def _check_binding(self, field: Field, value: Value, number: int) -> None:
        terms = self._linker.terms
        term = terms.get(value.given) if value.given else None
        if term and term.label and not term.obsolete and not permits(terms, field.binding, term.iri):
            cause = f"The field {field.name!r} is bound, and not to {term.id} ({term.label})."
            self._refused[number] = InvalidInput(cause)
        elif is_unlisted(terms, field.binding, value):
            choices = (option.value for option in field.binding.options)
            hint = NotFound.among("option", value.text or value.given or "", choices)
            self._refused[number] = InvalidInput(f"The field {field.name!r} has a list of values. {hint}")

    def _check_kept(self, cells: list[int], row: int | None) -> None:
        """A record may keep a value that it had before its binding or the ontologies changed."""
        had = () if row is None else [value for value, _ in self._stored.placed(row)]
        for number in cells:
            if number in self._refused and self.draft.values[number] not in had:
                raise self._refused[number]

    def _check(self, values: list[Value], positions: list[Position]) -> None:
        by_field: dict[str, list[FieldValue]] = {field.name: [] for field in self._constrained}
        for value, position in zip(values, positions, strict=True):
            by_field.setdefault(value.field, []).append(FieldValue(*value.cell, position))
        for name, found in by_field.items():
            constraints.check(self._fields[name], found)


def _check_identifier(what: str, id: str) -> None:
    if not id or id.isspace():
        raise InvalidInput(f"Nothing but spaces was given as {what}.")
    at_most(MAX_SHORT_TEXT, len(id), f"characters in {what}")
    if not id.isascii():
        nt.text(id)


def _order(placed: tuple[Value, Position]) -> tuple[str, Position]:
    return placed[0].field, placed[1]


def _in_position(values: Sequence[FieldValue]) -> Iterator[FieldValue]:
    """Triples have no order, so the values of a repeated field are numbered if they aren't yet."""
    for name, group in groupby(sorted(values, key=lambda value: value.field), lambda value: value.field):
        repeated = list(group)
        positions = {value.position for value in repeated}
        if len(repeated) > 1 and positions == {()}:
            yield from (value._replace(position=(place,)) for place, value in enumerate(repeated))
        elif len(repeated) == 1 or (len(positions) == len(repeated) and () not in positions):
            yield from repeated
        else:
            raise InvalidInput(f"The values of {name!r} need a different position each, or none at all.")
