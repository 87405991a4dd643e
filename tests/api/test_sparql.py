import socket
import threading
import time

import pytest
import rdflib
from rdflib.collection import Collection
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import JSON, POST, SPARQLWrapper

RECORDS = "SELECT (COUNT(*) AS ?n) { ?record a kgrec:Record }"
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
SAVE = 'mutation { saveRecord(template: "samples", values: []) { revision } }'


def ask(server, query, accept="*/*", **parameters):
    return server.http.post("/sparql", data={"query": query, **parameters}, headers={"accept": accept})


def only_value(response):
    [solution] = response.json()["results"]["bindings"]
    [term] = solution.values()
    return term["value"]


def test_the_default_graph_is_the_union(demo_server):
    assert ask(demo_server, "ASK { ?s ?p ?o }").json()["boolean"] is True


def test_from_and_dataset_parameters_narrow_the_dataset(demo_server):
    doid, samples = "http://localhost:8000/ontology/doid", "http://localhost:8000/template/samples"
    pattern = "{ ?from a kgrec:Record }"
    assert ask(demo_server, f"ASK {pattern}").json()["boolean"]
    assert not ask(demo_server, f"ASK FROM<{doid}> {pattern}").json()["boolean"]
    assert ask(demo_server, f"ASK FROM <{doid}> {pattern}", **{"default-graph-uri": samples}).json()[
        "boolean"
    ]


@pytest.mark.parametrize(
    "query",
    [
        "ASK { ?s kgrec:formatVersion ?o }",
        "ASK { GRAPH <urn:kgrec:bookkeeping> { ?s ?p ?o } }",
        "ASK FROM <urn:kgrec:bookkeeping> { ?s ?p ?o }",
    ],
)
def test_bookkeeping_is_out_of_reach(demo_server, query):
    assert ask(demo_server, query).json()["boolean"] is False


@pytest.mark.parametrize(
    "media_type",
    [
        "application/sparql-results+json",
        "application/sparql-results+xml",
        "text/csv",
        "text/tab-separated-values",
    ],
)
def test_results_come_in_each_standard_format(demo_server, media_type):
    response = ask(demo_server, RECORDS, media_type)
    assert response.headers["content-type"].startswith(media_type)
    assert "305" in response.text


def test_a_graph_skips_the_result_formats_that_the_client_prefers(demo_server):
    accept = "application/sparql-results+json, text/turtle;q=0.8"
    response = ask(demo_server, "CONSTRUCT WHERE { ?s a kgrec:Template }", accept)
    assert response.headers["content-type"].startswith("text/turtle")
    assert len(rdflib.Graph().parse(data=response.text, format="turtle")) == 1
    assert ask(demo_server, RECORDS, "image/png").status_code == 406


def test_a_bare_get_describes_the_service(demo_server):
    graph = rdflib.Graph().parse(data=demo_server.http.get("/sparql").text, format="turtle")
    endpoint = rdflib.URIRef("http://www.w3.org/ns/sparql-service-description#endpoint")
    assert [str(url) for url in graph.objects(None, endpoint)] == [f"{demo_server.url}/sparql"]


def test_updates_are_refused_however_they_come(demo_server):
    update, direct = "DROP ALL", {"content-type": "application/sparql-update"}
    for response in (
        ask(demo_server, f"PREFIX a: <urn:a> {update}"),
        demo_server.http.post("/sparql", data={"update": update}),
        demo_server.http.post("/sparql", content=update, headers=direct),
    ):
        assert response.is_client_error
        assert "only reads" in response.text


@pytest.mark.parametrize(
    "clause",
    ["SERVICE <{url}>", "sErViCe SILENT<{url}>", "SERVICEe:x", "#service\nSERVICE e:x", "\\u0053ERVICE e:x"],
)
def test_no_query_calls_out(demo_server, clause):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        response = ask(demo_server, f"PREFIX e: <{url}> ASK {{ {clause.format(url=url)}{{ ?s ?p ?o }} }}")
        assert response.status_code == 400
        assert "SERVICE is not available" in response.text
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_service_and_from_are_ordinary_words_elsewhere(demo_server):
    query = (
        'SELECT ?service { ?x a kgrec:Template BIND ("SERVICE from <urn:service>" AS ?service) } # service'
    )
    assert only_value(ask(demo_server, query)) == "SERVICE from <urn:service>"


def test_a_syntax_error_says_where(demo_server):
    response = ask(demo_server, "SELECT *\n{ ?s ?p }")
    assert response.status_code == 400
    assert "error at 2:" in response.text


def test_each_acknowledged_write_is_seen(demo_store, serve):
    server = serve()
    for count in range(306, 310):
        server.data(SAVE)
        assert only_value(ask(server, RECORDS)) == str(count)
    server.data('mutation { removeTemplate(id: "samples") { revision } }')
    assert only_value(ask(server, RECORDS)) == "0"


@pytest.mark.parametrize(
    ("limit", "query", "code"),
    [
        ((), "ASK " + "{" * 20_000 + "}" * 20_000, "LIMIT_EXCEEDED"),
        (("--query-timeout", "3"), RUNAWAY, "TIMED_OUT"),
        (("--query-result", "1"), "SELECT * { ?a ?b ?c . ?d ?e ?f }", "LIMIT_EXCEEDED"),
    ],
    ids=["crash", "time", "size"],
)
def test_a_crash_or_a_runaway_costs_only_its_own_request(demo_store, serve, limit, query, code):
    server = serve(*limit)
    response = ask(server, query)
    assert response.is_error
    assert response.json()["errors"][0]["extensions"]["code"] == code
    assert only_value(ask(server, RECORDS)) == "305"


