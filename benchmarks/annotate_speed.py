"""Texts annotated in a second of CPU time, beside text2term and OAK; then whole commands on HPO.

    python benchmarks/annotate_speed.py

Every text is new to the tool, and every tool has the same names. text2term indexes those in each call; in
brackets, that time is taken off. The first run computes the term vectors, which takes about ten minutes on one core.
"""

import csv
import gzip
import json
import time
from collections import defaultdict

from annotate_sets import CELLS, ORGANS, REPORTED, TRAITS, opened, reported
from measure import DATA, KGREC, fresh, header, peer, row, run_command, shown
from threadpoolctl import threadpool_limits

from kgrec import Scope, Workflow
from kgrec.annotate.vocabulary import Vocabulary


def geo_values(field: str) -> list[str]:
    with gzip.open(DATA / "records/geo_human.tsv.gz", "rt", encoding="utf-8") as lines:
        records = csv.DictReader(lines, delimiter="\t")
        return sorted({record[field] for record in records} - {""})


def compare(title: str, texts: list[str], scope: Scope) -> None:
    speeds, names = [], defaultdict(list)
    with opened() as graph:
        graph.embedder.threads = 1
        for workflow in (Workflow.LEXICAL, Workflow.AUTO):
            graph.annotate(["an odd leaf on the liver"], scope, workflow)
            start = time.process_time()
            graph.annotate(texts, scope, workflow)
            speeds.append(len(texts) / (time.process_time() - start))
        vocabulary = Vocabulary(graph.terms, graph.terms.mask(scope))
        for name in vocabulary.names:
            names[vocabulary.term(name.term).id].append(name.text)
    (folder := fresh("annotate-peers")).mkdir()
    (folder / "task.json").write_text(json.dumps([names, texts]))
    (called, indexed), (oak, _) = (peer("annotate_peers.py", tool, folder) for tool in ("text2term", "OAK"))
    ratios = f"{speeds[0] / max(called, oak):.1f}× ({speeds[0] / max(indexed, oak):.1f}×)"
    ours = (f"{speed:,.0f}" for speed in speeds)
    row(f"{title} ({len(texts):,})", *ours, f"{called:,.0f} ({indexed:,.0f})", f"{oak:,.0f}", ratios)


def main() -> None:
    threadpool_limits(1)
    header("Texts a second", "`LEXICAL`", "`AUTO`", "text2term", "OAK", "`LEXICAL` against the faster peer")
    compare("TAIR, on TO", list({example.text: 0 for example in reported("TAIR")}), TRAITS)
    compare("GEO's tissues, on UBERON", geo_values("tissue"), ORGANS)
    compare("GEO's cell types, on CL", geo_values("cell_type"), CELLS)

    header("`kgrec annotate`, on HPO", "Time", "Peak memory")
    with opened("hp.obo.gz") as graph:
        store = graph.store.folder.path
        graph.annotate(["to compute the vectors"])
    for title, source in {
        "One text": "a small head",
        "ID-68's 656 sentences": DATA / REPORTED["ID-68"],
    }.items():
        run = run_command(*KGREC, "annotate", source, "--store", store, "--workers", 1)
        row(title, shown(run.seconds), f"{run.megabytes:,.0f} MB")


if __name__ == "__main__":
    main()
