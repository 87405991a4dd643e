"""Which term a value stands for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kgrec.model.records import Field
from kgrec.model.vocabulary import KGREC
from kgrec.records.bindings import allowed, option_key, permits
from kgrec.records.table import Value
from kgrec.terms.index import TermIndex
from kgrec.terms.source import NameKind
from kgrec.text.placeholders import filled_key

RECORD_AUTHOR = f"{KGREC.base}RecordAuthor"
TEMPLATE_AUTHOR = f"{KGREC.base}TemplateAuthor"
NAME_MATCHER = f"{KGREC.base}NameMatcher"


class Link(NamedTuple):
    """A term's IRI, or None if it is settled that no term applies; and the IRI of who or what says so."""

    term: str | None
    by: str


# Given the terms, a template's name, its bound field and a text: a link, or None to let the next one try.
Matcher = Callable[[TermIndex, str, Field, str], Link | None]


def by_name(terms: TermIndex, template: str, field: Field, text: str) -> Link | None:
    """The one allowed term with this label or, failing any, with this exact synonym or former name."""
    mask = allowed(terms, field.binding).mask
    hits = [hit for hit in terms.named(text) if mask[hit.owner] and hit.kind <= NameKind.FORMER]
    best = {hit.owner for hit in hits if hit.kind == hits[0].kind}
    return Link(terms.iris[best.pop()], NAME_MATCHER) if len(best) == 1 else None


@dataclass(frozen=True)
class Linker:
    """The record's own term comes first, then the field's options, then each matcher in turn."""

    terms: TermIndex
    matchers: Sequence[Matcher] = (by_name,)

    def value(self, template: str, field: Field, text: str, given: str | None = None) -> Value:
        pool, link = filled_key(text), None
        if given and permits(self.terms, field.binding, term := self.terms.current(given)):
            link = Link(term, RECORD_AUTHOR)
        elif field.binding:
            if option := allowed(self.terms, field.binding).options.get(option_key(text)):
                pool, link = option_key(text), Link(option.term, TEMPLATE_AUTHOR) if option.term else None
            if pool and not link:
                link = next(
                    filter(None, (match(self.terms, template, field, text) for match in self.matchers)), None
                )
        if link is None:
            return Value(field.name, text, given, pool)
        return Value(field.name, text, given, link.term or pool, link.term, link.by)
