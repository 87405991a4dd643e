"""The command line and GraphQL give what the Python API gives."""

import json

from kgrec import Strategy

RECOMMEND = """query($strategy: Strategy!, $typed: String) {
  recommend(template: "samples", field: "tissue", context: [{field: "disease", term: "DOID:684"}],
            typed: $typed, study: "ST01", strategy: $strategy) {
    value score support explanation term { id } studies studySupport reasons { field value kind }
    rule { premise { field value } conclusion { value term { id } } confidence support lift } } }"""


def test_graphql_recommends_by_every_strategy(demo_server, samples, form):
    for strategy in Strategy:
        for typed in (None, "l"):
            found = demo_server.data(RECOMMEND, strategy=strategy, typed=typed)["recommend"]
            same = samples.recommend("samples", "tissue", form(disease="hepatoma"), typed, "ST01", strategy)
            assert [(each["value"], each["score"], each["explanation"]) for each in found] == [
                (each.value, each.score, each.explanation) for each in same
            ]
            assert found[0]["term"] == {"id": "UBERON:0002107"}
            assert bool(found[0]["rule"]) == (strategy is Strategy.RULES)
            assert bool(found[0]["reasons"]) == (strategy is Strategy.AUTO)


def test_graphql_reviews_lists_rules_and_names_a_mistyped_field(demo_server):
    found = demo_server.data("""{
      review(template: "samples", fields: ["tissue", "sex"], record: "S001", values: [
        {field: "tissue", value: "brain"}, {field: "disease", value: "hepatoma"},
        {field: "cell_type", value: "hepatocyte"}
      ]) { field unlikely reason suggestions { value } moreSpecific { value } }
      rules(template: "samples", field: "tissue", limit: 3) { conclusion { field } confidence } }""")
    tissue, sex = found["review"]
    assert (tissue["unlikely"], tissue["suggestions"][0]["value"], len(sex["suggestions"])) == (
        True,
        "liver",
        2,
    )
    assert [rule["conclusion"]["field"] for rule in found["rules"]] == ["tissue"] * 3
    (error,) = demo_server.ask('{ recommend(template: "samples", field: "tisue") { value } }')["errors"]
    assert error["extensions"]["code"] == "NOT_FOUND" and "tissue" in error["message"]


def test_the_commands_recommend_and_list_rules(demo_store, kgrec):
    lines = kgrec("recommend", "samples", "tissue", "disease=hepatocellular carcinoma").stdout.splitlines()
    assert lines[1].split()[:2] == ["liver", "UBERON:0002107"] and "seen with disease" in lines[1]
    typed = kgrec("recommend", "samples", "tissue", "--typed", "lu", "--strategy", "frequency", "--json")
    assert json.loads(typed.stdout)[0]["value"] == "lung"
    assert kgrec("rules", "samples", "tissue", "--limit", "2").stdout.count("tissue=") == 2
    assert "FIELD=VALUE" in kgrec("recommend", "samples", "tissue", "asthma", fails=True).stderr


def test_the_command_evaluates_and_draws(demo_store, kgrec, tmp_path):
    options = ["--field", "treatment", "--split", "study", "--folds", "2", "--chart", "chart.png"]
    printed = kgrec("evaluate", "recommend", "samples", *options).stdout
    assert all(
        text in printed for text in ("New study", "MAJORITY", "context of", "Calibration error", "AUROC")
    )
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
