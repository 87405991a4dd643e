"""Long tables, with a row for each value: a record's ID, a key that names the field, and the value."""

from collections.abc import Iterator
from functools import lru_cache

from kgrec.formats.records.file import FieldNames, RecordFile
from kgrec.formats.records.table import Table
from kgrec.model.records import FieldValue, Row

_KEYS = ("key", "attribute", "attribute_name", "tag", "field", "variable", "property", "characteristic")
_VALUES = ("value", "attribute_value")
_STUDIES = ("study", "study_id", "series", "project", "bioproject")


def is_long(table: Table) -> bool:
    """Whether the user says so, or the columns are a key, a value, an ID and perhaps a study."""
    options = table.source.options
    if options.key_column or options.value_column:
        return True
    key_at, value_at = table.find(*_KEYS), table.find(*_VALUES)
    if key_at is None or value_at is None or key_at == table.chosen(options.id_column):
        return False
    others = _others(table, key_at, value_at, table.chosen(options.study_column, *_STUDIES))
    if len(others) > 1:
        cause = (
            f"it has the columns {table.names[key_at]!r} and {table.names[value_at]!r}, among others. Give "
            "--format long if each row is one value of a record, or --format table if each is a record."
        )
        raise table.source.error(table.header_line, cause)
    return bool(others)


def _others(table: Table, *taken: int | None) -> list[int]:
    return [at for at, name in enumerate(table.names) if name and at not in taken]


def read(table: Table) -> RecordFile:
    source, options = table.source, table.source.options
    key_at = table.chosen(options.key_column, *_KEYS)
    value_at = table.chosen(options.value_column, *_VALUES)
    study_at = table.chosen(options.study_column, *_STUDIES)
    if key_at is None or value_at is None:
        raise source.error(table.header_line, "a long table needs --key-column and --value-column.")
    others = _others(table, key_at, value_at, study_at)
    if not options.id_column and len(others) != 1:
        raise source.error(table.header_line, "a long table needs --id-column to gather each record's rows.")
    id_at = table.column(options.id_column) if options.id_column else others[0]
    extras = [at for at in range(len(table.names)) if at not in (key_at, value_at, study_at, id_at)]
    names = FieldNames(source.path)
    shared = lru_cache(maxsize=100_000)(lambda key, text: FieldValue(names[key], text))

    def rows() -> Iterator[Row]:
        # A record's rows may lie anywhere. One ID in two studies stays two rows, to be reported.
        records: dict[tuple[str, str], tuple[int, dict[FieldValue, None]]] = {}
        studies: dict[str, str] = {}
        for line, cells in table.rows:
            id, key, text = cells[id_at].strip(), cells[key_at], cells[value_at]
            if not id:
                raise source.error(
                    line, f"the row has no {table.names[id_at]!r}, so it belongs to no record."
                )
            study = "" if study_at is None else cells[study_at].strip()
            if study:
                studies.setdefault(id, study)
            _, values = records.setdefault((id, "" if study == studies.get(id) else study), (line, {}))
            if text.strip():
                if not key.strip():
                    raise source.error(line, f"the value {text[:200]!r} has no {table.names[key_at]!r}.")
                values[shared(key, text)] = None
            for at in extras:
                if cells[at].strip():
                    values[shared(table.names[at] or f"column {at + 1}", cells[at])] = None
        for (id, study), (line, values) in records.items():
            yield Row(id, study or studies.get(id), tuple(values), line)

    return RecordFile(names.fields, rows(), source.warnings)
