"""A SELECT's rows from an Oxigraph store in this process."""

import io
import json
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile

import pyoxigraph as ox

_IN_MEMORY = 64 << 20
_unescaped = json.JSONDecoder(strict=False).decode


def rows(store: ox.Store, query: str, scratch: str) -> Iterator[list[str]]:
    # Written out whole: Oxigraph's own iterator must stay on one thread, and takes the GIL for each row.
    with SpooledTemporaryFile(_IN_MEMORY, dir=scratch) as written:
        solutions = store.query(query)
        assert isinstance(solutions, ox.QuerySolutions)
        solutions.serialize(written, ox.QueryResultsFormat.TSV)  # Its CSV leaves IRIs' commas unquoted.
        del solutions
        written.seek(0)
        lines = io.TextIOWrapper(written, "utf-8", newline="\n")
        next(lines)
        for line in lines:
            yield [term[1:-1] if term[:1] == "<" else _text(term) for term in line[:-1].split("\t")]


def _text(term: str) -> str:
    """A literal without its quotes, language and type. Numbers and blank nodes have none of those."""
    if term[:1] != '"':
        return term
    end = term.rindex('"')
    return str(_unescaped(term[: end + 1])) if "\\" in term else term[1:end]
