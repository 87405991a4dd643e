"""The workflows, each put together from the shared stages."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

from kgrec.annotate.auto import Auto
from kgrec.annotate.concepts import Concept, choose, split
from kgrec.annotate.lexical import find_names, look_alikes
from kgrec.annotate.nearest import Nearest
from kgrec.annotate.request import Request
from kgrec.annotate.result import Result, Task, merged
from kgrec.annotate.shared import Shared
from kgrec.annotate.space import Embed, Space, TermVectors
from kgrec.annotate.student import Student
from kgrec.model.annotations import Workflow
from kgrec.model.errors import InvalidInput, Unavailable
from kgrec.text.embedder import Embedder
from kgrec.text.endpoints import Chat, Endpoint, RemoteEmbedder
from kgrec.text.memo import remembered_vectors, user_cache

Outcomes = Iterator[Result | Unavailable]

_BATCH = 128
_KEPT = 4  # Scopes whose vectors stay in memory.
_EXAMPLE_TERMS = 12


class Workflows:
    """AUTO uses the `local` model alone. `cache` is the store's own, for what derives from users' texts."""

    def __init__(
        self, local: Embedder, embeddings: Endpoint | None, llm: Endpoint | None, cache: Path
    ) -> None:
        self._local = local
        self._embedder = RemoteEmbedder(embeddings) if embeddings else local
        self._llm = Chat(llm, cache) if llm else None
        self._cache = cache
        self._vectors: Shared[TermVectors] = Shared(_KEPT)
        self._students: Shared[Student] = Shared(_KEPT)
        self._autos: Shared[Auto] = Shared(_KEPT)

    def run(self, workflow: Workflow, request: Request, texts: Sequence[str]) -> Outcomes:
        """One outcome for each text, in order. What would fail every text is raised instead."""
        return {
            Workflow.AUTO: self._auto,
            Workflow.LEXICAL: self._lexical,
            Workflow.CONCEPT_LEXICAL: self._concept_lexical,
            Workflow.EMBEDDING: self._embedding,
            Workflow.CONCEPT_EMBEDDING: self._concept_embedding,
            Workflow.RAG: self._rag,
        }[workflow](request, texts)

    def _lexical(self, request: Request, texts: Sequence[str]) -> Outcomes:
        for text in texts:
            match = request.link(text)
            yield Result([match], []) if match else find_names(text, request.lexicon.dictionary)

    def _auto(self, request: Request, texts: Sequence[str]) -> Outcomes:
        _require(self._local)
        for batch in _batches(texts):
            links = [request.link(text) for text in batch]
            rest = [
                Task(text, request.rejected(text))
                for text, link in zip(batch, links, strict=True)
                if not link
            ]
            ranked = iter(self._taught(request).annotate(rest) if rest else ())
            for text, link in zip(batch, links, strict=True):
                result = Result([link], []) if link else next(ranked)
                if link or text.isalpha():  # A lone word may be misspelt, or name several terms.
                    result.alternatives.extend(look_alikes(text, request.lexicon.vocabulary))
                yield result

    def _embedding(self, request: Request, texts: Sequence[str]) -> Outcomes:
        nearest = self._nearest(request)
        for batch in _batches(texts):
            yield from nearest.to_texts(batch, list(map(request.rejected, batch)))

    def _concept_lexical(self, request: Request, texts: Sequence[str]) -> Outcomes:
        def finish(_: str, concepts: list[Concept]) -> Result:
            return merged(
                find_names(str(concept), request.lexicon.dictionary).loosened() for concept in concepts
            )

        return _by_concepts(self._chat(), request, texts, finish)

    def _concept_embedding(self, request: Request, texts: Sequence[str]) -> Outcomes:
        chat, nearest = self._chat(), self._nearest(request)
        return _by_concepts(
            chat, request, texts, lambda text, found: nearest.to_concepts(found, request.rejected(text))
        )

    def _rag(self, request: Request, texts: Sequence[str]) -> Outcomes:
        chat, nearest = self._chat(), self._nearest(request)

        def finish(text: str, concepts: list[Concept]) -> Result:
            return choose(chat, text, nearest.candidates(text, concepts, request.rejected(text)))

        return _by_concepts(chat, request, texts, finish)

    def _chat(self) -> Chat:
        if self._llm is None:
            raise InvalidInput(
                "This workflow needs an LLM. Use AUTO, or set KGREC_LLM_URL and KGREC_LLM_MODEL: "
                "where a server has the store open, for that server."
            )
        return self._llm

    def _nearest(self, request: Request) -> Nearest:
        _require(self._embedder)
        vectors = self._term_vectors(request, self._embedder)
        return Nearest(request.lexicon.vocabulary, vectors, self._embedder.embed, request.cutoffs)

    def _term_vectors(self, request: Request, embedder: Embedder) -> TermVectors:
        vocabulary = request.lexicon.vocabulary
        return self._vectors.get(
            (vocabulary, embedder.identity), lambda: TermVectors(vocabulary, _for_terms(embedder))
        )

    def _taught(self, request: Request) -> Auto:
        def enrol() -> Student:
            vectors = self._term_vectors(request, self._local)
            space = Space(request.lexicon.dictionary, vectors, _for_terms(self._local))
            embed = partial(
                remembered_vectors, self._local, folder=self._cache, description="Reading curated texts"
            )
            return Student(space, embed)

        student = self._students.get(request.lexicon, enrol)
        key = student, request.decisions, request.template, request.field
        return self._autos.get(
            key, lambda: student.taught(request.decisions, request.ruling, self._local.embed)
        )


def _require(embedder: Embedder) -> None:
    try:
        embedder.identity  # noqa: B018  # Loads the model.
    except Unavailable as error:
        raise Unavailable(f"{error} The LEXICAL workflow needs no model.") from None


def _for_terms(embedder: Embedder) -> Embed:
    return partial(remembered_vectors, embedder, folder=user_cache(), description="Computing term vectors")


def _batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    return (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))


def _by_concepts(
    chat: Chat, request: Request, texts: Sequence[str], finish: Callable[[str, list[Concept]], Result]
) -> Outcomes:
    """Has the LLM split each text into concepts, several texts at once. A text that fails stops no other."""
    vocabulary = request.lexicon.vocabulary
    spread = range(0, len(vocabulary), max(1, len(vocabulary) // _EXAMPLE_TERMS))
    shown = [vocabulary.label(term).text for term in islice(spread, _EXAMPLE_TERMS)]

    def annotate(text: str) -> Result | Unavailable:
        try:
            return finish(text, split(chat, text, shown))
        except Unavailable as error:
            return error

    pool = ThreadPoolExecutor(chat.endpoint.concurrency)
    try:
        yield from pool.map(annotate, texts)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
