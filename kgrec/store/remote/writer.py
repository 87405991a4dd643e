"""Applying a write on the server, wholly and once.

Every operation is conditional on the writer's token and on the write before, so sending it again does no harm.
An atomic engine gets all of them as one update. Other engines, and writes too large for one transaction, are
first sent the steps as text: from then on the write counts, readers wait for it, and any writer can finish it.
"""

import time
from contextlib import suppress
from itertools import groupby

import msgspec

from kgrec.model import ntriples as nt
from kgrec.model.errors import Unavailable
from kgrec.model.vocabulary import KGREC
from kgrec.store.folder import FORMAT
from kgrec.store.journal import new_token
from kgrec.store.remote.draft import STAGING, Draft, Step, staged
from kgrec.store.remote.endpoint import LONG, PAUSES, Endpoint, Interrupted, Unanswered, retrying
from kgrec.store.remote.lease import SILENCE, Lease
from kgrec.store.remote.log import State, Write, entry, logged, objects, read_state, said

AT_ONCE = 250_000  # Triples in one transaction. Oxigraph takes about 3 KB of memory for each.
_OPERATIONS = 20  # In one request to an engine that compiles them all first.
_BUSY, _REST = 0.3, 0.06  # Without isolation, replicas can finish reading only between two writes.
UNWRITTEN = "Nothing was written; try again."
_UNKNOWN = "The write may or may not be applied, but never in part."


