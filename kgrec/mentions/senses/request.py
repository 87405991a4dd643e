"""Checking what a request for a sense gives."""

import math
from dataclasses import replace

from kgrec.mentions.senses.occurrence import Occurrence
from kgrec.model import ntriples as nt
from kgrec.model.errors import InvalidInput
from kgrec.model.limits import MAX_LIST, MAX_SHORT_TEXT, at_most
from kgrec.model.senses import Document, SenseMethod, SenseOptions
from kgrec.terms.index import TermIndex
from kgrec.text.normalise import key

_OPTIONS = {
    SenseMethod.AUTO: (),
    SenseMethod.CLOSEST_SENSE: ("signatures",),
    SenseMethod.TERM_COOC: ("inferred", "threshold", "self_training"),
    SenseMethod.METADATA: ("stems_only",),
}


def occurrence_in(text: str, start: int, end: int, document: Document) -> Occurrence:
    if not 0 <= start < end <= len(text):
        raise InvalidInput(f"{start} to {end} is no span of a text of {len(text):,} characters.")
    at_most(MAX_SHORT_TEXT, end - start, "characters in a span")
    if not key(text[start:end]):
        raise InvalidInput(f"The span {start} to {end} holds no word: {text[start:end]!r}.")
    occurrence = Occurrence.at(text, start, end, document)
    for part in (occurrence.before, occurrence.phrase, occurrence.after, document.title, document.abstract):
        nt.text(part or "")  # Refuses half of a surrogate pair.
    return occurrence


def checked_document(terms: TermIndex, document: Document | None) -> Document:
    document = document or Document()
    at_most(MAX_LIST, len(document.terms), "terms of a document")
    return replace(document, terms=tuple(map(terms.current, document.terms)))


def check_options(method: SenseMethod, options: SenseOptions) -> None:
    """An option that would be ignored is refused."""
    for owner, names in _OPTIONS.items():
        for name in names:
            if owner is not method and getattr(options, name) != getattr(SenseOptions(), name):
                raise InvalidInput(
                    f"The option {name.replace('_', '-')} is for the method {owner}, not {method}."
                )
    if options.threshold and (options.self_training or not math.isfinite(options.threshold)):
        raise InvalidInput("A threshold must be a finite number, and self-training takes none.")
