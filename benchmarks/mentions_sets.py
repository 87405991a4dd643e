"""The gold sets for mentions, their stores, and the fixed split between tuning and held-out documents."""

import gzip
import hashlib
import json

from measure import BUILD, DATA, peer

from kgrec import KnowledgeGraph, ReadOptions, Scope
from kgrec.formats.documents import read_documents
from kgrec.model.mentions import Text
from kgrec.model.terms import IS_A

FOLDER = BUILD / "mentions"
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
    graph = KnowledgeGraph(FOLDER / corpus.lower().rstrip("+"))
    for name in ONTOLOGIES[corpus]:
        if name not in graph.terms.ontologies:
            graph.load_ontology(DATA / "ontologies" / f"{name}.obo.gz")
    return graph


def documents(graph: KnowledgeGraph, corpus: str) -> list[Text]:
    return read_documents(DATA / "mentions" / FILES[corpus], ReadOptions(), graph.terms.iri, annotated=True)[
        0
    ]


def ask(tool: str, graph: KnowledgeGraph, scope: Scope, *passes: list[str]) -> dict:
    """Gilda gets the names in the scope. FastHPOCR and OAK read HPO themselves."""
    terms = graph.terms
    inside = terms.mask(scope).nonzero()[0].tolist()
    names = [(terms.at(n).id, terms.at(n).label, name.text) for n in inside for name in terms.entry(n).names]
    (FOLDER / "names.json").write_text(json.dumps(names))
    (FOLDER / "hp.obo").write_bytes(gzip.decompress((DATA / "ontologies" / "hp.obo.gz").read_bytes()))
    (FOLDER / "texts.json").write_text(json.dumps(passes))
    return peer("mentions_peers.py", tool, FOLDER)


def is_held_out(corpus: str, id: str) -> bool:
    """About half of CRAFT's documents, and a quarter of GSC+'s."""
    parts = 2 if corpus == "CRAFT" else 4
    return hashlib.sha256(id.encode()).digest()[0] % parts == parts - 1
