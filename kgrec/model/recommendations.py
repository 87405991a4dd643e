"""Recommended values, and reviews of filled ones."""

from dataclasses import dataclass
from enum import StrEnum

from kgrec.model.arguments import Choice
from kgrec.model.records import FieldValue
from kgrec.model.terms import Term


class Strategy(Choice):
    AUTO = "AUTO"
    FREQUENCY = "FREQUENCY"
    RULES = "RULES"
    MAJORITY = "MAJORITY"


class ReasonKind(StrEnum):
    """How a value of the form bears on a suggestion."""

    NAMED = "NAMED"
    NAMED_BY_ANCESTOR = "NAMED_BY_ANCESTOR"
    SEEN_WITH = "SEEN_WITH"
    SEEN_WITH_WORDS = "SEEN_WITH_WORDS"
    SEEN_WITH_RELATIVES = "SEEN_WITH_RELATIVES"


@dataclass(frozen=True, slots=True)
class Reason:
    field: str
    value: str
    kind: ReasonKind


@dataclass(frozen=True, slots=True)
class Rule:
    """`support` records have the premise and the conclusion, which is `confidence` of those with the premise."""

    premise: tuple[FieldValue, ...]
    conclusion: FieldValue
    confidence: float
    support: int
    lift: float


@dataclass(frozen=True, slots=True)
class Recommendation:
    """`value` is the term's label where there is a term. `support` counts the stored records behind it.

    AUTO also counts their `studies` and those in the form's own study, and gives `reasons`. RULES gives `rule`.
    """

    value: str
    term: Term | None
    score: float
    support: int
    explanation: str = ""
    studies: int | None = None
    study_support: int | None = None
    reasons: tuple[Reason, ...] = ()
    rule: Rule | None = None


@dataclass(frozen=True, slots=True)
class FieldReview:
    """`surprise` is the log-odds that the value belongs to some other record, or None for an empty field.

    `suggestions` fill an empty field, replace an unlikely value or make a term more specific. `value` and
    `reason` say which value is unlikely, and why.
    """

    field: str
    unlikely: bool = False
    surprise: float | None = None
    suggestions: tuple[Recommendation, ...] = ()
    value: str | None = None
    reason: str | None = None
    more_specific: Recommendation | None = None
