"""Tables with a row for each record and a column for each field, BioSample submission sheets among them."""

from collections.abc import Iterator
from operator import getitem

from kgrec.formats.records.additions import read_repeat
from kgrec.formats.records.file import FieldNames, RecordFile, qualified
from kgrec.formats.records.table import Table
from kgrec.model.records import FieldValue, Row

_SHARED_CELLS = 10_000  # In each column. Bounds the memory that a column of unique texts takes.


def key_columns(table: Table, format: str) -> tuple[int | None, int | None]:
    """Those of the ID and the study."""
    options = table.source.options
    if format != "biosample-sheet":
        return table.chosen(options.id_column), table.chosen(options.study_column)
    id_at = table.column(options.id_column or "sample_name")
    return id_at, table.chosen(options.study_column, "bioproject_accession")


def read(table: Table) -> RecordFile:
    return _read(table, *key_columns(table, "table"))


def is_biosample_sheet(table: Table) -> bool:
    return table.find("sample_name") is not None and (
        table.find("bioproject_accession") is not None
        or any(cell.strip().lower() == "*sample_name" for cell in table.header)
    )


def read_biosample_sheet(table: Table) -> RecordFile:
    """A submitter's sample names are their own, so the BioProject qualifies them if there is one."""
    options = table.source.options
    id_at, study_at = key_columns(table, "biosample-sheet")
    file = _read(table, id_at, study_at)
    if id_at != table.find("sample_name"):
        return file
    rows = (row._replace(id=qualified(options.study or row.study, row.id)) for row in file.rows)
    return RecordFile(file.fields, rows, file.warnings)


class _Column(dict[str, FieldValue | None]):
    """Maps a column's cells to values, which equal cells share."""

    def __init__(self, table: Table, at: int, names: FieldNames, is_field: bool) -> None:
        self._table, self._at, self._names = table, at, names
        name, self._position = read_repeat(table.names[at])
        self._field = names[name] if is_field and name else None

    def value(self, cell: str, term: str | None = None) -> FieldValue:
        return FieldValue(self._field or self._name(), cell, term, self._position)

    def __missing__(self, cell: str) -> FieldValue | None:
        if len(self) >= _SHARED_CELLS:
            self.clear()
        self[cell] = value = self.value(cell) if cell.strip() else None
        return value

    def _name(self) -> str:
        self._field = self._names[f"column {self._at + 1}"]
        cause = f"a column has values but no name, so it is read as {self._field!r}."
        self._table.source.warn(self._table.header_line, cause)
        return self._field


def _read(table: Table, id_at: int | None, study_at: int | None) -> RecordFile:
    names = FieldNames(table.source.path)
    keys = [at for at in (id_at, study_at) if at is not None]
    for at in keys:
        if sum(name.casefold() == table.names[at].casefold() for name in table.names) > 1:
            cause = f"several columns are named {table.names[at]!r}, and a record has one ID and one study."
            raise table.source.error(table.header_line, cause)
    columns = [_Column(table, at, names, at not in keys) for at in range(len(table.names))]

    def rows() -> Iterator[Row]:
        for line, cells in table.rows:
            id = None if id_at is None else cells[id_at].strip() or None
            study = None if study_at is None else cells[study_at].strip() or None
            for at in keys:
                cells[at] = ""
            values = list(map(getitem, columns, cells))
            for at, term in table.given.items():
                values[at] = columns[at].value(cells[at], term)
            yield Row(id, study, tuple(filter(None, values)), line)

    return RecordFile(names.fields, rows(), table.source.warnings)
