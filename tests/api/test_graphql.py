import os
import subprocess
from pathlib import Path

import pytest
from graphql import (
    build_client_schema,
    get_introspection_query,
    print_schema,
)

from kgrec.api.graphql.schema import schema

ROOT = Path(__file__).parents[2]


def code(answer):
    return answer["errors"][0]["extensions"]["code"]


def test_the_schema_snapshot_is_current():
    assert (ROOT / "docs" / "schema.graphql").read_text() == print_schema(schema) + "\n", "run `make schema`"


def test_the_served_schema_is_the_snapshot(demo_server):
    served = build_client_schema(demo_server.data(get_introspection_query()))
    assert print_schema(served) == print_schema(schema)


def test_a_term_has_its_names_and_its_place(demo_server):
    term = demo_server.data("""{ term(id: "uberon_0002107") {
        id label synonyms { text scope } parents { label } ancestors(relations: [IS_A, PART_OF]) { label }
    } }""")["term"]
    assert (term["id"], term["label"], term["parents"]) == ("UBERON:0002107", "liver", [{"label": "organ"}])
    assert {"text": "jecur", "scope": "RELATED"} in term["synonyms"]
    assert {"label": "digestive system"} in term["ancestors"]
    assert demo_server.data('{ term(id: "UBERON:1") { id } }') == {"term": None}


@pytest.mark.parametrize(
    "listing", ['records(template: "samples", ', 'terms(scope: {ontologies: ["doid"]}, ']
)
def test_pages_cover_a_listing_once(demo_server, listing):
    query = f"""query($after: String) {{ page: {listing} first: 25, after: $after) {{
        totalCount edges {{ node {{ id }} }} pageInfo {{ hasNextPage endCursor }} }} }}"""
    ids, info = [], {"hasNextPage": True, "endCursor": None}
    while info["hasNextPage"]:
        page = demo_server.data(query, after=info["endCursor"])["page"]
        ids += [edge["node"]["id"] for edge in page["edges"]]
        info = page["pageInfo"]
    assert len(ids) == len(set(ids)) == page["totalCount"] > 50


def test_a_form_defines_a_template_and_saves_a_record(demo_store, serve):
    server = serve()
    server.data("""mutation { saveTemplate(id: "biopsy", fields: [
        {name: "site", binding: {ontologies: ["uberon"]}, multiple: true, constraints: {required: true}},
        {name: "notes", recommended: false}
    ]) { revision } }""")
    save = """mutation($since: Int, $values: [FieldValueInput!]!) {
        saveRecord(template: "biopsy", id: "b1", values: $values, unchangedSince: $since) {
            revision record { revision values { value term { id } } } } }"""
    saved = server.data(
        save, values=[{"field": "site", "value": "Lung "}, {"field": "site", "term": "UBERON:0002107"}]
    )
    assert saved["saveRecord"]["record"]["values"] == [
        {"value": "Lung ", "term": {"id": "UBERON:0002048"}},
        {"value": "liver", "term": {"id": "UBERON:0002107"}},
    ]
    revision, skin = saved["saveRecord"]["revision"], [{"field": "site", "value": "skin"}]
    assert code(server.ask(save, values=skin, since=revision - 1)) == "CONFLICT"
    assert code(server.ask(save, values=[])) == "INVALID_INPUT"
    assert server.data(save, values=skin, since=revision)["saveRecord"]["revision"] == revision + 1
    server.data('mutation { deleteRecord(template: "biopsy", id: "b1") { revision } }')
    assert server.data('{ template(id: "biopsy") { recordCount } }') == {"template": {"recordCount": 0}}


def test_a_mistyped_name_gets_the_nearest_and_a_code(demo_server):
    answer = demo_server.ask('{ recommend(template: "samples", field: "tisue") { value } }')
    assert code(answer) == "NOT_FOUND"
    assert "Did you mean 'tissue'?" in answer["errors"][0]["message"]


@pytest.mark.parametrize(
    "query",
    [
        '{ term(id: "DOID:4") ' + "{ parents " * 30 + "{ id }" + "}" * 31,
        "{" + " a {" * 5_000 + " a" + "}" * 5_001,
        "{" + " ".join(f"a{n}: __typename" for n in range(300)) + "}",
        "{ ...f0 } " + " ".join(f"fragment f{n} on Query {{ ...f{n + 1} ...f{n + 1} }}" for n in range(40)),
        "{ terms { nodes " + "{ ancestors { descendants { nodes " * 4 + "{ id }" + "}" * 14,
        '{ searchTerms(text: "a", limit: 100000) { score } }',
        f'{{ searchTerms(text: "{"a" * 50_000}") {{ score }} }}',
    ],
    ids=["depth", "recursion", "aliases", "fragments", "cost", "list", "text"],
)
def test_limits_give_a_clear_refusal(demo_server, query):
    answer = demo_server.ask(query)
    assert code(answer) == "LIMIT_EXCEEDED"
    assert "limit of" in answer["errors"][0]["message"]


def test_an_oversized_body_is_refused(demo_server):
    pieces = (b" " * (1 << 20) for _ in range(9))
    assert (
        demo_server.http.post(
            "/graphql", content=pieces, headers={"content-type": "application/json"}
        ).status_code
        == 413
    )


@pytest.mark.parametrize(
    "body", [b"", b"[]", b'{"query": 1}', b'{"query": "\\ud800"}', b"\xff", b"[" * 100_000], ids=len
)
def test_a_body_that_is_no_operation_is_a_bad_request(demo_server, body):
    assert (
        demo_server.http.post(
            "/graphql", content=body, headers={"content-type": "application/json"}
        ).status_code
        == 400
    )


def test_an_internal_error_is_logged_and_not_leaked(graph, caplog):
    from starlette.testclient import TestClient

    from kgrec.api.app import create_app

    def broken():
        raise KeyError("a secret")

    client = TestClient(create_app(graph), base_url="http://localhost")
    graph.templates.all = broken
    answer = client.post("/graphql", json={"query": "{ templates { totalCount } }"})
    assert code(answer.json()) == "INTERNAL_ERROR"
    assert "a secret" not in answer.text
    assert "a secret" in caplog.text


def test_health_and_metrics(demo_server):
    assert demo_server.http.get("/health").json()["status"] == "ok"
    metrics = demo_server.http.get("/metrics").text
    assert 'kgrec_request_seconds_count{endpoint="/health",status="200"}' in metrics
    assert 'kgrec_records{template="samples"} 305' in metrics


def test_the_whole_graphql_over_http_audit_passes(demo_server):
    folder = ROOT / ".venv" / "audit"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Node.js and `make audit`")
    script = """require("graphql-http").auditServer({url: process.argv[1]}).then((results) => {
        for (const result of results) console.log(result.status, result.name, result.reason || "") })"""
    run = subprocess.run(
        ["node", "-e", script, f"{demo_server.url}/graphql"], cwd=folder, capture_output=True, text=True
    )
    results = run.stdout.splitlines()
    assert len(results) >= 60, run.stderr
    assert [result for result in results if not result.startswith("ok ")] == []
