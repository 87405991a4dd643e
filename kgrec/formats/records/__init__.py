"""The one reader of users' record files. The formats are imported when a file is opened."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from kgrec.formats.records.file import RecordFile
from kgrec.formats.records.options import ReadOptions
from kgrec.formats.records.table import Table

__all__ = ["ReadOptions", "RecordFile", "Table", "read_records", "read_table"]

_DEFAULTS = ReadOptions()


@contextmanager
def read_records(path: Path, options: ReadOptions = _DEFAULTS) -> Iterator[RecordFile]:
    """The records of a file in any known format, which is told from its content."""
    from kgrec.formats.records.reader import open_records
    from kgrec.formats.records.source import Source

    with ExitStack() as stack:
        yield open_records(Source(path, options, stack))


@contextmanager
def read_table(path: Path, options: ReadOptions = _DEFAULTS, column: str | None = None) -> Iterator[Table]:
    """The header and cells of a delimited file or a workbook's sheet, before they become records.

    Any other format is laid out with a row for each record, as is a long table that lacks `column`.
    """
    from kgrec.formats.records.reader import open_any_table
    from kgrec.formats.records.source import Source

    with ExitStack() as stack:
        yield open_any_table(Source(path, options, stack), column)
