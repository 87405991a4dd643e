"""JSON Lines, and JSON files that hold one record or a list of them."""

import json
import re
from collections.abc import Iterator
from typing import Any

from kgrec.formats.records import cedar
from kgrec.formats.records.file import FieldNames, Keys, RecordFile
from kgrec.formats.records.source import MAX_LINE, Source
from kgrec.model.records import FieldValue, Row

JSON = re.compile(r'\s*(\[\s*)?\{\s*["}]')
_MAX_DOCUMENT = 4 * MAX_LINE
_MAX_DEPTH = 50
_SPACE = re.compile(r"\s*")


class _RepeatedKey(Exception):
    pass


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise _RepeatedKey(key)
    return found


# Numbers stay as they were written. NaN, which pandas writes for an empty cell, is no value.
_DECODER = json.JSONDecoder(
    parse_float=str,
    parse_int=str,
    parse_constant=lambda name: None if name == "NaN" else name,
    object_pairs_hook=_object,
)


def read(source: Source) -> RecordFile:
    names = FieldNames(source.path)
    keys = Keys(source.path, source.options, names)

    def rows() -> Iterator[Row]:
        for line, record in items(source):
            if not isinstance(record, dict):
                raise source.error(line, "each record must be a JSON object, {...}.")
            if cedar.is_schema(record):
                raise source.error(line, "this is a CEDAR template. Load it with `kgrec load template`.")
            if cedar.is_instance(record) or source.options.format == "cedar":
                yield keys.row(cedar.instance_id(record), None, cedar.values(record), line)
            else:
                yield keys.row(None, None, _values("", record), line)
        keys.check_seen()

    return RecordFile(names.fields, rows(), source.warnings)


def _values(path: str, node: Any) -> Iterator[FieldValue]:
    if isinstance(node, dict):
        for key, child in node.items():
            yield from _values(f"{path}.{key}" if path else key, child)
    elif isinstance(node, list):
        for child in node:
            yield from _values(path, child)
    else:
        yield FieldValue(path, cedar.text(node))


def items(source: Source) -> Iterator[tuple[int, Any]]:
    """As `documents`, but a list gives its members."""
    for line, document in documents(source):
        yield from ((line, item) for item in (document if isinstance(document, list) else [document]))


def documents(source: Source) -> Iterator[tuple[int, Any]]:
    """Each JSON value with its line. They stream if they have a line each."""
    lines = source.lines()
    streaming = False
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if not streaming and not _is_whole(line):
            parts, size = [line], 0
            for part in lines:
                parts.append(part)
                if (size := size + len(part)) > _MAX_DOCUMENT:
                    cause = f"it is over the limit of {_MAX_DOCUMENT >> 20} MB for JSON. Use JSON Lines."
                    raise source.error(None, cause)
            line = "".join(parts)
        streaming = True
        yield from _decode(source, number, line.rstrip())
    if not streaming:
        raise source.error(None, "it is empty.")


def _is_whole(line: str) -> bool:
    try:
        json.loads(line, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def _decode(source: Source, line: int, text: str) -> Iterator[tuple[int, Any]]:
    first, at, counted = line, 0, 0
    too_deep = f"it nests deeper than the limit of {_MAX_DEPTH}."
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        line, counted = line + text.count("\n", counted, space.end()), space.end()
        try:
            document, at = _DECODER.raw_decode(text, space.end())
        except json.JSONDecodeError as error:
            cause = f"this is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}."
            raise source.error(first + error.lineno - 1, cause) from None
        except _RepeatedKey as error:
            raise source.error(line, f"the key {str(error)[:200]!r} is given twice in one object.") from None
        except RecursionError:
            raise source.error(line, too_deep) from None
        if _is_too_deep(document):
            raise source.error(line, too_deep)
        yield line, document


def _is_too_deep(document: Any) -> bool:
    level = [document]
    for _ in range(_MAX_DEPTH + 1):
        nodes = (
            node.values() if isinstance(node, dict) else node
            for node in level
            if isinstance(node, dict | list)
        )
        if not (level := [child for children in nodes for child in children]):
            return False
    return True
