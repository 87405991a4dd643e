"""Finding the stored values that a decision bears on, without reading the others."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from threading import RLock
from weakref import WeakKeyDictionary

from kgrec.model.identifiers import Iris
from kgrec.model.records import Template
from kgrec.records.bindings import option_key
from kgrec.records.links import Linker
from kgrec.records.rdf import RecordTriples
from kgrec.records.table import Table, Value
from kgrec.records.tables import Tables
from kgrec.store.journal import Change, Journal, Kind
from kgrec.terms.ontologies import Consequences

_REREAD_SINGLY = 50  # Past this many values, one change record for each field costs less than one for each.


@dataclass
class _Index:
    """The numbers of the bound fields' values by normalised text, for a table's first `seen` values."""

    template: Template
    seen: int = 0
    numbers: dict[str, list[int]] = field(default_factory=dict)


_indexes: WeakKeyDictionary[Table, _Index] = WeakKeyDictionary()


def relinking(iris: Iris, tables: Iterable[Table], linker: Linker, texts: Collection[str]) -> Consequences:
    """What must be written for the values with these normalised texts to be linked as this linker would."""
    total = Consequences()
    for table in tables:
        writer, values = RecordTriples(iris, table.template.name), _relinked(table, linker, texts)
        total.operations += writer.relinking(values)
        if len(values) <= _REREAD_SINGLY:
            kind, items = Kind.VALUE, {iris.value(table.template.name, *value.cell) for value in values}
        else:
            kind, items = Kind.FIELD, {value.field for value in values}
        total.changes += [Change(writer.graph, kind, item) for item in sorted(items)]
    return total


def _relinked(table: Table, linker: Linker, texts: Iterable[str]) -> list[Value]:
    template = table.template
    bound = {field.name: field for field in template.fields if field.binding}
    index = _indexes.get(table)
    if index is None or index.template != template:
        index = _indexes[table] = _Index(template)
    for number, value in enumerate(table.values[index.seen :], index.seen):
        if value.field in bound:
            index.numbers.setdefault(option_key(value.text), []).append(number)
    index.seen = len(table.values)
    used = (table.values[n] for text in texts for n in index.numbers.get(text, ()) if table.uses[n])
    pairs = ((old, linker.value(template.name, bound[old.field], old.text, old.given)) for old in used)
    return [new for old, new in pairs if new != old]


@contextmanager
def writing(journal: Journal, tables: Tables, template: str | None, also: RLock) -> Iterator[None]:
    """Holds the journal's lock, `also`, and the right to write to a template, or to all, even those being made.

    It waits for one of these at a time with nothing else held, so a long load stalls no other template.
    """
    busy = RLock()
    while True:
        with busy, journal.lock, ExitStack() as held:
            names = {template} if template else {*tables.names(), *tables.writing}
            for busy in (also, *(tables.writing[name] for name in names)):
                if not busy.acquire(blocking=False):
                    break
                held.callback(busy.release)
            else:
                yield
                return
