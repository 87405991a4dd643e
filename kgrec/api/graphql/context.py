"""What a resolver may use, and what that costs.

A query starts on the event loop, where it is fastest. If it turns out to be slow it starts again in a
thread, so that it stalls nobody.
"""

from dataclasses import dataclass

import strawberry

from kgrec.graph import KnowledgeGraph
from kgrec.model.errors import Unauthorized

MAX_COST = 250_000  # About one for each field in the answer.
_COST_ON_THE_LOOP = 1_000
_COST_OF_SLOW_WORK = 2_000


class NeedsThread(BaseException):
    """Not an Exception, so that it stops the whole operation rather than one field."""


class TooCostly(BaseException):
    """Likewise."""


@dataclass
class Context:
    """`sizes` has the number of fields selected below each of the document's fields, by node identity."""

    _graph: KnowledgeGraph
    trusted: bool
    sizes: dict[int, int]
    on_loop: bool
    cost: int = 0

    @property
    def quick(self) -> KnowledgeGraph:
        """For work that takes about a millisecond."""
        return self._graph

    @property
    def slow(self) -> KnowledgeGraph:
        """For work that may take longer, or wait."""
        self.spend(_COST_OF_SLOW_WORK)
        return self._graph

    @property
    def writable(self) -> KnowledgeGraph:
        """For mutations, which always run in a thread."""
        self.require_token("A write")
        return self._graph

    def require_token(self, what: str) -> None:
        if not self.trusted:
            raise Unauthorized(f"{what} needs the server's token, sent as `Authorization: Bearer TOKEN`.")

    def leave_loop(self) -> None:
        if self.on_loop:
            raise NeedsThread

    def spend(self, cost: int) -> None:
        self.cost += cost
        if self.cost > _COST_ON_THE_LOOP:
            self.leave_loop()
        if self.cost > MAX_COST:
            raise TooCostly


Info = strawberry.Info[Context, None]
