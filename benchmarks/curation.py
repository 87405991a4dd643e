"""A curator's work on the 63,398 GEO records: one correction, and the review of a file."""

import gzip
import shutil
import statistics
from pathlib import Path

from loads import geo_store
from measure import DATA, KGREC, fresh, header, percentile, row, run_command, shown, timed

from kgrec import KnowledgeGraph

ROWS = 1_000


def correct(graph: KnowledgeGraph) -> None:
    """Accepts the first candidate of each of the 50 most used unlinked tissues that have one."""
    waiting = graph.curation.unlinked("geo", "tissue")[:200]
    pairs = [
        (value.text, found[0].term.id) for value in waiting if (found := graph.curation.candidates(value))
    ]
    times: dict[str, list[float]] = {"`curate`": [], "The next recommendation": []}
    graph.recommend("geo", "tissue")
    for text, term in pairs[:50]:
        times["`curate`"].append(timed(lambda: graph.curate(text, term)))  # noqa: B023
        times["The next recommendation"].append(timed(lambda: graph.recommend("geo", "tissue")))
    header("A correction of a much-used tissue", "Median", "95th percentile")
    for name, seconds in times.items():
        row(name, shown(statistics.median(seconds)), shown(percentile(seconds, 95)))


def review(store: Path, folder: Path) -> None:
    with gzip.open(DATA / "records/geo_human.tsv.gz", "rt", encoding="utf-8") as file:
        first, *lines = file
    sample = folder / "sample.tsv"
    sample.write_text(first + "".join(lines[:: len(lines) // ROWS][:ROWS]), "utf-8")
    header(f"`kgrec review`, {ROWS:,} rows of 14 fields", "Time", "Rows a second", "Largest process")
    outputs = set()
    for name, workers in {"`--workers 1`": ("--workers", "1"), "All cores": ()}.items():
        output = folder / "reviewed.tsv"
        done = run_command(
            *KGREC, "review", sample, "--template", "geo", "-o", output, "--store", store, *workers
        )
        outputs.add(output.read_bytes())
        row(name, shown(done.seconds), f"{ROWS / done.seconds:,.0f}", f"{done.megabytes:,.0f} MB")
    assert len(outputs) == 1, "The outputs differ."


if __name__ == "__main__":
    folder = fresh("curation")
    store = shutil.copytree(geo_store(), folder / "store")
    with KnowledgeGraph(store) as graph:
        graph.prepare()
    review(store, folder)
    with KnowledgeGraph(store) as graph:
        correct(graph)
    shutil.rmtree(folder)
