"""What one ontology says about its terms, read from its graph, whether in OWL or in SKOS."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path

import msgspec

from kgrec.model.vocabulary import OBO, OBO_IN_OWL, OWL, RDF, RDFS, SKOS
from kgrec.store.excerpt import Excerpt
from kgrec.store.protocol import Triples
from kgrec.store.sparql import query
from kgrec.terms.prefixes import namespace, prefixes_of
from kgrec.text.normalise import key


class NameKind(IntEnum):
    """Best first. `FORMER` is a name of an obsolete term, leading to its replacement."""

    LABEL = 0
    EXACT = 1
    FORMER = 2
    NARROW = 3
    BROAD = 4
    RELATED = 5


class Name(msgspec.Struct, frozen=True, array_like=True, gc=False):
    kind: NameKind
    text: str
    language: str
    key: str


class Entry(msgspec.Struct, array_like=True, gc=False):
    """A term as one ontology has it. Its default label is its first name, if that is a label."""

    iri: str
    names: list[Name] = []
    definition: str | None = None
    xrefs: list[str] = []
    is_a: list[str] = []
    part_of: list[str] = []
    obsolete: bool = False
    replaced_by: list[str] = []
    alternative_ids: list[str] = []

    @property
    def label(self) -> str | None:
        return self.names[0].text if self.names and self.names[0].kind is NameKind.LABEL else None


@dataclass(frozen=True)
class Source:
    """`own` are the ontology's terms, and `imported` its copies of other ontologies' terms."""

    version: str | None
    prefixes: dict[str, str]
    own: list[Entry]
    imported: list[Entry]


_TERM_TYPES = (OWL.Class, RDFS.Class, SKOS.Concept)
_NAMES = {
    SKOS.prefLabel: NameKind.LABEL,
    RDFS.label: NameKind.LABEL,
    OBO_IN_OWL.hasExactSynonym: NameKind.EXACT,
    SKOS.altLabel: NameKind.EXACT,
    OBO.IAO_0000118: NameKind.EXACT,
    OBO_IN_OWL.hasNarrowSynonym: NameKind.NARROW,
    OBO_IN_OWL.hasBroadSynonym: NameKind.BROAD,
    OBO_IN_OWL.hasRelatedSynonym: NameKind.RELATED,
    OBO_IN_OWL.hasSynonym: NameKind.RELATED,
    SKOS.hiddenLabel: NameKind.RELATED,
}
_LISTS = {
    OBO_IN_OWL.hasDbXref: "xrefs",
    SKOS.exactMatch: "xrefs",
    OBO.IAO_0100001: "replaced_by",
    "<http://purl.org/dc/terms/isReplacedBy>": "replaced_by",
    OBO_IN_OWL.hasAlternativeId: "alternative_ids",
}
_DEFINITIONS = (SKOS.definition, OBO.IAO_0000115)
_VERSIONS = (OWL.versionInfo, OWL.versionIRI)
_TYPES = (*_TERM_TYPES, OWL.Ontology, SKOS.ConceptScheme)
_PROPERTIES = (
    RDFS.subClassOf,
    SKOS.broader,
    SKOS.narrower,
    *_NAMES,
    *_LISTS,
    *_DEFINITIONS,
    OWL.deprecated,
    *_VERSIONS,
)
_READERS = 4
_NOT_TERMS = (OWL.base, RDFS.base, OBO_IN_OWL.base)


def read_file(triples: Path, graph: str, name: str, prefixes: dict[str, str]) -> Source:
    """The same as `read_source` will give once the store has these N-Triples."""
    excerpt = Excerpt(triples, graph, (RDF.type, *_PROPERTIES), (OWL.onProperty, OWL.someValuesFrom))
    return read_source(excerpt, graph, name, prefixes)


def read_source(store: Triples | Excerpt, graph: str, name: str, prefixes: dict[str, str]) -> Source:
    queries = {type: query("ontology-members", ontology=graph, type=type[1:-1]) for type in _TYPES}
    queries |= {p: query("ontology-statements", ontology=graph, property=p[1:-1]) for p in _PROPERTIES}
    queries["parts"] = query("ontology-parts", ontology=graph)
    with ThreadPoolExecutor(_READERS) as pool:  # The store answers without holding the GIL.
        answers = {key: pool.submit(list, store.select(text)) for key, text in queries.items()}
        return _source(lambda key: answers[key].result(), name, prefixes)


def _source(statements: Callable[[str], list[list[str]]], name: str, prefixes: dict[str, str]) -> Source:
    def members(type: str) -> Iterator[str]:
        return (iri for (iri,) in statements(type))

    edges = [(term, parent) for p in (RDFS.subClassOf, SKOS.broader) for term, parent, _ in statements(p)]
    edges += [(term, parent) for parent, term, _ in statements(SKOS.narrower)]
    iris = {iri for type in _TERM_TYPES for iri in members(type)}.union(term for term, _ in edges)
    entries = {iri: Entry(iri) for iri in sorted(iris) if not iri.startswith(_NOT_TERMS)}

    def about_terms(property: str) -> Iterator[tuple[Entry, str, str]]:
        return ((entries[t], value, language) for t, value, language in statements(property) if t in entries)

    for term, parent in edges:
        if term in entries and not parent.startswith(_NOT_TERMS):
            entries[term].is_a.append(parent)
    for part, whole in statements("parts"):
        if part in entries:
            entries[part].part_of.append(whole)
    for property, kind in _NAMES.items():
        for entry, text, language in about_terms(property):
            entry.names.append(Name(kind, text, language, key(text)))
    for property, attribute in _LISTS.items():
        for entry, value, _ in about_terms(property):
            getattr(entry, attribute).append(value)
    for property in _DEFINITIONS:
        for entry, text, _ in sorted(about_terms(property), key=lambda s: (-_preference(s[2]), s[1])):
            entry.definition = text
    for entry, flag, _ in about_terms(OWL.deprecated):
        entry.obsolete = flag.lower() in ("true", "1")

    described = [_tidy(entry) for entry in entries.values() if entry != Entry(entry.iri)]
    headers = sorted({*members(OWL.Ontology), *members(SKOS.ConceptScheme)})
    versions = [v for p in _VERSIONS for s, v, _ in sorted(statements(p)) if s in headers]
    spaces = [namespace(entry.iri) for entry in described]
    own = _own_namespaces(Counter(spaces), headers, name)
    return Source(
        version=versions[0] if versions else None,
        prefixes=prefixes_of(spaces, prefixes),
        own=[entry for entry, space in zip(described, spaces, strict=True) if space in own],
        imported=[entry for entry, space in zip(described, spaces, strict=True) if space not in own],
    )


@cache
def _preference(language: str) -> int:
    """English first, then text in no stated language."""
    return 0 if language == "en" else 1 if language.startswith("en-") else 2 if not language else 3


def _tidy(entry: Entry) -> Entry:
    """Puts everything in an order that doesn't depend on the store's."""
    if len(entry.names) > 1:
        entry.names = sorted(
            set(entry.names), key=lambda n: (n.kind, _preference(n.language), n.language, n.text)
        )
    for values in (entry.xrefs, entry.is_a, entry.part_of, entry.replaced_by, entry.alternative_ids):
        if len(values) > 1:
            values[:] = sorted(set(values))
    return entry


def _own_namespaces(sizes: Counter[str], headers: list[str], name: str) -> set[str]:
    """The namespaces that the ontology's IRI points to, or else its name, or else its largest one.

    Size comes last because an application ontology may import far more terms than it defines.
    """

    def prefix(space: str) -> str:
        return re.split(r"[/#:]", space.rstrip("/#:_"))[-1].lower()

    stems = [re.sub(r"(\.\w+)+$", "", header).rstrip("/#") for header in headers]
    ids = {
        prefix(stem.removeprefix(OBO.base).split("/")[0] if stem.startswith(OBO.base) else stem)
        for stem in stems
    }
    inside = tuple(stem + mark for stem in (*stems, *headers) for mark in "/#")
    own = {space for space in sizes if prefix(space) in ids or space.startswith(inside)}
    own = own or {space for space in sizes if prefix(space) == name.lower()}
    if own or not sizes:
        return own
    largest = max(sorted(sizes), key=sizes.__getitem__)
    if largest.endswith("_"):
        return {largest}
    site = "/".join(largest.split("/")[:3])  # A thesaurus may spread over the paths of its site.
    return {space for space in sizes if space.startswith(site)}
