"""What a user can say about a record file. Each field is a command-line option of the same name."""

from dataclasses import dataclass, field
from typing import Any


def _option(help: str) -> Any:
    return field(default=None, metadata={"help": help})


@dataclass(frozen=True)
class ReadOptions:
    id_column: str | None = _option("The column that holds each record's ID.")
    study_column: str | None = _option("The column that holds each record's study.")
    study: str | None = _option("The study of all the file's records, in place of any that it names.")
    format: str | None = _option(
        "table, long, sdrf, isatab, biosample-sheet, biosample-xml, soft, series-matrix, json or cedar. "
        "By default, told from the content."
    )
    delimiter: str | None = _option("The character between cells, or 'tab'.")
    quotes: str | None = _option("'csv' if double quotes enclose cells, 'text' if they are part of them.")
    encoding: str | None = _option("The text encoding, if not UTF-8, UTF-16 or Windows-1252.")
    header_row: int | None = _option("The line or row that names the columns, counting from 1.")
    sheet: str | None = _option("The sheet to read from a workbook.")
    key_column: str | None = _option("In a long table, the column that names the field.")
    value_column: str | None = _option("In a long table, the column that holds the value.")
