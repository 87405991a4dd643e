"""Looking at the server several times a second, and doing what that calls for."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from kgrec.model.errors import KgrecError, Unavailable
from kgrec.store.journal import Change, Journal, Kind

INTERVAL = 0.1
_AFTER_FAILURE = 0.5
_log = logging.getLogger(__name__)


class Watch:
    """`look` says whether `work` is due. Each has a thread, so that long work leaves no gap in the looking."""

    def __init__(self, look: Callable[[], bool], work: Callable[[], None]) -> None:
        self._problems: dict[str, str | None] = {"look": None, "work": None}
        self._look, self._work = look, work
        self._due, self._stop = threading.Event(), threading.Event()
        self._threads = [
            threading.Thread(target=each, daemon=True) for each in (self._looking, self._working)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def problem(self) -> str | None:
        return self._problems["look"] or self._problems["work"]

    def stop(self) -> None:
        self._stop.set()
        self._due.set()
        for thread in self._threads:
            thread.join()

    def _looking(self) -> None:
        def look() -> None:
            if self._look() or self._problems["work"]:
                self._due.set()

        while not self._stop.wait(INTERVAL):
            self._attempt("look", look)

    def _working(self) -> None:
        while self._due.wait() and not self._stop.is_set():
            self._due.clear()
            if not self._attempt("work", self._work):
                self._stop.wait(_AFTER_FAILURE)

    def _attempt(self, name: str, action: Callable[[], None]) -> bool:
        before = self.problem
        try:
            action()
            self._problems[name] = None
        except Exception as error:
            public = isinstance(error, Unavailable)
            self._problems[name] = str(error) if public else "The store can't be followed. The log says why."
            if self.problem != before and not self._stop.is_set():
                _log.warning("%s", error, exc_info=not isinstance(error, KgrecError))
        if before and not self.problem:
            _log.warning("The store is back.")
        return self._problems[name] is None


class Warming:
    """Gets a replica's costly views ready after a load, as the writer does, while it goes on following."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._cold: deque[int] = deque()
        self._thread = ThreadPoolExecutor(1, "warming")
        journal.followers.append(self._follow)

    def warm(self, revision: int) -> int:
        """The last revision, up to this one, after which no view from before a load may stand in."""
        return min([revision, *self._cold.copy()])

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    def _follow(self, change: Change) -> None:
        if change.kind in (Kind.EDITION, Kind.REMOVAL) and len(self._cold) < 2:  # One runs, and one waits.
            self._cold.append(self._journal.revision)
            self._thread.submit(self._prepare)

    def _prepare(self) -> None:
        try:
            with self._journal.lock:  # The other changes that came with it are applied first.
                pass
            for prepare in self._journal.after_slow_write:
                prepare()
        except Exception:
            _log.exception("A view could not be built.")
        finally:
            self._cold.popleft()
