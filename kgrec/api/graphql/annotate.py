"""Annotating descriptors and values."""

from dataclasses import asdict
from typing import cast

import strawberry
from strawberry import ID

from kgrec.api.graphql.context import Info
from kgrec.api.graphql.terms import Scope, TermMatch, scope_of
from kgrec.model import annotations as model
from kgrec.model.annotations import Workflow
from kgrec.model.identifiers import check_name
from kgrec.model.limits import MAX_LIST, at_most

_DEFAULTS = model.Cutoffs()
_DEFAULT_SET = ID("default")
_CHARACTERS_A_COST = 4


@strawberry.type
class Annotation:
    text: str
    terms: list[TermMatch] | None = strawberry.field(
        description="Empty where no term fits; null where this text failed, and `error` says why."
    )
    alternatives: list[TermMatch] = strawberry.field(description="Runners-up for a curator.")
    error: str | None


@strawberry.input(description="For EMBEDDING, CONCEPT_EMBEDDING and RAG.")
class Cutoffs:
    similarity: float = strawberry.field(default=_DEFAULTS.similarity, description="A term's least cosine.")
    terms: int = strawberry.field(default=_DEFAULTS.terms, description="The most terms that EMBEDDING gives.")
    candidate_similarity: float = strawberry.field(
        default=_DEFAULTS.candidate_similarity, description="The least cosine of a candidate in RAG."
    )
    candidates: int = strawberry.field(
        default=_DEFAULTS.candidates, description="The most candidates in RAG."
    )


@strawberry.type
class Queries:
    @strawberry.field(
        graphql_type=list[Annotation],
        description="One annotation for each text, in order. With `template` and `field`, that field's "
        "decisions count, and its binding is the default scope.",
    )
    def annotate(
        self,
        info: Info,
        texts: list[str],
        scope: Scope | None = None,
        workflow: Workflow = Workflow.AUTO,
        cutoffs: Cutoffs | None = None,
        template: ID | None = None,
        field: str | None = None,
    ) -> list[model.Annotation]:
        return _annotate(info, texts, scope, workflow, cutoffs, template, field)


@strawberry.type
class AnnotationSave:
    revision: int
    graph: str = strawberry.field(description="The IRI of the set's named graph.")
    annotations: list[Annotation]


@strawberry.type
class Mutations:
    @strawberry.mutation(description="Annotates the texts, and keeps the result in the set of this name.")
    def save_annotations(
        self,
        info: Info,
        texts: list[str],
        name: ID = _DEFAULT_SET,
        scope: Scope | None = None,
        workflow: Workflow = Workflow.AUTO,
        cutoffs: Cutoffs | None = None,
    ) -> AnnotationSave:
        sets = info.context.writable.annotations
        check_name("a set of annotations", name)
        found = _annotate(info, texts, scope, workflow, cutoffs, None, None)
        saved = sets.save(found, name)
        return AnnotationSave(
            revision=saved.revision, graph=saved.graph, annotations=cast(list[Annotation], found)
        )


def _annotate(
    info: Info,
    texts: list[str],
    scope: Scope | None,
    workflow: Workflow,
    cutoffs: Cutoffs | None,
    template: str | None,
    field: str | None,
) -> list[model.Annotation]:
    at_most(MAX_LIST, len(texts), "texts at once")
    annotator = info.context.slow.annotator
    info.context.spend(sum(map(len, texts)) // _CHARACTERS_A_COST)
    if annotator.calls_out(workflow):
        info.context.require_token(f"The {workflow} workflow")
    given = model.Cutoffs(**asdict(cutoffs)) if cutoffs else _DEFAULTS
    return annotator.annotate(texts, scope_of(scope), workflow, given, template, field)
