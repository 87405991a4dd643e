"""A file's records as the cells that hold them, for giving the file back with remarks."""

from dataclasses import dataclass, replace

from kgrec.formats.records import sdrf, wide
from kgrec.formats.records.additions import Additions, TermColumns, keys, read_repeat
from kgrec.formats.records.file import FieldNames, qualified
from kgrec.formats.records.table import Table
from kgrec.model.records import FieldValue


@dataclass(frozen=True)
class Column:
    """A column of values. `name` is the field that loading would make of it, and `key` is unique in the table.

    In SDRF, the columns up to `last` give its term.
    """

    name: str
    position: tuple[int, ...]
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
        self._has_local_ids = self.is_sdrf or (format != "table" and id_at == own.find("sample_name"))
        if self.is_sdrf:
            found = sdrf.value_columns(own, FieldNames(table.source.path), (id_at, study_at))
        else:
            found = [sdrf.ValueColumn(name, at) for at, name in enumerate(own.names) if name]
        self.columns = [
            Column(
                *read_repeat(each.field),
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
        return FieldValue(column.name, text, term, column.position) if term or text.strip() else None

    def id(self, cells: list[str]) -> str | None:
        """As loading would give it."""
        id = None if self.id_at is None else cells[self.id_at].strip() or None
        return qualified(self.study(cells), id) if self._has_local_ids else id

    def study(self, cells: list[str]) -> str | None:
        if self.is_sdrf:
            study = sdrf.row_study(cells, self.study_at)
        else:
            study = "" if self.study_at is None else cells[self.study_at].strip()
        return self.table.source.options.study or study or self.file_study
