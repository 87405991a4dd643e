"""The remote store as the rest of kgrec sees it: reads from the local copy, and writes to both."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pyoxigraph as ox

from kgrec.model import progress
from kgrec.model.errors import KgrecError, StoreError, StoreInUse, Unavailable
from kgrec.store.embedded import Staged, failing_as
from kgrec.store.journal import KEPT_CHANGES, PROVENANCE, Journal
from kgrec.store.remote.address import Remote
from kgrec.store.remote.copy import free_copy
from kgrec.store.remote.draft import Draft
from kgrec.store.remote.endpoint import QUICK, Endpoint, retrying
from kgrec.store.remote.lease import Lease
from kgrec.store.remote.log import State, read_state
from kgrec.store.remote.reading import Reading
from kgrec.store.remote.touched import Touched, has_graph, outcome
from kgrec.store.remote.watch import Warming, Watch
from kgrec.store.remote.writer import UNWRITTEN, Writer

_log = logging.getLogger(__name__)


class ReadOnly(KgrecError):
    code = "READ_ONLY"


class RemoteStore:
    """It follows the server's writes. Unless it is a `replica`, its first write makes it the store's writer.

    `on_stop` is called if another writer then takes over, and `stopped` says which.
    Locks are taken in this order: `_following`, the copy's stage, the journal's, `_moving`.
    """

    def __init__(self, remote: Remote, create: bool, replica: bool) -> None:
        self.remote, self.replica = remote, replica
        self.on_stop: Callable[[], None] = lambda: None
        self.stopped: KgrecError | None = None
        self._journal: Journal | None = None
        self._following, self._moving = threading.Lock(), threading.RLock()
        self._is_writer = self._is_current = self._is_closed = False
        self._id = ""
        self._warming: Warming | None = None
        with ExitStack() as opened:
            self._endpoint = Endpoint(remote)
            opened.callback(self._endpoint.close)
            state = read_state(self._endpoint)
            if state.head.number == 0 and (replica or not create):
                raise StoreError(
                    f"There is no store at {remote}. `kgrec load` or the writer's `kgrec serve` makes one."
                )
            with failing_as(
                f"keep a copy of the store in {remote.folder}. --store-copy names another folder"
            ):
                self._copy = copy = free_copy(remote.folder)
            opened.callback(copy.close)
            self.folder, self.select = copy.folder, copy.select
            self.fork, self.abandon = copy.fork, copy.abandon
            self.position = copy.position()
            self.lease = Lease(self._endpoint, copy.seat)
            self._writer = Writer(self._endpoint, self.lease)
            opened.callback(self._release)
            self._watch = Watch(self._look, self._work)
            opened.callback(self._watch.stop)
            self._open(state)
            self._closing = opened.pop_all()

    @property
    def problem(self) -> str | None:
        """Why the store can't be followed or written just now, in words that any client may see."""
        return "Another writer has taken over." if self.stopped else self._watch.problem

    @property
    def answered(self) -> int:
        """The revision that every answer reflects."""
        assert self._journal
        revision = self._journal.revision
        return self._warming.warm(revision) if self._warming else revision

    def follow(self, journal: Journal) -> None:
        """From now on, the journal hears of the writes that other processes make."""
        if self.replica:
            self._warming = Warming(journal)
        self._journal, journal.claim, journal.is_replica = journal, self.claim, self.replica

    def introduce(self, role: str, patience: float) -> None:
        """Say what this process is, for other writers, and how many seconds it will wait for a command."""
        self.lease.role, self.lease.patience = role, patience
        self._writer.is_sure = False  # If it is the writer already, it becomes that anew.

    def claim(self) -> None:
        """Be the writer, and have all that was written before."""
        self._take_lease()
        if not self._is_current:
            token = self.lease.token
            self._follow()
            with self._moving:
                self._is_current = self._writer.is_sure and token == self.lease.token
            with suppress(Unavailable):  # It stays due.
                self._tidy()

    def update(self, update: str) -> None:
        self._take_lease()
        with self._drafting() as (draft, term), self._moving:
            self._publish(draft, term, update, self._copy.oxigraph, self._copy.update)

    @contextmanager
    def stage(self, graph: str, quads: Path | None, first: str) -> Iterator["_Staged"]:
        self._take_lease()
        with self._drafting() as (draft, term), self._copy.stage(graph, quads, first) as staged:
            touched, before, after = Touched(), self._copy.oxigraph, staged.fork.database.oxigraph
            touched.note_update(first, before)
            if quads:
                touched.note_quads(ox.parse(path=quads, format=ox.RdfFormat.N_QUADS, lenient=True), graph)
            for new in [name for name in touched.subjects if not has_graph(before, name)]:
                touched.note_graph(new)
            with progress.task("Sending to the store"):
                draft.add(touched, before, after)
            yield _Staged(self, staged, draft, term)

    def replace_all(self, fill: Callable[[ox.Store], None]) -> None:
        """As one write. `fill` gets an empty store, and may keep the labels of blank nodes."""
        self._take_lease()
        with self._drafting() as (draft, term), self._copy.stage(PROVENANCE, None, "DROP ALL") as staged:
            before, after = self._copy.oxigraph, staged.fork.database.oxigraph
            fill(after)
            draft.is_new_history = True
            graphs = {graph.value for store in (before, after) for graph in store.named_graphs()}
            with progress.task("Sending to the store"):
                draft.add(Touched(graphs - {PROVENANCE}), before, after)
            _Staged(self, staged, draft, term).update("")

    def close(self) -> None:
        self._is_closed = True
        self._closing.close()

    def _open(self, state: State) -> None:
        if not self.replica and (state.head.number == 0 or state.pending or state.is_forked):
            with suppress(StoreInUse) if state.head.number else nullcontext():
                self._take_lease()
        self._follow()
        self._id = self.position.id

    def _take_lease(self) -> None:
        if self.replica:
            raise ReadOnly("This is a replica, which only reads. Send writes to the store's writer.")
        try:
            if self._watch.problem or self._is_closed:  # Fail now, rather than each write in its turn.
                self._check(None if self._is_closed else read_state(self._endpoint, QUICK))
            if not self._writer.is_sure:
                with self._moving:
                    if not self._writer.is_sure:
                        self._is_current = False
                        self._check(read_state(self._endpoint, QUICK))
                        self._writer.take_over()
                        self._is_writer, self.stopped = True, None
        except Unavailable as error:
            raise Unavailable(f"{error} {UNWRITTEN}") from None

    @contextmanager
    def _drafting(self) -> Iterator[tuple[Draft, int]]:
        draft = Draft(self._endpoint, self.folder.scratch)
        self._writer.drafts.add(draft.name)
        try:
            yield draft, self.lease.term
        finally:
            self._writer.discard(draft)

    def _publish(
        self, draft: Draft, term: int, update: str, before: ox.Store, apply: Callable[[str], None]
    ) -> None:
        assert self.position.head
        with failing_as("prepare the write"):
            touched, after = outcome(update, before)
            draft.add(touched, before, after)
        try:
            position = replace(self.position, head=self._writer.publish(draft, self.position.head, term))
            apply(" ;\n".join(filter(None, (update, position.saving(self.position)))))
        except BaseException:
            self._is_current, self.position = False, self._copy.position()
            raise
        self.position = position

    def _follow(self) -> None:
        with self._following:
            retrying(self._catch_up)
            if self._journal:  # It may have failed the last time.
                self._journal.catch_up()

    def _catch_up(self) -> None:
        with self._moving:
            start, state = self.position, read_state(self._endpoint)
        self._check(state)
        if (state.id, state.head) == (start.id, start.head) and not state.is_forked:
            return
        with ExitStack() as stack, failing_as("keep the local copy of the store"):
            reading = Reading(self._endpoint, self._copy, start, stack, self._check)
            update, position = reading.finish(state)
            with self._journal.lock if self._journal else nullcontext(), self._moving:
                if self.position == start:
                    reading.target.update(" ;\n".join(filter(None, (update, position.saving(start)))))
                    self.position = position
                    if self._journal:
                        self._journal.catch_up(anew=position.lineage != start.lineage)

    def _check(self, state: State | None) -> None:
        if self._is_closed:
            raise StoreError("The store is closed.")
        if state and self._id and state.id != self._id:
            raise Unavailable(
                "The server no longer has this store: it is empty, or has another. This process still has its "
                "copy, which `kgrec backup` can save. Restart it to use what the server has now."
            )

    def _look(self) -> bool:
        """Whether there is work to do. It never waits for a lock, so that the heartbeat goes on."""
        start, token = self.position, self.lease.token
        state = read_state(self._endpoint, QUICK)
        self._check(state)
        self.lease.beat()
        if not self._journal:
            return False
        behind = state.head != start.head or state.is_forked or self._journal.revision != self._journal.latest
        if not self._is_writer:
            return behind
        if not self._moving.acquire(blocking=False):
            return False
        try:
            if (start, token) == (self.position, self.lease.token) and (behind or token not in state.writers):
                self._writer.is_sure = False
            return not (self._writer.is_sure and self._is_current) or self._is_untidy()
        finally:
            self._moving.release()

    def _work(self) -> None:
        if not self._is_writer:
            return self._follow()
        try:
            self.claim()
        except StoreInUse as error:
            self._is_writer, self.stopped = False, StoreInUse(f"This process has stopped writing. {error}")
            _log.error("%s", self.stopped)
            self.on_stop()
        if self._is_untidy():
            self._tidy()
        return None

    def _is_untidy(self) -> bool:
        assert self.position.head
        return self._writer.is_untidy(self.position.head, self._keep)

    def _tidy(self) -> None:
        assert self.position.head
        if self._writer.is_sure:
            self._writer.tidy(self.position.head, self._keep)

    @property
    def _keep(self) -> int:
        return self._journal.keep if self._journal else KEPT_CHANGES

    def _release(self) -> None:
        if self._warming:
            self._warming.close()
        with suppress(Unavailable):
            self.lease.release()


@dataclass(frozen=True)
class _Staged:
    store: RemoteStore
    local: Staged
    draft: Draft
    term: int

    def select(self, query: str) -> Iterator[list[str]]:
        return self.local.select(query)

    def update(self, update: str) -> None:
        with self.store._moving:
            self.local.fork.catch_up()
            before = self.local.fork.database.oxigraph
            self.store._publish(self.draft, self.term, update, before, self.local.update)
