"""The real collections that recommendations are trained and measured on."""

import os
import zlib
from pathlib import Path

from kgrec.formats.records import ReadOptions
from kgrec.graph import KnowledgeGraph
from kgrec.model.records import Binding

DATA = Path(os.environ.get("KGREC_DATA", Path(__file__).parents[2] / "shared" / "data"))
GEO_FIELDS = ("tissue", "disease", "sex", "cell_type", "cell_line")
PROTEOMICS_FIELDS = ("organism_part", "disease", "sex", "cell_type", "cell_line")
_COLUMNS = ReadOptions(id_column="sample", study_column="study")
_TEMPLATES = {
    "geo": ("geo_human", {}),
    "geo_bound": ("geo_human", {"tissue": "uberon", "disease": "doid", "cell_type": "cl"}),
    "geo_long": ("geo_human_long", {}),
    "proteomics": ("proteomics_sdrf", {}),
    "proteomics_bound": (
        "proteomics_sdrf",
        {"organism_part": "uberon", "disease": "doid", "cell_type": "cl"},
    ),
}


def is_development(study: str | None) -> bool:
    """Half of the studies. The method was designed, and its defaults are trained, on their questions alone."""
    return zlib.crc32((study or "").encode()) % 2 == 0


def loaded(store: Path) -> KnowledgeGraph:
    """A store with every collection. What it already holds is not loaded again."""
    graph = KnowledgeGraph(store)
    for name in {"uberon", "doid", "cl"} - set(graph.terms.ontologies):
        graph.load_ontology(DATA / "ontologies" / f"{name}.obo.gz", name)
    for name in sorted(_TEMPLATES.keys() - set(graph.tables.names())):
        file, bindings = _TEMPLATES[name]
        bind = {field: Binding(ontologies=(ontology,)) for field, ontology in bindings.items()}
        graph.load_records(DATA / "records" / f"{file}.tsv.gz", name, _COLUMNS, bind)
    return graph
