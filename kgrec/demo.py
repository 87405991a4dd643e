"""The demo: excerpts of real ontologies, and made-up records."""

from kgrec.formats.documents import read_documents
from kgrec.formats.records import ReadOptions
from kgrec.graph import KnowledgeGraph
from kgrec.model.annotations import Workflow
from kgrec.model.records import Binding
from kgrec.model.shipped import ONTOLOGIES

_FOLDER = ONTOLOGIES / "demo"


def load_demo(graph: KnowledgeGraph) -> None:
    for file in sorted(_FOLDER.glob("*.obo")):
        graph.load_ontology(file)
    graph.load_ontology(_FOLDER / "lab.ttl")
    graph.load_corpus(_FOLDER / "papers.tsv")
    graph.load_lexicon(_FOLDER / "lexicon.tsv")
    graph.load_senses(_FOLDER / "senses.tsv", train=False)
    graph.load_records(
        _FOLDER / "samples.tsv",
        "samples",
        ReadOptions(id_column="sample", study_column="study"),
        bind={
            "tissue": Binding(ontologies=("uberon",)),
            "disease": Binding(ontologies=("doid",), under=("PATO:0000461",)),
            "cell_type": Binding(ontologies=("cl",)),
            "sex": Binding(under=("PATO:0000383", "PATO:0000384")),
        },
    )
    graph.load_mappings(_FOLDER / "mappings.sssom.tsv")
    diagnoses = ["Hepatocellular carcinoma", "breast cancer", "type 2 diabetes"]
    graph.annotations.save(graph.annotate(diagnoses, workflow=Workflow.LEXICAL), "diagnoses")
    abstracts, _ = read_documents(_FOLDER / "abstracts.jsonl", ReadOptions(), graph.terms.iri)
    graph.finder.saved.save(graph.finder.find_all(abstracts), "abstracts")
    graph.load_documents(_FOLDER / "notes.jsonl")
