"""Occurrences of ambiguous words with their labels, and the semantic types of the words' senses."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from kgrec.formats.corpus import Expand, term_iris
from kgrec.formats.documents import year_of
from kgrec.formats.records import ReadOptions, read_table
from kgrec.formats.records.jsonl import JSON, items
from kgrec.formats.records.source import Source
from kgrec.model import ntriples as nt
from kgrec.model.errors import InvalidInput
from kgrec.model.identifiers import digest
from kgrec.model.limits import MAX_SHORT_TEXT, MAX_VALUE, at_most
from kgrec.model.senses import Document, Example
from kgrec.text.normalise import key
from kgrec.text.tokens import base_form

_LABELS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": None}
_WHOLE = re.compile(r"([0-9]{1,9})(\.0+)?")
_SEMANTIC_TYPE = "http://purl.bioontology.org/ontology/STY/"


def read_examples(path: Path, options: ReadOptions, expand: Expand) -> tuple[list[Example], list[str]]:
    """From JSON Lines, a JSON list or a table, with warnings."""
    with ExitStack() as stack:
        source = Source(path, options, stack)
        rows: Iterator[tuple[int, Any]]
        if not source.is_zip and JSON.match(source.start):
            rows = items(source)
        else:
            table = stack.enter_context(read_table(path, options))
            source = table.source
            table.column("context")
            rows = ((line, dict(zip(table.names, cells, strict=True))) for line, cells in table.rows)
        examples, names = [], set[str]()
        for line, row in rows:
            examples.append(_example(source, line, row, expand))
            names.update(row)
        if not examples:
            raise source.error(None, "it has no occurrences.")
        if not any(name.strip().lower() == "label" for name in names):
            source.warn(None, "it has no `label`, so its occurrences count as unlabelled texts.")
        return examples, source.warnings


def read_inventory(path: Path, expand: Expand) -> dict[str, tuple[list[str], list[str]]]:
    """For each word, the IRIs of its sense's types and of its other senses'. `T047` is a UMLS semantic type."""
    with read_table(path) as table:
        word, *columns = map(table.column, ("word", "true_semantic_types", "false_semantic_types"))
        inventory = {}
        for line, cells in table.rows:
            written = (re.sub(r"(?<![\w/:])(?=T\d{3}\b)", _SEMANTIC_TYPE, cells[at]) for at in columns)
            true, false = (term_iris(table.source, line, ids, expand) for ids in written)
            inventory[key(cells[word])] = true, false
        return inventory


def _example(source: Source, line: int, row: Any, expand: Expand) -> Example:
    if not isinstance(row, dict):
        raise source.error(line, "each occurrence must be a JSON object, {...}.")
    cells = _Cells({"_".join(name.lower().replace("-", " ").split()): value for name, value in row.items()})
    terms = term_iris(source, line, cells.listed("terms"), expand)
    try:
        context, start, end = cells.text("context", required=True), cells.offset("start"), cells.offset("end")
        label = cells.text("label").strip().lower()
        if label not in _LABELS:
            raise InvalidInput(f"the label {label[:200]!r} is neither true nor false.")
        word = _word(context, start, end, cells.text("word"))
        title, abstract, journal = (
            cells.text(name).strip() or None for name in ("title", "abstract", "journal")
        )
        return Example(
            word,
            expand(cells.text("term", required=True)),
            _LABELS[label],
            context,
            start,
            end,
            source=cells.text("doc_id").strip() or digest(title or context),
            document=Document(
                title, abstract, journal, year_of(cells.text("year")), tuple(sorted(set(terms)))
            ),
            fold=cells.text("fold").strip() or None,
        )
    except InvalidInput as error:
        raise source.error(line, str(error)) from None


def _word(context: str, start: int, end: int, given: str) -> str:
    """Offsets that count bytes, or from 1, would teach the wrong thing, so they must fit the word."""
    if not start < end <= len(context):
        raise InvalidInput(f"{start} to {end} is no span of a context of {len(context)} characters.")
    at_most(MAX_SHORT_TEXT, end - start, "characters in a span")
    span = context[start:end]
    word = key(given or span)
    whole = not any(re.fullmatch("[A-Za-z]{2}", context[max(at - 1, 0) : at + 1]) for at in (start, end))
    inflected = base_form(key(span), {word}) == word or key(span)[:3] == word[:3]
    if not word or not ((whole and inflected) or key(span) == key(given)):
        raise InvalidInput(
            f"the span {start} to {end} reads {span[:200]!r}, which is not {repr(given[:200]) if given else 'a word'}. "
            "Offsets count characters from 0, and the end is exclusive."
        )
    return word


class _Cells:
    """JSON numbers arrive as they were written, like a table's."""

    def __init__(self, values: dict[str, Any]) -> None:
        self._values = values

    def text(self, name: str, required: bool = False) -> str:
        value = self._values.get(name)
        if isinstance(value, dict | list):
            raise InvalidInput(f"`{name}` must be a single value.")
        text = "" if value is None else str(value)
        if required and not text.strip():
            raise InvalidInput(f"`{name}` is missing.")
        at_most(MAX_VALUE, len(text), f"characters in `{name}`")
        nt.text(text)  # Refuses half of a surrogate pair.
        return text

    def listed(self, name: str) -> str:
        value = self._values.get(name) or ""
        return "|".join(map(str, value)) if isinstance(value, list) else str(value)

    def offset(self, name: str) -> int:
        text = self.text(name, required=True).strip()
        if not (found := _WHOLE.fullmatch(text)):
            raise InvalidInput(f"`{name}` must be a whole number from 0 up, not {text[:200]!r}.")
        return int(found[1])
