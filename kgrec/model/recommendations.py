"""Recommended values."""

from dataclasses import dataclass
from enum import StrEnum

from kgrec.model.terms import Term


class Strategy(StrEnum):
    AUTO = "AUTO"
    FREQUENCY = "FREQUENCY"
    RULES = "RULES"
    MAJORITY = "MAJORITY"


@dataclass(frozen=True, slots=True)
class Recommendation:
    """`value` is the term's label where there is a term. `support` counts the stored records behind it."""

    value: str
    term: Term | None
    score: float
    support: int
