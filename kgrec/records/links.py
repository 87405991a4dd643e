"""Which term a value stands for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from kgrec.model.curation import Predicate, Ruling
from kgrec.model.records import Field
from kgrec.model.vocabulary import KGREC
from kgrec.records.bindings import allowed, permits
from kgrec.records.decisions import Decisions
from kgrec.records.table import MERGER, Value
from kgrec.terms.index import TermIndex
from kgrec.terms.source import NameKind
from kgrec.text.placeholders import filled_key

RECORD_AUTHOR = f"{KGREC.base}RecordAuthor"
TEMPLATE_AUTHOR = f"{KGREC.base}TemplateAuthor"
CURATOR = f"{KGREC.base}Curator"
NAME_MATCHER = f"{KGREC.base}NameMatcher"
_NO_DECISIONS = Decisions()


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


def may_link(terms: TermIndex, field: Field, iri: str) -> bool:
    """Whether a term is known to lie within a field's binding."""
    within, number = allowed(terms, field.binding), terms.number(iri)
    return iri in within.option_terms or (number is not None and bool(within.mask[number]))


@dataclass(frozen=True)
class Linker:
    """The record's own term comes first, then curators' decisions, then the field's options, then each matcher.

    A decision that is not the field's own yields to an option's term, and leaves a placeholder alone.
    """

    terms: TermIndex
    matchers: Sequence[Matcher] = (by_name,)
    decisions: Decisions = _NO_DECISIONS

    def value(self, template: str, field: Field, text: str, given: str | None = None) -> Value:
        pool, link = filled_key(text), None
        if given and permits(self.terms, field.binding, term := self.terms.current(given)):
            link = Link(term, RECORD_AUTHOR)
        elif field.binding:
            within = allowed(self.terms, field.binding)
            if option := within.option(text):
                pool = within.pools[option.value]
            link = self._link(template, field, text, option.term if option else None, bool(pool))
        if link is None:
            return Value(field.name, text, given, pool)
        return Value(field.name, text, given, link.term or pool, link.term, link.by)

    def relinked(self, template: str, field: Field, old: Value) -> Value:
        """The value as it would be linked now. If a merger took its term's name away, it follows the term."""
        new = self.value(template, field, old.text, old.given)
        if new.linked_by or not old.term:
            return new
        heir = self.terms.current(old.term)
        merged = old.linked_by == MERGER or (heir != old.term and old.linked_by != CURATOR)
        if (
            merged
            and may_link(self.terms, field, heir)
            and heir not in self.ruling(template, field, old.text).rejected
        ):
            return Value(field.name, old.text, old.given, heir, heir, MERGER)
        return new

    def ruling(self, template: str, field: Field, text: str) -> Ruling:
        return self.decisions.ruling(
            self.terms, text, template, field.name, partial(may_link, self.terms, field)
        )

    def _link(self, template: str, field: Field, text: str, option: str | None, filled: bool) -> Link | None:
        ruling = self.ruling(template, field, text)
        if option in ruling.rejected:
            option = None
        if ruling.settled and (ruling.of_field or (filled and not option)):
            return _decided(ruling)
        if option:
            return Link(option, TEMPLATE_AUTHOR)
        text = _unkeyed(text) if "=" in text else text
        links = (match(self.terms, template, field, text) for match in self.matchers if filled)
        return next((link for link in links if link and link.term not in ruling.rejected), None)


def _unkeyed(text: str) -> str:
    """SDRF's way to cite a term, which gets copied into other tables, as the matchers know it.

    >>> _unkeyed("AC=MS:1001251;NT=Trypsin"), _unkeyed("NT=Trypsin"), _unkeyed("n=3")
    ('Trypsin [MS:1001251]', 'Trypsin', 'n=3')
    """
    from kgrec.formats.records.sdrf import keyed  # The readers are slow to import.

    parts = dict(keyed(text))
    name, accession = parts.get("NT"), parts.get("AC")
    return f"{name} [{accession}]" if name and accession else name or accession or text


def _decided(ruling: Ruling) -> Link | None:
    """The latest accepted term that a value can stand under. Several that came at once leave it for review."""
    if ruling.no_term:
        return Link(None, CURATOR)
    fit = [each for each in ruling.accepted if each.predicate not in (Predicate.NARROW, Predicate.RELATED)]
    latest = [each for each in fit if each.revision == fit[0].revision]
    best = [each for each in latest if each.predicate is Predicate.EXACT] or latest
    return Link(best[0].term, CURATOR) if len(best) == 1 else None
