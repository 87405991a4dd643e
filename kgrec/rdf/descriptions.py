"""RDF about the dataset, the endpoint and the vocabulary."""

from functools import cache
from urllib.parse import quote

import pyoxigraph as ox
from rdflib import RDF, VOID, BNode, Graph, Literal, Namespace, URIRef
from rdflib.namespace import DCTERMS, FOAF

from kgrec.model.shipped import ONTOLOGIES
from kgrec.model.vocabulary import KGREC, PREFIXES
from kgrec.rdf.media import GRAPHS
from kgrec.rdf.queries import Queries
from kgrec.store.journal import Journal
from kgrec.store.sparql import query

SD = Namespace("http://www.w3.org/ns/sparql-service-description#")
_FORMATS = Namespace("http://www.w3.org/ns/formats/")
_RDF_FORMATS = ("Turtle", "N-Triples", "RDF_XML", "JSON-LD", "N-Quads", "TriG")
_RESULT_FORMATS = tuple(f"SPARQL_Results_{name}" for name in ("JSON", "XML", "CSV", "TSV"))


@cache
def shipped(name: str) -> Graph:
    """`kgrec` is the vocabulary, and `shapes` its SHACL shapes."""
    return Graph().parse(ONTOLOGIES / f"{name}.ttl")


def serialised(graph: Graph, media_type: str) -> bytes:
    triples = ox.parse(graph.serialize(format="nt"), ox.RdfFormat.N_TRIPLES)
    format = ox.RdfFormat.from_extension(GRAPHS[media_type])
    return (
        ox.serialize(sorted((quad.triple for quad in triples), key=str), format=format, prefixes=PREFIXES)
        or b""
    )


def service(site: str, journal: Journal) -> Graph:
    """The SPARQL service description, for a server that is reached at `site`."""
    graph, node, dataset = Graph(), BNode(), BNode()
    graph.add((node, RDF.type, SD.Service))
    graph.add((node, SD.endpoint, URIRef(f"{site}sparql")))
    graph.add((node, SD.supportedLanguage, SD.SPARQL11Query))
    graph.add((node, SD.feature, SD.UnionDefaultGraph))
    for format in _RESULT_FORMATS + _RDF_FORMATS:
        graph.add((node, SD.resultFormat, _FORMATS[format]))
    graph.add((node, SD.defaultDataset, dataset))
    graph.add((dataset, RDF.type, SD.Dataset))
    graph.add((dataset, SD.defaultGraph, URIRef(f"{site}.well-known/void#dataset")))
    for name in journal.editions:
        graph.add((dataset, SD.namedGraph, named := BNode()))
        graph.add((named, SD.name, URIRef(name)))
    return graph


def void(site: str, journal: Journal, sparql: Queries) -> Graph:
    graph, page, dataset = (
        Graph(),
        URIRef(f"{site}.well-known/void"),
        URIRef(f"{site}.well-known/void#dataset"),
    )
    sizes = {row["graph"]: int(row["triples"]) for row in sparql(query("graph-sizes")).rows()}
    graph.add((page, RDF.type, VOID.DatasetDescription))
    graph.add((page, FOAF.primaryTopic, dataset))
    graph.add((dataset, RDF.type, VOID.Dataset))
    graph.add((dataset, DCTERMS.title, Literal("Ontologies and records in kgrec")))
    graph.add((dataset, VOID.uriSpace, Literal(journal.iris.base)))
    graph.add((dataset, VOID.sparqlEndpoint, URIRef(f"{site}sparql")))
    graph.add((dataset, VOID.dataDump, URIRef(f"{site}export?format=nq")))
    graph.add((dataset, VOID.uriLookupEndpoint, URIRef(f"{site}describe?id=")))
    graph.add((dataset, VOID.vocabulary, URIRef(KGREC.base)))
    graph.add((dataset, VOID.triples, Literal(sum(sizes.values()))))
    for format in _RDF_FORMATS:
        graph.add((dataset, VOID.feature, _FORMATS[format]))
    for name, size in sizes.items():
        graph.add((dataset, VOID.subset, subset := BNode()))
        graph.add((subset, RDF.type, VOID.Dataset))
        graph.add((subset, SD.name, URIRef(name)))
        graph.add((subset, VOID.triples, Literal(size)))
        if name in journal.editions:
            graph.add((subset, VOID.dataDump, URIRef(f"{site}export?format=nt&graph={quote(name, safe='')}")))
    return graph
