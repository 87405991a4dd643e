import codecs
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgrec import KgrecError, ReadOptions, review_file
from kgrec.formats.records import read_records
from kgrec.formats.table_writer import table_bytes
from kgrec.model.curation import Verdict
from kgrec.model.records import Binding, Constraints, Field, Option, Template

LIVER, LUNG, MARROW = "UBERON:0002107", "UBERON:0002048", "UBERON:0002371"
TERM, NOTES = "tissue (kgrec term)", "kgrec notes"
SHEET = """
    sample,tissue,disease,cell type,freezer,study
    N1,Liver,hepatocellular carcinoma,hepatocyte,0042,ST01
    N2,,hepatocellular carcinoma,hepatocyte,=1+1,ST01
    N3,lung,hepatocellular carcinoma,hepatocyte,,ST01
    N4,red marrow bits,NA,,"a,b",
    """


@pytest.fixture
def sheet(write):
    return write("new.csv", SHEET)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.csv"


def records(file, **options):
    with read_records(file, ReadOptions(**options)) as read:
        return [row[:3] for row in read.rows], read.fields


def test_a_sheet_comes_back_with_terms_suggestions_and_doubts(reader, sheet, out, rows):
    done = review_file(reader, sheet, "samples", out)
    found = rows(out)
    assert list(found[0])[:4] == ["sample", "tissue", TERM, "tissue (kgrec label)"]
    assert [(row["tissue"], row[TERM]) for row in found] == [
        ("Liver", LIVER),
        ("", ""),
        ("lung", LUNG),
        ("red marrow bits", ""),
    ]
    assert [row["freezer"] for row in found] == ["0042", "'=1+1", "", "a,b"]
    assert found[0][NOTES] == "" and found[1]["kgrec suggestions"].startswith("tissue: liver (")
    assert "tissue: " in found[2][NOTES] and "unlikely" in found[2][NOTES]
    assert "no term for “red marrow bits”" in found[3][NOTES] and "disease" not in found[3][NOTES]
    tissue = done.fields[0]
    assert (tissue.values, tissue.linked, tissue.unlinked, tissue.unlikely, tissue.suggested) == (
        3,
        2,
        1,
        1,
        1,
    )
    assert (done.rows, done.flagged, done.other_columns) == (4, 1, ["freezer"])
    assert records(out) == records(sheet)


def test_a_loaded_record_does_not_vouch_for_itself(demo, write, out):
    file = write("one.csv", "sample,tissue,disease,study\nN1,brain,hepatocellular carcinoma,ST01\n")
    demo.load_records(file, "samples", ReadOptions(id_column="sample", study_column="study"))
    assert review_file(demo, file, "samples", out).fields[0].unlikely == 1


def test_filling_is_asked_for_and_stays_marked(reader, sheet, out, rows):
    done = review_file(reader, sheet, "samples", out, fill=0.6)
    assert (rows(out)[1]["tissue"], rows(out)[1][TERM], done.fields[0].filled) == ("liver", LIVER, 1)
    assert rows(out)[3]["disease"] == "NA"
    review_file(reader, out, "samples", again := out.with_name("again.csv"))
    assert rows(again)[1][NOTES] == rows(out)[1][NOTES] == "tissue: kgrec filled in “liver”."


def test_reviewing_again_changes_nothing_and_keeps_corrections(reader, sheet, out, rows, edit):
    review_file(reader, sheet, "samples", out)
    review_file(reader, out, "samples", again := out.with_name("again.csv"))
    assert again.read_bytes() == out.read_bytes()
    edit(out, {(3, TERM): MARROW, (2, "tissue"): "liver"})
    review_file(reader, out, "samples", again)
    assert [(row[TERM], row[NOTES]) for row in rows(again)[2:]] == [(LIVER, ""), (MARROW, "")]


