"""Reading, saving and deleting records one at a time."""

import heapq
import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from kgrec.model.errors import Conflict, InvalidInput, NotFound
from kgrec.model.limits import MAX_LIST, at_most, check_limit
from kgrec.model.records import FieldValue, Record, RecordChange, Values, field_values
from kgrec.model.terms import IS_A_OR_PART_OF, Relation
from kgrec.records.bindings import permits
from kgrec.records.context import is_blank, resolve
from kgrec.records.edit import Edit
from kgrec.records.links import Linker
from kgrec.records.rdf import RecordTriples
from kgrec.records.table import Table
from kgrec.records.tables import Tables
from kgrec.store.journal import Change, Journal, Kind
from kgrec.store.sparql import insert
from kgrec.terms.index import TermIndex


@dataclass(frozen=True)
class RecordPage:
    records: list[Record]
    total: int
    has_more: bool


@dataclass(frozen=True)
class TermUsage:
    template: str
    field: str
    record_count: int


class Records:
    def __init__(self, journal: Journal, tables: Tables, linker: Callable[[], Linker]) -> None:
        self._journal = journal
        self._tables = tables
        self._linker = linker

    def count(self, template: str) -> int:
        table = self._tables.get(template)
        with table.lock:
            return table.size

    def get(self, template: str, id: str) -> Record | None:
        table = self._tables.get(template)
        with table.lock:
            return self._record(table, table.rows[id]) if id in table.rows else None

    def page(
        self,
        template: str,
        where: Sequence[FieldValue] = (),
        study: str | None = None,
        relations: Sequence[Relation] = IS_A_OR_PART_OF,
        first: int = 50,
        after: str | None = None,
    ) -> RecordPage:
        """Records in the order of their IDs, from the one past `after`, that meet every condition.

        A text matches the values that count as it; a term matches itself and what lies below it.
        """
        check_limit(first)
        at_most(MAX_LIST, len(where), "conditions")
        table, linker = self._tables.get(template), self._linker()
        with table.lock:
            mask = table.live()
            if study is not None:
                mask &= np.array(table.studies) == table.study_numbers.get(study, -2)
            for condition in dict.fromkeys(where):
                mask &= table.holding(_matching(table, linker, condition, relations))
            ids = [table.ids[row] for row in np.flatnonzero(mask).tolist()]
            chosen = heapq.nsmallest(first + 1, ids if after is None else (id for id in ids if id > after))
            return RecordPage(
                [self._record(table, table.rows[id]) for id in chosen[:first]], len(ids), len(chosen) > first
            )

    def usage(self, term: str, relations: Sequence[Relation] = IS_A_OR_PART_OF) -> list[TermUsage]:
        """The fields that hold a term or what lies below it, the most used first."""
        terms, found = self._linker().terms, []
        pools = {terms.current(term), *_below(terms, term, relations)}
        for name in self._tables.names():
            table, by_field = self._tables.get(name), defaultdict(list)
            with table.lock:
                for number, value in enumerate(table.values):
                    if value.pool in pools and table.uses[number]:
                        by_field[value.field].append(number)
                found += [TermUsage(name, f, int(table.holding(n).sum())) for f, n in by_field.items()]
        return sorted(found, key=lambda usage: (-usage.record_count, usage.template, usage.field))

    def save(
        self,
        template: str,
        values: Values,
        id: str | None = None,
        study: str | None = None,
        unchanged_since: int | None = None,
    ) -> RecordChange:
        """Create a record, or replace the one with this ID unless it has changed since that revision."""
        id = uuid.uuid4().hex if id is None else str(id)
        self._journal.claim()
        with self._tables.writing[self._tables.get(template).template.name], self._journal.lock:
            before = self.get(template, id)
            if unchanged_since is not None:
                self._check_unchanged(template, id, before, unchanged_since)
            filled = [value for value in field_values(values) if not is_blank(value)]
            stored = self._stored_as(template, id, filled)
            self._check_terms(template, [value for value in filled if value not in stored])
            edit = self._edit(template)
            edit.put(id, study or None, [stored.get(value, value) for value in filled])
            if edit.draft.size:
                self._commit(edit, id)
            return RecordChange(self._journal.revision, self.get(template, id))

    def delete(self, template: str, id: str) -> RecordChange:
        """Deleting a record that isn't there changes nothing, and returns no record."""
        self._journal.claim()
        with self._tables.writing[self._tables.get(template).template.name], self._journal.lock:
            if record := self.get(template, id):
                edit = self._edit(template)
                edit.delete(id)
                self._commit(edit, id)
            return RecordChange(self._journal.revision, record)

    def _check_unchanged(self, template: str, id: str, record: Record | None, revision: int) -> None:
        if record and record.revision > revision:
            raise Conflict(f"The record {id!r} was changed at revision {record.revision}, after {revision}.")
        if not record:
            graph = self._journal.iris.template(template)
            if revision and not self._journal.remembers(revision, graph):
                raise Conflict(
                    f"There is no record {id!r}, and it may have been deleted since revision {revision}."
                )
            later = self._journal.since(revision, graph)
            if any(change.kind is Kind.ITEM and change.item == id for change in later):
                raise Conflict(f"The record {id!r} has been deleted since revision {revision}.")

    def _stored_as(
        self, template: str, id: str, values: Sequence[FieldValue]
    ) -> dict[FieldValue, FieldValue]:
        """The values that come back as they were read, each as it was first given: a link stays a link."""
        table, terms = self._tables.get(template), self._linker().terms
        with table.lock:
            held = [value for value, _ in table.placed(table.rows[id])] if id in table.rows else []
        read = {
            (value.field, text, iri): value
            for value in held
            if (term := value.term or value.given)
            for iri in (terms.cite(term).iri, term)
            for text in (value.text, value.text or terms.label(term))
        }
        return {
            value: value._replace(value=same.text, term=same.given)
            for value in values
            if value.term and (same := read.get((value.field, value.value, terms.iri(value.term))))
        }

    def _check_terms(self, template: str, values: Sequence[FieldValue]) -> None:
        """A file may cite terms that aren't loaded, but in a form's bound field one is a mistake."""
        terms, definition = self._linker().terms, self._tables.get(template).template
        for name, _, id, _ in values:
            if id and not terms.get(id) and not permits(terms, definition.field(name).binding, terms.iri(id)):
                raise NotFound(f"The field {name!r} is bound, and no loaded ontology has the term {id!r}.")

    def _edit(self, template: str) -> Edit:
        writer = RecordTriples(self._journal.iris, template)
        return Edit(self._tables.get(template), self._linker(), writer, self._journal.revision + 1)

    def _commit(self, edit: Edit, id: str) -> None:
        graph = self._journal.iris.template(edit.draft.template.name)
        self._journal.commit(
            [edit.deletions(), insert(graph, edit.triples())], [Change(graph, Kind.ITEM, id)]
        )

    def _record(self, table: Table, row: int) -> Record:
        name, id = table.template.name, table.ids[row]
        values = [
            FieldValue(v.field, v.text, v.term or v.given, position) for v, position in table.placed(row)
        ]
        order = {field.name: place for place, field in enumerate(table.template.fields)}
        values.sort(key=lambda value: (order[value.field], value.position))
        return Record(
            name,
            id,
            self._journal.iris.record(name, id),
            table.revisions[row],
            table.study(row),
            tuple(values),
        )


def _below(terms: TermIndex, term: str, relations: Sequence[Relation]) -> list[str]:
    """The IRIs of a loaded term and of all below it."""
    if (number := terms.number(terms.current(term))) is None:
        return []
    return [terms.iris[below] for below in (number, *terms.hierarchy.descendants([number], relations))]


def _matching(
    table: Table, linker: Linker, condition: FieldValue, relations: Sequence[Relation]
) -> list[int]:
    wanted, terms = resolve(table, linker, condition), linker.terms
    if is_blank(condition):
        raise InvalidInput(f"The condition on {condition.field!r} needs a value or a term.")
    pools = {wanted.pool} - {None}
    if condition.term:
        pools.update(_below(terms, condition.term, relations))
    return [
        number
        for number, value in enumerate(table.values)
        if value.field == wanted.field
        and (value.pool in pools or (value.text and value.text == condition.value))
    ]
