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
