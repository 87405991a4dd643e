"""Found mentions, kept as Web Annotations in a corpus."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from kgrec.formats.web_annotations import OA, document_iri, found_triples
from kgrec.mentions.shelf import Shelf
from kgrec.model import progress
from kgrec.model.errors import Conflict, InvalidInput
from kgrec.model.mentions import Findings, MentionSave
from kgrec.model.vocabulary import KGREC, PROV, RDF
from kgrec.records.staging import staging
from kgrec.store.journal import Change, Journal, Kind, new_token
from kgrec.store.sparql import delete_subjects, drop


class SavedMentions:
    def __init__(self, journal: Journal, corpora: Shelf, scratch: Path) -> None:
        self._journal = journal
        self._corpora = corpora
        self._scratch = scratch

    def graphs(self) -> list[str]:
        return [graph for graph in map(self._corpora.graph, self._corpora.editions()) if self._is_ours(graph)]

    def check(self, name: str) -> str:
        """The graph that mentions saved under this name would go to."""
        graph = self._corpora.graph(name)
        if name in self._corpora.editions() and not self._is_ours(graph):
            raise Conflict(f"The corpus {name} was loaded from a file. Save the mentions under another name.")
        return graph

    def save(self, findings: Sequence[Findings], name: str) -> MentionSave:
        """Add documents with their mentions to a corpus, in place of any that have the same IDs."""
        ids = {text.id for text, _ in findings}
        if not findings or len(ids) < len(findings) or not all(map(str.strip, ids)):
            raise InvalidInput("Give at least one document, and each with an ID of its own.")
        store = self._journal.store
        with self._journal.slow(), progress.task("Saving mentions"):
            graph = self.check(name)
            held = self._found(graph, f"?found {RDF.type} {KGREC.Document}")
            replaced = held & {f"<{document_iri(graph, id)}>" for id in ids}
            parts = (part for document in sorted(replaced) for part in self._parts(graph, document))
            first = drop(graph) if replaced == held else delete_subjects(graph, parts)
            mark = f"<{graph}> {PROV.wasAttributedTo} {KGREC.MentionFinder}"
            triples = chain([mark], found_triples(graph, findings))
            with staging(store, self._scratch, graph, first, (f"{each} .\n" for each in triples)) as staged:
                revision = self._journal.commit([], [Change(graph, Kind.EDITION, new_token())], staged)
        return MentionSave(revision, graph, len(ids), sum(len(found) for _, found in findings), len(replaced))

    def _is_ours(self, graph: str) -> bool:
        return KGREC.MentionFinder in self._found(graph, f"<{graph}> {PROV.wasAttributedTo} ?found")

    def _parts(self, graph: str, document: str) -> Iterator[str]:
        """The document, and every node of its mentions."""
        yield document
        yield from self._found(graph, f"?found {OA.hasSource} {document}")
        for link in (f"?found {OA.hasTarget} ?target", f"?target {OA.hasSelector} ?found"):
            yield from self._found(graph, f"?target {OA.hasSource} {document} . {link}")

    def _found(self, graph: str, pattern: str) -> set[str]:
        rows = self._journal.store.select(f"SELECT ?found {{ GRAPH <{graph}> {{ {pattern} }} }}")
        return {f"<{iri}>" for (iri,) in rows}
