from hypothesis import example, given
from hypothesis import strategies as st

from kgrec.model import ntriples as nt


@given(text=st.text())
@example(text='a,"b"\t\\n\r\n\x00\u2028')
def test_a_row_comes_back_as_plain_text(graph, text):
    terms = f"<urn:a,b> {nt.text(text)} {nt.text(text)}@en {nt.text(text)}^^<urn:type> 5 true UNDEF"
    rows = graph.store.select(
        f"SELECT ?a ?b ?c ?d ?e ?f ?g {{ VALUES (?a ?b ?c ?d ?e ?f ?g) {{ ({terms}) }} }}"
    )
    assert list(rows) == [["urn:a,b", text, text, text, "5", "true", ""]]


def test_a_graph_is_replaced_and_removed_in_steps(graph, write, monkeypatch):
    def held():
        return [
            o for (o,) in graph.store.select("SELECT ?o { GRAPH <http://example.org/g> { ?s <urn:p> ?o } }")
        ]

    monkeypatch.setattr("kgrec.store.embedded._DELETED_AT_ONCE", 2)
    graph.graphs.load(write("old.ttl", "[] <urn:p> 1, 2, 3, [ <urn:p> 4 ] ."), "http://example.org/g")
    graph.graphs.load(write("new.ttl", "[] <urn:p> 5 ."), "http://example.org/g")
    assert held() == ["5"]
    graph.graphs.remove("http://example.org/g")
    assert held() == []
