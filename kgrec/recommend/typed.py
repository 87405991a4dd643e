"""How well a value fits what has been typed so far."""

from collections.abc import Callable

from kgrec.text.normalise import key, words

# How a value fits, best first: 1 would be typing all of it.
WHOLE, OPENING, WORDS, SYNONYM, TYPO = 1.0, 0.8, 0.4, 0.3, 0.1
_MOST_WORDS = 40


def typed_words(typed: str | None, is_value: Callable[[str], bool]) -> list[str]:
    """A hyphen at the end is on its way to the next word, unless it completes a value such as the blood group A-."""
    if not typed:
        return []
    return words(typed if is_value(key(typed)) else typed.rstrip("- ") or typed)[:_MOST_WORDS]


def fit(typed: list[str], name: str) -> float:
    """For one normalised name, without typos.

    >>> [fit(["lu"], name) for name in ("lu", "lung", "left lung", "blue")]
    [1.0, 0.8, 0.4, 0.0]
    """
    joined, start = name.replace(" ", ""), "".join(typed)
    if joined.startswith(start):
        return WHOLE if joined == start else OPENING
    return WORDS if all(f" {word}" in f" {name}" for word in typed) else 0.0
