"""The rows of a load's files: which fields they fill, and which record each one is."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from kgrec.formats.records import ReadOptions, read_records
from kgrec.formats.records.file import tidy
from kgrec.model import progress
from kgrec.model.errors import InvalidFile
from kgrec.model.identifiers import digest
from kgrec.model.records import Field, Row, Template
from kgrec.records.key_columns import as_before
from kgrec.records.table import Table

_BY_CONTENT = re.compile(r"[0-9a-f]{20}-[0-9]+")
_LIKE_AN_ID = re.compile(r"(.*[ _.-])?(id|accession)|sample([ _]?(id|name))?", re.IGNORECASE)


@dataclass
class File:
    path: Path
    fields: list[str]
    rows: list[Row]
    warnings: list[str]


def read(path: Path, options: ReadOptions, template: Template) -> File:
    once = cache(lambda value: value)  # Most cells repeat another.
    with read_records(path, as_before(path, options, template)) as file:
        rows = [
            Row(row.id, once(row.study), tuple(map(once, row.values)), row.line)
            for row in progress.track(file.rows, f"Reading {path.name}")
        ]
        warnings = file.warnings + _id_warnings(path, template, file.fields, rows)
        return File(path, list(file.fields), rows, warnings)


def _id_warnings(path: Path, template: Template, fields: list[str], rows: list[Row]) -> list[str]:
    """Forgetting --id-column does its harm only later, when the corrected file is loaded."""
    if not rows or any(row.id for row in rows):
        return []
    if template.id_column:
        cause = f"no row has an ID under {template.id_column!r}, so none updates a stored record."
        return [f"{path}: {cause} --id-column names another column."]
    if len(rows) < 2 or not (fields and _LIKE_AN_ID.fullmatch(fields[0])):
        return []
    if len({value for row in rows for value in row.values[:1] if value.field == fields[0]}) < len(rows):
        return []
    cause = (
        f"{fields[0]!r} was read as a field, so the rows have no IDs, and a row that you correct will load as "
        "a second record. If it holds the IDs, load the file into a new template with --id-column."
    )
    return [f"{path}: {cause}"]


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())


def widened(template: Template, files: list[File]) -> Template:
    """The template with the files' columns. A column in another case is renamed to the field that it is."""
    fields = {field.name: field for field in template.fields}
    for file in files:
        spellings = {_folded(name): name for name in fields if name not in file.fields}
        names = {name: name if name in fields else spellings.pop(_folded(name), name) for name in file.fields}
        if list(names.values()) != file.fields:
            file.fields = list(names.values())
            file.rows = [
                row._replace(values=tuple(value._replace(field=names[value.field]) for value in row.values))
                for row in file.rows
            ]
        for name in file.fields:
            fields.setdefault(name, Field(name, inferred=True))
        for row in file.rows:
            if len({value.field for value in row.values}) < len(row.values):
                for name, count in Counter(value.field for value in row.values).items():
                    if count > 1 and fields[name].inferred and not fields[name].multiple:
                        fields[name] = replace(fields[name], multiple=True)
    return replace(template, fields=tuple(fields.values()))


class Identities:
    """Gives each row its record's ID, and keeps it from overwriting a record that it isn't.

    A row without an ID is known by its content, and by how many like it came before in the load.
    """

    def __init__(self, stored: Table, id_column: str | None, local_ids: bool, global_ids: bool) -> None:
        self._stored = stored
        self._read_as_field = _ids_read_as_field(stored, id_column)
        self._local_ids = local_ids
        self._global_ids = global_ids
        self._occurrences: Counter[str] = Counter()
        self._seen: dict[str, Row] = {}

    def of(self, file: File) -> Iterator[tuple[str, Row]]:
        """Leaves out the rows that repeat an earlier one, ID and all."""
        repeated, recognised = [], 0
        for row in progress.track(file.rows, f"Linking {file.path.name}", len(file.rows)):
            id = self._id(row)
            if (earlier := self._seen.setdefault(id, row)) is not row:
                _check_repeats(file, id, row, earlier)
                repeated.append(row)
                continue
            if id in self._stored.rows:
                recognised += row.id is None
                self._check_study(file, id, row)
            elif row.id in self._read_as_field:
                cause = (
                    f"{row.id!r} was loaded before without --id-column, and would now be stored twice. Remove "
                    f"the template {self._stored.template.name} and load its files again, or use a new template."
                )
                raise InvalidFile.at(file.path, row.line, cause)
            yield id, row
        if repeated:
            file.warnings.append(
                f"{file.path}: {len(repeated):,} rows repeat an earlier record, ID and all, and were loaded once. "
                f"The first is on line {repeated[0].line}."
            )
        if recognised:
            file.warnings.append(
                f"{file.path}: Rows without an ID that equal stored records, and were taken for them: {recognised:,}. "
                "If they are other samples, --study or --id-column keeps them apart."
            )

    def _id(self, row: Row) -> str:
        if row.id is None:
            content = digest(row.study, sorted(row.values, key=lambda value: value.field))
            self._occurrences[content] += 1
            return f"{content}-{self._occurrences[content]}"
        if row.study is None or row.id.startswith(f"{row.study}:"):
            return row.id
        local = f"{row.study}:{row.id}"
        if self._local_ids and self._study_of(row.id) != row.study:
            return local
        return local if local in self._stored.rows else row.id

    def _study_of(self, id: str) -> str | None:
        return self._stored.study(self._stored.rows[id]) if id in self._stored.rows else None

    def _check_study(self, file: File, id: str, row: Row) -> None:
        if self._global_ids or (study := self._study_of(id)) in (None, row.study):
            return
        if row.study:
            doubt = f", not {row.study!r}. If each study numbers its own samples, give --local-ids."
        elif not self._stored.template.study_column:
            doubt = ", and this row names none. Give --study."
        else:
            return
        cause = f"the ID {id!r} is stored under the study {study!r}{doubt} If it is the same sample, give --global-ids."
        raise InvalidFile.at(file.path, row.line, cause)


def _ids_read_as_field(stored: Table, id_column: str | None) -> set[str]:
    """What the records without IDs have in the field of the ID column's name."""
    fields = {f.name for f in stored.template.fields if _folded(f.name) == _folded(tidy(id_column or ""))}
    rows = (row for id, row in stored.rows.items() if _BY_CONTENT.fullmatch(id)) if fields else ()
    return {value.text.strip() for row in rows for value, _ in stored.placed(row) if value.field in fields}


def _check_repeats(file: File, id: str, row: Row, earlier: Row) -> None:
    if (earlier.study, sorted(earlier.values, key=repr)) != (row.study, sorted(row.values, key=repr)):
        where = f"line {earlier.line}" + " of an earlier file" * all(
            each is not earlier for each in file.rows
        )
        hint = " If each study numbers its own samples, give --local-ids." * (earlier.study != row.study)
        raise InvalidFile.at(
            file.path, row.line, f"the ID {id!r} is also on {where}, with other values.{hint}"
        )
