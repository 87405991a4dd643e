"""The command line. Each module in `commands` adds its own, and imports nothing heavy until one runs."""

import pkgutil
from importlib import import_module


def main() -> None:
    from kgrec.cli import commands
    from kgrec.cli.groups import kgrec

    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}")
    kgrec(prog_name="kgrec")
