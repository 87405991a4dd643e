"""Measures recommendations and review on the studies that the default weights were not trained on.

    python benchmarks/recommend_accuracy.py [geo|geo_bound|proteomics]...

It is `kgrec evaluate recommend` with the questions confined to those studies, and takes a few minutes.
"""

import sys
from dataclasses import replace

from measure import header, row
from recommend_data import GEO_FIELDS, PROTEOMICS_FIELDS, is_development, loaded

from kgrec import Strategy
from kgrec.evaluate.recommend.plan import TITLES, Plan, Setting
from kgrec.evaluate.recommend.report import Report
from kgrec.evaluate.recommend.run import evaluate

GEO = Plan(GEO_FIELDS, ignore=("assay",), asks=lambda study: not is_development(study))
PLANS = {
    "geo": GEO,
    "geo_bound": replace(GEO, settings=(Setting.STUDY, Setting.TYPED), strategies=(Strategy.AUTO,)),
    "proteomics": replace(GEO, fields=PROTEOMICS_FIELDS, ignore=()),
}


def show(report: Report) -> None:
    methods = list(dict.fromkeys(result.method for result in report.results))
    header(f"MRR@3 on {report.template}", "Questions", *methods, "Calibration error")
    for setting in dict.fromkeys(result.setting for result in report.results):
        scores = {
            result.method: f"{result.mrr:.3f}" for result in report.results if result.setting is setting
        }
        auto = report.result(setting)
        row(
            TITLES[setting],
            f"{auto.questions:,}",
            *(scores.get(each, "") for each in methods),
            f"{auto.calibration_error:.3f}",
        )
    print()
    for result in report.results:
        if result.setting is Setting.STUDY:
            print(
                f"New study, {result.method}:",
                *(f"{name} {mrr:.2f}" for name, mrr in result.by_field.items()),
            )
    review = report.review
    flagged = f"{review.right_flagged:.1%} of right values and {review.wrong_flagged:.1%} of swapped ones"
    print(f"Review: AUROC {review.auroc:.3f}. It flags {flagged}.")


if __name__ == "__main__":
    names = sys.argv[1:] or list(PLANS)
    with loaded(names) as graph:
        for name in names:
            show(evaluate(graph.tables.get(name), graph.linker(), PLANS[name]))
