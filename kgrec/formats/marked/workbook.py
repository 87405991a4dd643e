"""A marked table as a workbook: the user's own, or a new one of text cells."""

import io
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, BinaryIO

from openpyxl import Workbook, load_workbook
from openpyxl.cell import MergedCell
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill, Protection
from openpyxl.utils import get_column_letter, quote_sheetname
from openpyxl.worksheet.cell_range import CellRange, MultiCellRange
from openpyxl.worksheet.datavalidation import DataValidation

from kgrec.formats.marked.columns import is_pinned, make_room
from kgrec.formats.marked.marks import Colour, Mark, Marks
from kgrec.formats.marked.results import save_with_results
from kgrec.formats.records.additions import LISTS_SHEET, SUMMARY_SHEET
from kgrec.formats.records.table import Table
from kgrec.formats.records.xlsx import parsing
from kgrec.formats.table_writer import Cell, check_rows, escape, put_text

_AUTHOR = "kgrec"
_MAX_LISTS = 60_000  # Excel reads 65,534 validations in a sheet.
_MAX_COMMENT = 2_000
_FILLS = {colour: PatternFill("solid", colour.value) for colour in Colour}
_HEADER_FILL, _BOLD, _OPEN = PatternFill("solid", "FFE4E7EB"), Font(bold=True), Protection(locked=False)
# What openpyxl drops or redraws, by the part of a workbook that holds it.
_FRAGILE = {
    "xl/drawings/drawing": "charts, shapes or pictures",
    "xl/vbaProject": "macros",
    "xl/threadedComments": "threaded comments",
    "xl/slicers": "slicers",
}


