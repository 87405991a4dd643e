"""The gold sets for mentions, their stores, and the fixed split between tuning and held-out documents."""

import hashlib

from measure import BUILD, DATA

from kgrec import KnowledgeGraph, ReadOptions, Scope
from kgrec.formats.documents import read_documents
from kgrec.model.mentions import Text
from kgrec.model.terms import IS_A

ONTOLOGIES = {"GSC+": ("hp",), "CRAFT": ("go", "cl_craft", "uberon", "so_craft")}
FILES = {"GSC+": "gscplus.jsonl", "CRAFT": "craft.jsonl.gz"}
SCOPES = {
    "GSC+": {"HP": Scope(under=("HP:0000118",))},
    "CRAFT": {
        "CL": Scope(("cl_craft",)),
        "GO_BP": Scope(under=("GO:0008150",), relations=IS_A),
        "GO_CC": Scope(under=("GO:0005575",), relations=IS_A),
        "SO": Scope(("so_craft",)),
        "UBERON": Scope(("uberon",)),
    },
}


def opened(corpus: str) -> KnowledgeGraph:
    graph = KnowledgeGraph(BUILD / "mentions" / corpus.lower().rstrip("+"))
    for name in ONTOLOGIES[corpus]:
        if name not in graph.terms.ontologies:
            graph.load_ontology(DATA / "ontologies" / f"{name}.obo.gz")
    return graph


def documents(graph: KnowledgeGraph, corpus: str) -> list[Text]:
    return read_documents(DATA / "mentions" / FILES[corpus], ReadOptions(), graph.terms.iri, annotated=True)[
        0
    ]


def is_held_out(id: str) -> bool:
    return hashlib.sha256(id.encode()).digest()[0] % 2 == 1
