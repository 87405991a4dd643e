import csv
import json

import pytest

from kgrec import Cutoffs, Scope, Workflow
from kgrec.evaluate.annotate import Example, cross_validate, ids, score
from kgrec.evaluate.annotate_files import read_examples
from kgrec.formats.records import ReadOptions

HP = Scope(("hp",))
FEVER, COUGH, SEIZURE = "HP:0001945", "HP:0012735", "HP:0001250"


def test_measures_are_means_over_rows(shared_demo):
    gold = [(FEVER, COUGH), (), (FEVER,), ()]
    examples = [Example(str(at), terms, str(at), HP) for at, terms in enumerate(gold)]
    report = score(shared_demo.terms, examples, [[FEVER], [], [], None])
    means = {name: estimate.mean for name, estimate in report.measures.items()}
    assert (report.rows, report.failed) == (4, 1)
    assert [means[name] * 4 for name in ("jaccard", "precision", "recall", "perfect")] == [1.5, 2, 1.5, 1]
    assert means["random_lin"] < means["lin"]
    assert all(each.low <= each.mean <= each.high for each in report.measures.values())


def test_a_row_is_never_taught_by_its_own_group(shared_demo):
    examples = [Example(text, (SEIZURE,), "one", HP) for text in ("plot 7 east", "plot 8 east")]
    assert ids(
        cross_validate(shared_demo.annotator, shared_demo.terms, examples, Workflow.AUTO, Cutoffs())
    ) == [[], []]


def test_gold_terms_are_separated_as_in_a_file_of_mappings(shared_demo, write):
    file = write("gold.tsv", f"text\tgold\none\t{FEVER}|{COUGH}\ntwo\t{FEVER}; {COUGH}\nthree\tNA\n")
    examples, _ = read_examples(file, ReadOptions(), shared_demo.terms, HP, {}, None)
    both = tuple(map(shared_demo.terms.current, (FEVER, COUGH)))
    assert [example.gold for example in examples] == [both, both, ()]


def test_the_papers_predictions_score_as_published(graph, data, kgrec, store):
    graph.load_ontology(data / "ontologies" / "to.obo")
    graph.close()
    folder = data / "descriptors"
    files = folder / "tair100.tsv", "--predictions", folder / "tair100_dcrag_predictions.tsv"
    measures = json.loads(kgrec("evaluate", "annotate", *files, "--ontology", "to", "--json").stdout)[
        "measures"
    ]
    with (folder / "tair100_dcrag_semsim_R.tsv").open() as lines:
        by_r = [float(row["semsim"]) for row in csv.DictReader(lines, delimiter="\t")]
    assert measures["jaccard"]["mean"] == pytest.approx(0.427, abs=5e-4)
    assert (
        measures["lin"]["mean"] == pytest.approx(sum(by_r) / 100, abs=5e-4) == pytest.approx(0.779, abs=1e-3)
    )
