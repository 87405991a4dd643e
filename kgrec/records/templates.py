"""Defining templates, binding their fields, and keeping stored links in step with both."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np

from kgrec.model import ntriples as nt
from kgrec.model.errors import Conflict, InvalidInput, NotFound
from kgrec.model.identifiers import check_name
from kgrec.model.limits import MAX_FIELDS, MAX_SHORT_TEXT, at_most
from kgrec.model.records import Binding, Field, Option, Template
from kgrec.records import constraints
from kgrec.records.bindings import allowed, is_unlisted, offers_terms
from kgrec.records.links import Linker
from kgrec.records.rdf import RecordTriples
from kgrec.records.table import Table, Value
from kgrec.records.tables import Tables
from kgrec.records.template_rdf import redefining
from kgrec.store.journal import Change, Journal, Kind, new_token
from kgrec.terms.index import TermIndex
from kgrec.terms.ontologies import Consequences

_RECORDS_NAMED = 20


@dataclass(frozen=True)
class TemplateChange:
    """`linked` gives, for each bound field, how many of its filled cells have a term, and how many there are."""

    revision: int
    template: Template
    linked: dict[str, tuple[int, int]]
    warnings: list[str]


class Templates:
    def __init__(self, journal: Journal, tables: Tables, linker: Callable[[], Linker]) -> None:
        self._journal = journal
        self._tables = tables
        self._linker = linker

    def get(self, name: str) -> Template:
        return self._tables.get(name).template

    def all(self) -> list[Template]:
        return [self.get(name) for name in self._tables.names()]

    def save(self, template: Template) -> TemplateChange:
        """Create a template or replace its definition. Its records stay, so a field with values must too."""
        with self._journal.slow(), self._tables.writing[template.name], self._journal.lock:
            linker, iris = self._linker(), self._journal.iris
            template = checked(template, linker.terms)
            graph = iris.template(template.name)
            if (table := self._tables.find(template.name)) is not None:
                template = replace(
                    template,
                    id_column=template.id_column or table.template.id_column,
                    study_column=template.study_column or table.template.study_column,
                )
            if table is None:
                self._journal.commit(
                    redefining(iris, None, template), [Change(graph, Kind.EDITION, new_token())]
                )
            elif table.template != template:
                dropped = {f.name for f in table.template.fields} - {f.name for f in template.fields}
                if lost := next((value.field for value in in_use(table, dropped)), None):
                    raise Conflict(f"Records have values in {lost!r}, so the template must keep that field.")
                also = self._relinking(
                    table, relinked(table, template, linker, rebound(table.template, template))
                )
                self._journal.commit(
                    [*redefining(iris, table.template, template), *also.operations],
                    also.changes or [Change(graph, Kind.FIELD)],
                )
            table = self._tables.get(template.name)
            warnings = (
                unloaded(template, linker.terms)
                + _unlisted(table, linker.terms)
                + constraints.unchecked(template)
            )
            return TemplateChange(self._journal.revision, template, linked(table), warnings)

    def load(self, file: str | PathLike[str], name: str | None = None) -> TemplateChange:
        """Save the CEDAR template in a file."""
        from kgrec.formats.cedar import read_template

        template, warnings = read_template(Path(file))
        change = self.save(replace(template, name=name or template.name))
        return replace(change, warnings=warnings + change.warnings)

    def bind(self, name: str, bindings: Mapping[str, Binding]) -> TemplateChange:
        """Replace the bindings of some fields. An empty binding frees a field."""
        with self._journal.slow():
            return self.save(with_settings(self.get(name), "binding", bindings))

    def remove(self, name: str) -> int:
        """Remove a template with all its records."""
        with self._journal.slow(), self._tables.writing[name]:
            if name not in self._tables.names():
                raise NotFound.among("template", name, self._tables.names())
            return self._journal.remove(self._journal.iris.template(name))

    def relinking(self, linker: Linker) -> Consequences:
        """What must be written for every stored value to be linked as this linker would link it."""
        total = Consequences()
        for table in map(self._tables.get, self._tables.names()):
            fields = {field.name for field in table.template.fields if field.binding}
            values = relinked(
                table, table.template, linker, fields | {v.field for v in table.values if v.given}
            )
            also = self._relinking(table, values)
            total.operations += also.operations
            total.changes += also.changes
            total.warnings += _moves(table, values, linker.terms)
        return total

    def _relinking(self, table: Table, values: list[Value]) -> Consequences:
        writer = RecordTriples(self._journal.iris, table.template.name)
        changes = [
            Change(writer.graph, Kind.FIELD, field) for field in sorted({value.field for value in values})
        ]
        return Consequences(list(writer.relinking(values)), changes)


def checked(template: Template, terms: TermIndex) -> Template:
    """The template as it is stored, with IRIs for term IDs."""
    check_name("a template", template.name)
    at_most(MAX_FIELDS, len(template.fields), "fields in one template")
    for name, count in Counter(field.name for field in template.fields).items():
        at_most(MAX_SHORT_TEXT, len(name), "characters in a field's name")
        written = nt.text(name)
        if count > 1 or not name.strip():
            raise InvalidInput(f"Each field needs a name of its own, and {written} is not one.")

    def stored(field: Field) -> Field:
        constraints.check_limits(field)
        binding = Binding(
            tuple(
                sorted(
                    {
                        terms.ontology_name(check_name("an ontology", name))
                        for name in field.binding.ontologies
                    }
                )
            ),
            tuple(sorted(set(map(terms.iri, field.binding.under)))),
            tuple(dict.fromkeys(_option(option, terms) for option in field.binding.options)),
        )
        separator = field.separator or None
        return replace(
            field, binding=binding, separator=separator, multiple=field.multiple or bool(separator)
        )

    return replace(template, fields=tuple(map(stored, template.fields)))


def with_settings(template: Template, setting: str, by_field: Mapping[str, object]) -> Template:
    for name in by_field:
        template.field(name)
    fields = (replace(f, **{setting: by_field[f.name]}) if f.name in by_field else f for f in template.fields)  # type: ignore[arg-type]
    return replace(template, fields=tuple(fields))


def rebound(old: Template, new: Template) -> set[str]:
    before = {field.name: field.binding for field in old.fields}
    return {field.name for field in new.fields if before.get(field.name, field.binding) != field.binding}


def in_use(table: Table, fields: Collection[str]) -> Iterator[Value]:
    if fields:
        yield from (v for v, uses in zip(table.values, table.uses, strict=True) if uses and v.field in fields)


def relinked(table: Table, template: Template, linker: Linker, fields: Collection[str]) -> list[Value]:
    """The values of some fields whose links would change."""
    defined = {field.name: field for field in template.fields}
    pairs = ((old, linker.relinked(template.name, defined[old.field], old)) for old in in_use(table, fields))
    return [new for old, new in pairs if new != old]


def linked(table: Table) -> dict[str, tuple[int, int]]:
    counts = {field.name: [0, 0] for field in table.template.fields if offers_terms(field.binding)}
    for value, uses in zip(table.values, table.uses, strict=True):
        if value.field in counts and value.pool:
            counts[value.field][0] += uses * bool(value.term)
            counts[value.field][1] += uses
    return {name: (with_term, filled) for name, (with_term, filled) in counts.items()}


def unloaded(template: Template, terms: TermIndex) -> list[str]:
    """Warnings about bindings to what isn't loaded, which is allowed but may be a slip."""
    warnings = []
    for field in template.fields:
        for name in allowed(terms, field.binding).missing:
            if name in field.binding.ontologies:
                cause = str(NotFound.among("ontology", name, terms.ontologies))
            else:
                cause = f"No loaded ontology has the term {terms.cite(name).id}."
            warnings.append(f"{cause} Values of {field.name!r} will be linked to it once it is loaded.")
    return warnings


