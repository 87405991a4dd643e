"""Reading curated text-to-term pairs: SSSOM, a table with the columns text and gold, or a reviewed table."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from kgrec.formats.records import ReadOptions, Table
from kgrec.formats.records.additions import Additions
from kgrec.formats.records.reader import format_of, open_table
from kgrec.formats.records.sheet import Sheet
from kgrec.formats.records.source import Source
from kgrec.formats.sssom_rows import RowReader
from kgrec.model.curation import Decision, Predicate
from kgrec.model.errors import InvalidFile, KgrecError

_ID = re.compile(r"\w+://[^|\s]*[^|\s,;]|[^|\s,;]+")


@dataclass(frozen=True)
class MappingFile:
    """Each decision comes after its line. Its term is an IRI, or a CURIE that the file doesn't explain."""

    decisions: list[tuple[int, Decision]]
    warnings: list[str]


def read_mappings(
    path: Path, options: ReadOptions, corrections: Callable[[Sheet], Iterable[tuple[int, Decision]]]
) -> MappingFile:
    """`corrections` reads a table that has kgrec's columns of terms."""
    with ExitStack() as stack:
        source = Source(path, options, stack)
        header = _leading_comments(source)
        if any("curie_map" in line for line in header) and options.header_row is None:
            source.options = replace(options, header_row=len(header) + 1)  # However long the header is.
        table = open_table(source)
        if Additions(table).terms:
            return MappingFile(list(corrections(Sheet(table, format_of(table)))), source.warnings)
        if table.find("predicate_id", "object_id", "subject_label") is None:
            return MappingFile(list(_each_row(table, _gold_reader(table))), source.warnings)
        reader = RowReader(table, header)
        decisions = list(_each_row(table, reader.read))
        return MappingFile(decisions, source.warnings + reader.warnings())


def _leading_comments(source: Source) -> list[str]:
    if source.is_zip:
        return []
    return list(takewhile(lambda line: line.lstrip('"').startswith("#") or not line.strip(), source.lines()))


def _each_row(table: Table, read: Callable[[list[str]], list[Decision]]) -> Iterator[tuple[int, Decision]]:
    for line, cells in table.rows:
        try:
            yield from ((line, decision) for decision in read(cells))
        except KgrecError as error:
            raise InvalidFile.at(table.source.path, line, str(error)) from None


def _gold_reader(table: Table) -> Callable[[list[str]], list[Decision]]:
    text, gold = table.column("text"), table.column("gold")
    for name in ("text", "gold"):
        if [each.casefold() for each in table.names].count(name) > 1:
            raise table.source.error(table.header_line, f"two columns are named {name!r}.")

    def read(cells: list[str]) -> list[Decision]:
        ids = list(dict.fromkeys(_ID.findall(cells[gold])))
        predicate = Predicate.EXACT if len(ids) < 2 else Predicate.CLOSE
        if not ids and not cells[text].strip():
            return []
        return [Decision(cells[text].strip(), id, predicate=predicate) for id in ids or [None]]

    return read
