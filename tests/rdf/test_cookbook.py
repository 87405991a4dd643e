import pytest

from kgrec.model.shipped import QUERIES
from kgrec.store.sparql import query


@pytest.mark.parametrize("file", sorted(QUERIES.glob("*.rq")), ids=lambda file: file.stem)
def test_each_query_says_what_it_answers_and_finds_something_in_the_demo(demo_server, file):
    assert file.read_text().startswith("# ")
    response = demo_server.http.post("/sparql", data={"query": file.read_text()})
    assert response.status_code == 200, response.text
    if "json" in response.headers["content-type"]:
        assert response.json().get("boolean") or response.json()["results"]["bindings"]
    else:
        assert response.text


def test_records_under_a_term_are_the_ones_that_the_listing_gives(demo):
    from kgrec import FieldValue

    listed = demo.records.page("samples", [FieldValue("tissue", term="UBERON:0002113")]).records
    rows = demo.sparql(query("records-under-term")).rows()
    assert sorted(row["record"] for row in rows) == [record.iri for record in listed]
    assert len({row["term"] for row in rows}) > 1


@pytest.mark.parametrize("name", ["records-under-term", "term-usage", "frequency", "majority"])
def test_a_term_that_two_ontologies_carry_counts_once(demo, name):
    def rows():
        found = demo.sparql(query(name)).rows()
        return sorted(sorted(item for item in row.items() if item[0] != "spellings") for row in found)

    before = rows()
    demo.load_ontology(QUERIES.parent / "ontologies" / "demo" / "uberon.obo", "copy")
    assert rows() == before