def _unlisted(table: Table, terms: TermIndex) -> list[str]:
    lists = {field.name: field.binding for field in table.template.fields if field.binding.options}
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for value in in_use(table, lists):
        if is_unlisted(terms, lists[value.field], value):
            found[value.field][value.text] += table.uses[table.numbers[value.cell]]
    return [
        f"Stored values of {name!r} that are not on its list: {texts.total():,}, "
        f"such as {texts.most_common(1)[0][0]!r}. They stay in their records, and are not suggested."
        for name, texts in found.items()
    ]


def _option(option: Option, terms: TermIndex) -> Option:
    if option.term:
        term = terms.cite(option.term)
        return Option(option.value or term.label or term.id, term.iri)
    if not option.value.strip():
        raise InvalidInput("An option needs a text or a term.")
    return Option(option.value)


def _moves(table: Table, values: Iterable[Value], terms: TermIndex) -> list[str]:
    """Says which records had a term that they have now lost, or that has become another."""
    moved: dict[tuple[str, str | None], list[int]] = {}
    for new in values:
        number = table.numbers[new.cell]
        if (old := table.values[number].term) and old != new.term:
            moved.setdefault((old, new.term), []).append(number)
    reports = []
    for (old, term), numbers in moved.items():
        ids = sorted(table.ids[row] for row in np.flatnonzero(table.holding(numbers)))
        fate = f"now count under {terms.cite(term).id}" if term else "are no longer linked"
        named = ", ".join(ids[:_RECORDS_NAMED]) + ", …" * (len(ids) > _RECORDS_NAMED)
        was = terms.prefixes.compress(old)
        reports.append(
            f"Values linked to {was} {fate}, in {len(ids):,} of {table.template.name}'s records: {named}"
        )
    return reports
