import pytest

from kgrec.model.errors import Conflict, InvalidInput
from kgrec.model.mentions import Text
from kgrec.store.sparql import query


def save(graph, **texts):
    return graph.finder.saved.save(
        graph.finder.find_all([Text(*each) for each in texts.items()]), "abstracts"
    )


def size(graph, iri):
    return graph.sparql(f"SELECT (COUNT(*) AS ?n) {{ GRAPH <{iri}> {{ ?s ?p ?o }} }}").rows()


def test_mentions_are_web_annotations_that_keep_negation_and_ambiguity(own):
    saved = save(own, a="🧪 cough but no rash", b="MS")
    assert (saved.documents, saved.mentions, saved.replaced) == (2, 3, 0)
    rows = own.sparql(query("saved-mentions", corpus=saved.graph)).rows()
    assert [
        (r["document"], int(r["start"]), r["text"], str(r["negated"]).lower(), bool(r.get("term")))
        for r in rows
    ] == [
        ("a", 2, "cough", "false", True),
        ("a", 15, "rash", "true", True),
        ("b", 0, "MS", "false", False),
    ]
    senses = own.sparql(
        "SELECT ?sense { ?m a <http://www.w3.org/ns/oa#Annotation> ; <urn:kgrec:sense> ?sense }"
    )
    assert len(senses.rows()) == 2


def test_saved_mentions_are_a_corpus_of_what_is_affirmed(own):
    save(own, a="cough and fever, but no rash", b="cough with fever; no rash", c="liver")
    (beside,) = own.cooccurrences("EX:10", "abstracts")
    assert (beside.term.label, beside.documents) == ("fever", 2)
    own.corpora.remove("abstracts")
    assert own.corpora.names() == []


def test_saving_adds_documents_and_leaves_nothing_of_one_it_replaces(own):
    graph = save(own, a="liver", b="heart").graph
    before = size(own, graph)
    assert save(own, b="cough, fever, MS and a rash").replaced == 1
    assert size(own, graph) != before
    save(own, b="heart")
    assert size(own, graph) == before
    assert [each.text for each in own.finder.texts()] == ["liver", "heart"]


def test_a_loaded_corpus_is_never_written_over(own, write):
    own.load_corpus(write("abstracts.tsv", "document\tterms\na\tEX:1\n"))
    with pytest.raises(Conflict, match="another name"):
        save(own, a="liver")
    assert own.corpora.get("abstracts").size == 1


@pytest.mark.parametrize("ids", [[], ["a", "a"], [" "]])
def test_each_document_needs_an_id_of_its_own(ex, ids):
    with pytest.raises(InvalidInput):
        ex.finder.saved.save([(Text(id, "liver"), []) for id in ids], "abstracts")
