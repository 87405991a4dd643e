import json
from urllib.parse import quote

import pytest
from starlette.testclient import TestClient

from kgrec.api.app import create_app
from kgrec.model.curation import Verdict

LIVER, LUNG, MARROW = "UBERON:0002107", "UBERON:0002048", "UBERON:0002371"
SERVICE = "/reconcile/uberon"


@pytest.fixture
def without_model(monkeypatch, tmp_path):
    monkeypatch.setenv("KGREC_SENTENCE_MODEL", str(tmp_path))


@pytest.fixture
def http(without_model, demo):
    with TestClient(create_app(demo), "http://127.0.0.1:8000") as client:
        yield client


def reconcile(http, text, service=SERVICE, **more):
    response = http.post(service, data={"queries": json.dumps({"q": {"query": text, **more}})})
    assert response.status_code == 200, response.text
    return response.json()["q"]["result"]


def matched(candidates):
    return [candidate["id"] for candidate in candidates if candidate["match"]]


def test_a_client_finds_everything_from_the_manifest(demo_server):
    http, origin = demo_server.http, "http://127.0.0.1:3333"
    response = http.get(SERVICE, headers={"Origin": origin})
    manifest = response.json()
    assert response.headers["access-control-allow-origin"] == origin
    assert manifest["versions"] == ["0.2"]
    assert all(manifest[name].startswith("http") for name in ("identifierSpace", "schemaSpace"))
    for kind in ("entity", "type"):
        suggest = manifest["suggest"][kind]
        found = http.get(suggest["service_url"] + suggest["service_path"], params={"prefix": "lun"}).json()
        assert (found["result"][0]["id"], found["result"][0]["name"]) == (LUNG, "lung")
    for page in ("view", "preview"):
        shown = http.get(manifest[page]["url"].replace("{{id}}", quote(LIVER, safe="")))
        assert shown.headers["content-type"].startswith("text/html") and "<b>liver</b>" in shown.text


def test_a_batch_is_answered_under_its_own_keys_by_get_and_post(http):
    queries = {
        "name": {"query": "Liver", "type": "http://www.w3.org/2002/07/owl#Thing", "type_strict": "should"},
        "id": {"query": "uberon_0002048", "properties": [{"pid": "x", "v": [1, {"id": "y"}]}]},
        "other ontology": {"query": "DOID:684"},
        "placeholder": {"query": "n/a"},
        "no text": {"properties": [{"pid": "x", "v": "y"}]},
    }
    answer = http.post(SERVICE, data={"queries": json.dumps(queries)}).json()
    assert answer == http.get(SERVICE, params={"queries": json.dumps(queries)}).json()
    assert [matched(answer[name]["result"]) for name in queries] == [[LIVER], [LUNG], [], [], []]
    assert answer["placeholder"] == answer["no text"] == {"result": []}
    assert set(answer["name"]["result"][0]) >= {"id", "name", "score", "match", "type"}


@pytest.mark.parametrize("text", ["marrow", "livr", "liver and lung"])
def test_a_doubtful_text_gets_ranked_candidates_and_no_match(http, text):
    candidates = reconcile(http, text)
    scores = [candidate["score"] for candidate in candidates]
    assert candidates and not matched(candidates) and scores == sorted(scores, reverse=True)
    assert reconcile(http, text, limit=1) == candidates[:1]


def test_the_default_server_matches_a_messy_value_and_offers_a_typos_term(demo_server):
    assert matched(reconcile(demo_server.http, "Liver biopsy tissue")) == [LIVER]
    assert reconcile(demo_server.http, "livr")[0]["id"] == LIVER


def test_a_type_keeps_to_its_branch(http):
    kidney = reconcile(http, "cortex", type=["UBERON:0002113"])
    assert kidney and all("kidney" in candidate["name"] for candidate in kidney)
    either = reconcile(http, "liver", type=[LIVER, LUNG])
    assert [kind["name"] for kind in either[0]["type"]] == ["liver", "Any term"]


def test_a_query_that_fails_leaves_the_others_their_answers(http):
    queries = {"long": {"query": "liver " * 30_000}, "short": {"query": "liver"}}
    answer = http.post(SERVICE, data={"queries": json.dumps(queries)}).json()
    assert answer["long"]["result"] == [] and "limit" in answer["long"]["error"]
    assert matched(answer["short"]["result"]) == [LIVER]


def test_an_id_suggests_its_term(http):
    assert http.get(f"{SERVICE}/suggest/entity", params={"prefix": LIVER}).json()["result"][0]["id"] == LIVER


def test_curators_decisions_count(http, demo):
    demo.curate("BM", MARROW, Verdict.ACCEPT)
    demo.curate("liver", LIVER, Verdict.REJECT)
    demo.curate("lung", None, Verdict.ACCEPT)
    assert matched(reconcile(http, "BM")) == [MARROW]
    assert LIVER not in [candidate["id"] for candidate in reconcile(http, "liver")]
    assert reconcile(http, "lung") == []


def test_suggestions_continue_from_a_cursor(http):
    def ids(**cursor):
        found = http.get("/reconcile/doid/suggest/entity", params={"prefix": "c", **cursor}).json()
        return [term["id"] for term in found["result"]]

    assert len(ids()) == 10 and ids(cursor=3)[:7] == ids()[3:]


def test_a_preview_shows_markup_as_text(http, demo, write):
    markup = "<script>alert(1)</script>"
    demo.load_ontology(write("ex.obo", f'[Term]\nid: EX:1\nname: {markup}\ndef: "{markup}" []\n'))
    page = http.get("/reconcile/ex/preview", params={"id": "EX:1"})
    assert "<script" not in page.text and page.text.count("&lt;script&gt;") == 3
    assert "default-src 'none'" in page.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("path", "queries", "status", "cause"),
    [
        ("/reconcile/uberom", None, 404, "Did you mean 'uberon'"),
        (f"{SERVICE}?callback=f", None, 400, "JSONP"),
        (f"{SERVICE}/preview?id=UBERON:1", None, 404, "No loaded ontology"),
        (f"{SERVICE}/suggest/entity?prefix=a&cursor=-1", None, 400, "cursor"),
        (SERVICE, "", 400, "JSON object"),
        (SERVICE, "[1]", 400, "JSON object"),
        (SERVICE, '{"q": {}}', 400, "needs `query`"),
        (SERVICE, '{"q": {"query": "a", "limit": 0}}', 400, "limit"),
        (SERVICE, '{"q": {"query": "a", "type": "UBERON:1"}}', 404, "No loaded ontology"),
        (SERVICE, json.dumps({n: {"query": "a"} for n in range(1001)}), 413, "over the limit"),
    ],
    ids=range(10),
)
def test_a_bad_request_is_told_why(demo_server, path, queries, status, cause):
    http = demo_server.http
    response = http.get(path) if queries is None else http.post(path, data={"queries": queries})
    assert response.status_code == status and cause in response.json()["errors"][0]["message"]
