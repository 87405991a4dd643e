"""The store that senses and co-occurrences are measured on. It is built once, under build/bench/."""

import os
from pathlib import Path

from kgrec import KnowledgeGraph

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("KGREC_DATA", ROOT.parent / "shared" / "data"))
SENSES = DATA / "senses" / "true_false.jsonl.gz"
_ONTOLOGIES = ("go.obo.gz", "mesh.ttl.gz", "uberon.obo.gz", "so_craft.obo.gz", "semantic_network.ttl")


def loaded() -> KnowledgeGraph:
    """The ontologies of the labelled senses, the GO and MeSH corpora and the lexicon, but no labels."""
    graph = KnowledgeGraph(ROOT / "build" / "bench" / "senses")
    for file in _ONTOLOGIES:
        if file.partition(".")[0] not in graph.terms.ontologies:
            graph.load_ontology(DATA / "ontologies" / file)
    for name in sorted({"go", "mesh"}.difference(graph.corpora.names())):
        graph.corpora.load(DATA / "corpora" / f"{name}_annotations.tsv.gz", name)
    if not graph.disambiguator.stock.lexicons.editions():
        graph.disambiguator.load_lexicon(DATA / "senses" / "semantic_type_lexicon.tsv.gz")
    return graph
