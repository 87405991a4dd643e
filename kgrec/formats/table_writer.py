"""Tables for spreadsheets, in which no text can become a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain

from kgrec.model.errors import InvalidInput, NotFound

Cell = str | int | float | None
TABLE_FORMATS = ("csv", "tsv", "xlsx")

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_MAX_XLSX_TEXT, _MAX_XLSX_ROWS = 32_767, 1_048_576
# What XML can't hold or would alter, and what would be read as the escape for that.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def table_bytes(format: str, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """A table in one of TABLE_FORMATS. Text formats are UTF-8."""
    if format not in TABLE_FORMATS:
        raise NotFound.among("table format", format, TABLE_FORMATS)
    if format == "xlsx":
        return _workbook(chain([header], rows))
    return delimited(header, rows, "," if format == "csv" else "\t").encode()


def delimited(header: Sequence[str], rows: Iterable[Sequence[Cell]], delimiter: str) -> str:
    lines = []
    for row in chain([header], rows):
        line = io.StringIO()  # The csv module quotes a carriage return only if lines end in one.
        csv.writer(line, delimiter=delimiter).writerow(escape(c) if isinstance(c, str) else c for c in row)
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines)


def escape(text: str) -> str:
    """An apostrophe goes before what a spreadsheet would run. kgrec's reader takes it off again.

    >>> [escape(text) for text in ("=1+1", "-/-", "'@home", "-1.5", "5'UTR")]
    ["'=1+1", "'-/-", "''@home", '-1.5', "5'UTR"]
    """
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _workbook(rows: Iterable[Sequence[Cell]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def cell(value: Cell) -> object:
        if not isinstance(value, str):
            return value
        made = WriteOnlyCell(sheet, value)
        made.data_type, made.number_format = "s", "@"
        return made

    written = [[_in_xml(value) if isinstance(value, str) else value for value in row] for row in rows]
    if len(written) > _MAX_XLSX_ROWS:
        raise InvalidInput(f"A sheet holds at most {_MAX_XLSX_ROWS:,} rows. Write CSV or TSV instead.")
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in written:
        sheet.append([cell(value) for value in row])
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def _in_xml(text: str) -> str:
    written = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(written) > _MAX_XLSX_TEXT:
        cause = f"A workbook's cell holds at most {_MAX_XLSX_TEXT:,} characters, and {text[:40]!r}… has more."
        raise InvalidInput(f"{cause} Write CSV or TSV instead.")
    return written
