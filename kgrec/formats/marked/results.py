"""Saving a workbook with its formulas' results, which openpyxl drops and only a spreadsheet could work out."""

import io
import re
import warnings
import zipfile
from datetime import date, time, timedelta
from functools import partial
from typing import Any, BinaryIO
from xml.sax.saxutils import escape

from openpyxl import load_workbook
from openpyxl.utils.datetime import to_excel

_FORMULA = re.compile(rb'<c r="([A-Z]+[0-9]+)"([^<>]*)>(<f[^<>]*(?:/>|>[^<]*</f>))<v(?: ?/>|></v>)</c>')


def save_with_results(book: Any, original: bytes | None, file: BinaryIO) -> None:
    """No formula has moved since the book was read from `original`."""
    computed = [sheet for sheet in book.worksheets if any(c.data_type == "f" for c in sheet._cells.values())]
    if not (original and computed):
        book.save(file)
        return
    with warnings.catch_warnings(action="ignore"):
        results = load_workbook(io.BytesIO(original), data_only=True)
    book.save(saved := io.BytesIO())
    parts = {sheet.path.lstrip("/"): results[sheet.title] for sheet in computed}
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            content = source.read(name)
            target.writestr(
                name, _FORMULA.sub(partial(_cell, parts[name]), content) if name in parts else content
            )


def _cell(results: Any, found: re.Match[bytes]) -> bytes:
    cell = results[found[1].decode()]
    value, kind = cell.value, cell.data_type
    if isinstance(value, date | time | timedelta):
        value, kind = to_excel(value, results.parent.epoch), "n"  # type: ignore[no-untyped-call]
    elif kind == "b":
        value = int(value)
    elif value is None or kind == "s":
        value, kind = value or "", "str"
    attributes = re.sub(rb' t="\w+"', b"", found[2])
    text = escape(str(value)).encode()
    return b'<c r="%s"%s t="%s">%s<v>%s</v></c>' % (found[1], attributes, kind.encode(), found[3], text)
