"""A template's records as a table."""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from kgrec.formats.records.additions import GIVEN, LinkCell
from kgrec.formats.records.layout import Beside, Entry, laid_out
from kgrec.formats.table_writer import check_rows, table_format, write_table
from kgrec.graph import KnowledgeGraph
from kgrec.model import progress
from kgrec.model.files import replacing
from kgrec.model.records import FieldValue
from kgrec.records.bindings import offers_terms
from kgrec.records.table import Value
from kgrec.sheets.terms import term_cells
from kgrec.terms.index import TermIndex


@dataclass(frozen=True)
class RecordExport:
    """With these two columns named, the file loads as the same records."""

    records: int
    id_column: str
    study_column: str


def export_records(
    graph: KnowledgeGraph, template: str, output: str | PathLike[str], format: str | None = None
) -> RecordExport:
    """Write CSV, TSV or xlsx, in the order of the IDs, with terms beside the values that can have one."""
    format = table_format(Path(output), format)
    table, terms = graph.tables.get(template), graph.terms
    with table.lock:  # A table only grows, so these rows stay as they are.
        rows, fields = [row for _, row in sorted(table.rows.items())], table.template.fields
        used = {number: value for number, value in enumerate(table.values) if table.uses[number]}
    if format == "xlsx":
        check_rows(len(rows) + 1)
    cells = {number: (FieldValue(v.field, v.text), _beside(terms, v)) for number, v in used.items()}

    def entries() -> Iterator[Entry]:
        for row in rows:
            values = [cells[number] for number in table.row(row)]
            if positions := table.positions.get(row):
                placed = sorted(zip(positions, values, strict=True))
                values = [(value._replace(position=at), beside) for at, (value, beside) in placed]
            yield table.ids[row], table.study(row), values

    with_terms = {f.name for f in fields if offers_terms(f.binding)} | {
        v.field for v in used.values() if v.given
    }
    header, lines = laid_out([field.name for field in fields], entries, template, with_terms)
    with replacing(Path(output)) as file:
        write_table(file, format, header, progress.track(lines, f"Writing {Path(output).name}", len(rows)))
    return RecordExport(len(rows), *header[:2])


def _beside(terms: TermIndex, value: Value) -> Beside:
    """A record's own term is shown as it was given, even if refused or merged since, or loading would lose it."""
    if not value.given:
        return term_cells(terms, [value])
    id = terms.prefixes.compress(value.given)
    return id, terms.label(value.given) or "", str(LinkCell(GIVEN, id, value.text))
