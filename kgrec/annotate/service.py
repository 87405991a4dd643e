"""Annotating texts: curators' answers first, and a workflow for the rest."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kgrec.annotate.lexicon import Lexicons
from kgrec.annotate.request import Request
from kgrec.annotate.result import Result
from kgrec.annotate.shared import Shared
from kgrec.model import progress
from kgrec.model.annotations import Annotation, Cutoffs, Workflow
from kgrec.model.errors import InvalidInput, NotFound
from kgrec.model.records import Binding
from kgrec.model.terms import Scope
from kgrec.records.decisions import Decisions
from kgrec.records.links import Linker
from kgrec.records.tables import Tables
from kgrec.store.cache import Cache
from kgrec.text.embedder import Embedder
from kgrec.text.endpoints import Endpoint
from kgrec.text.placeholders import filled_key

if TYPE_CHECKING:
    from kgrec.annotate.workflows import Workflows

MAX_TEXT = 20_000
_SURROGATE = re.compile("[\ud800-\udfff]")
_CUTOFFS = Cutoffs()


class Annotator:
    """`link` is the matcher for the values of bound fields.

    The endpoints `llm` and `embeddings` are those that the environment names, unless they are assigned.
    """

    def __init__(self, cache: Path, tables: Tables, linker: Callable[[], Linker], embedder: Embedder) -> None:
        self._embedder = embedder
        self._workflows: Shared[Workflows] = Shared(1)
        self._cache = cache
        self._tables = tables
        self._linker = linker
        self._lexicons = Lexicons(Cache(cache))
        self.link = self._lexicons.link

    @cached_property
    def llm(self) -> Endpoint | None:
        return Endpoint.from_environment("KGREC_LLM")

    @cached_property
    def embeddings(self) -> Endpoint | None:
        return Endpoint.from_environment("KGREC_EMBEDDINGS")

    def calls_out(self, workflow: Workflow) -> bool:
        """Whether the workflow sends text to an endpoint, which may charge for it."""
        if workflow is Workflow.EMBEDDING:
            return self.embeddings is not None
        return workflow not in (Workflow.AUTO, Workflow.LEXICAL)

    def prepare(self) -> None:
        """Get ready to link the values of every bound field."""
        terms = self._linker().terms
        for name in self._tables.names():
            for field in self._tables.get(name).template.fields:
                if field.binding:
                    self._lexicons.get(terms, field.binding)

    def annotate(
        self,
        texts: Sequence[str],
        scope: Scope | None = None,
        workflow: Workflow = Workflow.AUTO,
        cutoffs: Cutoffs = _CUTOFFS,
        template: str | None = None,
        field: str | None = None,
        decisions: Decisions | None = None,
    ) -> list[Annotation]:
        """One annotation for each text, in order.

        With a template's field, its own decisions count, and its binding is the default scope. `decisions`
        stands in for the stored ones, for evaluation.
        """
        if isinstance(texts, str):
            raise InvalidInput("Give a list of texts, even for one.")
        linker = self._linker()
        lexicon = self._lexicons.get(linker.terms, self._within(scope, template, field))
        if not lexicon.vocabulary:
            raise NotFound("There are no terms to annotate with. Load an ontology, or widen the scope.")
        request = Request(lexicon, decisions or linker.decisions, cutoffs, template, field)
        done = {text: _settled(request, text) for text in texts}
        rest = [text for text, annotation in done.items() if annotation is None]
        outcomes = self._workflows.get((self.embeddings, self.llm), self._start).run(
            Workflow(workflow), request, rest
        )
        if len(rest) > 1:
            outcomes = progress.track(outcomes, "Annotating", len(rest), step=8)
        for text, outcome in zip(rest, outcomes, strict=True):
            if isinstance(outcome, Result):
                done[text] = outcome.annotation(text, request.ruling(text).rejected)
            else:
                done[text] = Annotation(text, None, error=str(outcome))
        return [annotation for text in texts if (annotation := done[text])]

    def _start(self) -> "Workflows":
        from kgrec.annotate.workflows import Workflows  # SciPy is slow to import.

        return Workflows(self._embedder, self.embeddings, self.llm, self._cache)

    def _within(self, scope: Scope | None, template: str | None, field: str | None) -> Scope | Binding:
        if template is None and field is None:
            return scope or Scope()
        if template is None or field is None:
            raise InvalidInput("Give a template and a field together.")
        binding = self._tables.get(template).template.field(field).binding
        return scope or binding or Scope()


def _settled(request: Request, text: str) -> Annotation | None:
    """The annotation of a text that no workflow need see."""
    if len(text) > MAX_TEXT:
        cause = (
            f"{len(text):,} characters is over the limit of {MAX_TEXT:,}. For running text, find mentions."
        )
        return Annotation(text, None, error=cause)
    if _SURROGATE.search(text):
        return Annotation(text, None, error="This is not valid Unicode text.")
    if (ruling := request.ruling(text)).settled:
        return request.curated(text, ruling).annotation(text)
    return Annotation(text, ()) if filled_key(text) is None else None
