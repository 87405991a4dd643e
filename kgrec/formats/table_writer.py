"""Tables for spreadsheets, in which no text can become a formula."""

import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from kgrec.model.errors import InvalidInput, NotFound

Cell = str | int | float | None
TABLE_FORMATS = ("csv", "tsv", "xlsx")

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_QUOTED = re.compile(r'["\r\n]')
_QUOTED_IN_TSV = re.compile(r'\A"|[\r\n]')  # Many readers of TSV know no quoting, so there is little of it.
_MAX_XLSX_TEXT, _MAX_XLSX_ROWS = 32_767, 1_048_576
# What XML can't hold or would alter, and what would be read as the escape for that.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def table_format(path: Path, format: str | None = None) -> str:
    """The given format, or the one that the file's name ends in."""
    if (format := (format or path.suffix[1:]).lower()) not in TABLE_FORMATS:
        raise InvalidInput(f"A table is written as .csv, .tsv or .xlsx, and {path.name} is none of these.")
    return format


def table_bytes(format: str, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    write_table(content := io.BytesIO(), format, header, rows)
    return content.getvalue()


def write_table(file: BinaryIO, format: str, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """A table in one of TABLE_FORMATS. Text formats are UTF-8."""
    if format not in TABLE_FORMATS:
        raise NotFound.among("table format", format, TABLE_FORMATS)
    if format == "xlsx":
        return _workbook(file, chain([header], rows))
    delimiter = "," if format == "csv" else "\t"
    return file.writelines(f"{line_of(row, delimiter)}\n".encode() for row in chain([header], rows))


def line_of(cells: Sequence[Cell], delimiter: str, strict: bool = False) -> str:
    """With `strict`, TSV too is quoted by RFC 4180."""
    quoted = _QUOTED_IN_TSV if delimiter == "\t" and not strict else _QUOTED

    def written(cell: Cell) -> str:
        if not isinstance(cell, str):
            return "" if cell is None else str(cell)
        text = cell and escape(cell)
        return '"{}"'.format(text.replace('"', '""')) if delimiter in text or quoted.search(text) else text

    return delimiter.join(map(written, cells))


def escape(text: str) -> str:
    """An apostrophe goes before what a spreadsheet would run. kgrec's reader takes it off again.

    >>> [escape(text) for text in ("=1+1", "-/-", "'@home", "-1.5", "5'UTR")]
    ["'=1+1", "'-/-", "''@home", '-1.5', "5'UTR"]
    """
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def put_text(cell: Any, text: str) -> Any:
    """Gives a workbook's cell this text, in a format that keeps it text when it is edited."""
    cell.value = _in_xml(text)
    cell.data_type, cell.number_format = "s", "@"
    return cell


def check_rows(count: int) -> int:
    if count > _MAX_XLSX_ROWS:
        raise InvalidInput(f"A sheet holds at most {_MAX_XLSX_ROWS:,} rows. Write CSV or TSV instead.")
    return count


def _workbook(file: BinaryIO, rows: Iterable[Sequence[Cell]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()
    try:
        for count, row in enumerate(rows, 1):
            check_rows(count)
            sheet.append(
                [
                    put_text(WriteOnlyCell(sheet), c)
                    if c and isinstance(c, str)
                    else (None if c == "" else c)
                    for c in row
                ]
            )
    except BaseException:
        workbook.save(io.BytesIO())  # Only saving clears away openpyxl's temporary file.
        raise
    workbook.save(file)


def _in_xml(text: str) -> str:
    written = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(written) > _MAX_XLSX_TEXT:
        cause = f"A workbook's cell holds at most {_MAX_XLSX_TEXT:,} characters, and {text[:40]!r}… has more."
        raise InvalidInput(f"{cause} Write CSV or TSV instead.")
    return written
