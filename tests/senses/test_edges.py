"""The command line, GraphQL and the evaluation."""

import json
import random

import numpy as np
import pytest

from kgrec import ReadOptions
from kgrec.evaluate.senses import PAPER, VARIANTS, evaluate_senses, score
from kgrec.formats.senses import read_examples

DISAMBIGUATE = """query ($text: String!, $start: Int!, $end: Int!, $unit: OffsetUnit!) {
  disambiguate(text: $text, start: $start, end: $end, unit: $unit, method: TERM_COOC, options: {inferred: false},
               document: {terms: ["UBERON:0001285"]}) { term { id } ambiguous senses { evidence { text } } } }"""


def test_graphql_takes_either_unit_with_a_document_and_options(demo_server):
    for unit, start in [("CODE_POINT", 2), ("UTF16", 3)]:
        found = demo_server.data(DISAMBIGUATE, text="🧪 cortex", start=start, end=start + 6, unit=unit)
        assert found["disambiguate"]["term"] == {"id": "UBERON:0001225"}
        assert found["disambiguate"]["senses"][0]["evidence"] == [{"text": "nephron"}]
    [error] = demo_server.ask(DISAMBIGUATE, text="🧪 cortex", start=1, end=9, unit="UTF16")["errors"]
    assert "cuts a character" in error["message"]


def test_graphql_lists_corpora_and_cooccurrences(demo_server):
    found = demo_server.data("""{ corpora { nodes { id documentCount } }
        cooccurrences(term: "DOID:409", corpus: "papers", limit: 1) { term { label } documents } }""")
    assert {"id": "papers", "documentCount": 30} in found["corpora"]["nodes"]
    assert found["cooccurrences"] == [{"term": {"label": "liver"}, "documents": 6}]


def test_commands_load_ask_evaluate_and_remove(
    without_model, thrushes, kgrec, serve, corpus, rows, jsonl, write
):
    thrushes.close()
    server = serve()
    assert kgrec("load", "corpus", corpus, "--name", "papers").stdout == "Loaded papers: 8 documents.\n"
    assert "EX:swallow" in kgrec("cooccurrences", "EX:thrush", "--corpus", "papers", "--direct").stdout
    kgrec("load", "lexicon", write("words.csv", "phrase,term\ncanker,EX:ulcer\n"))
    asked = kgrec("disambiguate", "Thrush and cankers", "thrush", "--method", "closest-sense")
    assert "'Thrush' means EX:candidiasis" in asked.stdout
    assert "EX:ulcer" in kgrec("disambiguate", "Two cankers", "canker", "--method", "closest-sense").stdout
    kgrec("load", "senses", jsonl(rows))
    question = "disambiguate", "thrush", "0:6", "--method", "metadata", "--journal", "Birds", "--json"
    assert json.loads(kgrec(*question).stdout)["term"]["id"] == "EX:thrush"
    server.data('mutation { removeCorpus(id: "papers") { revision } }')
    table = kgrec("evaluate", "senses", "uses.jsonl")
    assert table.stdout.split()[4 : 4 + len(VARIANTS)] == list(VARIANTS)
    assert "TC1 needs a corpus" in table.stderr
    kgrec("remove", "senses", "uses")
    assert "kgrec load senses" in kgrec(*question, fails=True).stderr


def test_always_saying_true_scores_two_thirds_whatever_the_balance():
    assert score(np.arange(10) < 9, np.ones(10, bool)).f_measure == pytest.approx(200 / 3)


def evaluated(graph, file, **options):
    return evaluate_senses(
        graph.disambiguator, read_examples(file, ReadOptions(), graph.terms.iri)[0], **options
    )


def test_every_variant_is_scored(thrushes, corpus, rows, jsonl):
    thrushes.load_corpus(corpus)
    report = evaluated(thrushes, jsonl(rows))
    assert list(report.means) == list(VARIANTS)
    assert all(report.means[name].balanced_accuracy > 60 for name in (*PAPER, "AUTO", "quick"))


def test_no_fold_learns_from_its_own_documents_or_from_the_store(without_model, thrushes, rows, jsonl):
    """Labels that only a document's own nonsense word predicts can't be guessed."""
    chance = random.Random(0)
    words = ["".join(chance.choices("bcdfghklmnp", k=8)) for _ in range(40)]
    noise = [
        {"context": f"thrush {word} {copy}", "start": 0, "end": 6, "term": "EX:thrush"}
        | {"label": number % 2 == 0, "doc_id": word}
        for number, word in enumerate(words)
        for copy in range(2)
    ]
    thrushes.load_senses(file := jsonl(noise))
    report = evaluated(thrushes, file, variants=["bME", "MD1", "AUTO", "quick"])
    assert max(mean.balanced_accuracy for mean in report.means.values()) < 80  # A leak gives 100.


def test_a_file_of_several_senses_scores_each(without_model, demo):
    from kgrec.model.shipped import ONTOLOGIES

    report = evaluated(demo, ONTOLOGIES / "demo" / "senses.tsv", variants=["MD1"])
    assert [(each.term, each.true, each.false) for each in report.words] == [
        ("UBERON:0000956", 12, 12),
        ("UBERON:0001225", 12, 12),
    ]
