"""Loading files of records into a template, all of them or none."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from kgrec.formats.records import ReadOptions, read_records
from kgrec.model import progress
from kgrec.model.errors import InvalidFile, KgrecError
from kgrec.model.identifiers import check_name, digest
from kgrec.model.records import Binding, Field, FieldValue, Row, Template
from kgrec.records.bindings import offers_terms
from kgrec.records.edit import Edit
from kgrec.records.links import Linker
from kgrec.records.rdf import RecordTriples
from kgrec.records.table import Table
from kgrec.records.tables import Tables
from kgrec.records.template_rdf import redefining
from kgrec.records.templates import checked, rebound, relinked, unloaded, with_settings
from kgrec.store.journal import Change, Journal, Kind, new_token


@dataclass(frozen=True)
class RecordLoad:
    """`linked` gives, for each bound field, how many of its filled cells have a term, and how many there are."""

    template: Template
    revision: int
    added: int
    updated: int
    unchanged: int
    linked: dict[str, tuple[int, int]]
    warnings: list[str]


@dataclass
class _File:
    path: Path
    fields: list[str]
    rows: list[Row]
    warnings: list[str]


class Loader:
    def __init__(self, journal: Journal, tables: Tables, linker: Callable[[], Linker], scratch: Path) -> None:
        self._journal = journal
        self._tables = tables
        self._linker = linker
        self._scratch = scratch

    def load(
        self,
        paths: str | PathLike[str] | Sequence[str | PathLike[str]],
        template: str,
        options: ReadOptions = ReadOptions(),
        bind: Mapping[str, Binding] | None = None,
        split: Mapping[str, str] | None = None,
    ) -> RecordLoad:
        """Add the files' records, making or widening the template to hold their columns.

        A row whose ID is already stored replaces that record's values in the file's columns, and no others.
        `bind` and `split` give some fields a binding, or a separator between the values in a cell.
        """
        check_name("a template", template)
        files = [
            _read(Path(path), options) for path in ([paths] if isinstance(paths, str | PathLike) else paths)
        ]
        with self._journal.slow(), self._tables.writing[template]:
            with self._journal.lock:  # A decision that is being written counts.
                linker, iris = self._linker(), self._journal.iris
            stored = self._tables.find(template)
            old = stored.template if stored else None
            new = _widened(old or Template(template), files)
            new = checked(
                with_settings(with_settings(new, "binding", bind or {}), "separator", split or {}),
                linker.terms,
            )

            table = stored.compacted() if stored else Table(new)
            relinks = relinked(table, new, linker, rebound(table.template, new))
            table.template = new
            table.relink(relinks)
            writer = RecordTriples(iris, template)
            edit = Edit(table, linker, writer, self._journal.revision + 1)
            count = _put_all(edit, files)
            changed = edit.draft.size
            if changed or new != old:
                first = [*redefining(iris, old, new), *writer.relinking(relinks), edit.deletions()]
                table = self._commit(edit, table, " ;\n".join(filter(None, first)))

            warnings = [warning for file in files for warning in file.warnings] + unloaded(new, linker.terms)
            if old and (extra := [field.name for field in new.fields[len(old.fields) :]]):
                warnings.append(f"The template {template} has new fields: {', '.join(extra)}.")
            added = changed - edit.replaced
            return RecordLoad(
                new, self._journal.revision, added, edit.replaced, count - changed, _linked(table), warnings
            )

    def _commit(self, edit: Edit, table: Table, first: str) -> Table:
        graph, edition = self._journal.iris.template(table.template.name), new_token()
        with TemporaryDirectory(dir=self._scratch) as folder, progress.task("Storing records"):
            triples = Path(folder, "records.nt")
            with triples.open("w", encoding="utf-8", newline="") as file:
                file.writelines(edit.triples())
            with self._journal.store.stage(graph, triples, first) as staged:
                if table.size:
                    table.extend(edit.draft)
                table = table.compacted() if table.size else edit.draft
                table.revision = edit.draft.revision
                self._tables.offer(table, edition)
                self._journal.commit([], [Change(graph, Kind.EDITION, edition)], staged)
        return table


def _read(path: Path, options: ReadOptions) -> _File:
    once = cache(lambda value: value)  # Most cells repeat another.
    with read_records(path, options) as file:
        rows = [
            Row(row.id, once(row.study), tuple(map(once, row.values)), row.line)
            for row in progress.track(file.rows, f"Reading {path.name}")
        ]
        return _File(path, list(file.fields), rows, list(file.warnings))


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())


def _widened(template: Template, files: list[_File]) -> Template:
    """The template with the files' columns. A column in another case is renamed to the field that it is."""
    fields = {field.name: field for field in template.fields}
    for file in files:
        spellings = {_folded(name): name for name in fields if name not in file.fields}
        names = {name: name if name in fields else spellings.pop(_folded(name), name) for name in file.fields}
        if list(names.values()) != file.fields:
            file.fields = list(names.values())
            file.rows = [
                row._replace(values=tuple(value._replace(field=names[value.field]) for value in row.values))
                for row in file.rows
            ]
        for name in file.fields:
            fields.setdefault(name, Field(name, inferred=True))
        for row in file.rows:
            if len({value.field for value in row.values}) < len(row.values):
                for name, count in Counter(value.field for value in row.values).items():
                    if count > 1 and fields[name].inferred and not fields[name].multiple:
                        fields[name] = replace(fields[name], multiple=True)
    return replace(template, fields=tuple(fields.values()))


