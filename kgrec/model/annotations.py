"""Annotations of texts with terms."""

from dataclasses import dataclass
from enum import StrEnum

from kgrec.model.arguments import Choice
from kgrec.model.curation import Predicate
from kgrec.model.errors import InvalidInput
from kgrec.model.terms import TermMatch


class Workflow(Choice):
    AUTO = "AUTO"
    LEXICAL = "LEXICAL"
    CONCEPT_LEXICAL = "CONCEPT_LEXICAL"
    EMBEDDING = "EMBEDDING"
    CONCEPT_EMBEDDING = "CONCEPT_EMBEDDING"
    RAG = "RAG"


class Basis(StrEnum):
    """What a match was made by. `COMPOSITE` is AUTO's ranker, which weighs words and vectors together."""

    CURATED = "CURATED"
    LEXICAL = "LEXICAL"
    EMBEDDING = "EMBEDDING"
    COMPOSITE = "COMPOSITE"
    LLM = "LLM"


@dataclass(frozen=True, slots=True, kw_only=True)
class Match(TermMatch):
    """`score` runs from 0 to 1, and `evidence` is the words that it rests on.

    `relation` is the term's to the whole text: EXACT, BROAD or CLOSE, unless a curator said otherwise.
    """

    evidence: str
    basis: Basis
    relation: Predicate = Predicate.CLOSE
    needs_review: bool = True


@dataclass(frozen=True, slots=True)
class Annotation:
    """`terms` is empty where no term fits, and None where this text failed and `error` says why."""

    text: str
    terms: tuple[Match, ...] | None
    alternatives: tuple[Match, ...] = ()
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Cutoffs:
    """For the workflows of Kainer (2024). The first three defaults are that paper's."""

    similarity: float = 0.40  # The least cosine for EMBEDDING and CONCEPT_EMBEDDING.
    terms: int = 4  # The most terms that EMBEDDING gives.
    candidate_similarity: float = 0.35  # The least cosine for a candidate of RAG.
    candidates: int = 30  # The most candidates that RAG shows the LLM.

    def __post_init__(self) -> None:
        if not (0 <= self.similarity <= 1 and 0 <= self.candidate_similarity <= 1):
            raise InvalidInput("A similarity cut-off must be from 0 to 1.")
        if not (1 <= self.terms <= 200 and 1 <= self.candidates <= 200):
            raise InvalidInput("The number of terms or candidates must be from 1 to 200.")
