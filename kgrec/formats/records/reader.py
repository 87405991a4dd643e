"""Tells a file's format from its content, and hands it to that format's module."""

from collections.abc import Callable
from dataclasses import replace

from kgrec.formats.records import biosample, delimited, geo, jsonl, long, sdrf, wide
from kgrec.formats.records.additions import without_additions
from kgrec.formats.records.file import RecordFile
from kgrec.formats.records.layout import is_laid_out, table_of
from kgrec.formats.records.sheet import Sheet
from kgrec.formats.records.source import Source
from kgrec.formats.records.table import Table
from kgrec.model.errors import InvalidInput, NotFound

_DOCUMENTS: dict[str, Callable[[Source], RecordFile]] = {
    "biosample-xml": biosample.read,
    "soft": geo.read_soft,
    "series-matrix": geo.read_series_matrix,
    "json": jsonl.read,
    "cedar": jsonl.read,
}
_TABLES: dict[str, Callable[[Table], RecordFile]] = {
    "table": wide.read,
    "long": long.read,
    "sdrf": sdrf.read,
    "isatab": sdrf.read,
    "biosample-sheet": wide.read_biosample_sheet,
}
_REFUSED = {
    b"\xd0\xcf\x11\xe0": "this is an old .xls or an encrypted workbook. Save it as plain .xlsx or CSV.",
    b"%PDF-": "this is a PDF. Give the table as .xlsx or CSV.",
}


def open_table(source: Source) -> Table:
    if source.is_zip:
        from kgrec.formats.records import xlsx  # openpyxl is slow to import.

        return xlsx.read(source)
    if not source.options.format and (format := _document_format(source)):
        raise source.error(None, f"this is {format}, not a table. If it is a table, give --format table.")
    return delimited.read(source)


def open_records(source: Source) -> RecordFile:
    format = _format(source)
    if format in _DOCUMENTS:
        file = _DOCUMENTS[format](source)
    else:
        table = without_additions(open_table(source))
        file = _TABLES[format or _table_format(table)](table)
    return _in_study(file, source.options.study)


def open_any_table(source: Source, column: str | None) -> Table:
    if _format(source) in _DOCUMENTS:
        return table_of(source, open_records(source))
    table = open_table(source)
    if column and table.find(column) is None and format_of(table) == "long":
        return table_of(source, _in_study(long.read(table), source.options.study))
    return table


def open_sheet(source: Source, template: str) -> Sheet:
    """The file's own table if that has a row for each record, and otherwise one that is made of its records."""
    if _format(source) in _DOCUMENTS:
        return Sheet(table_of(source, open_records(source), template), "table")
    table = open_table(source)
    if (format := format_of(table)) == "long":
        return Sheet(table_of(source, _in_study(long.read(table), source.options.study), template), "table")
    return Sheet(table, format)


def format_of(table: Table) -> str:
    return table.source.options.format or _table_format(without_additions(table))


def _in_study(file: RecordFile, study: str | None) -> RecordFile:
    return replace(file, rows=(row._replace(study=study) for row in file.rows)) if study else file


def _format(source: Source) -> str | None:
    """None for a table whose columns will tell."""
    format = source.options.format or _document_format(source)
    if format and format not in _TABLES | _DOCUMENTS:
        raise InvalidInput(str(NotFound.among("--format", format, _TABLES | _DOCUMENTS)))
    return format


def _document_format(source: Source) -> str | None:
    if source.is_zip:
        return None
    for magic, cause in _REFUSED.items():
        if source.head.startswith(magic):
            raise source.error(None, cause)
    suffix, start = source.name.suffix.lower(), source.start[:100_000].lstrip()
    if suffix in (".obo", ".owl", ".ttl") or start.startswith(("format-version:", "[Term]", "@prefix ")):
        raise source.error(None, "this looks like an ontology. `kgrec load ontology` reads those.")
    if suffix in (".json", ".jsonl", ".ndjson", ".jsonld") or jsonl.JSON.match(start):
        return "json"
    if start[:20].lower().startswith(("<!doctype html", "<html")):
        raise source.error(None, "this is a web page, not a file of records. Did the download fail?")
    if suffix == ".xml" or start.startswith(("<?xml", "<BioSample", "<!")):
        return "biosample-xml"
    if geo.SOFT.match(start):
        return "soft"
    if geo.SERIES_MATRIX.match(start):
        return "series-matrix"
    if start.startswith(("ONTOLOGY SOURCE REFERENCE", "MAGE-TAB Version")):
        cause = "this file describes an investigation. Its samples are in the s_*.txt or SDRF file beside it."
        raise source.error(None, cause)
    return None


def _table_format(table: Table) -> str:
    if long.is_long(table):
        return "long"
    if is_laid_out(table):
        return "table"
    if sdrf.is_sdrf(table):
        return "sdrf"
    return "biosample-sheet" if wide.is_biosample_sheet(table) else "table"
