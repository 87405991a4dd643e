import pytest

from kgrec import Binding, FieldValue, ReadOptions
from kgrec.model.errors import Conflict, InvalidFile, NotFound
from kgrec.model.records import Field, Template

BY_ID = ReadOptions(id_column="id")
TISSUE = {"tissue": Binding(ontologies=("ex",))}
EX = "format-version: 1.4\nontology: ex\n\n[Term]\nid: EX:5\nname: lung\n\n[Term]\nid: EX:6\nname: liver\n"


def contents(graph):
    return {r.id: {v.field: v.value for v in r.values} for r in graph.records.page("t").records}


def links(graph):
    return [
        value.term and value.term[-4:]
        for record in graph.records.page("t").records
        for value in record.values
    ]


def test_loading_again_changes_nothing(graph, write):
    file = write("a.csv", "id,tissue\na,liver\nb,\n")
    first = graph.load_records(file, "t", BY_ID)
    again = graph.load_records(file, "t", BY_ID)
    assert contents(graph) == {"a": {"tissue": "liver"}, "b": {}}
    assert (first.added, again.added, again.unchanged, again.revision) == (2, 0, 2, first.revision)


def test_rows_without_ids_stay_apart_and_overwrite_nothing(graph, write):
    file = write("a.csv", "tissue,sex\nliver,F\nliver,F\nlung,M\n")
    assert [graph.load_records(file, "t").added for _ in range(2)] == [3, 0]
    assert graph.load_records(write("b.csv", "sex,tissue\nM,skin\nM,lung\n"), "t").added == 1
    assert graph.records.count("t") == 4


def test_a_later_file_updates_its_own_columns_only(graph, write):
    graph.load_records(write("a.csv", "id,tissue,sex\na,liver,F\nb,lung,M\n"), "t", BY_ID)
    loaded = graph.load_records(write("b.csv", "id,Sex,age\na,,40\n"), "t", BY_ID)
    assert contents(graph) == {"a": {"tissue": "liver", "age": "40"}, "b": {"tissue": "lung", "sex": "M"}}
    assert (loaded.updated, loaded.warnings) == (1, ["The template t has new fields: age."])


def test_a_duplicate_id_names_both_lines_and_nothing_is_loaded(graph, write):
    files = write("a.csv", "id,tissue\nz,skin\n"), write("b.csv", "id,tissue\na,liver\nb,lung\na,skin\n")
    with pytest.raises(InvalidFile, match=r"b\.csv, line 4: the ID 'a' is also on line 2"):
        graph.load_records(files, "t", BY_ID)
    assert (graph.templates.all(), graph.revision) == ([], 0)


def test_a_mistyped_binding_gets_the_nearest_field(graph, write):
    with pytest.raises(NotFound, match="Did you mean 'tissues'"):
        graph.load_records(write("a.csv", "id,tissues\na,liver\n"), "t", BY_ID, TISSUE)


def test_a_cell_or_repeated_columns_hold_several_values(graph, write):
    file = write("a.tsv", "id\ttissue\tdrug\tdrug\na\tlung; liver\tx\ty\n")
    graph.load_records(file, "t", BY_ID, split={"tissue": ";"})
    assert [value.value for value in graph.records.get("t", "a").values] == ["lung", "liver", "x", "y"]
    assert graph.load_records(file, "t", BY_ID).unchanged == 1


@pytest.mark.parametrize("order", ["ontology records", "records ontology", "unbound ontology bind"])
def test_values_are_linked_whatever_came_first(graph, write, order):
    file = write("a.csv", "id,tissue\na,Liver\nb,spleen\n")
    steps = {
        "ontology": lambda: graph.load_ontology(write("ex.obo", EX)),
        "records": lambda: graph.load_records(file, "t", BY_ID, TISSUE),
        "unbound": lambda: graph.load_records(file, "t", BY_ID),
        "bind": lambda: graph.templates.bind("t", TISSUE),
    }
    for step in order.split():
        steps[step]()
    assert links(graph) == ["EX_6", None]
    graph.ontologies.remove("ex")
    assert links(graph) == [None, None]


def test_a_name_that_two_terms_share_is_not_linked(graph, write):
    graph.load_ontology(write("ex.obo", EX.replace("lung", "liver")))
    graph.load_records(write("a.csv", "id,tissue\na,liver\n"), "t", BY_ID, TISSUE)
    assert links(graph) == [None]


def test_a_merged_term_pools_under_its_heir_and_the_load_names_the_records(graph, write):
    graph.load_ontology(write("ex.obo", EX))
    graph.load_records(write("a.csv", "id,tissue\na,liver\n"), "t", BY_ID, TISSUE)
    graph.records.save("t", [FieldValue("tissue", "lung", "EX:5")], "b")
    merged = "format-version: 1.4\nontology: ex\n\n[Term]\nid: EX:6\nname: liver\nalt_id: EX:5\n"
    [warning] = graph.load_ontology(write("ex.obo", merged)).warnings
    assert warning == "Values linked to EX:5 now count under EX:6, in 1 of t's records: b"
    assert graph.terms.get("EX:5").id == "EX:6"
    assert [(each.value, each.support) for each in graph.recommend("t", "tissue", strategy="MAJORITY")] == [
        ("liver", 2)
    ]


def test_a_template_keeps_the_fields_that_have_values(graph, write):
    graph.load_records(write("a.csv", "id,tissue,sex\na,liver,\n"), "t", BY_ID)
    with pytest.raises(Conflict, match="'tissue'"):
        graph.templates.save(Template("t", (Field("sex"),)))
    graph.templates.save(Template("t", (Field("age"), Field("tissue", recommended=False))))
    assert contents(graph) == {"a": {"tissue": "liver"}}
    graph.templates.remove("t")
    assert not graph.sparql("ASK { ?s ?p ?o }").boolean()
