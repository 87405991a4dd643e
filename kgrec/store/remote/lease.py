"""Being the one writer, on engines that have no lock to offer.

A writer puts its token in the log, and makes each update conditional on it. A newcomer takes the place only of a
writer whose heartbeat has stopped. Each newcomer adds its token before it looks for others, so of two that come
at once, at least one sees the other and withdraws.
"""

import os
import socket
import time
from contextlib import ExitStack, suppress
from itertools import cycle

from kgrec.model import progress
from kgrec.model.errors import StoreInUse
from kgrec.model.vocabulary import KGREC
from kgrec.store.journal import new_token
from kgrec.store.remote.endpoint import QUICK, Endpoint, Unanswered, retrying
from kgrec.store.remote.log import LOG, State, logged, read_state, said

BEAT = 1.0
SILENCE = 5.0  # Seconds without a heartbeat after which a writer counts as gone.
COMMAND = "a command"


class Lease:
    """`seat` names the local folder. Only one process holds that, so its earlier tokens are dead.

    `term` changes whenever another writer may have come between. `patience` is the seconds to wait for a
    writer whose `role` is that of a command, and so will end.
    """

    def __init__(self, endpoint: Endpoint, seat: str) -> None:
        self.token = ""
        self.term = 0
        self.role = "a program"
        self.patience = 0.0
        self._endpoint = endpoint
        self._seat = seat
        self._beats, self._beaten = cycle(range(16)), 0.0

    @property
    def guard(self) -> str:
        return logged(said(KGREC.writer, self.token))

    def take(self) -> State:
        """Always under a new token, which voids this process's updates that are still on their way."""
        stale = self._await_vacancy().writers
        if self.token not in stale:
            self.term += 1
        token = f"{self._seat} {new_token()} {self.role} on {socket.gethostname()} (process {os.getpid()})"
        claim = f"INSERT DATA {{ {logged(said(KGREC.writer, token))} }}"
        retrying(lambda: self._endpoint.update(" ;\n".join([claim, *map(_withdrawal, stale)])))
        self.token = token
        state = read_state(self._endpoint)
        if state.writers != {token}:
            self.release()
            raise _in_use(state.writers - {token})
        return state

    def beat(self) -> None:
        if self.token and time.monotonic() > self._beaten + BEAT:
            old = logged(f"{LOG} {KGREC.beat} ?old")
            new = logged(f"{LOG} {KGREC.beat} {next(self._beats)}")
            update = f"DELETE {{ {old} }} WHERE {{ {self.guard} {old} }} ;\nINSERT {{ {new} }} WHERE {{ {self.guard} }}"
            with suppress(Unanswered):  # It queues behind a large write.
                retrying(lambda: self._endpoint.update(update, QUICK))
            self._beaten = time.monotonic()

    def release(self) -> None:
        token, self.token = self.token, ""
        if token:
            self._endpoint.update(_withdrawal(token), QUICK)

    def _await_vacancy(self) -> State:
        start = heard = time.monotonic()
        state = read_state(self._endpoint)
        with ExitStack() as waiting:
            if others := self._others(state):
                waiting.enter_context(progress.task(f"Waiting to see whether {_who(others)} still writes"))
            while self._others(state) and time.monotonic() < heard + SILENCE:
                time.sleep(0.1)
                before, state = state, read_state(self._endpoint)
                if (others := self._others(state)) and (state.beat, state.writers) != (
                    before.beat,
                    before.writers,
                ):
                    heard = time.monotonic()
                    if not _who(others).startswith(COMMAND) or heard > start + self.patience:
                        self.token = ""
                        raise _in_use(others)
        return state

    def _others(self, state: State) -> frozenset[str]:
        return frozenset(token for token in state.writers if not token.startswith(self._seat))


def _withdrawal(token: str) -> str:
    return f"DELETE DATA {{ {logged(said(KGREC.writer, token))} }}"


def _who(tokens: frozenset[str]) -> str:
    return min(tokens).split(" ", 2)[-1] if tokens else "another process"


def _in_use(tokens: frozenset[str]) -> StoreInUse:
    return StoreInUse(
        f"The store already has a writer: {_who(tokens)}. Write through that one, or run commands beside it. "
        "`kgrec serve --replica` adds a server that only reads."
    )
