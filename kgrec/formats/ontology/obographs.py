"""OBO Graphs JSON as the triples of the OWL ontology that it was made from."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import DecodeError, Struct, ValidationError, field
from msgspec.json import decode

from kgrec.formats.ontology.chunks import chunks
from kgrec.formats.ontology.faults import Faults
from kgrec.formats.ontology.identifiers import URL, Identifiers, is_iri
from kgrec.formats.ontology.owl import (
    CLASS,
    DEFINITION,
    LABEL,
    SUBCLASS_OF,
    SYNONYM_TYPE,
    SYNONYMS,
    TRUE,
    TYPE,
    XREF,
    Annotation,
    Writer,
)
from kgrec.model.errors import InvalidFile
from kgrec.model.ntriples import text
from kgrec.model.progress import track
from kgrec.model.vocabulary import OBO, OBO_IN_OWL, OWL, RDF, RDFS

MAX_BYTES = 4 << 30

_TYPES = {
    "CLASS": CLASS,
    "INDIVIDUAL": OWL.NamedIndividual,
    "PROPERTY": RDF.Property,
    "OBJECT": OWL.ObjectProperty,
    "ANNOTATION": OWL.AnnotationProperty,
    "DATA": OWL.DatatypeProperty,
}
_EDGES = {
    "is_a": SUBCLASS_OF,
    "subClassOf": SUBCLASS_OF,
    "rdfs:subClassOf": SUBCLASS_OF,
    "subPropertyOf": RDFS.subPropertyOf,
    "inverseOf": OWL.inverseOf,
    "type": TYPE,
}


class _Json(Struct, rename="camel", gc=False):
    """Some writers give null where others leave a key out."""


class _Value(_Json):
    val: str | None = None
    pred: str | None = None
    xrefs: list[str] | None = None
    synonym_type: str | None = None


class _Meta(_Json):
    definition: _Value | None = None
    comments: list[str] | None = None
    subsets: list[str] | None = None
    xrefs: list[_Value] | None = None
    synonyms: list[_Value] | None = None
    basic_property_values: list[_Value] | None = None
    deprecated: bool | None = None
    version: str | None = None


class _Node(_Json):
    id: str
    lbl: str | None = None
    type: str | None = None
    property_type: str | None = None
    meta: _Meta | None = None


class _Edge(_Json):
    sub: str
    pred: str
    obj: str


class _Restriction(_Json):
    property_id: str
    filler_id: str


class _Definition(_Json):
    defined_class_id: str
    genus_ids: list[str] | None = None
    restrictions: list[_Restriction | None] | None = None


class _Equivalents(_Json):
    node_ids: list[str]


class _DomainRange(_Json):
    predicate_id: str
    domain_class_ids: list[str] | None = None
    range_class_ids: list[str] | None = None


class _Chain(_Json):
    predicate_id: str
    chain_predicate_ids: list[str]


class _Graph(_Json):
    id: str | None = None
    meta: _Meta | None = None
    nodes: list[_Node] | None = None
    edges: list[_Edge] | None = None
    logical_definition_axioms: list[_Definition] | None = None
    equivalent_nodes_sets: list[_Equivalents] | None = None
    domain_range_axioms: list[_DomainRange] | None = None
    property_chain_axioms: list[_Chain] | None = None


class _Document(_Json):
    graphs: list[_Graph]
    context: object = field(name="@context", default=None)


def convert_obographs(source: Path, target: Path, faults: Faults) -> dict[str, str]:
    document = _read(source)
    if not any(graph.nodes or graph.edges for graph in document.graphs):
        raise faults.error("its graphs have no nodes.")
    context = document.context if isinstance(document.context, dict) else {}
    prefixes = {
        key: iri for key, iri in context.items() if key[:1] != "@" and isinstance(iri, str) and is_iri(iri)
    }
    with target.open("w", encoding="utf-8", newline="") as file:
        writer = Writer(file)
        for graph in document.graphs:
            name = re.sub(r"\.(owl|obo|json)$|#.*", "", graph.id or "unnamed")
            ids = Identifiers(f"{name}#" if URL.match(name) else f"{OBO.base}{name}#", prefixes, faults)
            _write_nodes(graph, ids, writer, f"Reading {source.name}")
            _write_edges(graph, ids, writer)
            _write_axioms(graph, ids, writer)
            writer.flush()
    return prefixes


def _read(source: Path) -> _Document:
    data = bytearray()
    for chunk in chunks(source):
        data += chunk.encode()
        if len(data) > MAX_BYTES:
            raise InvalidFile.at(source, None, f"it is over the limit of {MAX_BYTES >> 30} GB for JSON.")
    try:
        return decode(data, type=_Document)
    except (ValidationError, RecursionError) as error:
        raise InvalidFile.at(source, None, f"this is not OBO Graphs JSON: {error}.") from None
    except DecodeError as error:
        offset = re.search(r"\(byte (\d+)\)", str(error))
        line = data.count(b"\n", 0, int(offset[1]) if offset else None) + 1
        raise InvalidFile.at(source, line, f"{error}." if offset else "the JSON is cut short.") from None


def _write_nodes(graph: _Graph, ids: Identifiers, writer: Writer, description: str) -> None:
    if graph.id:
        writer.add(ids[graph.id], TYPE, OWL.Ontology)
        for statement in _statements(graph.meta, ids):
            writer.add(ids[graph.id], *statement)
    for node in track(graph.nodes or (), description, len(graph.nodes or ())):
        subject = ids[node.id]
        if kind := _TYPES.get(node.property_type or node.type or ""):
            writer.add(subject, TYPE, kind)
        if node.lbl:
            writer.add(subject, LABEL, text(node.lbl))
        for statement in _statements(node.meta, ids):
            writer.add(subject, *statement)
        writer.flush()


def _statements(meta: _Meta | None, ids: Identifiers) -> Iterator[tuple[str, str, list[Annotation]]]:
    if meta is None:
        return
    values = [(DEFINITION, meta.definition)] if meta.definition else []
    values += [(XREF, xref) for xref in meta.xrefs or ()]
    for synonym in meta.synonyms or ():
        scope = (synonym.pred or "").rpartition("has")[2].removesuffix("Synonym").upper()
        values.append((SYNONYMS.get(scope, SYNONYMS["RELATED"]), synonym))
    for predicate, value in values:
        if value.val:
            notes = [(XREF, text(xref)) for xref in value.xrefs or ()]
            notes += [(SYNONYM_TYPE, ids[value.synonym_type])] if value.synonym_type else []
            yield predicate, text(value.val), notes
    for value in meta.basic_property_values or ():
        if value.pred and value.val:
            yield ids[value.pred], _iri_or_text(value.val), []
    yield from ((RDFS.comment, text(comment), []) for comment in meta.comments or ())
    yield from ((OBO_IN_OWL.inSubset, ids[subset], []) for subset in meta.subsets or ())
    if meta.deprecated:
        yield OWL.deprecated, TRUE, []
    if meta.version:
        node = _iri_or_text(meta.version)
        yield OWL.versionIRI if node.startswith("<") else OWL.versionInfo, node, []


def _iri_or_text(value: str) -> str:
    """The format does not say which of the two a value is."""
    return f"<{value}>" if URL.match(value) and is_iri(value) else text(value)


def _write_edges(graph: _Graph, ids: Identifiers, writer: Writer) -> None:
    individuals = {node.id for node in graph.nodes or () if node.type == "INDIVIDUAL"}
    for edge in graph.edges or ():
        if edge.pred in _EDGES or edge.sub in individuals:
            writer.add(ids[edge.sub], _EDGES.get(edge.pred) or ids[edge.pred], ids[edge.obj])
        else:
            writer.add(ids[edge.sub], SUBCLASS_OF, writer.restriction(ids[edge.pred], ids[edge.obj]))
        writer.flush()


def _write_axioms(graph: _Graph, ids: Identifiers, writer: Writer) -> None:
    for definition in graph.logical_definition_axioms or ():
        restrictions = definition.restrictions or []
        members = [ids[genus] for genus in definition.genus_ids or ()]
        if None not in restrictions and len(members) + len(restrictions) > 1:  # null: one that JSON can't say
            members += [writer.restriction(ids[r.property_id], ids[r.filler_id]) for r in restrictions if r]
            intersection = writer.combination(OWL.intersectionOf, members)
            writer.add(ids[definition.defined_class_id], OWL.equivalentClass, intersection)
    for equivalents in graph.equivalent_nodes_sets or ():
        for other in equivalents.node_ids[1:]:
            writer.add(ids[equivalents.node_ids[0]], OWL.equivalentClass, ids[other])
    for axiom in graph.domain_range_axioms or ():
        for predicate, classes in (RDFS.domain, axiom.domain_class_ids), (RDFS.range, axiom.range_class_ids):
            for member in classes or ():
                writer.add(ids[axiom.predicate_id], predicate, ids[member])
    for chain in graph.property_chain_axioms or ():
        links = writer.collection(ids[link] for link in chain.chain_predicate_ids)
        writer.add(ids[chain.predicate_id], OWL.propertyChainAxiom, links)
