"""What reading a file gives: its fields, rows and warnings."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from kgrec.formats.records.options import ReadOptions
from kgrec.model.errors import InvalidFile, NotFound
from kgrec.model.limits import MAX_FIELDS, MAX_SHORT_TEXT
from kgrec.model.records import FieldValue, Row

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


def key_names(fields: Iterable[str]) -> list[str]:
    """The headers of the ID and the study in a table of these fields.

    >>> key_names(["ID", "tissue"])
    ['record id', 'study']
    """
    taken, names = {field.casefold() for field in fields}, ["id", "study"]
    for at in range(len(names)):
        while names[at] in taken:
            names[at] = f"record {names[at]}"
    return names


class FieldNames(dict[str, str]):
    """Maps a name as written to its field. Names that differ only in case or spacing share the first."""

    def __init__(self, path: Path) -> None:
        self.fields: list[str] = []
        self._path = path
        self._folded: dict[str, str] = {}

    def add(self, written: str) -> None:
        self.__getitem__(written)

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


class Keys:
    """Makes the rows of a format without columns, in which --id-column and --study-column name fields."""

    def __init__(self, path: Path, options: ReadOptions, names: FieldNames) -> None:
        self._path, self._names = path, names
        self._id = tidy(options.id_column or "").casefold()
        self._study = tidy(options.study_column or "").casefold()
        self._unseen = {
            tidy(name).casefold(): name for name in (options.id_column, options.study_column) if name
        }
        self._folded = lru_cache(maxsize=MAX_FIELDS)(lambda name: tidy(name).casefold() or "unnamed")

    def row(self, id: str | None, study: str | None, values: Iterable[FieldValue], line: int | None) -> Row:
        """`id` and `study` are the format's own. Empty values name a field and are left out."""
        kept = []
        found: dict[str, str] = {}
        for value in values:
            name, text = self._folded(value.field), value.value.strip()
            if name in (self._id, self._study):
                self._unseen.pop(name, None)
                if text and found.setdefault(name, text) != text:
                    cause = f"{value.field!r} has several values, and a record has one ID and one study."
                    raise InvalidFile.at(self._path, line, cause)
            else:
                field = self._names[value.field]
                if text or value.term:
                    kept.append(FieldValue(field, value.value if text else "", value.term, value.position))
        id, study = found.get(self._id, id) or "", found.get(self._study, study) or ""
        return Row(id.strip() or None, study.strip() or None, tuple(kept), line)

    def check_seen(self) -> None:
        """To call after the last row: a field that no record has is a mistake in the option."""
        for name in self._unseen.values():
            raise InvalidFile.at(self._path, None, str(NotFound.among("field", name, self._names.fields)))
