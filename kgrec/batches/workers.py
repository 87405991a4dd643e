"""Local processes and Dask clusters, each as a standard executor."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

from kgrec.batches.copies import Copy, Parcel
from kgrec.model.errors import InvalidInput, Unavailable

_PATIENCE = 15  # Seconds to wait for a scheduler, and for it to have a worker.
# An executor, and the copy of the store as its tasks are to be given it.
Started = tuple[Executor, Any]


class WorkerLost(Exception):
    """The executor can't go on, but a new one may."""


@dataclass(frozen=True)
class Workers:
    """`count` local processes, or the Dask cluster at `scheduler`. A count of 1 starts none.

    With neither, there are as many as the work repays, up to one for each core.
    """

    count: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.count is not None and (self.count < 1 or self.scheduler):
            raise InvalidInput("Give either a scheduler or a number of workers, which is 1 or more.")

    def started(self, copy: Copy) -> AbstractContextManager[Started]:
        return _cluster(self.scheduler, copy) if self.scheduler else _processes(self.count, copy)


@cache
def local_cores() -> int:
    """Within a container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


@contextmanager
def _processes(count: int | None, copy: Copy) -> Iterator[Started]:
    # A fork would inherit the store's lock and the server's threads.
    executor = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _become_worker)
    try:
        yield executor, copy
    except BrokenExecutor:
        raise WorkerLost from None
    finally:
        executor.shutdown(cancel_futures=True)


def _become_worker() -> None:
    """It keeps to one core, leaves Ctrl-C to its parent, and doesn't outlive it."""
    from threadpoolctl import threadpool_limits

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # For libraries yet to load.
    threadpool_limits(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()


@contextmanager
def _cluster(address: str, copy: Copy) -> Iterator[Started]:
    try:
        from distributed import Client, KilledWorker
        from distributed.comm.addressing import resolve_address
    except ImportError:
        raise Unavailable("A scheduler needs Dask: install kgrec with its `dask` extra.") from None

    try:
        resolve_address(address)  # A client that meets a malformed address hangs as it closes.
        client: Any = Client(address, timeout=_PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise Unavailable(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, _PATIENCE)
        except TimeoutError:
            raise Unavailable(f"The Dask scheduler at {address} has no workers.") from None
        ours = version("kgrec")
        for worker, theirs in client.run(version, "kgrec", on_error="return").items():
            if theirs != ours:
                has = f"kgrec {theirs}" if isinstance(theirs, str) else "no kgrec"
                raise Unavailable(
                    f"The Dask worker {worker} has {has}. Install kgrec {ours} on the whole cluster."
                )
        try:
            yield client.get_executor(pure=False), client.scatter(Parcel(copy), broadcast=True, hash=False)
        except (CancelledError, KilledWorker):  # Dask itself recovers, unless every holder of the copy died.
            raise WorkerLost from None
