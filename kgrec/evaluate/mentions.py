"""Precision, recall and F1 of mentions, by exact span and term."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from kgrec.evaluate.splits import folds
from kgrec.formats.records import ReadOptions, read_table
from kgrec.mentions.service import MentionFinder
from kgrec.model import progress
from kgrec.model.errors import InvalidInput, KgrecError, NotFound
from kgrec.model.mentions import Mention, Text
from kgrec.model.senses import Document
from kgrec.model.terms import IS_A, Scope
from kgrec.terms.index import TermIndex

FOLDS = 5
Find = Callable[[str, Scope, bool, Document | None], list[Mention]]
Run = tuple[Find, Sequence[Text]]


@dataclass(frozen=True)
class Score:
    set: str
    gold: int
    found: int
    right: int
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, set: str, gold: int, found: int, right: int) -> Self:
        shares = right / (found or 1), right / (gold or 1), 2 * right / (gold + found or 1)
        return cls(set, gold, found, right, *shares)


def scopes_of(
    terms: TermIndex, texts: Sequence[Text], common: Scope | None, bound: Sequence[tuple[str, str]] = ()
) -> dict[str, Scope]:
    """Each annotation set's scope: what is bound to it, or else the common one, or else its terms' ontologies."""
    used: defaultdict[str, set[str]] = defaultdict(set)
    for label in (label for text in texts for label in text.labels or ()):
        used[label.set].add(label.term)
    if not used:
        raise InvalidInput("The documents have no annotations to score against.")
    if unknown := [name for name, _ in bound if name not in used]:
        raise NotFound.among("annotation set", unknown[0], used)

    def scope(name: str) -> Scope:
        if own := [value for each, value in bound if each == name]:
            return Scope(tuple(v for v in own if ":" not in v), tuple(v for v in own if ":" in v), IS_A)
        if ontologies := {ontology for iri in used[name] if (ontology := terms.cite(iri).ontology)}:
            return common or Scope(tuple(sorted(ontologies)))
        raise NotFound(f"No loaded ontology has terms such as {terms.cite(min(used[name])).id}.")

    return {name: scope(name) for name in sorted(used)}


def read_ignored(path: Path, terms: TermIndex) -> set[tuple[str, str]]:
    """Pairs of an annotation set, or "" for all, and a term's IRI."""
    ignored = set()
    with read_table(path, ReadOptions()) as table:
        id, name = table.column("id"), table.find("set")
        for line, cells in table.rows:
            try:
                ignored.add(("" if name is None else cells[name].strip(), terms.current(cells[id].strip())))
            except KgrecError as error:
                raise table.source.error(line, str(error)) from None
    return ignored


def cross_validation(finder: MentionFinder, texts: Sequence[Text]) -> Iterator[Run]:
    """Documents with the same text share a fold."""
    fold = folds((text.text for text in texts), FOLDS)
    if len(fold) < 2:
        raise InvalidInput("Cross-validation needs at least two documents.")
    for number in sorted(set(fold.values())):
        search = finder.taught_by([text for text in texts if fold[text.text] != number])
        yield search.find, [text for text in texts if fold[text.text] == number]


def score(
    terms: TermIndex,
    runs: Iterable[Run],
    scopes: dict[str, Scope],
    nested: bool = False,
    ignored: Collection[tuple[str, str]] = (),
) -> list[Score]:
    """A score for each set, and then the micro average of all.

    A discontinuous mention counts as missed, and one that stays ambiguous as found and wrong.
    """
    gold, found, right = Counter[str](), Counter[str](), Counter[str]()
    for find, texts in runs:
        for text in progress.track(texts, "Scoring documents", len(texts), step=1):
            for name, scope in scopes.items():
                marked = {(x.spans, terms.current(x.term)) for x in text.labels or () if x.set == name}
                mentions = find(text.text, scope, nested, text.about)
                said = {(((x.start, x.end),), x.term.iri if x.term else "") for x in mentions}
                for counter, items in ((gold, marked), (found, said), (right, marked & said)):
                    counter[name] += sum(
                        (name, iri) not in ignored and ("", iri) not in ignored for _, iri in items
                    )
    sets = [Score.of(name, gold[name], found[name], right[name]) for name in scopes]
    return [*(sets if len(sets) > 1 else ()), Score.of("all", gold.total(), found.total(), right.total())]