def test_only_corrected_terms_become_decisions(demo, sheet, out, rows, edit):
    def decided():
        found = demo.curation.find(template="samples")
        return {
            (d.field, d.text, d.term and demo.terms.cite(d.term).id, d.verdict)
            for d in found
            if d.source == out.name
        }

    review_file(demo, sheet, "samples", out)
    assert demo.load_mappings(out).added == 0
    edit(
        out,
        {
            (0, TERM): f"{LIVER} liver",
            (2, "tissue"): "kidney",  # Its term is stale, which is no correction.
            (3, TERM): "bone marrow",
            (0, "cell type (kgrec term)"): "",
            (0, "disease (kgrec term)"): "None",
        },
    )
    demo.load_mappings(out)
    assert decided() == {
        ("tissue", "red marrow bits", MARROW, Verdict.ACCEPT),
        ("cell_type", "hepatocyte", "CL:0000182", Verdict.REJECT),
        ("disease", "hepatocellular carcinoma", None, Verdict.ACCEPT),
    }
    assert demo.load_mappings(out).unchanged == 3
    review_file(demo, out, "samples", again := out.with_name("again.csv"))
    assert (rows(again)[3][TERM], rows(again)[1]["disease (kgrec term)"]) == (MARROW, "none")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({(0, TERM): "livver"}, "line 2: tissue: 'livver' is not the name of one term"),
        ({(0, TERM): "UBERON:55777777"}, "line 2: tissue: No loaded ontology has"),
        ({(0, TERM): "DOID:409"}, "line 2: tissue: .*is bound, and not to DOID:409"),
        ({(1, TERM): LIVER}, "line 3: tissue: .*0 values"),
        ({(0, TERM): LUNG, (2, "tissue"): "liver", (2, TERM): MARROW}, "line 4: .*line 2 already"),
    ],
)
def test_a_bad_correction_names_its_line(reader, sheet, out, edit, changes, cause):
    review_file(reader, sheet, "samples", out)
    edit(out, changes)
    with pytest.raises(KgrecError, match=cause):
        reader.load_mappings(out)


def test_a_templates_rules_and_separators_hold(demo, write, out, rows, edit):
    fields = (
        Field("organs", Binding(ontologies=("uberon",)), multiple=True, separator=";"),
        Field("age", constraints=Constraints(required=True, datatype="integer")),
        Field("kit", Binding(options=(Option("A"), Option("B")))),
    )
    demo.templates.save(Template("t", fields))
    file = write("t.csv", "id,organs,age,kit\n1,liver; odd bit,ten,a\n1,lung,,C\n")
    review_file(demo, file, "t", out, ReadOptions(id_column="id"))
    first, second = rows(out)
    assert first["organs (kgrec term)"] == f"{LIVER}|" and "whole number" in first[NOTES]
    assert "kit" not in first[NOTES]
    assert all(words in second[NOTES] for words in ("also on line 2", "is required", "one of: A, B"))
    edit(out, {(0, "organs (kgrec term)"): f"{LIVER}|{LUNG}"})
    demo.load_mappings(out)
    assert [each.text for each in demo.curation.find(template="t")] == ["odd bit"]


def test_a_text_file_keeps_its_dialect_and_what_surrounds_the_table(reader, tmp_path, out):
    file = tmp_path / "excel.csv"
    lines = [
        "sep=;",
        "Freezer list;;",
        "# checked",
        "",
        "sample;*Tissue ;note",
        "N1;liver;café",
        "",
        'N2;lung;"a;b"',
    ]
    file.write_bytes("\r\n".join(lines).encode("cp1252"))
    review_file(reader, file, "samples", out)
    assert out.read_bytes().startswith(codecs.BOM_UTF8)
    written = out.read_bytes().decode("utf-8-sig").split("\r\n")
    assert written[:4] == lines[:4] and written[6] == ""
    assert written[4].startswith("sample;*Tissue ;Tissue (kgrec term);")
    assert written[5].startswith(f"N1;liver;{LIVER};liver;") and ";café;" in written[5]
    assert records(out) == records(file)


CELLS = st.sampled_from(
    ["", "liver", " lung ", "=A1", "'=x", "-1", '5" disk', '"q"', "a\nb", "a,b;c\td", "0042", "é"]
)


@settings(max_examples=15)
@given(
    st.lists(st.tuples(CELLS, CELLS), max_size=4),
    st.sampled_from(["csv", "tsv", "xlsx"]),
    st.sampled_from(["csv", "tsv", "xlsx"]),
)
def test_the_output_loads_as_the_input_does(reader, tmp_path, cells, source, target):
    file, out = tmp_path / f"in.{source}", tmp_path / f"out.{target}"
    file.write_bytes(
        table_bytes(source, ["id", "tissue", "note"], [[f"s{n}", *row] for n, row in enumerate(cells)])
    )
    review_file(reader, file, "samples", out, ReadOptions(quotes="csv"))
    assert records(out, quotes="csv") == records(file, quotes="csv")


def test_sdrf_keeps_its_accessions_beside_their_values(reader, write, tmp_path, rows):
    header = "Source Name\tCharacteristics[organism part]\tTerm Source REF\tTerm Accession Number"
    header += "\tCharacteristics[age]\tUnit"
    file = write("s_diet.txt", f"{header}\nA\thepar\tUBERON\t2107\t3\tday\nB\tlung\t\t\t4\tday\n")
    done = review_file(
        reader, file, "samples", out := tmp_path / "out.tsv", columns={"organism part": "tissue"}
    )
    assert [row["organism part (kgrec term)"] for row in rows(out, "\t")] == [LIVER, LUNG]
    assert list(rows(out, "\t")[0])[3:5] == ["Term Accession Number", "organism part (kgrec term)"]
    assert "--study diet" in done.warnings[0] and records(out, study="diet") == records(file)


