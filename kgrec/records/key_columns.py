"""Which of a file's columns hold the IDs and the studies, where the user hasn't said."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

from kgrec.formats.records import ReadOptions, read_records
from kgrec.formats.records.file import key_names, tidy
from kgrec.model.records import Template

_AS_HEADER = 1000  # In a format without a header, the fields of this many records stand for one.


def as_before(path: Path, options: ReadOptions, template: Template) -> ReadOptions:
    """Takes the ID and the study from the columns that had them before, or that an export gives them."""
    if template == Template(template.name) or (options.id_column and options.study_column):
        return options
    fields = {field.name.casefold() for field in template.fields}
    exported = key_names(fields)
    with read_records(path, options) as file:
        read = [] if file.fields else list(islice(file.rows, _AS_HEADER))
        columns = list(file.fields)
        spare = {name.casefold(): name for name in columns if name.casefold() not in fields}
        first = islice(read or file.rows, 1)
        if not options.id_column and spare.keys() & exported and any(row.id for row in first):
            exported = ["", ""]  # A format with IDs of its own may have an attribute `id` or `study`.
    is_export = bool(columns) and columns[0].casefold() in exported

    def column(before: str | None, exported: str) -> str | None:
        named = before and spare.get(tidy(before).casefold())
        return named or (spare.get(exported) if before or is_export else None)

    return replace(
        options,
        id_column=options.id_column or column(template.id_column, exported[0]),
        study_column=options.study_column or column(template.study_column, exported[1]),
    )
