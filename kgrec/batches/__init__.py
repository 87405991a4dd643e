"""Working through many items: in this process, on all local cores or on a Dask cluster, with one result."""

from kgrec.batches.running import run
from kgrec.batches.workers import Workers

__all__ = ["Workers", "run"]
