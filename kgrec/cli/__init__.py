"""The command line. Each module in `commands` adds its own, and imports nothing heavy until one runs."""

import gc
import pkgutil
from importlib import import_module

import click

from kgrec.cli import commands, groups


def command_line() -> click.Group:
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}")
    return groups.kgrec


def main() -> None:
    gc.set_threshold(50_000)  # Loads make millions of objects, and hardly any cycles.
    try:
        command_line()(prog_name="kgrec")
    finally:
        gc.freeze()  # Spares the exit a last search through them.
