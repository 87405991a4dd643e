"""How every strategy shows a value."""

from collections.abc import Mapping

from kgrec.model.records import Field
from kgrec.model.terms import Term
from kgrec.records.bindings import permits
from kgrec.terms.index import TermIndex

_LONGEST_QUOTE = 60


def shown(terms: TermIndex, field: Field, text: str, iri: str | None) -> tuple[str, Term | None]:
    """The text to show and the term to offer. An obsolete term, or one outside the binding, stays text."""
    if iri is None:
        return text, None
    term = terms.cite(iri)
    if term.obsolete or not permits(terms, field.binding, iri):
        return text or term.label or term.id, None
    return term.label or text or term.id, term


def commonest(spellings: Mapping[str, int]) -> str:
    """The most used spelling; among equals, the one with the fewest capitals.

    >>> commonest({"LIVER": 1, "Liver": 1, "liver": 1})
    'liver'
    """
    return max(spellings, key=lambda text: (spellings[text], text), default="")


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= _LONGEST_QUOTE else f'"{text[: _LONGEST_QUOTE - 1]}…"'
