"""Records and their values as triples, and back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from kgrec.model import ntriples as nt
from kgrec.model.identifiers import Iris, last_segment
from kgrec.model.vocabulary import KGREC, PROV, RDF
from kgrec.records.table import Position, Table, Value
from kgrec.store.sparql import insert

Description = dict[str, str]
_LINK = (KGREC.countsAs, KGREC.term, PROV.wasAttributedTo, PROV.generatedAtTime)


class RecordTriples:
    """Writes one template's records and values, as N-Triples."""

    def __init__(self, iris: Iris, template: str) -> None:
        self.graph = iris.template(template)
        self._iris = iris
        self._template = template
        self._now = nt.literal(datetime.now(UTC))

    def node(self, value: Value) -> str:
        return f"<{self._iris.value(self._template, *value.cell)}>"

    def subjects(self, table: Table, row: int) -> list[str]:
        """All that a row alone is described by: the record, and its slots."""
        record = self._iris.record(self._template, table.ids[row])
        slots = sum(map(bool, table.positions.get(row, ())))
        return [f"<{record}>", *(f"<{record}#slot{slot}>" for slot in range(slots))]

    def table(self, table: Table, stored: Table) -> Iterator[str]:
        """The table's records, and those of its values that `stored` doesn't have."""
        nodes = [self.node(value) for value in table.values]
        cells = []
        for value, node, uses in zip(table.values, nodes, table.uses, strict=True):
            field = f"<{self._iris.field(self._template, value.field)}>"
            cells.append(f"{field} {node}")
            if uses and not stored.used(value.cell):
                yield f"{node} {RDF.value} {nt.text(value.text)} .\n{node} {KGREC.ofField} {field} .\n"
                if value.given:
                    yield f"{node} {KGREC.givenTerm} {nt.iri(value.given)} .\n"
                yield from self._link(node, value)
        studies = [f"{KGREC.study} <{self._iris.study(study)}>" for study in table.study_names]
        kind = f"{RDF.type} {KGREC.Record}", f"{KGREC.template} <{self.graph}>"
        for row in table.rows.values():
            record, *slots = self.subjects(table, row)
            said = [*kind, f"{KGREC.revision} {nt.literal(table.revisions[row])}"]
            if table.studies[row] >= 0:
                said.append(studies[table.studies[row]])
            said += [cells[number] for number in table.row(row)]
            yield f"{record} " + f" .\n{record} ".join(said) + " .\n"
            if slots:
                placed = [(n, p) for n, p in zip(table.row(row), table.positions[row], strict=True) if p]
                for slot, (number, position) in zip(slots, placed, strict=True):
                    yield f"{record} {KGREC.slot} {slot} .\n{slot} {KGREC.holds} {nodes[number]} .\n"
                    yield f'{slot} {KGREC.path} "{".".join(map(str, position))}" .\n'

    def relinking(self, values: Iterable[Value]) -> Iterator[str]:
        """Updates that give stored values their new links."""
        for value in values:
            node = self.node(value)
            yield from (f"DELETE WHERE {{ GRAPH <{self.graph}> {{ {node} {part} ?o }} }}" for part in _LINK)
            yield insert(self.graph, self._link(node, value))

    def _link(self, node: str, value: Value) -> Iterator[str]:
        if value.term:
            yield f"{node} {KGREC.term} {nt.iri(value.term)} .\n{node} {KGREC.countsAs} <{value.term}> .\n"
        elif value.pool:
            yield f"{node} {KGREC.countsAs} {nt.text(value.pool)} .\n"
        if value.linked_by:
            yield f"{node} {PROV.wasAttributedTo} {nt.iri(value.linked_by)} .\n"
            yield f"{node} {PROV.generatedAtTime} {self._now} .\n"


class StoredRecords:
    """Reads records and values out of a template's triples, which may come in any order."""

    def __init__(self, iris: Iris, table: Table, triples: Iterable[list[str]]) -> None:
        self._table = table
        self._cells: dict[str, list[str]] = defaultdict(list)
        self._slots: dict[str, list[str]] = defaultdict(list)
        self._about: dict[str, Description] = defaultdict(dict)
        fields = iris.field(table.template.name, "x").removesuffix("x")
        for subject, predicate, thing in triples:
            if predicate.startswith(fields):
                self._cells[subject].append(thing)
            elif (written := f"<{predicate}>") == KGREC.slot:
                self._slots[subject].append(thing)
            else:
                self._about[subject][written] = thing
        names = {iris.field(table.template.name, field.name): field.name for field in table.template.fields}
        self.values = {
            node: Value(
                names[about[KGREC.ofField]],
                about[RDF.value],
                about.get(KGREC.givenTerm),
                about.get(KGREC.countsAs),
                about.get(KGREC.term),
                about.get(PROV.wasAttributedTo),
            )
            for node, about in sorted(self._about.items())
            if KGREC.ofField in about
        }

    def put(self) -> None:
        """Put them into the table."""
        numbers = {node: self._table.number(value) for node, value in self.values.items()}
        for record in sorted(subject for subject, about in self._about.items() if KGREC.revision in about):
            about = self._about[record]
            slots = (self._about[slot] for slot in self._slots.get(record, ()))
            placed: list[tuple[str, Position]] = [
                (slot[KGREC.holds], tuple(map(int, slot[KGREC.path].split(".")))) for slot in slots
            ]
            placed += [
                (node, ()) for node in set(self._cells.get(record, ())).difference(n for n, _ in placed)
            ]
            placed.sort()
            self._table.put(
                last_segment(record),
                last_segment(about[KGREC.study]) if KGREC.study in about else None,
                [numbers[node] for node, _ in placed],
                [position for _, position in placed],
                int(about[KGREC.revision]),
            )
