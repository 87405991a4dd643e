"""The gold sets for annotation, and the fixed split between what was developed on and what was held out."""

import csv
import hashlib
import os
from pathlib import Path

from kgrec import KnowledgeGraph
from kgrec.evaluate.annotate import Example
from kgrec.model.terms import Scope

DATA = Path(os.environ.get("KGREC_DATA", Path(__file__).parents[2] / "shared" / "data"))
TRAITS, PHENOTYPES = Scope(("to",)), Scope(("hp",), ("HP:0000118",))
CELLS, ORGANS = Scope(("cl",)), Scope(("uberon",))
_FILES = {
    "TAIR": "descriptors/tair100.tsv",
    "AraPheno": "descriptors/arapheno.tsv",
    "ID-68": "descriptors/hpo_id68_sentences.tsv",
    "Expression Atlas": "values/expression_atlas.tsv",
    "Cassava": "descriptors/co_cassava.tsv",
    "Our own": Path(__file__)
    .absolute()
    .with_name("annotate_examples.tsv"),  # Model-written and model-labelled.
}
SETS = tuple(_FILES)
REPORTED = SETS[:4]
_SCOPES = {"cell type": CELLS, "cl": CELLS, "organism part": ORGANS, "uberon": ORGANS, "hp": PHENOTYPES}


def is_held_out(name: str, group: str) -> bool:
    """About half of each set's groups. Sets that are not reported are all for development."""
    return name not in SETS[len(REPORTED) :] and hashlib.sha256(group.encode()).digest()[0] % 2 == 1


def table(file: str, quoting: int = csv.QUOTE_NONE) -> list[dict[str, str]]:
    with (DATA / file).open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=quoting))


def rows(name: str) -> list[Example]:
    """Rows of one group are near copies, or from one case report, and stay together in any split."""
    found = []
    for row in table(_FILES[name]):
        text, gold = row["text"], tuple(filter(None, row["gold"].split("|")))
        group = " ".join(text.lower().split()[:3]) if name == "AraPheno" else row.get("doc", text)
        scope = (
            PHENOTYPES if name == "ID-68" else _SCOPES.get(row.get("field") or row.get("ontology"), TRAITS)
        )
        found.append(Example(text, gold, group, scope))
    return found


def load(graph: KnowledgeGraph, *files: str) -> None:
    for file in files or ("to.obo", "hp.obo.gz", "cl.obo.gz", "uberon.obo.gz"):
        graph.load_ontology(DATA / "ontologies" / file)
