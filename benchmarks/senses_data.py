"""The store that senses and co-occurrences are measured on. It is built once, under build/bench/."""

from measure import BUILD, DATA

from kgrec import KnowledgeGraph

SENSES = DATA / "senses" / "true_false.jsonl.gz"
_ONTOLOGIES = ("go.obo.gz", "mesh.ttl.gz", "uberon.obo.gz", "so_craft.obo.gz", "semantic_network.ttl")


def loaded() -> KnowledgeGraph:
    """The ontologies of the labelled senses, the GO and MeSH corpora, the lexicon and the labels."""
    graph = KnowledgeGraph(BUILD / "senses")
    for file in _ONTOLOGIES:
        if file.partition(".")[0] not in graph.terms.ontologies:
            graph.load_ontology(DATA / "ontologies" / file)
    for name in sorted({"go", "mesh"}.difference(graph.corpora.names())):
        graph.load_corpus(DATA / "corpora" / f"{name}_annotations.tsv.gz", name)
    if not graph.disambiguator.stock.lexicons.editions():
        graph.load_lexicon(DATA / "senses" / "semantic_type_lexicon.tsv.gz")
    if not graph.disambiguator.stock.sets.editions():
        graph.load_senses(SENSES)
    return graph
