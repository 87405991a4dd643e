"""Loading files of records into a template, all of them or none."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from kgrec.formats.records import ReadOptions
from kgrec.model import progress
from kgrec.model.errors import InvalidFile, KgrecError
from kgrec.model.identifiers import check_name
from kgrec.model.records import Binding, FieldValue, Template
from kgrec.records.edit import Edit
from kgrec.records.incoming import File, Identities, read, widened
from kgrec.records.links import Linker
from kgrec.records.rdf import RecordTriples
from kgrec.records.staging import staging
from kgrec.records.table import Table
from kgrec.records.tables import Tables
from kgrec.records.template_rdf import redefining
from kgrec.records.templates import checked, linked, rebound, relinked, unloaded, with_settings
from kgrec.store.journal import Change, Journal, Kind, new_token


@dataclass(frozen=True)
class RecordLoad:
    """`is_new` says that the load made the template. `linked` is as in TemplateChange."""

    template: Template
    is_new: bool
    revision: int
    added: int
    updated: int
    unchanged: int
    linked: dict[str, tuple[int, int]]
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
        *,
        local_ids: bool = False,
        global_ids: bool = False,
    ) -> RecordLoad:
        """Add the files' records, making or widening the template to hold their columns.

        A row whose ID is already stored replaces that record's values in the file's columns, and no others.
        `bind` and `split` give some fields a binding, or a separator between the values in a cell.
        An ID that is stored under another study is refused, unless `local_ids` says that each study has its own
        IDs, which become STUDY:ID, or `global_ids` says that an ID means one sample in any study.
        """
        check_name("a template", template)
        known = found.template if (found := self._tables.find(template)) else Template(template)
        files = [
            read(Path(path), options, known)
            for path in ([paths] if isinstance(paths, str | PathLike) else paths)
        ]
        with self._journal.slow(), self._tables.writing[template]:
            with self._journal.lock:  # A decision that is being written counts.
                linker, iris = self._linker(), self._journal.iris
            stored = self._tables.find(template)
            old = stored.template if stored else None
            new = widened(old or Template(template), files)
            new = replace(
                new,
                id_column=new.id_column or options.id_column,
                study_column=new.study_column or options.study_column,
            )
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
            count = _put_all(edit, files, Identities(table, options.id_column, local_ids, global_ids))
            changed = edit.draft.size
            if changed or new != old:
                first = [*redefining(iris, old, new), *writer.relinking(relinks), edit.deletions()]
                table = self._commit(edit, table, " ;\n".join(filter(None, first)))

            warnings = [warning for file in files for warning in file.warnings] + unloaded(new, linker.terms)
            if old and (extra := [field.name for field in new.fields[len(old.fields) :]]):
                warnings.append(f"The template {template} has new fields: {', '.join(extra)}.")
            added = changed - edit.replaced
            return RecordLoad(
                new,
                not old,
                self._journal.revision,
                added,
                edit.replaced,
                count - changed,
                linked(table),
                warnings,
            )

    def _commit(self, edit: Edit, table: Table, first: str) -> Table:
        graph, edition = self._journal.iris.template(table.template.name), new_token()
        with (
            progress.task("Storing records"),
            staging(self._journal.store, self._scratch, graph, first, edit.triples()) as staged,
        ):
            if table.size:
                table.extend(edit.draft)
            table = table.compacted() if table.size else edit.draft
            table.revision = edit.draft.revision
            self._tables.offer(table, edition)
            self._journal.commit([], [Change(graph, Kind.EDITION, edition)], staged)
        return table


def _put_all(edit: Edit, files: list[File], identities: Identities) -> int:
    separators = {field.name: field.separator for field in edit.draft.template.fields if field.separator}
    count = 0
    for file in files:
        columns = frozenset(file.fields)
        for id, row in identities.of(file):
            count += 1
            values = list(split_values(row.values, separators)) if separators else row.values
            try:
                edit.put(id, row.study, values, columns)
            except KgrecError as error:
                raise InvalidFile.at(file.path, row.line, str(error)) from error
    return count


def split_values(values: Sequence[FieldValue], separators: dict[str, str]) -> Iterator[FieldValue]:
    for value in values:
        if value.field in separators and not (value.term or value.position):
            parts = (part.strip() for part in value.value.split(separators[value.field]))
            yield from (FieldValue(value.field, part) for part in parts if part)
        else:
            yield value
