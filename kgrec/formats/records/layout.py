"""Records laid out as a table, with a row for each."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from kgrec.formats.records.additions import GIVEN, LinkCell, keys, term_names
from kgrec.formats.records.file import RecordFile
from kgrec.formats.records.options import ReadOptions
from kgrec.formats.records.source import Source
from kgrec.formats.records.table import Table
from kgrec.model.records import FieldValue

# A record's ID, its study, and each of its values with the three cells that go beside it.
Entry = tuple[str | None, str | None, Sequence[tuple[str, str, tuple[str, str, str]]]]


def laid_out(
    fields: Sequence[str], entries: Callable[[], Iterable[Entry]], template: str, with_terms: Iterable[str]
) -> tuple[list[str], Iterator[list[str]]]:
    """A header and rows. A field has a column for each value, and term columns if it is in `with_terms`."""
    widths = Counter(dict.fromkeys(fields, 1))
    for _, _, values in entries():
        if len({field for field, _, _ in values}) < len(values):
            widths |= Counter(field for field, _, _ in values)
    header, steps = _key_names(fields), dict.fromkeys(fields, 1) | dict.fromkeys(with_terms, 4)
    starts = {}
    for field in fields:
        starts[field] = len(header)
        for key in keys([field] * widths[field]):
            header += [field, *term_names(key, template, field)][: steps[field]]

    def rows() -> Iterator[list[str]]:
        for id, study, values in entries():
            cells, free = [id or "", study or "", *[""] * (len(header) - 2)], starts.copy()
            for field, text, beside in values:
                at, step = free[field], steps[field]
                cells[at : at + step], free[field] = (text, *beside)[:step], at + step
            yield cells

    return header, rows()


def _key_names(fields: Iterable[str]) -> list[str]:
    """The headers of the ID and the study, which no field has."""
    taken, names = {field.casefold() for field in fields}, ["id", "study"]
    for at in range(len(names)):
        while names[at] in taken:
            names[at] = f"record {names[at]}"
    return names


def is_laid_out(table: Table) -> bool:
    """Whether the table starts as ours do. Its fields may be named as in the format that they came from."""
    return [name.casefold() for name in table.names[:2]] == _key_names(table.names[2:])


def table_of(source: Source, file: RecordFile, template: str = "") -> Table:
    """For a format that has no row for each record. With a template, the records' own terms get columns."""
    records = list(file.rows)

    def beside(value: FieldValue) -> tuple[str, str, str]:
        return (value.term, "", str(LinkCell(GIVEN, value.term, value.value))) if value.term else ("", "", "")

    entries = [(row.id, row.study, [(v.field, v.value, beside(v)) for v in row.values]) for row in records]
    cited = {value.field for row in records for value in row.values if value.term and template}
    header, rows = laid_out(file.fields, lambda: entries, template, cited)
    lines = list(enumerate(rows, 2))
    made = replace(source, options=ReadOptions(id_column=header[0], study_column=header[1]))
    return Table(made, 1, header, iter(lines), lambda: chain([(1, header)], lines))
