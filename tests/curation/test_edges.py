import json

CURATE = """mutation ($text: String!, $term: ID, $verdict: Verdict!, $template: ID, $field: String) {
  curate(text: $text, term: $term, verdict: $verdict, template: $template, field: $field) {
    revision curation { id text term { id } verdict template field }
  }
}"""
PAGE = """query ($after: String) {
  curations(first: 1, after: $after) { totalCount nodes { text time } pageInfo { endCursor hasNextPage } }
}"""
UNLINKED = """query ($after: String) {
  unlinkedValues(template: "samples", field: "tissue", first: 1, after: $after) {
    nodes { text uses candidates { term { label } } } pageInfo { endCursor }
  }
}"""
BEST = '{ recommend(template: "samples", field: "tissue", strategy: FREQUENCY, limit: 1) { value } }'


def test_a_curator_works_through_graphql(lab_store, serve):
    server = serve()
    first = server.data(UNLINKED)["unlinkedValues"]
    assert [(value["text"], value["uses"]) for value in first["nodes"]] == [("BM", 3)]

    made = server.data(CURATE, text="BM", term="EX:2", verdict="ACCEPT", template="samples", field="tissue")
    decision = made["curate"]["curation"]
    assert (decision["term"], decision["verdict"], decision["field"]) == ({"id": "EX:2"}, "ACCEPT", "tissue")
    assert server.data(BEST)["recommend"] == [{"value": "bone marrow"}]
    [second] = server.data(UNLINKED, after=first["pageInfo"]["endCursor"])["unlinkedValues"]["nodes"]
    assert sorted(match["term"]["label"] for match in second["candidates"]) == ["blood", "liver"]

    assert server.data(CURATE, text="pool 7", verdict="ACCEPT")["curate"]["curation"]["term"] is None
    page = server.data(PAGE)["curations"]
    assert (page["totalCount"], page["nodes"][0]["text"], page["pageInfo"]["hasNextPage"]) == (2, "BM", True)
    assert server.data(PAGE, after=page["pageInfo"]["endCursor"])["curations"]["nodes"][0]["text"] == "pool 7"

    server.data("mutation ($id: ID!) { withdrawCuration(id: $id) { revision } }", id=decision["id"])
    assert server.data(BEST)["recommend"] == [{"value": "BM"}]
    [error] = server.ask(CURATE, text="BM", verdict="REJECT")["errors"]
    assert error["extensions"]["code"] == "INVALID_INPUT"


def test_a_curator_works_on_the_command_line(lab_store, serve, kgrec, write):
    serve()  # The commands then run inside it, which spares each the loading of the engines.
    assert "EX:3 liver" in kgrec("unlinked", "samples", "tissue").stdout
    assert "--no-term" in kgrec("curate", "BM", fails=True).stderr
    made = json.loads(kgrec("curate", "BM", "EX:2", "--curator", "Ada", "--json").stdout)["curation"]
    assert "decisions.sssom.tsv" in kgrec("curations", "-o", "decisions.xlsx", fails=True).stderr
    kgrec("curations", "-o", "decisions.sssom.tsv")
    kgrec("withdraw", made["id"])
    assert kgrec("load", "mappings", "decisions.sssom.tsv").stdout.startswith("1 decision added")
    assert kgrec("curations", "bm").stdout.split()[-6:] == ["BM", "accept", "EX:2", "bone", "marrow", "Ada"]
