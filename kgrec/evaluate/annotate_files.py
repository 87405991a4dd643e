"""Reading gold annotations, and other tools' predictions."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from kgrec.evaluate.annotate import Example
from kgrec.formats.corpus import term_iris
from kgrec.formats.records import ReadOptions, Table, read_table
from kgrec.model.errors import InvalidFile
from kgrec.model.terms import Scope
from kgrec.terms.index import TermIndex
from kgrec.text.normalise import key


def read_examples(
    path: Path,
    options: ReadOptions,
    terms: TermIndex,
    scope: Scope,
    scopes: Mapping[str, Scope],
    group_column: str | None,
) -> tuple[list[Example], list[str]]:
    """The rows, and warnings. `scopes` overrides `scope` by what a row has in its `field` column."""
    examples, beyond = [], []
    with read_table(path, options) as table:
        text, gold, group = table.column("text"), table.column("gold"), table.column(group_column or "text")
        field = table.column("field") if scopes else text
        for line, cells in table.rows:
            ids = _ids(table, line, cells[gold], terms)
            example = Example(cells[text], ids, key(cells[group]), scopes.get(cells[field].strip(), scope))
            examples.append(example)
            numbers = map(terms.number, ids)
            if any(number is None or not terms.mask(example.scope)[number] for number in numbers):
                beyond.append(line)
        if beyond:
            cause = f"a gold term is obsolete, out of scope or not loaded, and counts as missed ({len(beyond):,} rows)."
            table.source.warn(beyond[0], cause)
        return examples, table.source.warnings


def read_predictions(path: Path, terms: TermIndex, examples: Sequence[Example]) -> list[list[str] | None]:
    """Each example's prediction, found by its text. Rows with the same text are paired in order."""
    given: dict[str, list[list[str]]] = {}
    with read_table(path) as table:
        text, predicted = table.column("text"), table.column("predicted")
        for line, cells in table.rows:
            given.setdefault(key(cells[text]), []).append(list(_ids(table, line, cells[predicted], terms)))
    found: list[list[str] | None] = []
    for example in examples:
        if not (rows := given.get(key(example.text))):
            raise InvalidFile.at(path, None, f"no row has the text {example.text[:60]!r}.")
        found.append(rows.pop(0) if len(rows) > 1 else rows[0])
    return found


def _ids(table: Table, line: int, cell: str, terms: TermIndex) -> tuple[str, ...]:
    return tuple(term_iris(table.source, line, cell, terms.current))
