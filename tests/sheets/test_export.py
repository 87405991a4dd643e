import json

import pytest

from kgrec import ReadOptions, export_records, review_file
from kgrec.model.records import Binding, FieldValue

LIVER, LUNG = "UBERON:0002107", "UBERON:0002048"
KEYS = ReadOptions(id_column="record id", study_column="study")
TERM = "tissue (kgrec term)"


@pytest.fixture
def lab(demo, write):
    file = write("t.csv", "name,id,tissue,note,note\na,0042,Liver,=1+1,'@x\nb,-/-,odd,1.50,\n")
    demo.load_records(
        file, "t", ReadOptions(id_column="name"), bind={"tissue": Binding(ontologies=("uberon",))}
    )
    values = [FieldValue("tissue", "hepar", LIVER), FieldValue("note", "", "EX:1")]
    demo.records.save("t", values, "=c", "P 1")
    return demo


@pytest.mark.parametrize("format", ["csv", "tsv", "xlsx"])
def test_an_export_loads_as_the_same_records(lab, tmp_path, format):
    done = export_records(lab, "t", file := tmp_path / f"t.{format}")
    assert (done.records, done.id_column, done.study_column) == (3, "record id", "study")
    loaded = lab.load_records(file, "t", KEYS)
    assert (loaded.unchanged, loaded.warnings) == (3, [])


def test_links_stand_beside_values_and_formulas_are_escaped(lab, tmp_path, rows):
    export_records(lab, "t", file := tmp_path / "t.csv")
    assert [(row["record id"], row["id"], row[TERM]) for row in rows(file)] == [
        ("'=c", "", LIVER),
        ("a", "0042", LIVER),
        ("b", "'-/-", ""),
    ]
    assert ",'=1+1," in file.read_text() and ",''@x," not in file.read_text()


@pytest.mark.parametrize(
    ("column", "text", "term"), [("tissue", "lung", LUNG), (TERM, LUNG, LUNG), (TERM, "", None)]
)
def test_a_records_own_term_follows_edits(demo, tmp_path, edit, column, text, term):
    demo.records.save("samples", [FieldValue("tissue", "hepar?", LIVER)], "A")
    export_records(demo, "samples", file := tmp_path / "t.csv")
    edit(file, {(0, column): text})
    assert demo.load_mappings(file).added == 0
    assert demo.load_records(file, "samples", ReadOptions(id_column="id", study_column="study")).updated == 1
    [value] = demo.records.get("samples", "A").values
    assert (value.term and demo.terms.cite(value.term).id) == term


def test_the_export_of_a_repositorys_table_loads_again_as_the_same_records(graph, data, tmp_path):
    for number, name in enumerate(("s_BII-S-6.isatab.txt", "PXD004684.sdrf.tsv", "Invertebrate.1.0.xlsx")):
        file = data / "records" / "native" / name
        added = graph.load_records(file, template := f"t{number}").added
        export_records(graph, template, tmp_path / "out.tsv")
        again = graph.load_records(tmp_path / "out.tsv", template)
        assert (again.added, again.unchanged) == (0, added), name


def test_an_export_replaces_its_records_without_any_option(graph, write, tmp_path, edit):
    graph.load_records(write("PXD1.sdrf.tsv", "source name\tcomment[id]\nS1\t7\nS2\t8\n"), "t")
    export_records(graph, "t", file := tmp_path / "t.csv")
    edit(file, {(0, "id"): "9"})
    loaded = graph.load_records(file, "t")
    assert (loaded.added, loaded.updated, loaded.unchanged, loaded.warnings) == (0, 1, 1, [])


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_repeats_stay_paired_through_an_export_and_a_review(demo, write, tmp_path, format):
    def visit(day):
        return {"day": {"@value": day}}

    donors = [
        {"name": {"@value": "Ann"}, "visit": [visit("1")]},
        {
            "name": {"@value": "Bo"},
            "organ": {"@id": LIVER, "rdfs:label": "hepar"},
            "visit": [visit("2"), visit("3")],
        },
    ]
    instance = write("a.json", json.dumps({"@context": {}, "@id": "r", "donor": donors}))
    demo.load_records(instance, "t")
    values = demo.records.get("t", "r").values
    assert {value.position for value in values} == {(0,), (1,), (0, 0), (1, 0), (1, 1)}
    export_records(demo, "t", exported := tmp_path / f"exported.{format}")
    review_file(demo, exported, "t", reviewed := tmp_path / f"reviewed.{format}")
    review_file(demo, instance, "t", laid_out := tmp_path / f"laid-out.{format}")
    for file in (exported, reviewed, laid_out):
        loaded = demo.load_records(file, "t")
        assert (loaded.unchanged, loaded.warnings) == (1, []), file.name


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_a_review_keeps_a_records_own_term_that_the_binding_refuses(demo, write, tmp_path, format):
    file = write("P1.sdrf.tsv", "source name\tcharacteristics[tissue]\nS1\tNT=liver;AC=BTO:0000759\n")
    demo.load_records(file, "t", bind={"tissue": Binding(("uberon",))})
    export_records(demo, "t", exported := tmp_path / f"exported.{format}")
    review_file(demo, exported, "t", reviewed := tmp_path / f"reviewed.{format}")
    assert demo.load_records(reviewed, "t").unchanged == 1
    assert demo.load_mappings(reviewed).added == 0
