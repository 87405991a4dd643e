"""Kinds of argument that several commands take."""

import os
import shutil
from collections.abc import Callable, Container, Iterable
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import click

from kgrec.formats.records.options import ReadOptions
from kgrec.model.errors import InvalidInput
from kgrec.model.terms import Scope

F = TypeVar("F", bound=Callable[..., Any])


class InputFile(click.Path):
    """An absolute path to a plain file. A pipe, or `-` for standard input, is copied into one."""

    def __init__(self) -> None:
        super().__init__(exists=True, dir_okay=False, allow_dash=True)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        name = os.fsdecode(super().convert(value, param, ctx))
        path = Path(name).absolute()
        if (
            name != "-"
            and path.is_file()
            and not path.is_relative_to("/dev")
            and not path.is_relative_to("/proc")
        ):
            return path
        copy = Path(click.get_current_context().with_resource(TemporaryDirectory()), "input")
        with click.open_file(name, "rb") as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        return copy


class FileOrText(InputFile):
    """A Path if there is such a file, and otherwise the text."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        is_file = value == "-" or (os.path.exists(value) and not os.path.isdir(value))  # noqa: PTH110, PTH112
        return super().convert(value, param, ctx) if is_file else value


class OutputFile(click.Path):
    """An absolute path, or None for standard output."""

    def __init__(self) -> None:
        super().__init__(dir_okay=False, writable=True, allow_dash=True)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        name = os.fsdecode(super().convert(value, param, ctx))
        path = Path(name).absolute()
        if name in ("-", "/dev/stdout", "/dev/fd/1"):
            return None
        if not path.parent.is_dir():
            self.fail(f"There is no folder {path.parent}.", param, ctx)
        if _is_this_process_alone(path):
            self.fail(
                f"{name} names a stream of this process. Name a file, or a pipe made by mkfifo.", param, ctx
            )
        return path


def _is_this_process_alone(path: Path) -> bool:
    """A server that runs the command would take such a path for a file of its own, perhaps the store's."""
    place = path.parent.resolve() / path.name
    if place.is_relative_to("/proc") or place.is_relative_to("/dev/fd") or place == Path("/dev/tty"):
        return True
    return place.is_symlink() and place.exists() and _is_this_process_alone(place.parent / place.readlink())


def read_options(command: F, only: Container[str] | None = None) -> F:
    """One option for each field of ReadOptions, under its name."""
    for option in reversed([each for each in fields(ReadOptions) if only is None or each.name in only]):
        kind = int if "int" in str(option.type) else str
        command = click.option(f"--{option.name.replace('_', '-')}", type=kind, help=option.metadata["help"])(
            command
        )
    return command


def scope_options(command: F) -> F:
    """`ontologies` and `under`, for `scope_of`."""
    under = click.option(
        "--under", multiple=True, metavar="TERM", help="Only this term and what lies below it."
    )
    ontology = click.option(
        "--ontology", "ontologies", multiple=True, metavar="NAME", help="Only this ontology's terms."
    )
    return ontology(under(command))


def scope_of(ontologies: Iterable[str], under: Iterable[str]) -> Scope | None:
    scope = Scope(tuple(ontologies), tuple(under))
    return scope if scope != Scope() else None


def pairs(arguments: Iterable[str], shape: str) -> list[tuple[str, str]]:
    """Arguments such as `tissue=liver`, split at the first `=`."""
    split = [argument.partition("=") for argument in arguments]
    if bad := [name for name, equals, _ in split if not (name and equals)]:
        raise InvalidInput(f"Expected {shape}, not {bad[0]!r}. Put quotes around a value with spaces.")
    return [(name, value) for name, _, value in split]
