"""What to measure."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from kgrec.model.recommendations import Strategy


class Setting(StrEnum):
    """What is known when a question is asked."""

    RANDOM = "random"
    RANDOM_IN_STUDY = "random-in-study"
    STUDY = "study"
    TYPED = "typed"
    SAVED = "saved"
    FIRST_SAVED = "first-saved"


TITLES = {
    Setting.RANDOM: "Random split",
    Setting.RANDOM_IN_STUDY: "Random split, study given",
    Setting.STUDY: "New study",
    Setting.TYPED: "New study, one character typed",
    Setting.SAVED: "New study, any three records saved",
    Setting.FIRST_SAVED: "New study, first three records saved",
}


@dataclass(frozen=True)
class Plan:
    """`fields` are asked about; by default, the fullest that are not free text.

    Fields in `ignore` count as empty, as with `only` do all but `fields`. Records without every field in `require`
    are left out. Each study gives up to `questions` questions about a field, and a random split 500 times as many.
    `asks` may confine the questions to some studies.
    """

    fields: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    only: bool = False
    require: tuple[str, ...] = ()
    settings: tuple[Setting, ...] = tuple(Setting)
    strategies: tuple[Strategy, ...] = (Strategy.AUTO, Strategy.FREQUENCY, Strategy.RULES, Strategy.MAJORITY)
    folds: int = 5
    questions: int = 3
    seed: int = 0
    asks: Callable[[str | None], bool] = lambda study: True
