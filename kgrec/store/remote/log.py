"""The graph on the server in which kgrec notes its graphs, its writer, and what each write replaced."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from kgrec.model import ntriples as nt
from kgrec.model.errors import StoreError
from kgrec.model.vocabulary import KGREC
from kgrec.store.folder import FORMAT
from kgrec.store.journal import new_token
from kgrec.store.remote.endpoint import Endpoint, Interrupted, Row, retrying

LOG = KGREC.log  # The graph, and the subject of its state.
REDO = f"{KGREC.base}redo:"
STATE = (
    f"GRAPH {LOG} {{ {{ {LOG} ?p ?v }} UNION {{ {LOG} {KGREC.page} ?page . ?page ?p ?v }} }} "
    f'BIND ({LOG} AS ?s) BIND (IF(STRSTARTS(STR(?p), "{REDO}"), ?p, ?v) AS ?o)'
)
_PAGE = 256  # Writes.


class Write(NamedTuple):
    """The token tells it from a write of the same number that the server has lost."""

    number: int
    token: str

    @classmethod
    def parse(cls, text: str) -> Self:
        number, _, token = text.partition("-")
        return cls(int(number), token)

    def __str__(self) -> str:
        return f"{self.number}-{self.token}"

    @property
    def page(self) -> str:
        """The subject of its part of the state. Oxigraph steps over all that one subject has ever had."""
        return f"<{KGREC.base}page:{self.number // _PAGE}>"

    @property
    def as_page(self) -> str:
        return f"{LOG} {KGREC.page} {self.page} ."

    @property
    def as_head(self) -> str:
        return f"{self.page} {KGREC.head} {nt.text(str(self))} ."

    @property
    def redo(self) -> str:
        """The subject and the property that lead to its steps while it is under way."""
        return f"{self.page} {nt.iri(f'{REDO}{self}')}"

    def next(self) -> "Write":
        return Write(self.number + 1, new_token())


@dataclass(frozen=True)
class State:
    """`head` is the last complete write. `pending` has any that is under way."""

    id: str
    heads: list[Write]
    pending: list[Write]
    writers: frozenset[str]
    beat: list[str]

    @classmethod
    def of(cls, rows: list[Row]) -> Self:
        said = [(row.predicate, row.object.value) for row in rows if str(row.subject) == LOG]

        def values(property: str) -> list[str]:
            return sorted(value for predicate, value in said if str(predicate) == property)

        if formats := set(values(KGREC.formatVersion)) - {str(FORMAT)}:
            raise StoreError(
                f"The store has format version {formats.pop()}, and this kgrec reads only version {FORMAT}. "
                "It was left untouched; open it with the kgrec that made it."
            )
        if values(KGREC.id) and not values(KGREC.head):
            raise Interrupted("The store's reply lacks its last write.")
        return cls(
            "".join(values(KGREC.id)),
            sorted(map(Write.parse, values(KGREC.head))),
            [Write.parse(p.value.removeprefix(REDO)) for p, _ in said if p.value.startswith(REDO)],
            frozenset(values(KGREC.writer)),
            values(KGREC.beat),
        )

    @property
    def head(self) -> Write:
        return self.heads[0] if self.heads else Write(0, "")

    @property
    def is_forked(self) -> bool:
        """Two writes have got in at once, which only an engine without isolation allows."""
        return len(self.heads) > 1 and not self.pending


def logged(pattern: str) -> str:
    return f"GRAPH {LOG} {{ {pattern} }}"


def said(property: str, value: object) -> str:
    """A triple of the state."""
    return f"{LOG} {property} {nt.text(str(value))} ."


def entry(number: int) -> str:
    return f"<{KGREC.base}write:{number}>"


def read_state(endpoint: Endpoint, patience: float = 1) -> State:
    return retrying(lambda: State.of(endpoint.select(STATE, patience=patience)))


def objects(endpoint: Endpoint, subject_and_property: str) -> list[str]:
    pattern = f"{logged(f'{subject_and_property} ?o')} BIND ({LOG} AS ?s) BIND ({LOG} AS ?p)"
    return [row.object.value for row in retrying(lambda: endpoint.select(pattern))]


def own_graphs(endpoint: Endpoint) -> set[str]:
    return set(objects(endpoint, f"{KGREC.graphs} {KGREC.graph}"))


def owning(graph: str) -> str:
    """The triple that makes a graph kgrec's."""
    return f"{KGREC.graphs} {KGREC.graph} {nt.iri(graph)} ."
