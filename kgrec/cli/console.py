"""A command's output, as events that a terminal shows, in this process or at the far end of a socket."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

import click

from kgrec.model.progress import Advance

Emit = Callable[..., None]
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str, keep: str = "") -> str:
    """Stored text must not drive the terminal."""
    return _CONTROL.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)


class Console:
    def __init__(self, emit: Emit, as_json: bool) -> None:
        self.as_json = as_json
        self._emit = emit
        self._tasks = count()

    def write(self, text: str) -> None:
        """To standard output, exactly as it is."""
        self._emit("write", text)

    def note(self, text: str) -> None:
        self._emit("note", printable(text, keep="\n"))

    def warn(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            self.note(f"Warning: {warning}")

    def result(self, data: object, *lines: str) -> None:
        """The data with --json, and otherwise the lines."""
        if self.as_json:
            from msgspec import json

            self.write(json.format(json.encode(data)).decode() + "\n")
        else:
            self.write("".join(f"{printable(line)}\n" for line in lines))

    @contextmanager
    def task(self, description: str, total: int | None) -> Iterator[Advance]:
        number = next(self._tasks)
        self._emit("begin", number, printable(description), total)
        try:
            yield lambda amount: self._emit("advance", number, amount)
        finally:
            self._emit("end", number)


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "term"), counted(1200, "term")
    ('1 term', '1,200 terms')
    """
    return f"{number:,} {noun}{'s' * (number != 1)}"


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "Nothing found."
) -> list[str]:
    """Lines in aligned columns.

    >>> table(["value", "score"], [["liver", 2 / 3], [None, 1200]])
    ['value  score', 'liver  0.67', '       1,200']
    """
    cells = [[printable(_shown(cell)) for cell in row] for row in (header, *rows)]
    widths = [min(max(map(len, column)), 70) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells] if len(cells) > 1 else [empty]


def _shown(cell: object) -> str:
    match cell:
        case None:
            return ""
        case bool():
            return "yes" if cell else "no"
        case float():
            return f"{cell:.2f}"
        case int():
            return f"{cell:,}"
    return str(cell)


class Terminal:
    """Shows a task as a bar, or as one line where standard error is a file."""

    def __init__(self) -> None:
        self._bars: dict[int, Any] = {}

    def __call__(self, event: str, *details: Any) -> None:
        getattr(self, f"_{event}")(*details)

    def _write(self, text: str) -> None:
        click.echo(text.encode(), nl=False)

    def _note(self, text: str) -> None:
        for bar in self._bars.values():
            bar.clear()
        click.echo(text, err=True)

    def _begin(self, number: int, description: str, total: int | None) -> None:
        if sys.stderr.isatty():
            from tqdm import tqdm

            shape = None if total else "{desc}…"
            self._bars[number] = tqdm(
                desc=description, total=total, leave=False, unit_scale=True, unit="", bar_format=shape
            )
        else:
            self._note(f"{description}…")

    def _advance(self, number: int, amount: int) -> None:
        if (bar := self._bars.get(number)) is not None:
            bar.bar_format = None
            bar.update(amount)

    def _end(self, number: int) -> None:
        if (bar := self._bars.pop(number, None)) is not None:
            bar.close()
