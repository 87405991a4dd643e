"""What people write in a cell to say that they have nothing to write."""

import re

from kgrec.text.normalise import key

# The INSDC missing-value vocabulary, and the everyday ways of saying the same. "None" and "no" are
# answers (a treatment of none), so they are not here.
_PLACEHOLDER = re.compile(
    r"""
      [- ]* | n\ ?a | n\ d | nan | null | unk | tbd | unknown | unspecified | undetermined | unavailable
    | no\ (data|information) | restricted\ access | anonymi[sz]ed
    | not\ (applicable|available|collected|determined|given|known|provided|recorded|reported|specified)
    | missing(\ (data|value|not\ \w+|control\ sample|sample\ group|synthetic\ construct|lab\ stock
        |third\ party\ data|data\ agreement\ established\ pre\ 2023|endangered\ species|human\ identifiable))?
    """,
    re.VERBOSE,
)


def filled_key(text: str) -> str | None:
    """The text's key, or None for a placeholder.

    >>> [filled_key(text) for text in ("N/A", "not collected", "--", "?", "None")]
    [None, None, None, None, 'none']
    """
    found = key(text)
    return None if _PLACEHOLDER.fullmatch(found) else found
