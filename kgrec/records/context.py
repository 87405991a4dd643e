"""Reading a value that someone asks with, so that it meets the stored values that mean the same."""

from msgspec.structs import replace

from kgrec.model.limits import MAX_VALUE, at_most
from kgrec.model.records import FieldValue
from kgrec.records.links import Linker
from kgrec.records.table import MERGER, Table, Value
from kgrec.text.placeholders import filled_key


def is_blank(value: FieldValue) -> bool:
    return not value.term and not value.value.strip()


def resolve(table: Table, linker: Linker, asked: FieldValue) -> Value:
    """The value as it would be stored, but a text and its term are interchangeable even in an unbound field.

    There a term that no record gave is read as its label, and a text as the one term that records gave it.
    In a bound field, a text follows the merger that stored values followed. Hold the table's lock.
    """
    at_most(MAX_VALUE, len(asked.value), "characters in a value")
    field = table.template.field(asked.field)
    term = linker.terms.cite(asked.term) if asked.term else None
    text = asked.value or (term and term.label) or ""
    value = linker.value(table.template.name, field, text, term.iri if term else None)
    if value.pool is None or (field.binding and value.linked_by):
        return value
    stored = [table.values[n] for n in table.given.get(field.name, {}).get(value.pool, ()) if table.uses[n]]
    iris = {each.term for each in stored if not field.binding or each.linked_by == MERGER}
    if len(iris) == 1:
        return replace(value, pool=(iri := iris.pop()), term=iri)
    return value if field.binding else replace(value, pool=filled_key(text) or value.pool)
