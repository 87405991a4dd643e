"""How long a correction takes on 63,398 GEO records. Run as `python benchmarks/curation.py [STORE]`."""

import os
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from kgrec import KnowledgeGraph
from kgrec.formats.records import ReadOptions
from kgrec.model.records import Binding

DATA = Path(os.environ.get("KGREC_DATA", Path(__file__).parents[2] / "shared" / "data"))
BOUND = {"tissue": "uberon", "disease": "doid", "cell_type": "cl"}


def fill(graph: KnowledgeGraph) -> None:
    for name in BOUND.values():
        graph.load_ontology(DATA / "ontologies" / f"{name}.obo.gz")
    graph.load_records(
        DATA / "records" / "geo_human.tsv.gz",
        "geo",
        ReadOptions(id_column="sample", study_column="study"),
        bind={field: Binding(ontologies=(name,)) for field, name in BOUND.items()},
    )


def measure(graph: KnowledgeGraph) -> None:
    """Accepts the first candidate of each of the 100 most used unlinked tissues that have one."""
    waiting = (
        (value, graph.curation.candidates(value)) for value in graph.curation.unlinked("geo", "tissue")
    )
    times: dict[str, list[float]] = {"curate": [], "next recommendation": []}
    for value, matches in [pair for pair in waiting if pair[1]][:100]:
        start = time.process_time()
        decision = graph.curate(value.text, matches[0].term.id).curation
        curated = time.process_time()
        graph.recommend("geo", "tissue")
        times["curate"].append(curated - start)
        times["next recommendation"].append(time.process_time() - curated)
        graph.curation.withdraw(decision.id)
    for name, seconds in times.items():
        print(
            f"{name}: median {1000 * statistics.median(seconds):.1f} ms of CPU, most {1000 * max(seconds):.1f}"
        )


if __name__ == "__main__":
    with TemporaryDirectory() as folder, KnowledgeGraph(sys.argv[1] if sys.argv[1:] else folder) as graph:
        if not graph.tables.names():
            fill(graph)
        graph.prepare()
        measure(graph)
