"""Mentions of terms in running text."""

import re
from bisect import bisect_left
from types import SimpleNamespace

import strawberry
from msgspec.structs import asdict
from strawberry import ID

from kgrec.api.graphql.context import Info
from kgrec.api.graphql.senses import DocumentInput, Sense, document_of
from kgrec.api.graphql.terms import Removal, Scope, Term, scope_of
from kgrec.model import mentions as model
from kgrec.model.limits import MAX_LIST, MAX_SHORT_TEXT, at_most

_CHARACTERS_A_COST = 10
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")  # These take two units in UTF-16.


@strawberry.type(
    description="Offsets count Unicode code points from 0, end exclusive; the Utf16 pair is for JavaScript."
)
class Mention:
    start: int
    end: int
    start_utf16: int = strawberry.field(name="startUtf16")
    end_utf16: int = strawberry.field(name="endUtf16")
    text: str
    term: Term | None = strawberry.field(description="Null where it stays ambiguous between `senses`.")
    senses: list[Sense] = strawberry.field(description="Best first.")
    score: float
    negated: bool


@strawberry.input
class TextInput:
    id: ID
    text: str
    document: DocumentInput | None = None


@strawberry.type
class MentionSave:
    revision: int
    graph: str = strawberry.field(description="The IRI of the corpus's named graph.")
    documents: int
    mentions: int
    replaced: int = strawberry.field(description="Documents that took the place of one with the same ID.")


@strawberry.type
class Queries:
    @strawberry.field(
        graphql_type=list[Mention],
        description="In order. Without `nested`, the longest of those that overlap.",
    )
    def mentions(
        self,
        info: Info,
        text: str,
        scope: Scope | None = None,
        nested: bool = False,
        document: DocumentInput | None = None,
    ) -> list[SimpleNamespace]:
        info.context.spend(len(text) // _CHARACTERS_A_COST)
        found = info.context.slow.mentions(text, scope_of(scope), nested, document_of(document))
        astral = [each.start() for each in _ASTRAL.finditer(text)]
        return [
            SimpleNamespace(
                **asdict(each),
                start_utf16=each.start + bisect_left(astral, each.start),
                end_utf16=each.end + bisect_left(astral, each.end),
            )
            for each in found
        ]


@strawberry.type
class Mutations:
    @strawberry.mutation(
        graphql_type=MentionSave,
        description="Finds the texts' mentions, and adds them to a corpus as Web Annotations.",
    )
    def save_mentions(
        self, info: Info, corpus: ID, texts: list[TextInput], scope: Scope | None = None, nested: bool = False
    ) -> model.MentionSave:
        finder = info.context.writable.finder
        at_most(MAX_LIST, len(texts), "texts at once")
        at_most(MAX_SHORT_TEXT, max((len(each.id) for each in texts), default=0), "characters in an ID")
        info.context.spend(sum(len(each.text) for each in texts) // _CHARACTERS_A_COST)
        given = [model.Text(each.id, each.text, document_of(each.document)) for each in texts]
        return finder.saved.save(finder.find_all(given, scope_of(scope), nested), corpus)

    @strawberry.mutation(description="Removes a set of annotated documents, and all that was learnt from it.")
    def remove_documents(self, info: Info, id: ID) -> Removal:
        return Removal(revision=info.context.writable.finder.documents.remove(id))
