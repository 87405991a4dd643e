"""The real collections that recommendations are trained and measured on."""

import zlib
from collections.abc import Iterable

from measure import BUILD, DATA

from kgrec.formats.records import ReadOptions
from kgrec.graph import KnowledgeGraph
from kgrec.model.records import Binding

GEO_FIELDS = ("tissue", "disease", "sex", "cell_type", "cell_line")
PROTEOMICS_FIELDS = ("organism_part", "disease", "sex", "cell_type", "cell_line")
_COLUMNS = ReadOptions(id_column="sample", study_column="study")
_TEMPLATES = {
    "geo": ("geo_human", {}),
    "geo_bound": ("geo_human", {"tissue": "uberon", "disease": "doid", "cell_type": "cl"}),
    "proteomics": ("proteomics_sdrf", {}),
    "proteomics_bound": (
        "proteomics_sdrf",
        {"organism_part": "uberon", "disease": "doid", "cell_type": "cl"},
    ),
}


def is_development(study: str | None) -> bool:
    """Half of the studies. The method was designed, and its defaults are trained, on these alone."""
    return zlib.crc32((study or "").encode()) % 2 == 0


def loaded(templates: Iterable[str]) -> KnowledgeGraph:
    """A store with these collections. What an earlier run left in it is not loaded again."""
    BUILD.mkdir(parents=True, exist_ok=True)
    graph = KnowledgeGraph(BUILD / "recommend-store")
    for name in {"uberon", "doid", "cl"} - set(graph.terms.ontologies):
        graph.load_ontology(DATA / "ontologies" / f"{name}.obo.gz", name)
    for name in sorted(set(templates) - set(graph.tables.names())):
        file, bindings = _TEMPLATES[name]
        bind = {field: Binding(ontologies=(ontology,)) for field, ontology in bindings.items()}
        graph.load_records(DATA / "records" / f"{file}.tsv.gz", name, _COLUMNS, bind)
    return graph
