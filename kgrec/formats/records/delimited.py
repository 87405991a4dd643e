"""CSV, TSV and their kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import dropwhile, islice

from kgrec.formats.records.source import MAX_LINE, Source
from kgrec.formats.records.table import MAX_TITLES, SAMPLE_ROWS, Line, Table, find_table, is_comment
from kgrec.model.errors import InvalidInput
from kgrec.model.limits import MAX_VALUE

_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
_NO_DELIMITER = "\x1f"  # The csv module needs one even for a single column.
EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?[\r\n]', re.IGNORECASE)
# The apostrophe that keeps a spreadsheet from running a cell as a formula is no part of its text.
_ESCAPED_FORMULA = re.compile(r"'+[=+\-@\t\r]")
# A quote that opens a tab-separated cell, and the rest of the cell if a quote closes it properly.
_OPENED = re.compile(r'"(?<![^\t\r\n]")((?:[^"]++|"")*+"(?![^\t\r\n]))?')


def read(source: Source) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))  # One setting for the whole process.
    hint = EXCEL_HINT.match(source.start)
    delimiter = _given(source.options.delimiter) or (hint[1] if hint else _guess(source))

    def grid() -> Iterator[Line]:
        return islice(_grid(source, delimiter), 1 if hint else 0, None)

    return find_table(source, grid, delimiter=None if delimiter == _NO_DELIMITER else delimiter)


def _grid(source: Source, delimiter: str) -> Iterator[Line]:
    reader = csv.reader(
        source.lines(),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if _is_quoted(source, delimiter) else csv.QUOTE_NONE,
        strict=True,
        skipinitialspace=delimiter != "\t" and _is_spaced(source.start, delimiter),
    )
    start = 1
    try:
        for cells in reader:
            if reader.line_num > start:
                _check_swallowed(source, start, reader.line_num, cells, delimiter)
            text = "".join(cells)
            if len(text) > MAX_VALUE and max(map(len, cells)) > MAX_VALUE:
                raise source.error(start, f"a cell is over the limit of {MAX_VALUE:,} characters.")
            if "'" in text:
                cells = [cell[1:] if _ESCAPED_FORMULA.match(cell) else cell for cell in cells]
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        if "end of data" in str(error) or "field limit" in str(error):
            cause = "a quote that opens a cell is never closed."
        else:
            cause = "a quoted cell is not closed, or has more text after its closing quote."
        raise source.error(start, f"{cause} If quotes are part of the text, give --quotes text.") from None


def _given(delimiter: str | None) -> str | None:
    if delimiter is not None:
        delimiter = _NAMED.get(delimiter.lower(), delimiter)
        if len(delimiter) != 1 or delimiter in '"\r\n':
            raise InvalidInput(f"--delimiter must be one character or 'tab', not {delimiter[:20]!r}.")
    return delimiter


def _guess(source: Source) -> str:
    """The delimiter that splits the most rows alike, and of those the one that gives the most columns."""
    skipped = max((source.options.header_row or 1) - 1, 0)
    text = io.StringIO(source.start[: 1 << 20], newline="")
    sample = list(islice(text, min(skipped, 1 << 20), min(skipped, 1 << 20) + SAMPLE_ROWS))
    suffix = source.name.suffix.lower()
    fits = {}
    for delimiter in "\t,;|":
        widths = _widths(sample, delimiter)
        below = list(dropwhile(lambda width: width == 1, widths))  # What follows any titles.
        if not below:
            continue
        [(width, count)] = Counter(width for width in below if width > 1).most_common(1)
        if delimiter == "\t" and (
            widths[0] > 1 or (suffix != ".csv" and 2 * below.count(1) < len(below) > 1)
        ):
            return delimiter
        # Under an unsplit first row, the delimiter may be mere punctuation in a table of one column.
        is_prose = f"{delimiter} " in next(
            (line for line in sample if delimiter in line and line[0] != "#"), ""
        )
        is_titled = 2 * count > len(below) and len(widths) - len(below) <= MAX_TITLES
        if widths[0] > 1 or (is_titled and not (is_prose or suffix == ".tsv" or source.options.header_row)):
            fits[delimiter] = (count / len(widths), width)
    best = [delimiter for delimiter in fits if fits[delimiter] == max(fits.values())]
    if len(best) > 1:
        raise source.error(None, f"both {best[0]!r} and {best[1]!r} could separate cells. Give --delimiter.")
    return best[0] if best else _NO_DELIMITER if suffix == ".csv" else "\t"


def _widths(lines: Iterable[str], delimiter: str) -> list[int]:
    widths = []
    with suppress(csv.Error):  # Reading the table reports it, with its line.
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t"):
            if any(map(str.strip, cells)) and not is_comment(cells):
                widths.append(len(cells))
    return widths


def _is_spaced(text: str, delimiter: str) -> bool:
    """Whether the file is typed as `a, b, c`, so that the space belongs to the delimiter."""
    lines = [line for line in text[: 1 << 16].splitlines() if delimiter in line and line[0] != "#"][:2]
    unquoted = re.sub('"[^"]*"', " ", "\n".join(lines))
    spaced_header = bool(lines) and f"{delimiter} " in re.sub('"[^"]*"', "", lines[0])
    return spaced_header and not re.search(f"{re.escape(delimiter)}\\S", unquoted)


def _is_quoted(source: Source, delimiter: str) -> bool:
    """Tab-separated files come both ways: they are quoted unless most opening quotes say otherwise."""
    if (quotes := source.options.quotes) is not None:
        if quotes not in ("csv", "text"):
            raise InvalidInput(f"--quotes must be 'csv' or 'text', not {quotes[:20]!r}.")
        return quotes == "csv"
    if delimiter != "\t":
        return True
    closed = Counter(bool(cell[1]) for cell in islice(_OPENED.finditer(source.start), 10_000))
    return closed[True] > closed[False] or not closed


def _check_swallowed(source: Source, first: int, last: int, cells: list[str], delimiter: str) -> None:
    """Two stray quotes in one column make the rows between them look like one cell."""

    def holds_rows(at: int, cell: str) -> bool:
        counts = [line.count(delimiter) for line in re.split(r"\r\n?|\n", cell)]
        missing = len(cells) - 1 - at - counts[0]  # Tab-separated rows often lack their last tabs.
        fits = missing >= 0 if delimiter == "\t" else missing == 0
        return len(counts) > 1 and any(counts) and fits and counts[-1] == at

    if source.options.quotes is None and any(map(holds_rows, range(len(cells)), cells)):
        cause = (
            f"a quoted cell runs on to line {last} and seems to hold whole rows. Give --quotes csv if it is "
            "one cell, or --quotes text if the quotes are part of the text."
        )
        if delimiter == "\t":
            raise source.error(first, cause)
        if not any("whole rows" in warning for warning in source.warnings):
            source.warn(first, cause)
