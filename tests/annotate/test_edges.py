"""Annotating through the command line and GraphQL."""

import csv
import json
import os

import pytest

ANNOTATE = """query($texts: [String!]!, $workflow: Workflow! = AUTO) {
  annotate(texts: $texts, scope: {ontologies: ["hp"]}, workflow: $workflow) {
    text error terms { term { label } score evidence relation needsReview } alternatives { term { id } } } }"""


@pytest.fixture
def with_llm(stub, monkeypatch):
    for name, value in {"URL": stub.url, "MODEL": "stub", "RETRIES": "0"}.items():
        monkeypatch.setenv(f"KGREC_LLM_{name}", value)


def test_a_column_is_annotated_written_and_saved(demo_store, kgrec, write, tmp_path):
    write("cases.csv", 'id,finding\n007,"cough, but no rash"\n008,\n')
    assert "--column: id, finding" in kgrec("annotate", "cases.csv", fails=True).stderr
    kgrec(
        "annotate", "cases.csv", "--column", "finding", "--ontology", "hp", "-o", "out.csv", "--save", "cases"
    )
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as lines:
        assert [(row["id"], row["terms"]) for row in csv.DictReader(lines)] == [
            ("007", "HP:0012735"),
            ("008", ""),
        ]
    assert "true" in kgrec("sparql", 'ASK { ?s ?p "cough, but no rash" ; ?q obo:HP_0012735 }').stdout.lower()


def test_the_input_is_never_replaced(demo_store, kgrec, write):
    file = write("cases.csv", "text\ncough\n")
    assert "is the input" in kgrec("annotate", file, "-o", "cases.csv", fails=True).stderr
    assert file.read_text() == "text\ncough\n"


def test_a_text_is_annotated_but_a_missing_file_is_no_text(demo_store, kgrec):
    assert (
        "skos:exactMatch\tHP:0001945"
        in kgrec("annotate", "pyrexia", "--workflow", "lexical", "--format", "sssom").stdout
    )
    assert "no file 'cases.csv'" in kgrec("annotate", "cases.csv", fails=True).stderr


def test_a_failed_row_fails_the_command_after_the_rest_is_written(demo_store, kgrec, write, stub, with_llm):
    stub.reply = lambda request: stub.says("", "length") if request["text"] == "a fever" else None
    file = write("cases.csv", "text\na fever\na cough\n")
    done = kgrec("annotate", file, "--workflow", "concept_lexical", "--json", fails=True)
    assert "1 of 2 texts failed" in done.stderr
    assert [row["terms"] and len(row["terms"]) for row in json.loads(done.stdout)] == [None, 1]


def test_only_the_tokens_holder_can_spend_money(demo_store, serve, stub, with_llm):
    settings = {
        "KGREC_TOKEN": "a-long-secret",
        "KGREC_EMBEDDINGS_URL": stub.url,
        "KGREC_EMBEDDINGS_MODEL": "stub",
    }
    server = serve("--public", env=os.environ | settings)
    [found] = server.data(ANNOTATE, texts=["a bad cough but no rash"])["annotate"]
    assert [(match["term"]["label"], match["needsReview"]) for match in found["terms"]] == [("Cough", True)]
    for workflow in ("EMBEDDING", "CONCEPT_LEXICAL", "CONCEPT_EMBEDDING", "RAG"):
        assert "token" in server.ask(ANNOTATE, texts=["a cough"], workflow=workflow)["errors"][0]["message"]
    assert (
        "token"
        in server.ask('mutation { saveAnnotations(texts: ["cough"]) { graph } }')["errors"][0]["message"]
    )
    assert not stub.requests

    server.http.headers["authorization"] = "Bearer a-long-secret"
    stub.reply = lambda request: stub.says(None, refusal="No.") if request["text"] == "a fever" else None
    good, failed = server.data(ANNOTATE, texts=["a cough", "a fever"], workflow="CONCEPT_LEXICAL")["annotate"]
    assert good["terms"][0]["term"]["label"] == "Cough"
    assert (failed["terms"], failed["error"]) == (None, "stub refused: No.")
    assert len(stub.requests) == 2
    assert server.data('mutation { saveAnnotations(texts: ["cough"]) { graph } }')["saveAnnotations"]["graph"]
