import pytest
import rdflib
from rdflib import RDF, RDFS, VOID, URIRef

KGREC = rdflib.Namespace("urn:kgrec:")
BASE = "http://localhost:8000/"


def fetch(server, path, media_type="text/turtle"):
    response = server.http.get(path, headers={"accept": media_type})
    assert response.status_code == 200, response.text
    assert response.headers["content-type"].startswith(media_type)
    return rdflib.Graph().parse(data=response.content, format=media_type)


@pytest.mark.parametrize(
    "media_type", ["text/turtle", "application/n-triples", "application/rdf+xml", "application/ld+json"]
)
def test_a_record_resolves_with_its_values(demo_server, media_type):
    graph = fetch(demo_server, "/samples/record/S001", media_type)
    value = graph.value(URIRef(f"{BASE}samples/record/S001"), URIRef(f"{BASE}samples/field/tissue"))
    assert str(graph.value(value, RDF.value)) == "liver"
    assert graph.value(value, KGREC["term"]).endswith("UBERON_0002107")
    assert len(set(graph.subjects(RDF.type, KGREC.Record))) == 1


def test_every_iri_that_a_record_or_template_mentions_resolves(demo_server):
    mentioned = fetch(demo_server, "/samples/record/S001") + fetch(demo_server, "/template/samples")
    paths = {
        str(node).removeprefix(BASE) for triple in mentioned for node in triple if str(node).startswith(BASE)
    }
    assert {path.split("/")[0] for path in paths} == {"samples", "template", "study", "ontology"}
    for path in paths:
        assert URIRef(BASE + path) in fetch(demo_server, f"/{path}").all_nodes()


@pytest.mark.parametrize("id", ["a/b c?#é", "..", "100%"])
def test_any_record_id_resolves_under_a_chosen_base(serve, id):
    server = serve("--base-iri", "https://example.org/kg")
    server.data('mutation { saveTemplate(id: "t", fields: []) { revision } }')
    saved = server.data(
        'mutation($id: ID) { saveRecord(template: "t", id: $id, values: []) { record { iri } } }', id=id
    )
    iri = saved["saveRecord"]["record"]["iri"]
    for prefix in ("https://example.org", "https://example.org/kg"):  # A proxy may strip the base's path.
        assert (URIRef(iri), RDF.type, KGREC.Record) in fetch(server, iri.removeprefix(prefix))


def test_a_term_is_described_by_its_curie(demo_server):
    graph = fetch(demo_server, "/describe?id=uberon:0002107")
    assert str(graph.value(URIRef("http://purl.obolibrary.org/obo/UBERON_0002107"), RDFS.label)) == "liver"


@pytest.mark.parametrize(
    "path", ["/samples/record/none", "/describe?id=urn:kgrec:store", "/nothing", "/a/%3E%20b"]
)
def test_what_is_not_there_is_not_found(demo_server, path):
    assert demo_server.http.get(path).status_code == 404


def test_the_vocabulary_and_shapes_are_served(demo_server):
    assert (KGREC.Record, RDFS.label, None) in fetch(demo_server, "/vocabulary", "application/ld+json")
    assert (None, rdflib.SH.targetClass, KGREC.Record) in fetch(demo_server, "/shapes")


def test_void_counts_what_its_dumps_hold(demo_server):
    void = fetch(demo_server, "/.well-known/void")
    dataset = URIRef(f"{demo_server.url}/.well-known/void#dataset")
    subset = void.value(
        None, URIRef("http://www.w3.org/ns/sparql-service-description#name"), URIRef(f"{BASE}ontology/cl")
    )
    for node in (dataset, subset):
        dump = demo_server.http.get(str(void.value(node, VOID.dataDump)))
        assert dump.text.count("\n") == void.value(node, VOID.triples).toPython()


def test_an_export_is_negotiated_and_its_mistakes_are_explained(demo_server):
    assert (None, RDF.type, KGREC.Record) in fetch(
        demo_server, "/export?graph=samples", "application/rdf+xml"
    )
    assert "template/samples" in demo_server.http.get("/export?graph=template/sample").text
    assert demo_server.http.get("/export?format=pdf").status_code == 400
