"""A marked table as CSV or TSV, in the dialect that it came in."""

import codecs
from typing import BinaryIO

from kgrec.formats.marked.marks import Marks
from kgrec.formats.records.delimited import EXCEL_HINT
from kgrec.formats.records.table import Table, is_comment
from kgrec.formats.table_writer import line_of


def write_text(file: BinaryIO, format: str, table: Table, marks: Marks) -> None:
    """Always UTF-8, since a label may not fit another encoding. Excel needs the byte-order mark to know that."""
    source, delimiter, ending = table.source, "\t" if format == "tsv" else ",", "\n"
    if format == "csv" and table.delimiter not in (None, "\t"):
        delimiter = table.delimiter or delimiter
    if table.sheet is None:
        ending = "\r\n" if source.start.partition("\n")[0].endswith("\r") else ending
        if source.head.startswith(codecs.BOM_UTF8) or codecs.lookup(source.encoding).name != "utf-8":
            file.write(codecs.BOM_UTF8)
        if delimiter == table.delimiter and EXCEL_HINT.match(source.start):
            file.write(f"sep={delimiter}{ending}".encode())
    order, header = marks.order(), [*table.header, *(new.name for new in marks.added)]
    for line, cells in table.grid():
        if line == table.header_line or (cells == table.header and line not in marks.cells):
            cells = header.copy()
        elif line not in marks.cells and (is_comment(cells) or not any(cells[1:])):
            file.write(f"{line_of(cells, delimiter)}{ending}".encode())
            continue
        else:
            cells = (
                cells[: marks.width]
                + [""] * (len(order) - min(len(cells), marks.width))
                + cells[marks.width :]
            )
        for at, mark in marks.cells.get(line, {}).items():
            if mark.text is not None:
                cells[at] = mark.text
        placed = [*map(cells.__getitem__, order), *filter(str.strip, cells[len(order) :])]
        file.write(f"{line_of(placed, delimiter)}{ending}".encode())
