"""A batch starts in this process, which shows how long the rest would take, and then moves to workers."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import copy_context
from dataclasses import replace
from math import ceil
from time import perf_counter
from typing import Generic, TypeVar

from kgrec.batches.copies import Copy, Parcel, copied
from kgrec.batches.workers import WorkerLost, Workers, local_cores
from kgrec.graph import KnowledgeGraph
from kgrec.model import progress
from kgrec.model.errors import Unavailable

T = TypeVar("T")
R = TypeVar("R")
Work = Callable[[KnowledgeGraph, Sequence[T]], Sequence[R]]

_SECONDS_A_CHUNK = 0.5  # Handing one to Dask takes about 10 ms.
_SECONDS_TO_JUDGE = 1.0
_SECONDS_A_WORKER = 5.0  # The least work that repays starting one.
_LEAST_CHUNKS = 32
_ATTEMPTS = 3  # In a row, that end in the loss of a worker and give no result.


def run(
    graph: KnowledgeGraph,
    work: Work[T, R],
    items: Sequence[T],
    description: str,
    workers: Workers = Workers(),
) -> list[R]:
    """What `work(graph, items)` would give: one result for each item, in order.

    `work` only reads the graph, and an item's result doesn't depend on the other items. It is a module's
    function or a `partial` of one, since it is pickled, as are the items and results.
    """
    if len(items) < 2:
        return list(work(graph, items))
    with progress.task(description, len(items)) as advance:
        batch = _Batch(graph, work, items, advance)
        with _hiding(description):
            wanted = batch.start_here(workers)
        if wanted:
            batch.finish_on(wanted)
        return batch.results


class _Batch(Generic[T, R]):
    def __init__(
        self, graph: KnowledgeGraph, work: Work[T, R], items: Sequence[T], advance: progress.Advance
    ) -> None:
        self.results: list[R] = []
        self._graph, self._work, self._items, self._advance = graph, work, items, advance
        self._size = 1

    def start_here(self, workers: Workers) -> Workers | None:
        """Works until the end, or until it is time for the workers that it returns.

        This also raises what would fail every item, and builds the views that workers would each need.
        """
        timed: list[tuple[float, int]] = []
        asked_for = workers.scheduler or (workers.count or 0) > 1
        while left := len(self._items) - len(self.results):
            steady = sorted(timed)[:-1]  # The slowest chunk may have had to load a model.
            seconds, count = sum(each for each, _ in steady), sum(each for _, each in steady)
            is_judged = seconds >= _SECONDS_TO_JUDGE
            if asked_for and (is_judged or len(self.results) * _LEAST_CHUNKS >= len(self._items)):
                return workers
            if is_judged and workers.count is None:
                repaid = min(local_cores(), int(seconds / count * left / _SECONDS_A_WORKER))
                if repaid > 1:
                    return Workers(repaid)
            chunk, started = self._items[len(self.results) : len(self.results) + self._size], perf_counter()
            self.results += self._work(self._graph, chunk)
            self._advance(len(chunk))
            timed.append((took := perf_counter() - started, len(chunk)))
            self._size = min(2 * self._size, ceil(self._size * _SECONDS_A_CHUNK / max(took, 1e-6)))
        return None

    def finish_on(self, workers: Workers) -> None:
        first, end = len(self.results), len(self._items)
        size = min(self._size * 2, ceil((end - first) / _LEAST_CHUNKS))
        chunks = {start: self._items[start : start + size] for start in range(first, end, size)}
        done: dict[int, Sequence[R]] = {}
        failures = 0
        with copied(self._graph) as copy:
            while todo := {start: chunk for start, chunk in chunks.items() if start not in done}:
                try:
                    with workers.started(copy) as (executor, sent):
                        futures = {executor.submit(_perform, sent, self._work, todo[at]): at for at in todo}
                        for future in as_completed(futures):
                            done[futures[future]] = future.result()
                            self._advance(len(todo[futures[future]]))
                            failures = 0
                except WorkerLost:
                    if (failures := failures + 1) == _ATTEMPTS:
                        raise Unavailable(
                            "Workers keep dying, perhaps for lack of memory. --workers 1 uses none."
                        ) from None
                    if workers.count:  # Lack of memory is the likeliest cause.
                        workers = replace(workers, count=ceil(workers.count / 2))
        self.results += (result for start in chunks for result in done[start])


def _perform(copy: Copy | Parcel, work: Work[T, R], chunk: Sequence[T]) -> Sequence[R]:
    return work(copy.opened(), chunk)


@contextmanager
def _hiding(description: str) -> Iterator[None]:
    """Work that reports its own progress would do so for every chunk."""
    outside = copy_context()

    def display(name: str, total: int | None) -> AbstractContextManager[progress.Advance]:
        return nullcontext(lambda _: None) if name == description else outside.run(progress.task, name, total)

    with progress.shown_by(display):
        yield
