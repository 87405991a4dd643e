"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.cell import range_boundaries

from kgrec.formats.records.additions import SUMMARY_SHEET
from kgrec.formats.records.excel_text import shown
from kgrec.formats.records.file import tidy
from kgrec.formats.records.source import Source
from kgrec.formats.records.table import SAMPLE_ROWS, Line, Table, find_table, is_comment
from kgrec.model.errors import KgrecError, NotFound

_MAX_BYTES = 1 << 30
_MAX_ROWS = 1 << 20  # Excel's own.
# Other documents that are zip archives, by a part that gives them away.
_OTHER_KINDS = {
    "content.xml": "an OpenDocument file, such as .ods",
    "xl/workbook.bin": "a binary .xlsb workbook",
    "Index/Document.iwa": "an Apple Numbers file",
    "word/document.xml": "a Word document",
}
# What openpyxl doesn't tell when it streams: merged cells, and formulas that were saved without a result.
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')
_UNCOMPUTED = re.compile(
    rb'<c r="([A-Z]+[0-9]+)"(?![^<>]*t="str")[^<>]*><f[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def read(source: Source) -> Table:
    content = io.BytesIO(source.bytes().read(_MAX_BYTES))
    with parsing(source):
        with zipfile.ZipFile(content) as archive:
            _check_kind(source, archive.namelist())
            size = sum(member.file_size for member in archive.infolist())
        source.check_expansion(size, source.path.stat().st_size)
        book = load_workbook(content, read_only=True, data_only=True, keep_links=False)
        source.stack.callback(book.close)
        sheet = _choose(source, book.worksheets)
        merged = _scan(source, sheet)

    def grid() -> Iterator[Line]:
        lines = _filled_down(_lines(source, sheet), merged)
        sample = list(islice(lines, SAMPLE_ROWS))
        width = max((len(cells) for _, cells in sample), default=0)
        return ((number, cells + [""] * (width - len(cells))) for number, cells in chain(sample, lines))

    return find_table(source, grid, sheet=sheet.title)


@contextmanager
def parsing(source: Source) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions that we don't read.
            yield
    except KgrecError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part makes its parsers raise.
        cause = f"this is a zip archive but not a sound .xlsx workbook ({str(error)[:200]})."
        raise source.error(None, cause) from None


def _check_kind(source: Source, parts: list[str]) -> None:
    for part, kind in _OTHER_KINDS.items():
        if part in parts:
            raise source.error(None, f"this is {kind}. Save its table as .xlsx or CSV.")
    if "[Content_Types].xml" not in parts:
        raise source.error(None, "this is a zip archive, not a workbook. Unzip it, and name the files in it.")


def _choose(source: Source, sheets: list[Any]) -> Any:
    """The sheet that the user named, or the only one that holds a table."""
    if (name := source.options.sheet) is not None:
        for sheet in sheets:
            if tidy(sheet.title).casefold() == tidy(name).casefold():
                return sheet
        raise source.error(None, str(NotFound.among("sheet", name, (sheet.title for sheet in sheets))))
    visible = [
        each for each in sheets if each.sheet_state == "visible" and each.title != SUMMARY_SHEET
    ] or sheets
    if len(visible) == 1:
        return visible[0]
    id_column = tidy(source.options.id_column or "").casefold()

    def promise(sheet: Any) -> tuple[bool, bool, bool]:
        rows = [cells for _, cells in islice(_lines(source, sheet), 30) if not is_comment(cells)]
        has_id = bool(id_column) and any(tidy(cell).casefold() == id_column for row in rows for cell in row)
        return has_id, any(sum(map(bool, row)) > 1 for row in rows), bool(rows)

    promises = {sheet: promise(sheet) for sheet in visible}
    best, *others = sorted(visible, key=promises.__getitem__, reverse=True)
    titles = ", ".join(repr(sheet.title) for sheet in others[:20] if any(promises[sheet]))
    if titles and promises[others[0]] == promises[best]:
        raise source.error(None, f"it has several sheets: {best.title!r}, {titles}. Choose one with --sheet.")
    if titles:
        source.warn(None, f"read the sheet {best.title!r} and not {titles}. Give --sheet for another.")
    return best


def _scan(source: Source, sheet: Any) -> set[bytes]:
    """The sheet's merged ranges."""
    merged, tail = set(), b""
    with sheet._get_source() as stream:
        while chunk := stream.read(1 << 20):
            xml = tail + chunk
            if b"<!ENTITY" in xml:
                raise source.error(None, "it uses XML entities of its own, which Excel never writes.")
            if b"<f" in xml and (formula := _UNCOMPUTED.search(xml)):
                cause = (
                    f"the formula in {formula[1].decode()} has no result. Open and save the file in Excel."
                )
                raise source.error(None, cause)
            merged.update(_MERGED.findall(xml))
            tail = xml[-10_000:]
    return merged


def _lines(source: Source, sheet: Any) -> Iterator[Line]:
    """The rows that hold anything, each up to its last value."""
    sheet.reset_dimensions()  # The size that a sheet declares is often wrong.
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        with parsing(source):
            batch = [(number, _cells(row)) for number, row in islice(rows, SAMPLE_ROWS)]
        if not batch:
            return
        if batch[-1][0] > _MAX_ROWS:
            raise source.error(None, f"the sheet is over Excel's limit of {_MAX_ROWS:,} rows.")
        yield from (line for line in batch if line[1])


def _cells(row: tuple[Any, ...]) -> list[str]:
    cells = ["" if cell.value is None else shown(cell.value, cell.number_format) for cell in row]
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _filled_down(lines: Iterator[Line], merged: set[bytes]) -> Iterator[Line]:
    """A cell that is merged over several rows holds for each of them."""
    starts: dict[int, list[tuple[int, int]]] = {}
    for cells_range in merged:
        match re.fullmatch(rb"[A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7}", cells_range) and range_boundaries(
            cells_range.decode()
        ):
            case (int(column), int(top), _, int(bottom)) if bottom > top:
                starts.setdefault(top, []).append((column - 1, bottom))
    running: dict[int, tuple[int, str]] = {}
    for number, cells in lines:
        running = {at: run for at, run in running.items() if run[0] >= number}
        for at, (_, text) in running.items():
            cells += [""] * (at + 1 - len(cells))
            cells[at] = text
        running |= {at: (bottom, cells[at]) for at, bottom in starts.get(number, ()) if at < len(cells)}
        yield number, cells
