"""Documents: plain text, JSON with or without annotations, or a table with a column of texts."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec

from kgrec.formats.records import ReadOptions, read_table
from kgrec.formats.records.jsonl import JSON, items
from kgrec.formats.records.source import Source
from kgrec.model import ntriples as nt
from kgrec.model.errors import InvalidInput, KgrecError, NotFound
from kgrec.model.identifiers import digest
from kgrec.model.limits import MAX_SHORT_TEXT, at_most
from kgrec.model.mentions import MAX_TEXT, Label, Text
from kgrec.model.senses import Document
from kgrec.text.placeholders import filled_key

_PIPED = "input"  # The copy of standard input, which has no name of its own.
_TABLES = (".csv", ".tsv", ".xlsx")
_NOT_TEXT = {b"%PDF-": "a PDF", b"PK\3\4": "a Word or zip file", b"{\\rtf": "an RTF file"}
_MID_WORD = re.compile(r"(?<=[a-z])[a-z]")
_YEAR = re.compile(r"\s*([0-9]{4})(?![0-9])")
_FEWEST_TO_JUDGE = 3
_OFFSETS = "Offsets count characters from 0, and the end is exclusive."


class _Annotation(msgspec.Struct):
    id: str | None
    spans: list[tuple[int, int]]
    set: str | None = None
    text: str | None = None


class _Document(msgspec.Struct):
    text: str
    doc_id: str | None = None
    id: str | None = None
    title: str | None = None
    abstract: str | None = None
    journal: str | None = None
    year: str | None = None
    terms: list[str] | None = None
    annotations: list[_Annotation] | None = None


def read_documents(
    path: Path,
    options: ReadOptions,
    expand: Callable[[str], str],
    annotated: bool = False,
    column: str | None = None,
) -> tuple[list[Text], list[str]]:
    """The documents, and warnings. Labels are read only if `annotated`, and then each document must have them."""
    with ExitStack() as stack:
        source = Source(path, options, stack)
        rows: Iterator[tuple[int, Any]]
        if (column or source.name.suffix.lower() in _TABLES) and not annotated:
            rows = _table(source, column)
        elif kind := next((name for start, name in _NOT_TEXT.items() if source.head.startswith(start)), None):
            raise source.error(None, f"this is {kind}. Save its text as a plain text file.")
        elif JSON.match(source.start) or source.name.suffix.lower() in (".json", ".jsonl"):
            rows = _objects(source)
        elif annotated:
            raise source.error(None, "annotated documents are JSON objects with `text` and `annotations`.")
        elif options.id_column:
            rows = _table(source, column)
        else:
            name = None if source.name.name == _PIPED else source.name.name
            rows = iter([(0, {"doc_id": name, "text": _whole(source)})])

        texts: dict[str, Text] = {}
        for line, row in rows:
            try:
                text = _text(msgspec.convert(row, _Document, strict=False), expand, annotated)
            except (msgspec.ValidationError, KgrecError, UnicodeError) as error:
                raise source.error(line, str(error).replace("`$.", "`")) from None
            if texts.setdefault(text.id, text) != text:
                raise source.error(line, f"the ID {text.id!r} is that of an earlier, different document.")
        if not texts:
            raise source.error(None, "it has no documents.")
        return list(texts.values()), source.warnings


def unnamed(text: str) -> Text:
    """A document that is known by its content."""
    return _text(_Document(text), str, annotated=False)


def year_of(text: str) -> int | None:
    """
    >>> [year_of(text) for text in ("2004", "2004.0", "2004 Mar 5", "NA", "")]
    [2004, 2004, 2004, None, None]
    """
    if found := _YEAR.match(text):
        return int(found[1])
    if filled_key(text) is not None:
        raise InvalidInput(f"`year` must be a year, such as 2004, not {text[:200]!r}.")
    return None


def _whole(source: Source) -> str:
    lines, size = [], 0
    for line in source.lines():
        lines.append(line)
        if (size := size + len(line)) > MAX_TEXT:
            raise source.error(None, f"it is over the limit of {MAX_TEXT:,} characters for one text.")
    return "".join(lines)


def _objects(source: Source) -> Iterator[tuple[int, Any]]:
    name = source.options.id_column
    for line, row in items(source):
        if name and isinstance(row, dict):
            if name not in row:
                raise source.error(line, str(NotFound.among("key", name, row)))
            row["doc_id"] = row[name]
        yield line, row


def _table(source: Source, column: str | None) -> Iterator[tuple[int, dict[str, str]]]:
    with read_table(source.path, source.options) as table:
        text = table.column(column) if column else table.find("text", "abstract")
        columns = {name: table.find(name) for name in ("title", "journal", "year")} | {
            "text": table.column("text") if text is None else text,
            "doc_id": table.chosen(source.options.id_column, "doc_id", "doc id", "document", "pmid", "id"),
        }
        for line, cells in table.rows:
            yield (
                line,
                {"text": ""}
                | {name: cells[at] for name, at in columns.items() if at is not None and cells[at].strip()},
            )
        source.warnings += table.source.warnings


def _text(given: _Document, expand: Callable[[str], str], annotated: bool) -> Text:
    id = (given.doc_id or given.id or "").strip()
    at_most(MAX_TEXT, len(given.text), "characters in a text")
    at_most(MAX_SHORT_TEXT, len(id), "characters in an ID")
    for value in (id, given.text, given.title, given.abstract, given.journal):
        nt.text(value or "")  # Refuses half of a surrogate pair.
    terms = tuple(map(expand, given.terms or ()))
    about = Document(given.title, given.abstract, given.journal, year_of(given.year or ""), terms)
    labels = None
    if annotated:
        if given.annotations is None:
            raise InvalidInput("`annotations` is missing. Give [] for a document that mentions nothing.")
        labels = tuple(dict.fromkeys(_label(given.text, each, expand) for each in given.annotations))
        _check_offsets(given.text, labels)
    if about == Document():
        return Text(id or digest(given.text), given.text, None, labels)
    return Text(id or digest(given.text, about), given.text, about, labels)


def _label(text: str, given: _Annotation, expand: Callable[[str], str]) -> Label:
    if not given.id:
        raise InvalidInput(f"the annotation at {given.spans[:5]} has no `id`. Give it a term, or delete it.")
    spans = []
    for start, end in sorted(given.spans) or [(0, 0)]:
        written = text[start:end]
        if not (0 <= start < end <= len(text) and written.strip()):
            raise InvalidInput(
                f"{given.id[:200]} at {start} to {end} marks nothing in a text of {len(text):,} characters."
            )
        if len(given.spans) == 1 and given.text is not None and given.text.split() != written.split():
            raise InvalidInput(
                f"{start} to {end} reads {written[:200]!r}, not {given.text[:200]!r}. {_OFFSETS}"
            )
        spans.append((end - len(written.lstrip()), start + len(written.rstrip())))
    return Label(expand(given.id), tuple(spans), given.set or "")


def _check_offsets(text: str, labels: tuple[Label, ...]) -> None:
    """Offsets that count bytes or from 1 would teach nonsense, and show in spans that cut words."""
    cut = [
        (start, end)
        for label in labels
        for start, end in label.spans
        if _MID_WORD.match(text, start) or _MID_WORD.match(text, end)
    ]
    if len(cut) >= _FEWEST_TO_JUDGE and 2 * len(cut) > len(labels):
        start, end = cut[0]
        raise InvalidInput(
            f"most spans cut through words, as {start} to {end} does: {text[start:end][:200]!r}. {_OFFSETS}"
        )