def _put_all(edit: Edit, files: list[_File]) -> int:
    separators = {field.name: field.separator for field in edit.draft.template.fields if field.separator}
    seen: dict[str, tuple[_File, Row]] = {}
    for file in files:
        columns, repeated = frozenset(file.fields), []
        for id, row in progress.track(_identified(file.rows), f"Linking {file.path.name}", len(file.rows)):
            if id in seen:
                other, earlier = seen[id]
                if (earlier.study, sorted(earlier.values, key=repr)) != (
                    row.study,
                    sorted(row.values, key=repr),
                ):
                    where = f"line {earlier.line}" + f" of {other.path}" * (other is not file)
                    raise InvalidFile.at(
                        file.path, row.line, f"the ID {id!r} is also on {where}, with other values."
                    )
                repeated.append(row)
                continue
            seen[id] = file, row
            try:
                edit.put(
                    id,
                    row.study,
                    list(split_values(row.values, separators)) if separators else row.values,
                    columns,
                )
            except KgrecError as error:
                raise InvalidFile.at(file.path, row.line, str(error)) from error
        if repeated:
            file.warnings.append(
                f"{file.path}: {len(repeated):,} rows repeat an earlier record, ID and all, and were loaded once. "
                f"The first is on line {repeated[0].line}."
            )
    return len(seen)


def _identified(rows: list[Row]) -> Iterator[tuple[str, Row]]:
    """A row without an ID is known by its content, and by how many like it came before."""
    occurrences: Counter[str] = Counter()
    for row in rows:
        if row.id is None:
            content = digest(row.study, sorted(row.values, key=lambda value: value.field))
            occurrences[content] += 1
            yield f"{content}-{occurrences[content]}", row
        else:
            yield row.id, row


def split_values(values: Sequence[FieldValue], separators: dict[str, str]) -> Iterator[FieldValue]:
    for value in values:
        if value.field in separators and not (value.term or value.position):
            parts = (part.strip() for part in value.value.split(separators[value.field]))
            yield from (FieldValue(value.field, part) for part in parts if part)
        else:
            yield value


def _linked(table: Table) -> dict[str, tuple[int, int]]:
    counts = {field.name: [0, 0] for field in table.template.fields if offers_terms(field.binding)}
    for value, uses in zip(table.values, table.uses, strict=True):
        if value.field in counts and value.pool:
            counts[value.field][0] += uses * bool(value.term)
            counts[value.field][1] += uses
    return {name: (linked, filled) for name, (linked, filled) in counts.items()}
