"""Senses of ambiguous words."""

from enum import Enum

import strawberry
from strawberry import ID

from kgrec.api.graphql.context import Info
from kgrec.api.graphql.terms import Term
from kgrec.mentions.senses.service import MAX_SENSES
from kgrec.model import senses as model
from kgrec.model.errors import InvalidInput
from kgrec.model.senses import SenseMethod

_COST_OF_A_SENSE = 1_000


@strawberry.input
class DocumentInput:
    title: str | None = None
    abstract: str | None = None
    journal: str | None = None
    year: int | None = None
    terms: list[ID] | None = strawberry.field(default=None, description="Terms it is known to be about.")


def document_of(given: DocumentInput | None) -> model.Document | None:
    if given is None:
        return None
    return model.Document(given.title, given.abstract, given.journal, given.year, tuple(given.terms or ()))


@strawberry.type
class Evidence:
    kind: str
    text: str
    weight: float = strawberry.field(description="Positive for the sense, negative against it.")


@strawberry.type
class Sense:
    term: Term
    score: float
    evidence: list[Evidence] = strawberry.field(description="The strongest reasons first.")


@strawberry.type
class Disambiguation:
    term: Term | None = strawberry.field(
        description="Null where the span means none of the senses, or is `ambiguous`."
    )
    senses: list[Sense] = strawberry.field(
        description="Best first. What their scores leave of 1 is for none of them."
    )
    ambiguous: bool = strawberry.field(description="The best senses are too close to call.")


@strawberry.enum
class OffsetUnit(Enum):
    CODE_POINT = "CODE_POINT"
    UTF16 = "UTF16"


@strawberry.input(description="The variants of the paper's methods. AUTO takes none.")
class SenseOptions:
    signatures: bool = strawberry.field(
        default=True, description="CLOSEST_SENSE: pass through properties too."
    )
    inferred: bool = strawberry.field(default=True, description="TERM_COOC: infer through the hierarchy.")
    threshold: float = strawberry.field(default=0.0, description="TERM_COOC: the log-odds to beat.")
    self_training: bool = strawberry.field(
        default=False, description="TERM_COOC: train an SVM on stored texts."
    )
    stems_only: bool = strawberry.field(
        default=False, description="METADATA: the baseline, without metadata."
    )


@strawberry.type
class Queries:
    @strawberry.field(
        graphql_type=Disambiguation,
        description="Which of `senses` the span means. Without `senses`: every term that has the span as a name.",
    )
    def disambiguate(
        self,
        info: Info,
        text: str,
        start: int,
        end: int,
        unit: OffsetUnit = OffsetUnit.CODE_POINT,
        senses: list[ID] | None = None,
        method: SenseMethod = SenseMethod.AUTO,
        document: DocumentInput | None = None,
        options: SenseOptions | None = None,
    ) -> model.Disambiguation:
        info.context.spend(_COST_OF_A_SENSE * min(len(senses or ()), MAX_SENSES))
        graph = info.context.slow
        if unit is OffsetUnit.UTF16:
            start, end = _code_points(text, start), _code_points(text, end)
        chosen = model.SenseOptions(**vars(options)) if options else model.SenseOptions()
        return graph.disambiguate(text, start, end, senses, method, document_of(document), chosen)


def _code_points(text: str, offset: int) -> int:
    units = text.encode("utf-16-le", "surrogatepass")
    if not 0 <= 2 * offset <= len(units):
        raise InvalidInput(f"The offset {offset} is outside a text of {len(units) // 2:,} UTF-16 units.")
    try:
        return len(units[: 2 * offset].decode("utf-16-le"))
    except UnicodeDecodeError:
        raise InvalidInput(
            f"The UTF-16 offset {offset} cuts a character in two, or follows half of one."
        ) from None
