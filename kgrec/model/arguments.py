"""What callers of the Python API may write for a list or a choice."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Self, TypeVar

from kgrec.model.errors import NotFound

T = TypeVar("T")


def several(given: Iterable[T]) -> tuple[T, ...]:
    """A lone text is one item, not its letters.

    >>> several("uberon"), several(["uberon", "cl"])
    (('uberon',), ('uberon', 'cl'))
    """
    return tuple([given] if isinstance(given, str) else given)  # type: ignore[list-item]


def keep_as_tuples(frozen: object, *names: str) -> None:
    for name in names:
        object.__setattr__(frozen, name, several(getattr(frozen, name)))


class Choice(StrEnum):
    """Its members may also be named as on the command line."""

    @classmethod
    def _missing_(cls, value: object) -> Self:
        if found := cls.__members__.get(str(value).upper().replace("-", "_")):
            return found
        raise _NoSuchChoice.among(cls.__name__.lower(), str(value), cls.__members__)


class _NoSuchChoice(NotFound, ValueError):
    pass
