"""The terms that a curator has corrected in a reviewed or exported table, as decisions."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from kgrec.formats.records.additions import GIVEN, NO_TERM, LinkCell, TermColumns, same_terms
from kgrec.formats.records.sheet import Sheet
from kgrec.model.curation import Decision, Verdict
from kgrec.model.errors import InvalidInput, KgrecError, NotFound
from kgrec.model.records import Field
from kgrec.records.bindings import permits
from kgrec.records.curation.plan import check_use, checked
from kgrec.records.links import by_name
from kgrec.records.tables import Tables
from kgrec.terms.index import TermIndex
from kgrec.text.normalise import key

_ID = re.compile(r"\b[A-Za-z][\w.-]*(?::[^\s\[\](),;]+|_[A-Z]?[0-9]+\b)")


def corrections(
    sheet: Sheet, terms: TermIndex, tables: Tables, template: str | None
) -> Iterator[tuple[int, Decision]]:
    """Each holds for its column's field. A term that is still as kgrec wrote it says nothing."""
    source, own, relabelled = sheet.table.source, [], []
    for column in sheet.columns:
        if column.terms.term is None:
            continue
        if column.terms.link is None:
            cause = f"the hidden column '{column.key} (kgrec link…)' is gone, so corrections can't be told."
            raise source.error(sheet.table.header_line, f"{cause} Copy them to a table of text and gold.")
        for line, cells in sheet.rows:
            if (now := column.terms.correction(cells)) is None:
                if _is_relabelled(terms, column.terms, cells):
                    relabelled.append(line)
                continue
            link, value = LinkCell.read(cells[column.terms.link]), sheet.value(column, cells)
            try:
                name = _spelled("template", template or column.terms.template, tables.names())
                definition = tables.get(name).template
                field = definition.field(
                    _spelled("field", column.terms.field, [f.name for f in definition.fields])
                )
                if link.by == GIVEN and permits(terms, field.binding, terms.current(link.terms)):
                    own.append(line)
                else:
                    text = value.value if value else ""
                    yield from ((line, each) for each in _decisions(terms, name, field, text, link, now))
            except KgrecError as error:
                raise source.error(line, f"{column.key}: {error}") from None
    for lines, cause in (
        (own, "the record itself gave this term, so only loading the record changes it"),
        (relabelled, "the label is not its term's. Only a (kgrec term) column takes corrections"),
    ):
        if lines:
            source.warn(min(lines), f"{cause}{f' (and {len(lines) - 1:,} more like it)' * (len(lines) > 1)}.")


def _is_relabelled(terms: TermIndex, columns: TermColumns, cells: list[str]) -> bool:
    """Whether a curator seems to have typed in the label's cell, which decides nothing."""
    if columns.label is None or columns.link is None or not (label := key(cells[columns.label])):
        return False
    ids = [id for id in LinkCell.read(cells[columns.link]).terms.split("|") if ":" in id]
    return label != key("|".join(terms.cite(terms.iri(id)).label or "" for id in ids))


def _spelled(kind: str, name: str, known: list[str]) -> str:
    """A header may have changed its case."""
    if name in known:
        return name
    if found := next((each for each in known if each.casefold() == name.casefold()), None):
        return found
    raise NotFound.among(kind, name, known)


def _decisions(
    terms: TermIndex, template: str, field: Field, text: str, link: LinkCell, now: str
) -> Iterator[Decision]:
    texts = [
        part
        for each in (text.split(field.separator) if field.separator else [text])
        if (part := each.strip())
    ]
    if not (texts or now):
        return
    if len(texts) != len(said := now.split("|") if now else [""] * len(texts)):
        raise InvalidInput(f"the cell has {len(texts)} values and {len(said)} terms. Give one for each.")
    for part, new, old in zip_longest(texts, map(str.strip, said), link.terms.split("|")[: len(texts)]):
        if same_terms(new, old or ""):
            continue
        if new:
            accepted = Decision(
                part, _term(terms, template, field, new), Verdict.ACCEPT, template, field.name
            )
            check_use(checked(accepted, terms), terms, field)
            yield accepted
        elif old != NO_TERM and link.by != GIVEN:
            yield Decision(part, old, Verdict.REJECT, template, field.name)


def _term(terms: TermIndex, template: str, field: Field, said: str) -> str | None:
    """`none`, an ID with or without its label, or the name of one term in the binding."""
    if said.casefold() == NO_TERM:
        return None
    if named := by_name(terms, template, field, said):
        return named.term
    if found := _ID.search(said):
        return found[0]
    raise InvalidInput(
        f"{said[:200]!r} is not the name of one term that the field allows. "
        f"Give a term's ID, or {NO_TERM} if no term applies."
    )
