"""What curators have said about texts and terms."""

from dataclasses import dataclass
from datetime import datetime

from kgrec.model.arguments import Choice
from kgrec.model.vocabulary import Namespace

SSSOM = Namespace("https://w3id.org/sssom/")
SEMAPV = Namespace("https://w3id.org/semapv/vocab/")


class Verdict(Choice):
    ACCEPT = "ACCEPT"
    REJECT = "REJECT"


class Predicate(Choice):
    """How a term relates to a text, by its name in SKOS. With BROAD, the term is the broader of the two."""

    EXACT = "exactMatch"
    CLOSE = "closeMatch"
    BROAD = "broadMatch"
    NARROW = "narrowMatch"
    RELATED = "relatedMatch"


@dataclass(frozen=True, slots=True)
class Decision:
    """Whether a text means a term, given by its IRI. Accepting no term says that none applies.

    With `template` and `field`, it holds in that field alone. `source` names the file that it came from.
    The store gives it an `id`, a `time` and the `revision` that wrote it.
    """

    text: str
    term: str | None
    verdict: Verdict = Verdict.ACCEPT
    template: str | None = None
    field: str | None = None
    predicate: Predicate = Predicate.EXACT
    curator: str | None = None
    source: str | None = None
    id: str = ""
    time: datetime | None = None
    revision: int = 0


@dataclass(frozen=True, slots=True)
class Ruling:
    """What all the decisions on one text come to, with the terms as they now are.

    `accepted` has the latest first. `no_term` says that none applies. `of_field` says that this answer comes
    from the field's own decision.
    """

    accepted: tuple[Decision, ...] = ()
    rejected: frozenset[str] = frozenset()
    no_term: bool = False
    of_field: bool = False

    @property
    def settled(self) -> bool:
        """Whether `accepted` is the whole answer."""
        return self.no_term or bool(self.accepted)


@dataclass(frozen=True, slots=True)
class CurationChange:
    """The store's revision after a write, and the decision that was made or withdrawn."""

    revision: int
    curation: Decision


@dataclass(frozen=True, slots=True)
class MappingLoad:
    """`replaced` counts the stored decisions that gave way to the file's."""

    revision: int
    added: int
    unchanged: int
    replaced: int
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class UnlinkedValue:
    """A text that awaits a curator, in its commonest spelling, with how often any of its spellings is used."""

    template: str
    field: str
    text: str
    uses: int
