"""Times loads beside Oxigraph's bare bulk load of the same triples, and then starts and one-off commands.

Every figure is a whole process's, from its start to its exit or first answer.
"""

import statistics
import sys
import time
from pathlib import Path

import httpx
from measure import BUILD, DATA, KGREC, fresh, header, peak_megabytes, row, run_command, serving, shown

BARE_LOAD = """import sys, pyoxigraph as ox
store = ox.Store(sys.argv[1])
store.bulk_load(path=sys.argv[2], to_graph=ox.NamedNode("urn:graph"))
store.flush()"""
GEO = (
    *("records", DATA / "records/geo_human.tsv.gz", "--template", "geo"),
    *(
        "--id-column",
        "sample",
        "--study-column",
        "study",
        "--bind",
        "tissue=uberon",
        "--bind",
        "disease=doid",
    ),
)
RECOMMEND = (
    '{ recommend(template: "geo", field: "tissue", context: [{field: "sex", value: "male"}]) { value } }'
)


def ontology(name: str) -> tuple[object, ...]:
    return "ontology", DATA / f"ontologies/{name}.obo.gz"


def geo_store() -> Path:
    """UBERON, DOID and GEO, as the last run of this script left them."""
    if not (store := BUILD / "geo-store").exists():
        for arguments in (ontology("uberon"), ontology("doid"), GEO):
            run_command(*KGREC, "load", *arguments, "--store", store)
    return store


def compare(title: str, store: Path, arguments: tuple[object, ...], graph: str) -> None:
    ours = run_command(*KGREC, "load", *arguments, "--store", store)
    triples = BUILD / "loaded.nt"
    run_command(
        *KGREC, "export", "-o", triples, "--graph", f"http://localhost:8000/{graph}", "--store", store
    )
    bare = run_command(sys.executable, "-c", BARE_LOAD, fresh("bare"), triples)
    with triples.open("rb") as lines:
        size = sum(1 for _ in lines)
    ratio = f"{ours.seconds / bare.seconds:.1f}×"
    row(title, f"{size:,}", shown(ours.seconds), shown(bare.seconds), ratio, f"{ours.megabytes:,.0f} MB")


def median(*command: object) -> float:
    return statistics.median(run_command(*command).seconds for _ in range(7))


def main() -> None:
    header("Load", "Triples", "kgrec", "Bare bulk load", "Ratio", "Peak memory")
    store, go = fresh("geo-store"), fresh("go-store")
    compare("GO", go, ontology("go"), "ontology/go")
    compare("UBERON", store, ontology("uberon"), "ontology/uberon")
    compare("DOID, beside UBERON", store, ontology("doid"), "ontology/doid")
    compare("GEO, two fields bound", store, GEO, "template/geo")

    header("Command, on UBERON, DOID and GEO", "Time", "Against importing NumPy and pyoxigraph")
    floor = median(sys.executable, "-c", "import numpy, pyoxigraph")
    for command in (("--help",), ("search", "liver"), ("recommend", "geo", "tissue", "disease=asthma")):
        seconds = median(*KGREC, *command, *(("--store", store) if len(command) > 1 else ()))
        row(f"`kgrec {command[0]}`", shown(seconds), f"{seconds / floor:.1f}×")
    with httpx.Client(trust_env=False) as http:
        start = time.perf_counter()
        with serving(store) as (url, process):
            assert http.post(f"{url}/graphql", json={"query": RECOMMEND}).json()["data"]["recommend"]
            seconds = time.perf_counter() - start
            row(
                "`kgrec serve`, to its first answer",
                f"{shown(seconds)}, {peak_megabytes(process):.0f} MB",
                "",
            )


if __name__ == "__main__":
    main()
