"""Named sets of saved annotations, each in a graph of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kgrec.formats.annotations import triples
from kgrec.model.annotations import Annotation
from kgrec.model.curation import SSSOM
from kgrec.model.errors import NotFound
from kgrec.model.identifiers import check_name
from kgrec.model.ntriples import text
from kgrec.records.staging import staging
from kgrec.store.journal import Change, Journal, Kind, new_token


@dataclass(frozen=True)
class AnnotationSave:
    """`saved` counts distinct texts."""

    revision: int
    graph: str
    saved: int


class SavedAnnotations:
    def __init__(self, journal: Journal, scratch: Path | None = None) -> None:
        self._scratch = scratch
        self._journal = journal
        self._prefix = f"{journal.iris.base}annotations/"

    def names(self) -> list[str]:
        return list(self._journal.names(self._prefix))

    def save(self, annotations: Sequence[Annotation], name: str = "default") -> AnnotationSave:
        """Add to a set, in place of what it has for the same texts. A text that failed keeps what it had."""
        graph = self._prefix + check_name("a set of annotations", name)
        texts = {each.text for each in annotations if each.terms is not None and each.text.strip()}
        if texts:
            earlier = (
                f"DELETE WHERE {{ GRAPH <{graph}> {{ ?match {SSSOM.subject_label} {text(each)} ; ?p ?o }} }}"
                for each in texts
            )
            with self._journal.slow():
                first, new = (
                    " ;\n".join(earlier if name in self.names() else ()),
                    triples(annotations, f"{graph}/"),
                )
                with staging(self._journal.store, self._scratch, graph, first, new) as staged:
                    self._journal.commit([], [Change(graph, Kind.EDITION, new_token())], staged)
        return AnnotationSave(self._journal.revision, graph, len(texts))

    def remove(self, name: str) -> int:
        with self._journal.slow():
            if name not in self.names():
                raise NotFound.among("set of annotations", name, self.names())
            return self._journal.remove(self._prefix + name)
