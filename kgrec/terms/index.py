"""Looking terms up. An index is one unchanging state of all loaded ontologies."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache

import msgspec
import numpy as np

from kgrec.model.arguments import several
from kgrec.model.errors import InvalidInput, NotFound
from kgrec.model.limits import MAX_LIST, MAX_SHORT_TEXT, at_most, check_limit
from kgrec.model.terms import IS_A, Relation, Scope, Synonym, SynonymScope, Term, TermMatch
from kgrec.terms.merge import Merged
from kgrec.terms.prefixes import Prefixes
from kgrec.terms.search import Hit
from kgrec.terms.similarity import Lin
from kgrec.terms.source import Entry, NameKind
from kgrec.text.normalise import key

_SCOPES = {kind: SynonymScope.__members__.get(kind.name) for kind in NameKind} | {
    NameKind.FORMER: SynonymScope.RELATED
}
_decode = msgspec.msgpack.Decoder(Entry).decode


class TermIndex:
    """IDs are CURIEs or IRIs. Engines may work with a term's number, which holds for this index alone."""

    def __init__(self, merged: Merged, stamp: str) -> None:
        self.stamp = stamp
        self.ontologies = merged.ontologies
        self.iris = merged.iris
        self.offered = merged.offered
        self.hierarchy = merged.hierarchy
        self.names = merged.names
        self.name_texts = merged.texts
        self.prefixes = Prefixes(merged.prefixes)
        self._merged = merged
        self._describers = [*merged.ontologies, None]
        sizes = np.array([*(held.described for held in merged.ontologies.values()), 0])
        self.lin = Lin(merged.hierarchy, sizes[merged.describers])
        self.at = lru_cache(100_000)(self._at)
        self.mask = lru_cache(64)(self._mask)
        self._name_mask = lru_cache(64)(lambda scope: self.mask(scope)[self.names.owners])

    def number(self, id: str) -> int | None:
        """An ID that was merged into another term gives that term's number."""
        if (found := self._position(id)) is not None:
            return found
        iri = self.prefixes.expand(id)
        found = self._position(iri)
        return self._merged.successors.get(iri) if found is None else found

    def require(self, id: str) -> int:
        if (number := self.number(id)) is None:
            raise NotFound(f"No loaded ontology has the term {id!r}.")
        return number

    def iri(self, id: str) -> str:
        """The IRI that an ID stands for, whether or not its ontology is loaded."""
        return id if self._position(id) is not None else self.prefixes.expand(id)

    def current(self, id: str) -> str:
        """The IRI of what a term has become by mergers and replacements, which is mostly itself."""
        iri = self.iri(id)
        successor = self._merged.successors.get(iri)
        return iri if successor is None else self.iris[successor]

    def ontology_name(self, name: str) -> str:
        """The name of the loaded ontology that differs from this one at most in case, or else this one."""
        alike = (each for each in self.ontologies if each.lower() == name.lower())
        return name if name in self.ontologies else next(alike, name)

    def entry(self, number: int) -> Entry:
        return _decode(self._merged.entries[number])

    def get(self, id: str) -> Term | None:
        number = self.number(id)
        return None if number is None else self.at(number)

    def cite(self, id: str) -> Term:
        """The term, or just its ID where no loaded ontology has it."""
        return self.get(id) or Term(self.prefixes.compress(iri := self.prefixes.expand(id)), iri)

    def label(self, id: str, language: str | None = None) -> str | None:
        """The label in that language or a variant of it, or else the default one."""
        entry = self._entry(id)
        wanted = (language or "-").lower()
        labels = [name for name in entry.names if name.kind is NameKind.LABEL]
        exact = [name for name in labels if name.language == wanted]
        near = [
            name for name in labels if name.language and name.language.split("-")[0] == wanted.split("-")[0]
        ]
        return (exact or near)[0].text if near else entry.label

    def labels(self, id: str) -> list[tuple[str, str | None]]:
        """Each label with its language."""
        return [(n.text, n.language or None) for n in self._entry(id).names if n.kind is NameKind.LABEL]

    def synonyms(self, id: str) -> list[Synonym]:
        names = self._entry(id).names
        return [Synonym(n.text, scope, n.language or None) for n in names if (scope := _SCOPES[n.kind])]

    def xrefs(self, id: str) -> list[str]:
        return self._entry(id).xrefs

    def replaced_by(self, id: str) -> list[Term]:
        return [self.cite(iri) for iri in self._entry(id).replaced_by]

    def parents(self, id: str, relations: Iterable[Relation] = IS_A) -> list[Term]:
        return list(map(self.at, self.hierarchy.parents(self.require(id), relations)))

    def children(self, id: str, relations: Iterable[Relation] = IS_A) -> list[Term]:
        return list(map(self.at, self.hierarchy.children(self.require(id), relations)))

    def ancestors(self, id: str, relations: Iterable[Relation] = IS_A) -> list[Term]:
        """Nearest first."""
        return list(map(self.at, self.hierarchy.ancestors(self.require(id), relations)))

    def descendants(self, id: str, relations: Iterable[Relation] = IS_A) -> list[Term]:
        return list(map(self.at, self.hierarchy.descendants([self.require(id)], relations)))

    def similarity(self, a: Sequence[str], b: Sequence[str]) -> float:
        """Lin similarity of two sets of terms, best-match average."""
        a, b = several(a), several(b)
        at_most(MAX_LIST, max(len(a), len(b)), "terms in a set")
        first, second = ([self.require(self.current(id)) for id in ids] for ids in (a, b))
        return self.lin.sets(first, second)

    def named(self, text: str) -> list[Hit]:
        """Every name that equals the text once normalised. Owners are term numbers."""
        return self.names.exact(key(text))

    def search(self, text: str, scope: Scope | None = None, limit: int = 10) -> list[TermMatch]:
        """Exact matches first, then names that the text starts or whose words it starts, then typos."""
        at_most(MAX_SHORT_TEXT, len(text), "characters in a search")
        check_limit(limit)
        allowed = self._name_mask(scope) if scope else None
        if (number := self.find(text)) is not None:
            inside = self.mask(scope or Scope())[number]
            return [TermMatch(self.at(number), 1.0, text.strip())][:limit] if inside else []
        return [self.match(hit) for hit in self.names.search(key(text), limit, allowed)] if limit else []

    def match(self, hit: Hit) -> TermMatch:
        return TermMatch(self.at(hit.owner), hit.score, self.name_texts[hit.name], _SCOPES[hit.kind])

    def find(self, text: str) -> int | None:
        """The number of the term in use that a text is the ID of, if it is one."""
        try:
            return self.number(self.current(text)) if ":" in text or "_" in text else None
        except InvalidInput:
            return None

    def _position(self, iri: str) -> int | None:
        at = bisect_left(self.iris, iri)
        return at if at < len(self.iris) and self.iris[at] == iri else None

    def _entry(self, id: str) -> Entry:
        number = self.number(id)
        return Entry(id) if number is None else self.entry(number)

    def _at(self, number: int) -> Term:
        entry = self.entry(number)
        ontology = self._describers[self._merged.describers[number]]
        id = self.prefixes.compress(entry.iri)
        return Term(id, entry.iri, entry.label, entry.definition, ontology, entry.obsolete)

    def _mask(self, scope: Scope) -> np.ndarray:
        """Which terms may be offered within a scope, by number."""
        mask = self.offered.copy()
        if scope.ontologies:
            names = list(map(self.ontology_name, scope.ontologies))
            if unknown := [name for name in names if name not in self.ontologies]:
                raise NotFound.among("ontology", unknown[0], self.ontologies)
            mask &= self._only(np.concatenate([self.ontologies[name].own for name in names]))
        if scope.under:
            roots = [self.require(self.current(id)) for id in scope.under]
            mask &= self._only(roots + self.hierarchy.descendants(roots, scope.relations))
        mask.flags.writeable = False
        return mask

    def _only(self, numbers: np.ndarray | list[int]) -> np.ndarray:
        mask = np.zeros(len(self.iris), np.bool_)
        mask[numbers] = True
        return mask