def test_memory_is_limited(demo_store, serve):
    doubled = " ".join(f"BIND (CONCAT(?v{n}, ?v{n}) AS ?v{n + 1})" for n in range(40))
    response = ask(
        serve("--query-memory", "256"), f'SELECT (STRLEN(?v40) AS ?n) {{ BIND ("x" AS ?v0) {doubled} }}'
    )
    assert "256 MB of memory" in response.text


def test_a_request_in_flight_is_answered_before_shutdown(demo_store, serve):
    server, answers = serve("--query-timeout", "2"), []
    asking = threading.Thread(target=lambda: answers.append(ask(server, RUNAWAY)))
    asking.start()
    while not any((demo_store / "tmp").iterdir()):  # The query has its snapshot.
        time.sleep(0.01)
    server.process.terminate()
    asking.join()
    assert answers[0].status_code == 504
    assert server.process.wait() == 0


def test_sparqlwrapper_works(demo_server):
    client = SPARQLWrapper(f"{demo_server.url}/sparql", returnFormat=JSON)
    client.setQuery(RECORDS)
    assert client.queryAndConvert()["results"]["bindings"][0]["n"]["value"] == "305"
    client = SPARQLWrapper(f"{demo_server.url}/sparql")
    client.setMethod(POST)
    client.setQuery("CONSTRUCT WHERE { ?s a <urn:kgrec:Template> }")
    assert len(client.queryAndConvert()) == 1


def test_rdflibs_store_works(demo_server):
    graph = rdflib.Graph(SPARQLStore(f"{demo_server.url}/sparql"), "http://localhost:8000/ontology/uberon")
    liver = rdflib.URIRef("http://purl.obolibrary.org/obo/UBERON_0002107")
    assert str(graph.value(liver, rdflib.RDFS.label)) == "liver"


def test_the_w3c_protocol_query_tests_pass(data, kgrec, serve):
    folder = data / "w3c" / "sparql11-protocol"
    manifest = rdflib.Graph().parse(folder / "manifest.ttl")
    mf, ht, cnt, ut = (
        rdflib.Namespace(dict(manifest.namespaces())[name]) for name in ("mf", "ht", "cnt", "ut")
    )
    for file, name in {
        (manifest.value(node, ut.graph).rpartition("/")[2], str(manifest.value(node, rdflib.RDFS.label)))
        for node in manifest.objects(None, ut.graphData)
    }:
        kgrec("load", "rdf", folder / file, "--name", name)
    server = serve()

    def items(node, property):
        return Collection(manifest, head) if (head := manifest.value(node, property)) else []

    tests = [test for test in manifest.subjects(rdflib.RDF.type, mf.ProtocolTest) if "update" not in test]
    assert len(tests) == 20
    for test in tests:
        [request] = items(manifest.value(test, mf.action), ht.requests)
        body, expected = manifest.value(request, ht.body), manifest.value(request, ht.resp)
        response = server.http.request(
            str(manifest.value(request, ht.methodName)),
            str(manifest.value(request, ht.absolutePath)),
            headers={
                str(manifest.value(header, ht.fieldName)): str(manifest.value(header, ht.fieldValue))
                for header in items(request, ht.headers)
            },
            content=body
            and manifest.value(body, cnt.chars).encode(str(manifest.value(body, cnt.characterEncoding))),
        )
        statuses = [status[-3] for status in manifest.objects(expected, mf.expectedStatus)]
        assert str(response.status_code)[0] in statuses, test
        if (boolean := manifest.value(expected, mf.expectedBoolean)) is not None:
            assert response.json()["boolean"] is boolean.toPython(), test
        if format := manifest.value(expected, mf.expectedFormat):
            wanted = "text/turtle" if str(format) == "RDF" else "application/sparql-results+json"
            assert response.headers["content-type"].startswith(wanted), test


def test_large_results_come_whole_from_a_worker_that_answered_a_small_query(demo_server):
    for rows in (1, 1, 30_000, 1, 600):
        query = f"SELECT ?s ?p ?b {{ ?s ?p ?o . ?b a kgrec:Field }} LIMIT {rows}"
        assert (
            len(demo_server.http.get("/sparql", params={"query": query}).json()["results"]["bindings"])
            == rows
        )


def test_csv_quotes_every_comma(demo_server):
    query = 'SELECT ?a ?b ?c { VALUES (?a ?b ?c) { (<urn:a,b> "é, \\"x\\""@fr UNDEF) } }'
    answer = demo_server.http.get("/sparql", params={"query": query}, headers={"Accept": "text/csv"})
    assert answer.text == 'a,b,c\r\n"urn:a,b","é, ""x""",\r\n'


def test_a_graph_named_twice_counts_once(demo_server):
    parameters = {
        "query": "SELECT ?t { ?t a kgrec:Template }",
        "default-graph-uri": ["http://localhost:8000/template/samples"] * 2,
    }
    assert len(demo_server.http.get("/sparql", params=parameters).json()["results"]["bindings"]) == 1
