"""The gold sets for annotation: those that figures are reported on, and those that AUTO is fitted on."""

import csv
import hashlib
import json
import re
from pathlib import Path

from measure import BUILD, DATA

from kgrec import KnowledgeGraph, Scope
from kgrec.evaluate.annotate import Example

TRAITS, PHENOTYPES = Scope(("to",)), Scope(("hp",), ("HP:0000118",))
CELLS, ORGANS, DISEASES = Scope(("cl",)), Scope(("uberon",)), Scope(("doid",))
REPORTED = {
    "TAIR": "descriptors/tair100.tsv",
    "AraPheno": "descriptors/arapheno.tsv",
    "ID-68": "descriptors/hpo_id68_sentences.tsv",
    "Expression Atlas": "values/expression_atlas.tsv",
}
_OUR_OWN = Path(__file__).absolute().with_name("annotate_examples.tsv")  # Model-written and model-labelled.
_FIELDS = {"cell type": CELLS, "organism part": ORGANS}
SCOPES = {scope.ontologies[0]: scope for scope in (TRAITS, PHENOTYPES, CELLS, ORGANS, DISEASES)}


def is_held_out(example: Example) -> bool:
    """About half of a reported set's groups. The other half guided the choice of features and rules."""
    return hashlib.sha256(example.group.encode()).digest()[0] % 2 == 1


def table(file: str | Path, quoting: int = csv.QUOTE_NONE) -> list[dict[str, str]]:
    with (DATA / file).open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=quoting))


def reported(name: str) -> list[Example]:
    """Rows of one group are near copies, or from one case report, and stay together in any split."""
    found = []
    for row in table(REPORTED[name]):
        text = row["text"]
        group = " ".join(text.lower().split()[:3]) if name == "AraPheno" else row.get("doc", text)
        scope = PHENOTYPES if name == "ID-68" else _FIELDS.get(row.get("field"), TRAITS)
        found.append(Example(text, _gold(row), group, scope))
    return found


def training() -> dict[str, list[Example]]:
    sets = {
        "cassava": [
            Example(r["text"], _gold(r), r["text"], TRAITS) for r in table("descriptors/co_cassava.tsv")
        ]
    }
    sets["GSC+"] = _sentences("mentions/gscplus.jsonl")
    for row in table(_OUR_OWN):
        example = Example(row["text"], _gold(row), row["text"], SCOPES[row["ontology"]])
        sets.setdefault(f"{row['ontology']} {row['kind']}", []).append(example)
    return sets


def _gold(row: dict[str, str]) -> tuple[str, ...]:
    return tuple(filter(None, row["gold"].split("|")))


def _sentences(file: str) -> list[Example]:
    """Each with the terms of its outermost mentions."""
    found = []
    for document in map(json.loads, (DATA / file).read_bytes().splitlines()):
        spans = [(*each["spans"][0], each["id"]) for each in document["annotations"]]
        outer = [
            (a, id) for a, b, id in spans if not any(c <= a and b <= d and d - c > b - a for c, d, _ in spans)
        ]
        for sentence in re.finditer(r"\S.*?(\.(?=\s+[A-Z])|$)", document["text"]):
            gold = sorted({id for start, id in outer if sentence.start() <= start < sentence.end()})
            found.append(Example(sentence[0], tuple(gold), document["doc_id"], PHENOTYPES))
    return found


def opened(*files: str) -> KnowledgeGraph:
    """A store with these ontologies, by default those of the gold and training sets, which is kept between runs."""
    files = files or ("to.obo", "hp.obo.gz", "cl.obo.gz", "uberon.obo.gz", "doid.obo.gz")
    BUILD.mkdir(parents=True, exist_ok=True)
    graph = KnowledgeGraph(BUILD / "-".join(("annotate", *(file.split(".")[0] for file in files))))
    for file in files[len(graph.terms.ontologies) :]:
        graph.load_ontology(DATA / "ontologies" / file)
    return graph
