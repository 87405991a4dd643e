"""Mentions of terms in running text, and the documents that they are in."""

from dataclasses import dataclass

from msgspec import Struct

from kgrec.model.senses import Document, Sense
from kgrec.model.terms import Term

MAX_TEXT = 10_000_000  # Characters in one document.


class Mention(Struct, frozen=True, gc=False):
    """Offsets count code points from 0, end exclusive. `term` is None where it stays ambiguous between `senses`."""

    start: int
    end: int
    text: str
    term: Term | None
    senses: tuple[Sense, ...]
    score: float
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Label:
    """A curator's word that some spans together mention a term. `set` names the annotation set, if any."""

    term: str
    spans: tuple[tuple[int, int], ...]
    set: str = ""


@dataclass(frozen=True, slots=True)
class Text:
    """A document's text. `labels` is None if nobody has annotated it, and empty if it mentions nothing."""

    id: str
    text: str
    about: Document | None = None
    labels: tuple[Label, ...] | None = None


@dataclass(frozen=True, slots=True)
class MentionSave:
    """`replaced` counts the documents that took the place of one with the same ID."""

    revision: int
    graph: str
    documents: int
    mentions: int
    replaced: int


Findings = tuple[Text, list[Mention]]
