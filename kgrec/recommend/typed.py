"""How well a value fits what has been typed so far."""

from kgrec.text.normalise import words

# How a value fits, best first: 1 would be typing all of it.
WHOLE, OPENING, WORDS, SYNONYM, TYPO = 1.0, 0.8, 0.4, 0.3, 0.1
_MOST_WORDS = 40


def typed_words(typed: str | None) -> list[str]:
    """A hyphen at the end is more often on its way to the next word than it is a minus sign."""
    return (words(typed.rstrip("- ")) or words(typed))[:_MOST_WORDS] if typed else []


def fit(typed: list[str], key: str) -> float:
    """For one normalised name, without typos.

    >>> [fit(["lu"], key) for key in ("lu", "lung", "left lung", "blue")]
    [1.0, 0.8, 0.4, 0.0]
    """
    joined, start = key.replace(" ", ""), "".join(typed)
    if joined.startswith(start):
        return WHOLE if joined == start else OPENING
    return WORDS if all(f" {word}" in f" {key}" for word in typed) else 0.0
