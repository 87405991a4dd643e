"""The groups that commands join, and the one place where an error becomes an exit status."""

from typing import Any

import click

from kgrec.cli.console import printable
from kgrec.model.errors import KgrecError


class _Root(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click exits quietly.
        except (KgrecError, OSError) as error:
            raise click.ClickException(printable(str(error), keep="\n")) from None


@click.group(cls=_Root, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="kgrec")
def kgrec() -> None:
    """Recommend metadata values and ontology terms from a knowledge graph.

    To try it out, run `kgrec serve --demo`.
    """


@kgrec.group()
def load() -> None:
    """Load a file into the store, making the store if need be."""


@kgrec.group()
def remove() -> None:
    """Remove something from the store."""


@kgrec.group()
def evaluate() -> None:
    """Measure how well an engine does."""
