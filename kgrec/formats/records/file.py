"""What reading a file gives: its fields, rows and warnings."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kgrec.model.errors import InvalidFile
from kgrec.model.limits import MAX_FIELDS, MAX_SHORT_TEXT
from kgrec.model.records import Row

_INVISIBLE = str.maketrans("", "", "\ufeff\u200b")


@dataclass(frozen=True)
class RecordFile:
    """`fields` and `warnings` are complete once `rows` is exhausted. IDs and studies are not fields."""

    fields: list[str]
    rows: Iterator[Row]
    warnings: list[str]


def tidy(name: str) -> str:
    """A field's name without stray spaces or the star that marks it as required.

    >>> tidy(" *cell  type ")
    'cell type'
    """
    return " ".join(unicodedata.normalize("NFC", name).translate(_INVISIBLE).split()).strip("* ")


def qualified(study: str | None, id: str | None) -> str | None:
    """An ID that is unique only within its study, made unique everywhere."""
    return f"{study}:{id}" if study and id else id


class FieldNames(dict[str, str]):
    """Maps a name as written to its field. Names that differ only in case or spacing share the first."""

    def __init__(self, path: Path) -> None:
        self.fields: list[str] = []
        self._path = path
        self._folded: dict[str, str] = {}

    def __missing__(self, written: str) -> str:
        name = tidy(written) or "unnamed"
        if len(name) > MAX_SHORT_TEXT:
            cause = f"the field name {name[:40]!r}… is over the limit of {MAX_SHORT_TEXT:,} characters."
            raise InvalidFile.at(self._path, None, cause)
        if name.casefold() not in self._folded:
            if len(self.fields) == MAX_FIELDS:
                raise InvalidFile.at(self._path, None, f"it is over the limit of {MAX_FIELDS:,} fields.")
            self.fields.append(name)
        self[written] = field = self._folded.setdefault(name.casefold(), name)
        return field