class Writer:
    """One thread at a time may call `take_over` or `publish`. After a failure, `is_sure` is false."""

    def __init__(self, endpoint: Endpoint, lease: Lease) -> None:
        self.is_sure = False
        self.drafts: set[str] = set()
        self._endpoint = endpoint
        self._lease = lease
        self._orphans: dict[str, float] = {}
        self._littered, self._tidied = False, (0, 0.0)
        self._rested = self._ended = 0.0

    def take_over(self) -> State:
        """Become the writer, or become it anew, and finish what the last one left."""
        self.is_sure = False
        state = self._lease.take()
        if state.pending:
            for write in state.pending:
                for steps in objects(self._endpoint, write.redo):
                    self._run_steps(write, msgspec.json.decode(steps, type=list[Step]))
        elif not state.id or state.is_forked:
            self._begin_log(state)
        state = read_state(self._endpoint)
        if state.pending or not state.id or self._lease.token not in state.writers:
            raise Unavailable(
                "The store does not keep what kgrec writes. Do its endpoints serve the same data?"
            )
        self.is_sure = True
        return state

    def publish(self, draft: Draft, previous: Write, term: int) -> Write:
        write = previous.next()
        try:
            self._deliver(draft, previous, write, term)
        except BaseException as error:
            self.is_sure = False
            if isinstance(error, Unavailable):
                raise Unavailable(f"{error} {_UNKNOWN if draft.is_in_doubt else UNWRITTEN}") from None
            raise
        draft.is_in_doubt = False
        return write

    def discard(self, draft: Draft) -> None:
        """The server may still need the uploads of a write that is in doubt, so they wait for `tidy`."""
        with suppress(Unavailable):
            while draft.uploads and not draft.is_in_doubt:
                self._drop(draft.uploads[-1], forget=True)
                draft.uploads.pop()
        self.drafts.discard(draft.name)
        self._littered |= bool(draft.uploads)

    def is_untidy(self, head: Write, keep: int) -> bool:
        number, when = self._tidied
        return head.number > number + keep // 10 or (self._littered and time.monotonic() > when + 1)

    def tidy(self, head: Write, keep: int) -> None:
        """Drop the uploads of writes that have ended, and the log's oldest entries."""
        self._tidied, self._littered = (head.number, time.monotonic()), True
        noted = objects(self._endpoint, f"{KGREC.staging} {KGREC.graph}")
        uploads = [graph for graph in noted if graph.startswith(STAGING)]
        self._littered = bool(uploads)
        if uploads and self._endpoint.count(self._lease.guard):  # Otherwise some may be a later writer's.
            for graph in uploads:
                if (name := f"{graph.rpartition(':')[0]}:") not in self.drafts and self.is_sure:
                    since = self._orphans.setdefault(name, time.monotonic())
                    # A killed writer's upload may still be on its way, so the note of it stays for a while.
                    self._drop(graph, forget=time.monotonic() > since + SILENCE)
        if head.number > keep:
            held = logged("?s ?p ?o")
            old = f"{logged(f'?s {KGREC.number} ?number . FILTER (?number <= {head.number - keep})')} {held}"
            for pattern in (f"{old} FILTER (?p != {KGREC.number})", old):  # The numbers find the rest.
                self._drain(Step(f"DELETE {{ {held} }}", pattern), self._lease.guard)

    def _deliver(self, draft: Draft, previous: Write, write: Write, term: int) -> None:
        steps = [*draft.steps, *_ending(previous, write, draft.entry(previous, write))]
        size = sum(step.size + (step.drains and self._endpoint.count(step.pattern, LONG)) for step in steps)
        at_once = self._endpoint.engine.atomic and size <= AT_ONCE
        for pause in (*PAUSES, None):
            try:
                if not self.is_sure and self.take_over().head == write:
                    return
                if self._lease.term == term:
                    draft.is_in_doubt = True
                    self._send(steps, previous, write, size, at_once)
                if self._endpoint.count(logged(write.as_head)):
                    return
                break
            except Interrupted as error:
                self.is_sure = False
                if pause is None or isinstance(error, Unanswered) or (at_once and draft.uploads):
                    raise  # The server may be at it for long yet, and would run both at once.
                time.sleep(pause)
        begun = f'{{ {write.redo} ?steps }} UNION {{ {entry(write.number)} {KGREC.head} "{write}" }}'
        draft.is_in_doubt = bool(self._endpoint.count(logged(begun)))
        raise Unavailable("The store has changed since this process read it.")

    def _drop(self, graph: str, forget: bool) -> None:
        note = f" ;\nDELETE DATA {{ {staged(graph)} }}" * forget
        retrying(lambda: self._endpoint.update(f"DROP SILENT GRAPH {nt.iri(graph)}{note}", LONG))

    def _send(self, steps: list[Step], previous: Write, write: Write, size: int, at_once: bool) -> None:
        guard = f"{self._lease.guard} {logged(previous.as_head)}"
        if at_once:
            heads = Step(f"{steps[-1].action} {steps[-2].action}")  # The guard must hold until the last.
            update = " ;\n".join(step.sparql(guard) for step in (*steps[:-2], heads))
            self._endpoint.update(update, LONG if size > 1_000 else 1)
        else:
            self._rest()
            redo = logged(f"{write.as_page} {write.redo} {nt.text(msgspec.json.encode(steps).decode())}")
            self._endpoint.update(Step(f"INSERT {{ {redo} }}").sparql(guard))
            self._run_steps(write, steps)
            self._ended = time.monotonic()

    def _run_steps(self, write: Write, steps: list[Step]) -> None:
        redo = logged(f"{write.redo} ?steps")
        guard = f"{self._lease.guard} {redo}"
        steps = [*steps, Step(f"DELETE {{ {redo} }}")]
        for large, run in groupby(steps, lambda step: step.drains or step.size > 0):
            group, width = list(run), 1 if large else _OPERATIONS
            for start in range(0, len(group), width):
                if group[start].drains:
                    self._drain(group[start], guard)
                else:
                    update = " ;\n".join(step.sparql(guard) for step in group[start : start + width])
                    self._endpoint.update(update, LONG if large else 1)

    def _drain(self, step: Step, guard: str) -> None:
        while self._endpoint.count(f"SELECT ?s {{ {guard} {step.pattern} }} LIMIT 1", LONG):
            self._endpoint.update(step.sparql(guard, self._endpoint.engine.chunk), LONG)

    def _begin_log(self, state: State) -> None:
        """No entry leads to the new head, so every copy that there may be is made anew."""
        head = Write(state.heads[-1].number + 2 if state.heads else 0, new_token())
        about = said(KGREC.formatVersion, FORMAT) + said(KGREC.id, state.id or new_token())
        steps = [Step(f"INSERT {{ {logged(each)} }}") for each in (head.as_page + head.as_head, about)]
        steps += [_retiring(old, head) for old in state.heads]
        self._endpoint.update(" ;\n".join(step.sparql(self._lease.guard) for step in steps))

    def _rest(self) -> None:
        now = time.monotonic()
        if now > self._ended + _REST:
            self._rested = now
        elif now > self._rested + _BUSY:
            time.sleep(_REST)
            self._rested = time.monotonic()


def _ending(previous: Write, write: Write, triples: str) -> list[Step]:
    return [
        Step(f"INSERT {{ {logged(triples)} }}"),
        Step(f"INSERT {{ {logged(write.as_page + write.as_head)} }}"),
        _retiring(previous, write),
    ]


def _retiring(old: Write, new: Write) -> Step:
    return Step(f"DELETE {{ {logged(old.as_head + old.as_page * (old.page != new.page))} }}")