def test_a_file_without_rows_becomes_a_table(reader, write, out, rows):
    file = write("r.jsonl", '{"name": "a", "tissue": ["liver", "lung"]}\n{"name": "b", "tissue": "lung"}\n')
    review_file(reader, file, "samples", out, ReadOptions(id_column="name"))
    assert [(row["id"], row[TERM], row["tissue #2 (kgrec term)"]) for row in rows(out)] == [
        ("a", LIVER, LUNG),
        ("b", LUNG, ""),
    ]


def test_every_native_file_is_reviewed_and_loads_as_before(demo, data, tmp_path):
    def values(found):
        return [sorted(value[:3] for value in row[2]) for row in found[0]]

    demo.templates.save(Template("t", (Field("organism", Binding(ontologies=("uberon",))),)))
    for file in sorted((data / "records" / "native").iterdir()):
        review_file(demo, file, "t", out := tmp_path / "out.tsv")
        is_made = out.read_text("utf-8").startswith("id\tstudy\t")
        keys = {"id_column": "id", "study_column": "study"} if is_made else {}
        assert values(records(out, **keys)) == values(records(file)), file


@pytest.mark.parametrize(
    ("content", "output", "settings", "cause"),
    [
        (SHEET, "out.pdf", {}, ".csv, .tsv or .xlsx"),
        (SHEET, "new.csv", {}, "is the input"),
        (SHEET, "out.csv", {"columns": {"tisue": "tissue"}}, "Did you mean 'tissue'"),
        ("a,b\n1,2\n", "out.csv", {}, "--column COLUMN=FIELD"),
    ],
    ids=range(4),
)
def test_a_mistake_is_told_and_nothing_is_written(reader, write, tmp_path, content, output, settings, cause):
    file = write("new.csv", content)
    with pytest.raises(KgrecError, match=cause):
        review_file(reader, file, "samples", tmp_path / output, **settings)
    assert list(tmp_path.iterdir()) == [file]


def test_the_commands(demo_store, kgrec, sheet, out, edit):
    done = json.loads(kgrec("review", sheet, "--template", "samples", "-o", out, "--fill", "--json").stdout)
    assert (done["rows"], done["flagged"]) == (4, 1)
    edit(out, {(3, TERM): MARROW})
    assert "kgrec load mappings" in kgrec("load", "records", out, "--template", "new").stderr
    assert "4 records" in kgrec("export", "-o", "new.xlsx", "--template", "new").stdout


def test_the_templates_id_and_study_columns_are_used(demo, write, out, rows):
    stored = write("a.csv", "tissue,tube,project\nliver,T1,A\n")
    demo.load_records(stored, "t", ReadOptions(id_column="tube", study_column="project"))
    file = write("b.csv", "tissue,tube,project\nliver,T2,A\nliver,T2,B\nliver,T2,A\n")
    assert review_file(demo, file, "t", out).other_columns == []
    assert [row[NOTES] for row in rows(out)] == ["", "", "The ID is also on line 2."]


@pytest.mark.parametrize("typed", [f"marrow [{MARROW}]", f"{MARROW}, marrow", "UBERON_0002371 (marrow)"])
def test_a_corrections_id_may_stand_among_words(demo, sheet, out, edit, typed):
    review_file(demo, sheet, "samples", out)
    edit(out, {(3, TERM): typed})
    demo.load_mappings(out)
    assert [demo.terms.cite(each.term).id for each in demo.curation.find("red marrow bits")] == [MARROW]


def test_a_correction_in_the_labels_column_is_pointed_out(demo, sheet, out, edit):
    review_file(demo, sheet, "samples", out)
    assert demo.load_mappings(out).warnings == []
    edit(out, {(3, "tissue (kgrec label)"): "bone marrow"})
    loaded = demo.load_mappings(out)
    assert loaded.added == 0 and "line 5: the label is not its term's" in loaded.warnings[0]


def test_a_term_cited_as_in_sdrf_is_linked_in_any_table(demo, write, out, rows):
    cells = [f"NT=liver;AC={LIVER}", f"AC={LUNG};NT=Lung;TA=x", "NT=lung", f"NT=lung;AC={LIVER}"]
    file = write("a.tsv", "sample\ttissue\n" + "".join(f"N{n}\t{cell}\n" for n, cell in enumerate(cells)))
    review_file(demo, file, "samples", out)
    assert [(row["tissue"], row[TERM]) for row in rows(out)] == [
        *zip(cells, [LIVER, LUNG, LUNG, ""], strict=True)
    ]


def test_a_missing_file_with_a_space_in_its_name_is_no_text(demo_store, kgrec):
    assert "no file 'my samples.csv'" in kgrec("annotate", "my samples.csv", fails=True).stderr
