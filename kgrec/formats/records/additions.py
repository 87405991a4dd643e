"""The columns and sheets that kgrec adds to a table, and reading the table as if they weren't there."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from kgrec.formats.records.table import Line, Table

NOTES, SUGGESTIONS = "kgrec notes", "kgrec suggestions"
SUMMARY_SHEET, LISTS_SHEET = "kgrec summary", "kgrec lists"
NO_TERM = "none"
GIVEN = "given"
_BESIDE = re.compile(r"(.+) \(kgrec (term|label|link)(?:: ([^/]+)/(.+))?\)", re.IGNORECASE)
_REPEAT = re.compile(r"(.+) \(kgrec repeat ([1-9][0-9]{0,5}(?:\.[1-9][0-9]{0,5})*)\)", re.IGNORECASE)
_LINK = re.compile(r"\s*(\S*) ?(\S*)(?: for (.*))?", re.DOTALL)


class LinkCell(NamedTuple):
    """What kgrec wrote in a term's cell, and why. A term that differs from it is a curator's correction.

    A term that the record gave also has the text that it was given for.

    >>> LinkCell.read(str(LinkCell("given", "EX:1", "big toe")))
    LinkCell(by='given', terms='EX:1', text='big toe')
    """

    by: str = ""
    terms: str = ""
    text: str = ""

    @classmethod
    def read(cls, cell: str) -> Self:
        found = _LINK.match(cell)
        return cls(*found.groups("")) if found else cls()

    def __str__(self) -> str:
        return f"{self.by} {self.terms}{f' for {self.text}' * bool(self.text and self.by == GIVEN)}".strip()


def term_names(key: str, template: str, field: str) -> tuple[str, str, str]:
    """The headers of the three columns that go with a column of values."""
    return f"{key} (kgrec term)", f"{key} (kgrec label)", f"{key} (kgrec link: {template}/{field})"


def repeat_name(field: str, position: tuple[int, ...]) -> str:
    """The header of a column whose values are paired with other fields' by their position."""
    return f"{field} (kgrec repeat {'.'.join(str(at + 1) for at in position)})" if position else field


def read_repeat(name: str) -> tuple[str, tuple[int, ...]]:
    """
    >>> read_repeat(repeat_name("donor.visit.date", (1, 0))), read_repeat("tissue")
    (('donor.visit.date', (1, 0)), ('tissue', ()))
    """
    found = _REPEAT.fullmatch(name)
    return (found[1], tuple(int(at) - 1 for at in found[2].split("."))) if found else (name, ())


def same_terms(cell: str, ids: str) -> bool:
    """A drop-down puts a term's label after its ID.

    >>> same_terms("ex:1 big toe | None", "EX:1|none")
    True
    """
    return "|".join("".join(part.split()[:1]) for part in cell.split("|")).casefold() == ids.casefold()


def keys(names: Iterable[str]) -> Iterator[str]:
    """
    >>> list(keys(["tissue", "sex", "Tissue"]))
    ['tissue', 'sex', 'Tissue #2']
    """
    seen: Counter[str] = Counter()
    for name in names:
        seen[name.casefold()] += 1
        yield name if seen[name.casefold()] == 1 else f"{name} #{seen[name.casefold()]}"


@dataclass
class TermColumns:
    """Where they are, unless a curator has deleted them, and which template's field they were made for."""

    term: int | None = None
    label: int | None = None
    link: int | None = None
    template: str = ""
    field: str = ""

    def correction(self, cells: list[str]) -> str | None:
        """The term's cell, if it is no longer as kgrec wrote it."""
        if self.term is None or self.link is None:
            return None
        now = cells[self.term].strip()
        return None if same_terms(now, LinkCell.read(cells[self.link]).terms) else now

    def given(self, cells: list[str], text: str) -> str | None:
        """The record's own term, unless the text has changed without it."""
        if self.link is None or (link := LinkCell.read(cells[self.link])).by != GIVEN:
            return None
        if (corrected := self.correction(cells)) is not None:
            return None if corrected.casefold() in ("", NO_TERM) else corrected.split()[0]
        return link.terms if link.text.strip() == text.strip() else None


class Additions:
    """`own` has the places of the user's columns, and `terms` the added ones by their column's folded key."""

    def __init__(self, table: Table) -> None:
        self.own: list[int] = []
        terms: dict[str, TermColumns] = defaultdict(TermColumns)
        for at, name in enumerate(table.names):
            if found := _BESIDE.fullmatch(name):
                setattr(columns := terms[found[1].casefold()], found[2].lower(), at)
                columns.template, columns.field = found[3] or columns.template, found[4] or columns.field
            elif name.casefold() not in (NOTES, SUGGESTIONS):
                self.own.append(at)
        self.terms = dict(terms)


def without_additions(table: Table) -> Table:
    """kgrec's links are made anew on loading. Only the terms that records gave are kept, in `given`."""
    added = Additions(table)
    if len(added.own) == len(table.header):
        return table
    own_keys = enumerate(keys(table.names[at] for at in added.own))
    beside = {at: added.terms[key.casefold()] for at, key in own_keys if key.casefold() in added.terms}

    def rows() -> Iterator[Line]:
        corrected = 0
        for line, cells in table.rows:
            own = [cells[at] for at in added.own]
            plain.given.clear()
            plain.given.update({at: id for at, each in beside.items() if (id := each.given(cells, own[at]))})
            corrected += sum(each.correction(cells) is not None for each in added.terms.values())
            if plain.given or any(map(str.strip, own)):
                yield line, own
        if corrected:
            table.source.warn(
                None, f"terms were corrected in it ({corrected:,}). `kgrec load mappings` takes those."
            )

    plain = replace(table, header=[table.header[at] for at in added.own], rows=rows(), given={})
    return plain
