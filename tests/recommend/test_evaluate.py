import csv
import gzip
from dataclasses import replace

import pytest

from kgrec import KgrecError, Strategy
from kgrec.evaluate.recommend import chart
from kgrec.evaluate.recommend.plan import Plan, Setting
from kgrec.evaluate.recommend.report import UNBOUND
from kgrec.evaluate.recommend.run import evaluate

SMALL = Plan(("tissue", "disease"), folds=2, questions=1)


def run(graph, template, plan):
    return evaluate(graph.tables.get(template), graph.linker(), plan)


@pytest.fixture(scope="module")
def report(samples):
    return run(samples, "samples", SMALL)


def test_it_reports_every_setting_by_field_and_context_size(report):
    assert {each.setting for each in report.results} == set(Setting)
    assert {each.method for each in report.results if each.setting is Setting.STUDY} == {*Strategy, UNBOUND}
    auto = report.result(Setting.STUDY)
    assert set(auto.by_field) == {"tissue", "disease"} and auto.by_context_size
    assert auto.empty == 0 and 0 < auto.calibration_error < 1
    assert report.result(Setting.SAVED).mrr > auto.mrr > report.result(Setting.STUDY, Strategy.FREQUENCY).mrr
    assert report.review.auroc > 0.5 and report.review.right_flagged < report.review.wrong_flagged


def test_it_changes_nothing_and_repeats_itself(demo):
    def state():
        table = demo.tables.get("samples")
        return (
            demo.revision,
            list(table.ids),
            list(table.uses),
            demo.recommend("samples", "tissue", study="ST01"),
        )

    before, plan = state(), replace(SMALL, fields=("treatment",), settings=(Setting.SAVED,))
    assert run(demo, "samples", plan) == run(demo, "samples", plan)
    assert state() == before


def test_a_held_out_study_leaks_nothing(graph, load):
    words = [a + b + c for a in "bcd" for b in "aeio" for c in "xz"]
    load(["study", "cause", "effect"], [(n, words[n], words[-n - 1]) for n in range(12) for _ in range(8)])
    report = run(graph, "t", Plan(("effect",), folds=3))
    for strategy in Strategy:
        assert report.result(Setting.STUDY, strategy).mrr == 0
    for strategy in Strategy.AUTO, Strategy.FREQUENCY, Strategy.RULES:
        assert report.result(Setting.RANDOM, strategy).mrr > 0.9


def test_records_without_studies_get_the_random_split_and_a_note(graph, table_one):
    report = run(graph, "t", Plan(folds=2))
    assert {each.setting for each in report.results} == {Setting.RANDOM}
    assert "--study-column" in report.notes[0]
    with pytest.raises(KgrecError, match="two studies"):
        run(graph, "t", Plan(settings=(Setting.STUDY,)))
    with pytest.raises(KgrecError, match="tissue"):
        run(graph, "t", Plan(("tisue",)))


def test_splits_that_give_no_question_are_an_error(graph, load):
    load(["study", "site", "soil"], [(study, site, "clay") for study in "ab" for site in "xy"])
    with pytest.raises(KgrecError, match="a study of more than 3"):
        run(graph, "t", Plan(settings=(Setting.SAVED,)))


def test_the_chart_shows_each_method_and_figure(report, tmp_path):
    chart.draw(report, path := tmp_path / "chart.svg")
    for text in (*Strategy, f"{report.result(Setting.STUDY).mrr:.2f}"):
        assert f"<!-- {text} -->" in path.read_text()
    with pytest.raises(KgrecError, match="svg"):
        chart.check(tmp_path / "chart.txt")


def test_the_papers_score_reproduces_on_geo_and_falls_in_a_new_study(graph, load, data):
    fields = "disease", "sex", "tissue"
    with gzip.open(data / "records/geo_human.tsv.gz", "rt", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, dialect="excel-tab") if row["disease"] and row["tissue"]]
    load(["study", *fields], [[row[column] for column in ("study", *fields)] for row in rows])
    paper = Plan(
        fields,
        only=True,
        require=("disease", "tissue"),
        settings=(Setting.RANDOM, Setting.STUDY),
        strategies=(Strategy.FREQUENCY, Strategy.MAJORITY),
    )
    report = run(graph, "t", paper)
    assert report.result(Setting.RANDOM, Strategy.FREQUENCY).mrr == pytest.approx(0.78, abs=0.03)
    assert (
        report.result(Setting.STUDY, Strategy.FREQUENCY).mrr
        < report.result(Setting.STUDY, Strategy.MAJORITY).mrr
    )
