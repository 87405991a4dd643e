"""The options of the commands that work in batches."""

import click

from kgrec.cli.parameters import F


def worker_options(command: F) -> F:
    """`workers` and `scheduler`, for `kgrec.batches.Workers`."""
    workers = click.option(
        "--workers",
        type=click.IntRange(1, 1024),
        help="How many local processes share the work.  [default: all cores on large input]",
    )
    scheduler = click.option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster instead.")
    return workers(scheduler(command))
