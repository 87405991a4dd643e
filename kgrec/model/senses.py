"""Senses of ambiguous words, and the corpora that help to tell them apart."""

from dataclasses import dataclass

from kgrec.model.arguments import Choice, keep_as_tuples
from kgrec.model.terms import Term


class SenseMethod(Choice):
    AUTO = "AUTO"
    CLOSEST_SENSE = "CLOSEST_SENSE"
    TERM_COOC = "TERM_COOC"
    METADATA = "METADATA"


@dataclass(frozen=True, slots=True)
class Document:
    """What is known about the document that a text is from. `terms` are IDs of terms that it is about."""

    title: str | None = None
    abstract: str | None = None
    journal: str | None = None
    year: int | None = None
    terms: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        keep_as_tuples(self, "terms")


@dataclass(frozen=True, slots=True)
class Evidence:
    """One reason. A positive `weight` speaks for the sense, and a negative one against it."""

    kind: str
    text: str
    weight: float


@dataclass(frozen=True, slots=True)
class Sense:
    """`score` runs from 0 to 1. What the scores of a span's senses leave of 1 is for none of them."""

    term: Term
    score: float
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True, slots=True)
class Disambiguation:
    """`senses` come best first. `term` is None if the span means none of them, or if it stays `ambiguous`."""

    term: Term | None
    senses: tuple[Sense, ...]
    ambiguous: bool = False


@dataclass(frozen=True, slots=True)
class SenseOptions:
    """The variants of the methods. AUTO takes none.

    `signatures` is for CLOSEST_SENSE, `stems_only` for METADATA, and the others for TERM_COOC. A `threshold`
    of 0 asks for a term that is beside the sense more often than by chance.
    """

    signatures: bool = True
    inferred: bool = True
    threshold: float = 0.0
    self_training: bool = False
    stems_only: bool = False


@dataclass(frozen=True, slots=True)
class Example:
    """An occurrence of a word at `context[start:end]`, and whether it means the term, where that is known."""

    word: str
    term: str
    label: bool | None
    context: str
    start: int
    end: int
    source: str
    document: Document
    fold: str | None = None


@dataclass(frozen=True, slots=True)
class Cooccurrence:
    term: Term
    documents: int
    log_odds: float
