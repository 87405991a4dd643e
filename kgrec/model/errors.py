"""The errors that kgrec raises on purpose. Their codes are stable, and only the edges present them."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike
from typing import ClassVar, Self


class KgrecError(Exception):
    code: ClassVar[str] = "ERROR"


class InvalidInput(KgrecError):
    code = "INVALID_INPUT"


class InvalidFile(InvalidInput):
    code = "INVALID_FILE"

    @classmethod
    def at(cls, file: str | PathLike[str], line: int | None, cause: str) -> Self:
        return cls(f"{file}, line {line}: {cause}" if line else f"{file}: {cause}")


class NotFound(KgrecError):
    code = "NOT_FOUND"

    @classmethod
    def among(cls, kind: str, name: str, known: Iterable[str]) -> Self:
        """An error that points to the nearest valid name.

        >>> str(NotFound.among("field", "tisue", ["disease", "tissue"]))
        "There is no field 'tisue'. Did you mean 'tissue'?"
        """
        names = {other: other.casefold() for other in known}
        if nearest := get_close_matches(name[:200].casefold(), names.values(), n=1):
            hint = f"Did you mean {' or '.join(repr(other) for other in names if names[other] in nearest)}?"
        elif names:
            hint = f"Choose from: {', '.join(list(names)[:20])}{', …' * (len(names) > 20)}."
        else:
            hint = "There are none yet."
        return cls(f"There is no {kind} {name[:200]!r}. {hint}")


class Conflict(KgrecError):
    """The write would overwrite something that its author has not seen."""

    code = "CONFLICT"


class LimitExceeded(KgrecError):
    code = "LIMIT_EXCEEDED"


class TimedOut(LimitExceeded):
    code = "TIMED_OUT"


class NotAcceptable(InvalidInput):
    """The answer can't be given in any format that was asked for."""

    code = "NOT_ACCEPTABLE"


class Unavailable(KgrecError):
    """Something outside kgrec, such as a download or a model, can't be had."""

    code = "UNAVAILABLE"


class StoreError(KgrecError):
    """The store can't be opened, read or written."""

    code = "STORE_ERROR"


class StoreInUse(StoreError):
    code = "STORE_IN_USE"


class Unauthorized(KgrecError):
    code = "UNAUTHORIZED"
