"""A file's records as the cells that hold them, for giving the file back with remarks."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from kgrec.formats.records import sdrf, wide
from kgrec.formats.records.additions import GIVEN, Additions, LinkCell, TermColumns, keys, term_names
from kgrec.formats.records.file import FieldNames, RecordFile
from kgrec.formats.records.options import ReadOptions
from kgrec.formats.records.source import Source
from kgrec.formats.records.table import Table
from kgrec.model.records import FieldValue


@dataclass(frozen=True)
class Column:
    """A column of values. `name` is the field that loading would make of it, and `key` is unique in the table.

    In SDRF, the columns up to `last` give its term.
    """

    name: str
    key: str
    at: int
    last: int
    terms: TermColumns
    ontology_at: int | None = None
    accession_at: int | None = None


class Sheet:
    """A table with a row for each record or, in SDRF, for each of a record's assays."""

    def __init__(self, table: Table, format: str) -> None:
        self.table, self.rows = table, list(table.rows)
        self.is_sdrf = format in ("sdrf", "isatab")
        options, added = table.source.options, Additions(table)
        own = replace(table, header=[table.header[at] for at in added.own])

        def placed(at: int | None) -> int | None:
            return None if at is None else added.own[at]

        id_at, study_at = sdrf.key_columns(own) if self.is_sdrf else wide.key_columns(own, format)
        self.id_at, self.study_at = placed(id_at), placed(study_at)
        self.has_local_ids = format != "table" and id_at == own.find("sample_name")
        if self.is_sdrf:
            found = sdrf.value_columns(own, FieldNames(table.source.path), (id_at, study_at))
        else:
            found = [sdrf.ValueColumn(name, at) for at, name in enumerate(own.names) if name]
        self.columns = [
            Column(
                each.field,
                key,
                added.own[each.at],
                added.own[max(each.at, each.ontology_at or 0, each.accession_at or 0)],
                added.terms.get(key.casefold(), TermColumns()),
                placed(each.ontology_at),
                placed(each.accession_at),
            )
            for each, key in zip(found, keys(each.field for each in found), strict=True)
            if each.at not in (id_at, study_at)
        ]
        self.file_study = None
        if self.is_sdrf and not options.study and not all(self.study(cells) for _, cells in self.rows):
            self.file_study = sdrf.file_study(table.source)

    def value(self, column: Column, cells: list[str]) -> FieldValue | None:
        text = cells[column.at]
        if self.is_sdrf:
            cited = ("" if at is None else cells[at] for at in (column.ontology_at, column.accession_at))
            return sdrf.value(column.name, text, *cited)
        term = column.terms.given(cells, text)
        return FieldValue(column.name, text, term) if term or text.strip() else None

    def study(self, cells: list[str]) -> str | None:
        study = "" if self.study_at is None else cells[self.study_at].strip()
        if self.is_sdrf and study.lower() in sdrf.RESERVED:
            study = ""
        return self.table.source.options.study or study or self.file_study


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
    header, steps = key_names(fields), dict.fromkeys(fields, 1) | dict.fromkeys(with_terms, 4)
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


def key_names(fields: Iterable[str]) -> list[str]:
    """The headers of the ID and the study, which no field has."""
    taken, names = {field.casefold() for field in fields}, ["id", "study"]
    for at in range(len(names)):
        while names[at] in taken:
            names[at] = f"record {names[at]}"
    return names


def sheet_of(source: Source, file: RecordFile, template: str) -> Sheet:
    """For a format that has no row for each record."""
    records = list(file.rows)

    def beside(value: FieldValue) -> tuple[str, str, str]:
        return (value.term, "", str(LinkCell(GIVEN, value.term, value.value))) if value.term else ("", "", "")

    entries = [(row.id, row.study, [(v.field, v.value, beside(v)) for v in row.values]) for row in records]
    cited = {value.field for row in records for value in row.values if value.term}
    header, rows = laid_out(file.fields, lambda: entries, template, cited)
    lines = list(enumerate(rows, 2))
    made = replace(source, options=ReadOptions(id_column=header[0], study_column=header[1]))
    return Sheet(Table(made, 1, header, iter(lines), grid=lambda: chain([(1, header)], lines)), "table")