class MarkedWorkbook:
    """It starts without the marks of any earlier review. What can't be kept is told to the table's source."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._original = None if table.sheet is None else table.source.bytes().read()
        self._rows: dict[int, int] = {}  # By line, where they differ.
        self._book: Any = self._open(self._original) if self._original else Workbook()
        self._sheet: Any = self._book[table.sheet] if table.sheet else self._book.active
        if self._original:
            self._clear()
        else:
            self._copy()

    def is_free(self, line: int, at: int) -> bool:
        """A cell that looks empty may hold a formula, or be covered by another."""
        cell = self._sheet._cells.get((self._rows.get(line, line), at + 1))
        return cell is None or not (isinstance(cell, MergedCell) or cell.data_type == "f")

    def write(self, file: BinaryIO, marks: Marks, summary: Iterable[Sequence[Cell | Mark]]) -> None:
        sheet, source = self._sheet, self._table.source
        header_row = self._rows.get(self._table.header_line, self._table.header_line)
        pinned = is_pinned(sheet, header_row)
        if pinned and any(new.after is not None for new in marks.added):
            source.warn(None, "formulas or the like refer to its columns, so the terms' columns come last.")
        places = make_room(sheet, header_row, marks, marks.cells.get(self._table.header_line, {}), pinned)
        for place, new in zip(places[marks.width :], marks.added, strict=True):
            cell = put_text(sheet.cell(header_row, place), new.name)
            cell.font, cell.fill = _BOLD, _HEADER_FILL
        offered: dict[tuple[str, ...], list[tuple[int, int]]] = defaultdict(list)
        for line, marked in marks.cells.items():
            row = self._rows.get(line, line)
            for at, mark in marked.items():
                if mark.text or mark.colour or (row, places[at]) in sheet._cells or at >= marks.width:
                    _apply(sheet.cell(row, places[at]), mark, at >= marks.width and sheet.protection.sheet)
                # Picking a choice is like typing it, so one that would run as a formula is left out.
                if choices := tuple(text for text in mark.choices if escape(text) == text):
                    offered[choices].append((places[at], row))
        self._summarise(summary)
        self._offer(offered)
        for each in self._book.worksheets:
            for cell in each._cells.values():
                if cell.comment:  # openpyxl forgets a comment's size.
                    cell.comment.width, cell.comment.height = 360, 50 + 18 * (len(cell.comment.text) // 45)
        save_with_results(self._book, self._original, file)

    def _open(self, content: bytes) -> Any:
        source = self._table.source
        with parsing(source), warnings.catch_warnings(record=True, action="always") as caught:
            book = load_workbook(io.BytesIO(content), rich_text=True)
            with zipfile.ZipFile(io.BytesIO(content)) as archive:  # LibreOffice saves empty drawings.
                parts = [
                    n for n in archive.namelist() if "drawings/" not in n or b"Anchor" in archive.read(n)
                ]
        book.template = False  # Excel refuses an .xlsx that says it is an .xltx.
        lost = [what for start, what in _FRAGILE.items() if any(part.startswith(start) for part in parts)]
        if LISTS_SHEET not in book and any("extension" in str(each.message) for each in caught or ()):
            lost.append("newer kinds of drop-down or conditional format")
        if lost:
            source.warn(None, f"its {' and its '.join(lost)} may be missing or look different in the output.")
        return book

    def _clear(self) -> None:
        for name in (SUMMARY_SHEET, LISTS_SHEET):
            if name in self._book and self._book[name] is not self._sheet:
                del self._book[name]
        self._book.active = self._sheet
        for other in self._book.worksheets:
            other.sheet_view.tabSelected = other is self._sheet
            rules = other.data_validations  # Those of another reviewed sheet would show this one's lists.
            rules.dataValidation = [v for v in rules.dataValidation if LISTS_SHEET not in str(v.formula1)]
        ours = {colour.value for colour in Colour}
        for cell in self._sheet._cells.values():
            if cell.comment and cell.comment.text.startswith(f"{_AUTHOR}: "):
                cell.comment = None
            if cell.has_style and cell.fill.patternType == "solid" and cell.fill.fgColor.rgb in ours:
                cell.fill = PatternFill()

    def _copy(self) -> None:
        sheet, table = self._sheet, self._table
        widths = [len(name) for name in table.header]
        for row, (line, cells) in enumerate(table.grid(), 1):
            self._rows[line] = check_rows(row)
            for at, text in enumerate(cells):
                if text:
                    put_text(sheet.cell(row, at + 1), text)
                    if line == table.header_line:
                        sheet.cell(row, at + 1).font = _BOLD
                    elif line > table.header_line and at < len(widths):
                        widths[at] = max(widths[at], len(text))
        sheet.title, sheet.freeze_panes = "records", f"A{self._rows[table.header_line] + 1}"
        if self._rows[table.header_line] > 3:  # So many frozen rows would fill the window.
            sheet.freeze_panes = None
        for at, width in enumerate(widths, 1):
            dimension = sheet.column_dimensions[get_column_letter(at)]
            dimension.width, dimension.number_format = min(max(width, 10), 40) + 2, "@"

    def _offer(self, offered: dict[tuple[str, ...], list[tuple[int, int]]]) -> None:
        """Each list is a row of a hidden sheet, as one written into its rule can't be long or hold commas."""
        lists = self._book.create_sheet(LISTS_SHEET)
        lists.sheet_state = "hidden"
        taken = defaultdict(list)
        for validation in self._sheet.data_validations.dataValidation:
            for area in validation.sqref:
                for column in range(area.min_col, min(area.max_col, self._sheet.max_column) + 1):
                    taken[column].append(range(area.min_row, area.max_row + 1))
        if len(offered) > _MAX_LISTS:
            self._table.source.warn(
                None, f"a sheet holds {_MAX_LISTS:,} drop-downs, so later rows have none."
            )
        for number, (choices, cells) in zip(range(1, _MAX_LISTS + 1), offered.items(), strict=False):
            free = sorted((column, row) for column, row in cells if not any(row in r for r in taken[column]))
            for at, text in enumerate(choices, 1):
                put_text(lists.cell(number, at), text)
            source = f"{quote_sheetname(LISTS_SHEET)}!$A${number}:${get_column_letter(len(choices))}${number}"
            if free:
                rule = DataValidation("list", formula1=source, allow_blank=True, showErrorMessage=False)
                rule.sqref = _runs(free)
                self._sheet.add_data_validation(rule)

    def _summarise(self, rows: Iterable[Sequence[Cell | Mark]]) -> None:
        sheet = self._book.create_sheet(SUMMARY_SHEET)
        for row, cells in enumerate(rows, 1):
            for at, value in enumerate(cells, 1):
                if isinstance(value, Mark):
                    _apply(sheet.cell(row, at), value)
                    sheet.cell(row, at).font = _BOLD
                elif isinstance(value, str):
                    put_text(sheet.cell(row, at), value)
                else:
                    sheet.cell(row, at, value)
                sheet.column_dimensions[get_column_letter(at)].width = 14 if at > 1 else 28


def _apply(cell: Any, mark: Mark, unlock: bool = False) -> None:
    """The user's own colour and comment stay."""
    if isinstance(cell, MergedCell):
        return
    if mark.text:
        put_text(cell, mark.text)
    elif mark.text is not None:
        cell.value = None
    if mark.colour and not cell.fill.patternType:
        cell.fill = _FILLS[mark.colour]
    if mark.comment and not cell.comment:
        shown = "".join(char if char.isprintable() else " " for char in mark.comment[:_MAX_COMMENT])
        cell.comment = Comment(f"{_AUTHOR}: {shown}", _AUTHOR)
    if unlock:
        cell.protection = _OPEN


def _runs(cells: list[tuple[int, int]]) -> MultiCellRange:
    """Sorted pairs of a column and a row, as few ranges."""
    ranges = set()
    for (column, _), run in groupby(enumerate(cells), lambda pair: (pair[1][0], pair[1][1] - pair[0])):
        rows = [row for _, (_, row) in run]
        ranges.add(CellRange(None, column, rows[0], column, rows[-1]))
    return MultiCellRange(ranges)
