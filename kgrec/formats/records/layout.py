"""Records laid out as a table, with a row for each."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from kgrec.formats.records.additions import GIVEN, LinkCell, keys, repeat_name, term_names
from kgrec.formats.records.file import RecordFile, key_names
from kgrec.formats.records.options import ReadOptions
from kgrec.formats.records.source import Source
from kgrec.formats.records.table import Table
from kgrec.model.records import FieldValue

Beside = tuple[str, str, str]  # The cells of a value's term.
Entry = tuple[str | None, str | None, Sequence[tuple[FieldValue, Beside]]]  # After the ID and the study.
_Slot = tuple[str, tuple[int, ...]]  # A field, and the position that its column's header names if any.


def laid_out(
    fields: Sequence[str], entries: Callable[[], Iterable[Entry]], template: str, with_terms: Iterable[str]
) -> tuple[list[str], Iterator[list[str]]]:
    """A header and rows. A field has a column for each value, and term columns if it is in `with_terms`."""
    paired = {field for _, _, values in entries() for field in _paired(values)}

    def slot(value: FieldValue) -> _Slot:
        return value.field, value.position if value.field in paired else ()

    widths: Counter[_Slot] = Counter((field, ()) for field in fields if field not in paired)
    for _, _, values in entries():
        if paired or len({value.field for value, _ in values}) < len(values):
            widths |= Counter(slot(value) for value, _ in values)
    header, steps = key_names(fields), dict.fromkeys(fields, 1) | dict.fromkeys(with_terms, 4)
    order, starts = {field: at for at, field in enumerate(fields)}, {}
    for field, position in sorted(widths, key=lambda slot: (order[slot[0]], slot[1])):
        starts[field, position], name = len(header), repeat_name(field, position)
        for key in keys([name] * widths[field, position]):
            header += [name, *term_names(key, template, field)][: steps[field]]

    def rows() -> Iterator[list[str]]:
        for id, study, values in entries():
            cells, free = [id or "", study or "", *[""] * (len(header) - 2)], starts.copy()
            for value, beside in values:
                at, step = free[place := slot(value)], steps[value.field]
                cells[at : at + step], free[place] = (value.value, *beside)[:step], at + step
            yield cells

    return header, rows()


def _paired(values: Sequence[tuple[FieldValue, Beside]]) -> Iterator[str]:
    """The fields whose positions say more than an order: those of an element, and those with a gap."""
    seen: Counter[str] = Counter()
    for value, _ in values:
        if value.position:
            if "." in value.field or value.position != (seen[value.field],):
                yield value.field
            seen[value.field] += 1


def is_laid_out(table: Table) -> bool:
    """Whether the table starts as ours do. Its fields may be named as in the format that they came from."""
    return [name.casefold() for name in table.names[:2]] == key_names(table.names[2:])


def table_of(source: Source, file: RecordFile, template: str = "") -> Table:
    """For a format that has no row for each record. With a template, the records' own terms get columns."""
    records = list(file.rows)

    def beside(value: FieldValue) -> Beside:
        return (value.term, "", str(LinkCell(GIVEN, value.term, value.value))) if value.term else ("", "", "")

    entries = [(row.id, row.study, [(v, beside(v)) for v in row.values]) for row in records]
    cited = {value.field for row in records for value in row.values if value.term and template}
    header, rows = laid_out(file.fields, lambda: entries, template, cited)
    lines = list(enumerate(rows, 2))
    made = replace(source, options=ReadOptions(id_column=header[0], study_column=header[1]))
    return Table(made, 1, header, iter(lines), lambda: chain([(1, header)], lines))
