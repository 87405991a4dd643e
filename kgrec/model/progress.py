"""Long work says how far it has come; whoever started it decides how to show that."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
Advance = Callable[[int], object]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


def task(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """A piece of work. Call what it yields with each amount done, if the work can be counted."""
    display = _display.get()
    return display(description, total) if display else nullcontext(lambda _: None)


def track(items: Iterable[T], description: str, total: int | None = None, step: int = 1000) -> Iterator[T]:
    """The items, reported as a task after every `step` of them."""
    remaining = iter(items)
    with task(description, total) as advance:
        while batch := list(islice(remaining, step)):
            yield from batch
            advance(len(batch))
