import pytest

from kgrec import Binding, Field, FieldValue, ReadOptions, Template, export_records
from kgrec.model.errors import Conflict, InvalidFile, NotFound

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


def test_a_value_follows_its_term_when_a_merger_takes_its_name(graph, write):
    graph.load_ontology(write("ex.obo", "[Term]\nid: EX:5\nname: pulmo\n\n[Term]\nid: EX:6\nname: lung\n"))
    graph.load_records(write("a.csv", "tissue,sex\npulmo,F\nlung,F\n"), "t", bind={"tissue": Binding("EX")})
    for release in ("", "comment: a later release\n"):
        graph.load_ontology(write("ex.obo", f"[Term]\nid: EX:6\nname: lung\nalt_id: EX:5\n{release}"))
        [pooled] = graph.recommend("t", "tissue", strategy="majority")
        assert (pooled.term.id, pooled.support) == ("EX:6", 2)
    assert graph.recommend("t", "sex", [FieldValue("tissue", "pulmo")], strategy="frequency")[0].support == 2
    graph.curate("pulmo", "EX:6", "reject")
    assert len(graph.recommend("t", "tissue", strategy="majority")) == 2


def test_a_template_remembers_its_id_and_study_columns(graph, write, tmp_path):
    file = write("a.csv", "Sample,Project,tissue\nS1,A,liver\n")
    graph.load_records(file, "t", ReadOptions(id_column="sample", study_column="project"))
    graph.templates.save(Template("t", (Field("tissue"),)))
    export_records(graph, "t", tmp_path / "exported.csv")
    for again in (file, tmp_path / "exported.csv"):
        loaded = graph.load_records(again, "t")
        assert (loaded.unchanged, loaded.added, len(loaded.template.fields)) == (1, 0, 1)


def test_another_studys_sample_of_the_same_name_overwrites_nothing(graph, write):
    def load(study, tissue, **settings):
        file = write("a.csv", f"id,tissue\nS1,{tissue}\n")
        graph.load_records(file, "t", ReadOptions(id_column="id", study=study), **settings)
        return {each.id: (each.study, each.values[0].value) for each in graph.records.page("t").records}

    load("A", "liver")
    with pytest.raises(InvalidFile, match=r"line 2.*stored under the study 'A', not 'B'.*--local-ids"):
        load("B", "heart")
    assert load("B", "heart", local_ids=True) == {"S1": ("A", "liver"), "B:S1": ("B", "heart")}
    assert load("A", "liver", local_ids=True) == {"S1": ("A", "liver"), "B:S1": ("B", "heart")}
    with pytest.raises(InvalidFile, match="this row names none"):
        load(None, "heart")
    assert load("B", "ear") == {"S1": ("A", "liver"), "B:S1": ("B", "ear")}
    assert load("C", "lung", global_ids=True) == {"S1": ("C", "lung"), "B:S1": ("B", "ear")}


def test_equal_rows_without_ids_stay_apart_within_a_load_and_are_reported_after(graph, write):
    files = [write(name, "tissue,sex\nliver,F\n") for name in ("a.csv", "b.csv")]
    assert graph.load_records(files, "t").added == 2
    again = graph.load_records(files[1], "t")
    assert again.added == 0
    assert "--study or --id-column keeps them apart" in again.warnings[0]


def test_json_too_takes_the_id_that_the_template_remembers(graph, write):
    graph.load_records(write("a.jsonl", '{"id": "a", "tissue": "liver"}'), "t", BY_ID)
    graph.load_records(write("b.jsonl", '{"tissue": "lung", "id": "a"}'), "t")
    assert contents(graph) == {"a": {"tissue": "lung"}}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"tissue": "%s", "code": "a", "batch": "B"}'),
        (
            "a.soft",
            "^SAMPLE = GSM1\n!Sample_code = a\n!Sample_batch = B\n!Sample_characteristics_ch1 = tissue: %s\n",
        ),
        (
            "a.xml",
            '<BioSampleSet><BioSample accession="SAMN1"><Attributes><Attribute attribute_name="code">a</Attribute>'
            '<Attribute attribute_name="batch">B</Attribute><Attribute attribute_name="tissue">%s</Attribute>'
            "</Attributes></BioSample></BioSampleSet>",
        ),
    ],
)
def test_a_format_without_a_header_takes_the_columns_that_the_template_remembers(graph, write, name, content):
    graph.load_records(
        write(name, content % "liver"), "t", ReadOptions(id_column="code", study_column="batch")
    )
    graph.load_records(write(name, content % "lung"), "t")
    assert contents(graph) == {"a": {"tissue": "lung"}}
    assert [record.study for record in graph.records.page("t").records] == ["B"]


@pytest.mark.parametrize(
    ("content", "warns"),
    [
        ("Sample ID,sex\na,F\nb,F\n", True),
        ("sample,sex\na,F\na,M\n", False),
        ("fluid,sex\na,F\nb,F\n", False),
    ],
)
def test_ids_that_were_read_as_a_field_are_pointed_out(graph, write, content, warns):
    assert (
        any("--id-column" in each for each in graph.load_records(write("a.csv", content), "t").warnings)
        == warns
    )


def test_rows_that_were_loaded_without_their_ids_are_not_stored_again_with_them(graph, write):
    graph.load_records(write("a.csv", "ID,sex\na,F\nb,F\n"), "t")
    with pytest.raises(InvalidFile, match=r"line 3.*'b' was loaded before without --id-column"):
        graph.load_records(write("a.csv", "id,sex\nc,F\nb,M\n"), "t", BY_ID)
    assert graph.records.count("t") == 2
    assert graph.load_records(write("c.csv", "id,sex\nc,F\n"), "t", BY_ID).added == 1


def test_attributes_named_like_an_exports_keys_leave_a_formats_own_ids_alone(graph, write):
    graph.load_records(write("a.csv", "sample,sex\na,F\n"), "t", ReadOptions(id_column="sample"))
    rows = "source name\tcharacteristics[id]\tcharacteristics[study]\nq1\t7\tcase\nq2\t7\tcontrol\n"
    graph.load_records(write("P1.sdrf.tsv", rows), "t")
    assert contents(graph) == {
        "a": {"sex": "F"},
        "P1:q1": {"id": "7", "study": "case"},
        "P1:q2": {"id": "7", "study": "control"},
    }


def test_a_file_that_lacks_the_templates_id_column_is_pointed_out(graph, write):
    graph.load_records(write("a.csv", "id,sex\na,F\n"), "t", BY_ID)
    assert (
        "no row has an ID under 'id'" in graph.load_records(write("b.csv", "key,sex\na,M\n"), "t").warnings[0]
    )
