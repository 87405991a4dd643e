"""Making room for new columns in a worksheet. openpyxl would move the cells and nothing that refers to them."""

import re
from collections.abc import Iterator
from copy import copy
from itertools import groupby
from typing import Any

from openpyxl.formatting.formatting import ConditionalFormattingList
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange, MultiCellRange
from openpyxl.worksheet.table import TableColumn

from kgrec.formats.marked.marks import Mark, Marks
from kgrec.model.errors import InvalidInput

_MAX_COLUMN = 16_384
_ADDRESS = re.compile(r"\b[A-Z]{1,3}\$?\d|[A-Z]:\$?[A-Z]|INDIRECT")


def is_pinned(sheet: Any, header_row: int) -> bool:
    """Whether moving a column could change what a formula, a chart or the like means."""
    book = sheet.parent
    rules = [
        text for each in sheet.data_validations.dataValidation for text in (each.formula1, each.formula2)
    ]
    rules += [text for each in sheet.conditional_formatting for rule in each.rules for text in rule.formula]
    formulas = [name.attr_text for owner in (book, sheet) for name in owner.defined_names.values()]
    for other in book.worksheets:
        found = [getattr(c.value, "text", c.value) for c in other._cells.values() if c.data_type == "f"]
        if other._charts or other._pivots or (other is sheet and found):
            return True
        formulas += [*found, *(each.formula1 for each in other.data_validations.dataValidation)]
    return bool(
        book.chartsheets
        or sheet._images
        or sheet.print_area
        or any(sheet.title.replace("'", "''") in str(text) for text in formulas + rules if text)
        or any(_ADDRESS.search(re.sub(r'"[^"]*"|!\S+?(?=[,) ]|$)', "", text)) for text in rules if text)
        or any(each.max_row >= header_row and each.size["columns"] > 1 for each in sheet.merged_cells)
        or any(table.name in str(text) for table in sheet.tables.values() for text in formulas)
    )


def make_room(sheet: Any, header_row: int, marks: Marks, renamed: dict[int, Mark], pinned: bool) -> list[int]:
    """The worksheet's column, from 1, for each of the marks' columns. In a pinned sheet the new come last."""
    if pinned:
        used = max([marks.width, *(c.column for c in sheet._cells.values() if c.value is not None)])
        places = [*range(1, marks.width + 1), *range(used + 1, used + 1 + len(marks.added))]
    else:
        order = marks.order()
        places = [1 + place for place in sorted(range(len(order)), key=order.__getitem__)]
    if max(places) > _MAX_COLUMN:
        raise InvalidInput(f"A sheet holds at most {_MAX_COLUMN:,} columns. Write CSV or TSV instead.")
    move = _Move(places, marks, pinned)
    _move_widths(sheet, move)
    if not pinned:
        _move_cells(sheet, move)
        _move_ranges(sheet, move)
    for filtered in (sheet.auto_filter, *(table.autoFilter for table in sheet.tables.values())):
        if filtered and filtered.ref:
            first = CellRange(filtered.ref).min_col
            for each in filtered.filterColumn:
                each.colId = move(first + each.colId) - move(first)
            filtered.ref, filtered.sortState = move.stretched(filtered.ref, header_row), None
    for table in sheet.tables.values():
        _widen(table, move, header_row)
        _rename(table, {places[at]: mark.text for at, mark in renamed.items()}, header_row)
    return places


class _Move:
    """Where each of the worksheet's columns goes. `new` names the columns that come between."""

    def __init__(self, places: list[int], marks: Marks, pinned: bool) -> None:
        self.new = dict(zip(places[marks.width :], marks.added, strict=True))
        self.width = marks.width
        self._places, self._past = places, 0 if pinned else len(marks.added)

    def __call__(self, column: int) -> int:
        return self._places[column - 1] if column <= self.width else min(column + self._past, _MAX_COLUMN)

    def pieces(self, first: int, last: int) -> Iterator[tuple[int, int]]:
        """The runs that a run of columns becomes, without the new ones."""
        moved = sorted(set(map(self, range(first, last + 1))) - self.new.keys())
        for _, run in groupby(enumerate(moved), lambda pair: pair[1] - pair[0]):
            columns = [column for _, column in run]
            yield columns[0], columns[-1]

    def split(self, ranges: Any) -> MultiCellRange:
        return MultiCellRange(
            {
                CellRange(None, first, each.min_row, last, each.max_row)
                for each in ranges
                for first, last in self.pieces(each.min_col, each.max_col)
            }
        )

    def stretched(self, ref: str, header_row: int) -> str:
        """A range that sorts or filters takes in the new columns, so that they stay with their rows."""
        area: Any = CellRange(ref)
        first, last = self(area.min_col), self(area.max_col)
        while area.min_row == header_row and last + 1 in self.new:
            last += 1
        return CellRange(None, first, area.min_row, last, area.max_row).coord


def _move_widths(sheet: Any, move: _Move) -> None:
    dimensions = list(sheet.column_dimensions.values())
    sheet.column_dimensions.clear()
    for old in dimensions:
        old.reindex()
        for first, last in move.pieces(old.min, old.max):
            new = sheet.column_dimensions[get_column_letter(first)] = copy(old)
            new.index, new.min, new.max = get_column_letter(first), first, last
    for place, added in move.new.items():
        dimension = sheet.column_dimensions[get_column_letter(place)]
        dimension.width, dimension.hidden = added.width or 30, not added.width


def _move_cells(sheet: Any, move: _Move) -> None:
    for cell in sheet._cells.values():
        cell.column = move(cell.column)
        if cell.hyperlink:
            cell.hyperlink.ref = cell.coordinate
    sheet._cells = {(cell.row, cell.column): cell for cell in sheet._cells.values()}
    pane = sheet.sheet_view.pane
    if pane and pane.xSplit and pane.state in ("frozen", "frozenSplit"):
        pane.xSplit = move(int(pane.xSplit))
        pane.topLeftCell = f"{get_column_letter(int(pane.xSplit) + 1)}{int(pane.ySplit or 0) + 1}"


def _move_ranges(sheet: Any, move: _Move) -> None:
    merged = list(sheet.merged_cells)
    for each in merged:
        each.min_col, each.max_col = move(each.min_col), move(each.max_col)
    sheet.merged_cells = MultiCellRange(set(merged))
    for validation in sheet.data_validations.dataValidation:
        validation.sqref = move.split(validation.sqref)
    formats, sheet.conditional_formatting = sheet.conditional_formatting, ConditionalFormattingList()
    for each in formats:
        for rule in each.rules:
            sheet.conditional_formatting.add(str(move.split(each.sqref)), rule)


def _widen(table: Any, move: _Move, header_row: int) -> None:
    start: Any = CellRange(table.ref).min_col
    known = {move(start + at): column for at, column in enumerate(table.tableColumns)}
    table.ref, table.sortState = move.stretched(table.ref, header_row), None
    area: Any = CellRange(table.ref)
    unused = max((column.id for column in known.values()), default=0)
    table.tableColumns = [
        known.get(place) or TableColumn(id=unused + place, name=move.new[place].name)
        for place in range(area.min_col, area.max_col + 1)
    ]


def _rename(table: Any, names: dict[int, str | None], header_row: int) -> None:
    """Excel calls a workbook damaged if a table's columns are not named as its header's cells are."""
    area: Any = CellRange(table.ref)
    for place, column in enumerate(table.tableColumns if area.min_row == header_row else (), area.min_col):
        column.name = names.get(place) or column.name
