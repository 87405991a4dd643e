"""Turning findings into marks on a sheet, and counting them."""

from collections.abc import Sequence

from kgrec.formats.marked.marks import Colour, Mark, Marks
from kgrec.formats.records.additions import (
    GIVEN,
    NO_TERM,
    NOTES,
    SUGGESTIONS,
    LinkCell,
    same_terms,
    term_names,
)
from kgrec.formats.records.sheet import Column, Sheet
from kgrec.model.records import Field
from kgrec.records.bindings import offers_terms
from kgrec.sheets.findings import Asked, Finding
from kgrec.sheets.summary import FieldCounts

_WORTH_WRITING = 0.1  # The least score of a suggestion in the sheet's column. A drop-down has them all.
_WIDTHS = 18, 24, 0
_MAX_NOTES = 30_000  # Characters, within what a workbook's cell holds.


class Marker:
    """The columns of an earlier review are used again. `flagged` counts the rows with a doubted cell."""

    def __init__(self, sheet: Sheet, template: str, fields: Sequence[tuple[Column, Field]]) -> None:
        self.marks = Marks(len(sheet.table.header))
        self.counts = {field.name: FieldCounts(field.name) for _, field in fields}
        self.flagged = 0
        self._sheet, self._fields = sheet, fields
        self._beside = {
            column.at: self._term_columns(column, term_names(column.key, template, field.name))
            for column, field in fields
            if offers_terms(field.binding)
        }
        self._notes, self._suggestions = (
            self.marks.add(name, None, 60) if (at := sheet.table.find(name)) is None else at
            for name in (NOTES, SUGGESTIONS)
        )
        self._lines: dict[tuple[str | None, str], int] = {}

    def mark(self, line: int, cells: list[str], asked: Asked, findings: Sequence[Finding]) -> None:
        marks = self.marks.cells[line]
        earlier = cells[self._notes] if self._notes < len(cells) else ""
        doubts, notes, suggestions = self._repeats(line, cells), [], []
        for (column, field), value, found in zip(self._fields, asked.cells, findings, strict=True):
            text = found.filled or cells[column.at]
            is_empty = not (value and (value.term or value.value.strip()))
            doubt = " ".join(filter(None, (found.invalid, found.unlikely)))
            filling = f"{column.key}: kgrec filled in “{text}”."
            is_ours = bool(found.filled) or filling in earlier
            colour = Colour.DOUBTED if doubt else Colour.FILLED if is_ours else None
            if colour or found.suggestions:
                choices = [choice for choice, _ in found.suggestions]
                marks[column.at] = Mark(found.filled, colour, doubt or filling * is_ours, choices)
            doubts += [f"{column.key}: {doubt}"] * bool(doubt)
            notes += [filling] * is_ours
            likely = [
                f"{choice} ({score:.0%})" for choice, score in found.suggestions if score >= _WORTH_WRITING
            ]
            suggestions += [f"{column.key}: {', '.join(likely)}."] * bool(likely and not found.filled)
            if column.at in self._beside and self._mark_terms(line, cells, column, found):
                notes.append(f"{column.key}: no term for “{text[:200]}”.")
                suggestions += [f"{column.key}'s term: {', '.join(found.candidates[:3])}."] * bool(
                    found.candidates
                )
            self.counts[field.name].add(found, is_empty)
        self.flagged += bool(doubts)
        marks[self._notes] = Mark(" ".join(doubts + notes)[:_MAX_NOTES], Colour.DOUBTED if doubts else None)
        marks[self._suggestions] = Mark(" ".join(suggestions)[:_MAX_NOTES])

    def _mark_terms(self, line: int, cells: list[str], column: Column, found: Finding) -> bool:
        """Whether the value still lacks a term. A correction that hasn't been loaded yet stays."""
        term_at, label_at, link_at = self._beside[column.at]
        (term, label, link), marks = found.beside, self.marks.cells[line]
        choices = (*found.candidates, NO_TERM) if term or found.unlinked else ()
        corrected = column.terms.correction(cells)
        if corrected is not None and not (same_terms(corrected, term) or corrected == label != ""):
            marks[term_at], marks[label_at] = Mark(choices=choices), Mark("")
            return False
        if column.terms.given(cells, cells[column.at]) and LinkCell.read(link).by != GIVEN:
            return False  # The binding refuses the record's own term, which no other cell holds.
        marks[term_at] = Mark(term, Colour.UNLINKED if found.unlinked else None, choices=choices)
        marks[label_at], marks[link_at] = Mark(label), Mark(link)
        return found.unlinked

    def _term_columns(self, column: Column, names: Sequence[str]) -> list[int]:
        places = []
        there = column.terms.term, column.terms.label, column.terms.link
        after = max(column.last, *(at or 0 for at in there))
        for name, at, width in zip(names, there, _WIDTHS, strict=True):
            if at is not None and self._sheet.table.names[at] != name:
                self.marks.cells[self._sheet.table.header_line][at] = Mark(name)
            places.append(
                self.marks.add(name, after, width and max(width, len(name) + 2)) if at is None else at
            )
        return places

    def _repeats(self, line: int, cells: list[str]) -> list[str]:
        at = self._sheet.id_at
        if at is None or self._sheet.is_sdrf or not (id := self._sheet.id(cells)):
            return []
        first = self._lines.setdefault((self._sheet.study(cells), id), line)
        if first == line:
            return []
        doubt = f"The ID is also on line {first}."
        self.marks.cells[line][at] = Mark(None, Colour.DOUBTED, doubt)
        return [doubt]
