"""Reviewing a file of records, and giving it back marked up."""

import re
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from os import PathLike
from pathlib import Path

from kgrec.batches import Workers, run
from kgrec.formats.marked.text import write_text
from kgrec.formats.records import ReadOptions
from kgrec.formats.records.file import qualified, tidy
from kgrec.formats.records.reader import open_sheet
from kgrec.formats.records.sheet import Column, Sheet
from kgrec.formats.records.source import Source
from kgrec.formats.table_writer import table_format
from kgrec.graph import KnowledgeGraph
from kgrec.model import progress
from kgrec.model.errors import InvalidInput, NotFound
from kgrec.model.files import replacing
from kgrec.model.records import Field, FieldValue, Template
from kgrec.records.key_columns import as_before
from kgrec.sheets.findings import Asked, findings
from kgrec.sheets.marking import Marker
from kgrec.sheets.summary import FileReview, summary_rows


def review_file(
    graph: KnowledgeGraph,
    file: str | PathLike[str],
    template: str,
    output: str | PathLike[str],
    options: ReadOptions = ReadOptions(),
    columns: Mapping[str, str] | None = None,
    fill: float | None = None,
    workers: Workers = Workers(1),
) -> FileReview:
    """Write the file's table as xlsx, CSV or TSV, with terms, suggestions and doubts. The store is only read.

    `columns` gives the field of each column that has another name. With `fill`, an empty cell gets the best
    suggestion if that scores at least so much.
    """
    file, output = Path(file), Path(output)
    format, table = table_format(output), graph.tables.get(template)
    definition = table.template
    if output.exists() and file.exists() and output.samefile(file):
        raise InvalidInput(f"{output} is the input. Name another file for the output.")
    if fill is not None and not 0 < fill <= 1:
        raise InvalidInput("The score from which to fill cells in must be above 0, and at most 1.")
    with ExitStack() as stack:
        with progress.task(f"Reading {file.name}"):
            sheet = open_sheet(Source(file, as_before(file, options, definition), stack), template)
            fields, book = _fields(sheet, definition, columns or {}), None
            if format == "xlsx":
                from kgrec.formats.marked.workbook import MarkedWorkbook  # openpyxl is slow to import.

                book = MarkedWorkbook(sheet.table)
        study_at = _study_column(sheet, fields)

        def value(line: int, cells: list[str], column: Column, field: Field) -> FieldValue | None:
            if found := sheet.value(column, cells):
                return found._replace(field=field.name)
            return None if book and not book.is_free(line, column.at) else FieldValue(field.name)

        def stored(cells: list[str]) -> str | None:
            id = cells[0].strip() if sheet.id_at is None and fields[0][0].at else sheet.id(cells)
            with table.lock:
                return next(filter(table.rows.__contains__, (qualified(sheet.study(cells), id), id)), None)

        rows = [
            Asked(
                stored(cells),
                sheet.study(cells) or (None if study_at is None else cells[study_at].strip() or None),
                tuple(value(line, cells, column, field) for column, field in fields),
            )
            for line, cells in sheet.rows
        ]
        distinct = list(dict.fromkeys(rows))
        work = partial(findings, template=template, fill=fill)
        found = dict(zip(distinct, run(graph, work, distinct, "Reviewing", workers), strict=True))

        marker = Marker(sheet, template, fields)
        for (line, cells), row in zip(sheet.rows, rows, strict=True):
            marker.mark(line, cells, row, found[row])
        review = _reported(sheet, definition, fields, marker, output)
        with progress.task(f"Writing {output.name}"), replacing(output) as target:
            if book:
                book.write(target, marker.marks, summary_rows(review, file.name))
            else:
                write_text(target, format, sheet.table, marker.marks)
    review.warnings[:] = dict.fromkeys(sheet.table.source.warnings)
    return review


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", tidy(name).casefold())


def _fields(sheet: Sheet, template: Template, given: Mapping[str, str]) -> list[tuple[Column, Field]]:
    """A column is the field that the user says, that an earlier review took it for, or that has its name."""
    names = {_folded(column.name) for column in sheet.columns}
    for name in given:
        if _folded(name) not in names:
            raise NotFound.among("column", name, (column.name for column in sheet.columns))
    chosen = {_folded(name): field and template.field(field) for name, field in given.items()}
    exact = {field.name: field for field in template.fields}
    loose = {_folded(field.name): field for field in reversed(template.fields)}
    pairs = []
    for column in sheet.columns:
        earlier = exact.get(column.terms.field) if column.terms.template == template.name else None
        field = earlier or exact.get(column.name) or loose.get(_folded(column.name))
        if wanted := chosen.get(_folded(column.name), field):
            pairs.append((column, wanted))
    if not pairs:
        cause = (
            f"no column is a field of {template.name} ({', '.join(list(exact)[:12])}). The columns are "
            f"{', '.join(each.name for each in sheet.columns[:12])}. Pair them with --column COLUMN=FIELD."
        )
        raise sheet.table.source.error(sheet.table.header_line, cause)
    return pairs


def _study_column(sheet: Sheet, fields: list[tuple[Column, Field]]) -> int | None:
    """A column `study` that is no field can only help."""
    at = sheet.table.find("study")
    return None if any(column.at == at for column, _ in fields) else at


def _reported(
    sheet: Sheet, template: Template, fields: list[tuple[Column, Field]], marker: Marker, output: Path
) -> FileReview:
    source, present = sheet.table.source, {field.name for _, field in fields}
    if missing := [f.name for f in template.fields if f.constraints.required and f.name not in present]:
        source.warn(None, f"it has no column for these required fields: {', '.join(missing)}.")
    if sheet.file_study:
        source.warn(None, f"its name is its study, so load {output.name} with --study {sheet.file_study}.")
    reviewed = {_study_column(sheet, fields), *(column.at for column, _ in fields)}
    others = list(dict.fromkeys(column.name for column in sheet.columns if column.at not in reviewed))
    return FileReview(
        template.name, len(sheet.rows), marker.flagged, list(marker.counts.values()), others, []
    )
