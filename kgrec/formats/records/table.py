"""A grid of text cells under a header, whatever file it came from."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, dropwhile, islice
from typing import TYPE_CHECKING

from kgrec.formats.records.file import tidy
from kgrec.model.errors import NotFound
from kgrec.model.limits import MAX_FIELDS

if TYPE_CHECKING:
    from kgrec.formats.records.source import Source

Line = tuple[int, list[str]]  # A row's cells, after the number of the line that it starts on.
SAMPLE_ROWS = 200  # The delimiter and the header are looked for in this many rows.
MAX_TITLES = 8


@dataclass(frozen=True)
class Table:
    """`header` is as written. `rows` skips empty rows, and each of the rest is as wide as the header.

    `grid` reads every row again, titles and comments too. `given` has the terms that came with the current
    row's cells, by column.
    """

    source: "Source"
    header_line: int
    header: list[str]
    rows: Iterator[Line]
    grid: Callable[[], Iterable[Line]]
    sheet: str | None = None
    delimiter: str | None = None
    given: dict[int, str] = field(default_factory=dict)

    @cached_property
    def names(self) -> list[str]:
        """The columns' tidy names, empty for those that have none."""
        return [tidy(cell) for cell in self.header]

    def find(self, *names: str) -> int | None:
        """The column with the earliest of the names that any has, ignoring case."""
        folded = [name.casefold() for name in self.names]
        wanted = (tidy(name).casefold() for name in names)
        return next((folded.index(name) for name in wanted if name in folded), None)

    def column(self, name: str) -> int:
        """SDRF's `Characteristics[tissue]` also answers to `tissue`."""
        index = self.find(name, *(f"characteristics{space}[{name}]" for space in ("", " ")))
        if index is None:
            missing = NotFound.among("column", name, filter(None, self.names))
            hint = " If the header or its cells are misread, give --header-row or --delimiter."
            raise self.source.error(self.header_line, f"{missing}{hint * ('Did you' not in str(missing))}")
        return index

    def chosen(self, name: str | None, *defaults: str) -> int | None:
        """The column that the user named, or else the format's own if it is there."""
        return self.column(name) if name else self.find(*defaults)


def find_table(
    source: "Source",
    grid: Callable[[], Iterable[Line]],
    sheet: str | None = None,
    delimiter: str | None = None,
) -> Table:
    """The table in a grid that may start with titles and comments."""
    lines = (line for line in grid() if any(map(str.strip, line[1])))
    if (wanted := source.options.header_row) is not None:
        sample = list(islice((line for line in lines if line[0] >= wanted), 1))
        if not sample or sample[0][0] != wanted:
            raise source.error(None, f"--header-row {wanted} is empty or not in the file.")
        at = 0
    else:
        sample = list(islice(lines, SAMPLE_ROWS))
        at = _find_header(source, sample)
    number, header = sample[at]
    if len(header) > MAX_FIELDS:
        raise source.error(number, f"{len(header):,} columns is over the limit of {MAX_FIELDS:,}.")
    if titles := [line for line, cells in sample[:at] if not is_comment(cells)]:
        cause = f"taken as the header, skipping {len(titles)} above it. If that is wrong, give --header-row."
        source.warn(number, cause)
    rows = _body(source, header, chain(sample[at + 1 :], lines))
    return Table(source, number, header, rows, grid, sheet, delimiter)


def is_comment(cells: list[str]) -> bool:
    """Whether a row is a remark. `#SampleID` and `#` can head a column, with other names beside them."""
    first, second, *_ = [*islice(dropwhile(lambda cell: not cell.strip(), cells), 2), "", ""]
    if first.startswith(("##", "```")):
        return True
    return first.lstrip().startswith("#") and not second[:1].strip()


def _is_remark(cells: list[str], width: int) -> bool:
    """Below the header, `#12` may be an ID: only a row that is no row of the table is a comment."""
    if len(cells) == width:
        return cells[0].startswith("# ") and _filled(cells) == 1
    return is_comment(cells)


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _find_header(source: "Source", sample: list[Line]) -> int:
    rows = [at for at, (_, cells) in enumerate(sample) if not is_comment(cells)]
    if not rows:
        raise source.error(None, "there is no table in it: it is empty, or all comments.")
    [(width, _)] = Counter(len(sample[at][1]) for at in reversed(rows)).most_common(1)
    filled = {at: _filled(sample[at][1]) for at in rows}
    most = max(filled[at] for at in rows if len(sample[at][1]) == width)
    fullest = next(at for at in rows if filled[at] >= most)
    named = tidy(source.options.id_column or "").casefold()
    marked = sum(sample[at][1][0].startswith("#") for at in rows if at < fullest)
    for at in rows[: marked + MAX_TITLES + 1]:
        line, cells = sample[at]
        if at == fullest or (named and any(tidy(cell).casefold() == named for cell in cells)):
            return at
        # An empty row between this row and the fullest sets it apart as a title.
        set_apart = sample[fullest][0] - line > fullest - at and _is_header_like(sample, fullest)
        under_index = not cells[0].strip() and filled[at] == len(cells) - 1 == most - 1
        if under_index or not (2 * filled[at] <= most or set_apart or cells[0].startswith("#")):
            return at
    return rows[0]


def _is_header_like(sample: list[Line], at: int) -> bool:
    """Whether a row has no number, and no cell that another row has too."""
    others = {cell for line in sample if line is not sample[at] for cell in line[1]}
    return not any(cell in others or cell[0].isdigit() for cell in sample[at][1] if cell.strip())


def _body(source: "Source", header: list[str], lines: Iterable[Line]) -> Iterator[Line]:
    width = len(header)
    odd: dict[str, list[int]] = {}  # The first line and the count, by what was done about it.

    def note(what: str, number: int) -> None:
        odd.setdefault(what, [number, 0])[1] += 1

    for line in lines:
        number, cells = line
        if cells[0].startswith(("#", "```")) and width > 1 and _is_remark(cells, width):
            note("skipped a comment", number)
            continue
        if len(cells) != width:
            if any(map(str.strip, cells[width:])):
                cause = (
                    f"the row has {len(cells)} cells but the header has {width}. Put a cell that holds the "
                    "delimiter in double quotes, name every column, or give --header-row or --delimiter."
                )
                raise source.error(number, cause)
            if any(header[len(cells) :]):
                note("the row is shorter than the header, so its last cells are taken as empty", number)
            line = number, cells[:width] + [""] * (width - len(cells))
        elif cells == header and width > 1:
            note("skipped a repeat of the header", number)
            continue
        yield line
    for what, (first, count) in odd.items():
        source.warn(first, f"{what}{f' (and {count - 1:,} more like it)' * (count > 1)}.")
