"""Stated limits. Each is well above what users bring, so that passing one gets a quick refusal."""

from kgrec.model.errors import InvalidInput, LimitExceeded

MAX_LIST = 1_000  # Results asked for, and IDs in one argument.
MAX_SHORT_TEXT = 2_000  # A search, a name or an ID.
MAX_VALUE = 1_000_000  # Characters in one value.
MAX_VALUES = 10_000  # Values in one record.
MAX_FIELDS = 20_000  # Fields in one template.


def at_most(limit: int, size: int, what: str) -> None:
    if size > limit:
        raise LimitExceeded(f"{size:,} {what} is over the limit of {limit:,}.")


def check_limit(limit: int) -> int:
    if limit < 0:
        raise InvalidInput("The number of results can't be negative.")
    at_most(MAX_LIST, limit, "results at once")
    return limit
