"""What a review of a file came to."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass

from kgrec.formats.marked.marks import Colour, Mark
from kgrec.formats.records.additions import NO_TERM, SUMMARY_SHEET
from kgrec.formats.table_writer import Cell
from kgrec.sheets.findings import Finding

HEADER = ("field", "values", "with a term", "no term yet", "unlikely", "invalid", "suggested", "filled in")


@dataclass
class FieldCounts:
    """Numbers of cells. `values` had one in the file, and `suggested` are empty and have suggestions."""

    field: str
    values: int = 0
    linked: int = 0
    unlinked: int = 0
    unlikely: int = 0
    invalid: int = 0
    suggested: int = 0
    filled: int = 0

    def add(self, found: Finding, is_empty: bool) -> None:
        self.values += not is_empty
        self.linked += not (is_empty or found.unlinked or found.beside[0] in ("", NO_TERM))
        self.unlinked += found.unlinked
        self.unlikely += bool(found.unlikely)
        self.invalid += bool(found.invalid)
        self.suggested += bool(is_empty and found.suggestions and not found.filled)
        self.filled += bool(found.filled)


@dataclass(frozen=True)
class FileReview:
    """`flagged` rows have an unlikely or invalid value, or a repeated ID. `other_columns` are no fields."""

    template: str
    rows: int
    flagged: int
    fields: list[FieldCounts]
    other_columns: list[str]
    warnings: list[str]


def summary_rows(review: FileReview, name: str) -> Iterator[Sequence[Cell | Mark]]:
    """For a workbook's own sheet."""
    yield (Mark(f"{SUMMARY_SHEET} of {name}"),)
    yield "Template", review.template
    yield "Rows", review.rows
    yield "Rows with a doubt", review.flagged
    yield "Columns not reviewed", ", ".join(review.other_columns)[:2_000] or "none"
    yield ()
    yield [Mark(heading) for heading in HEADER]
    yield from map(astuple, review.fields)
    yield ()
    yield Mark("Unlikely or invalid", Colour.DOUBTED), "The cell's comment and the row's notes say why."
    yield (
        Mark("No term yet", Colour.UNLINKED),
        f"Pick a term from the drop-down, type its ID, or type {NO_TERM}.",
    )
    yield Mark("Filled in by kgrec", Colour.FILLED), "A suggestion, not a fact. Check it."
    yield ()
    yield ("An empty cell's drop-down has its suggestions, the best first.",)
    yield ("To teach kgrec the terms that you corrected, save this file and run: kgrec load mappings FILE",)
