"""The terms that a curator has corrected in a reviewed or exported table, as decisions."""

from collections.abc import Callable, Iterator
from itertools import zip_longest

from kgrec.formats.records.additions import GIVEN, NO_TERM, LinkCell
from kgrec.formats.records.sheet import Column, Sheet
from kgrec.model.curation import Decision, Verdict
from kgrec.model.errors import InvalidInput, KgrecError
from kgrec.model.records import Field
from kgrec.records.bindings import permits
from kgrec.records.links import by_name
from kgrec.terms.index import TermIndex


def corrections(
    sheet: Sheet, terms: TermIndex, bound: Callable[[str, str], Field], template: str | None
) -> Iterator[tuple[int, Decision]]:
    """Each holds for its column's field. A term that is still as kgrec wrote it says nothing."""
    source, own = sheet.table.source, []
    for column in sheet.columns:
        if column.terms.term is None:
            continue
        if column.terms.link is None:
            cause = f"the hidden column '{column.key} (kgrec link…)' is gone, so corrections can't be told."
            raise source.error(sheet.table.header_line, f"{cause} Copy them to a table of text and gold.")
        name = template or column.terms.template
        for line, cells in sheet.rows:
            if (now := column.terms.correction(cells)) is None:
                continue
            link = LinkCell.read(cells[column.terms.link])
            try:
                if link.by == GIVEN and _is_kept(terms, bound, name, column, link):
                    own.append(line)
                    continue
                field, value = bound(name, column.terms.field), sheet.value(column, cells)
                for each in _decisions(terms, name, field, value.value if value else "", link, now):
                    yield line, each
            except KgrecError as error:
                raise source.error(line, f"{column.key}: {error}") from None
    if own:
        cause = "the record itself gave this term, so no decision changes it. `kgrec load records` does"
        source.warn(min(own), f"{cause}{f' (and {len(own) - 1:,} more like it)' * (len(own) > 1)}.")


def _is_kept(
    terms: TermIndex, bound: Callable[[str, str], Field], template: str, column: Column, link: LinkCell
) -> bool:
    try:
        return permits(terms, bound(template, column.terms.field).binding, terms.current(link.terms))
    except InvalidInput:  # The field is free.
        return True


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
        if new.split()[:1] == (old or "").split():
            continue
        if new:
            yield Decision(part, _term(terms, template, field, new), Verdict.ACCEPT, template, field.name)
        elif old != NO_TERM and (link.by != GIVEN):
            yield Decision(part, old, Verdict.REJECT, template, field.name)


def _term(terms: TermIndex, template: str, field: Field, said: str) -> str | None:
    """`none`, an ID with or without its label, or the name of one term in the binding."""
    if said.casefold() == NO_TERM:
        return None
    if named := by_name(terms, template, field, said):
        return named.term
    return said.split()[0]
