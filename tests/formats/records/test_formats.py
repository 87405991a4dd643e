"""The formats that have their own IDs and structure."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgrec.model.errors import InvalidFile
from kgrec.model.records import FieldValue

LONG = "sample\tstudy\tkey\tvalue\na\tP1\tsex\tf\nb\tP1\tSex\tm\nc\tP2\t\t\na\t\tage\t07\n"
SDRF = (
    "source name\tcharacteristics[organism part]\tcomment[label]\tcomment[data file]\t"
    "factor value[organism part]\n"
    "Sample 1\tliver\tAC=MS:1002038;NT=label free sample\ta.raw\tLiver\n"
    "Sample 2\tlung\tNT=TMT126;MT=fixed;AC=MS:1\tb.raw\tlung\n"
    "Sample 1\tliver\tAC=MS:1002038;NT=label free sample\tc.raw\tliver\n"
)
ISATAB = (
    "Source Name\tCharacteristics[sex]\tTerm Source REF\tTerm Accession Number\tSample Name\t"
    "Factor Value[time]\tUnit\tTerm Source REF\tTerm Accession Number\n"
    "rat\tmale\tPATO\t384\trat.liver\t3\tday\tUO\thttp://purl.obolibrary.org/obo/UO_0000033\n"
)
XML = """<?xml version="1.0"?>
<BioSampleSet>
<BioSample accession="SAMN1">
  <Description><Organism taxonomy_id="9606" taxonomy_name="Homo sapiens"/></Description>
  <Attributes><Attribute attribute_name="Organ" harmonized_name="tissue">left
      lung &amp; pleura
  </Attribute></Attributes>
  <Links><Link target="bioproject" label="PRJNA1">1</Link></Links>
</BioSample>
</BioSampleSet>
"""
SOFT = """^SERIES = GSE1
^SAMPLE = GSM1
!Sample_status = Public
!Sample_characteristics_ch1 = status: ratio = 1:2
!Sample_characteristics_ch2 = tissue: pool
!sample_table_begin
ID_REF\tVALUE
!sample_table_end
^SAMPLE = GSM2
!Sample_characteristics_ch1 = just words
"""
MATRIX = """!Series_geo_accession\t"GSE1"
!Sample_geo_accession\t"GSM1"\t"GSM2"
!Sample_characteristics_ch1\t"sex: f"\t"cell: "stem-like" cells"
!Sample_characteristics_ch1\t"age: 7"\t""
!series_matrix_table_begin
"""
JSONL = '{"id": 1, "dose": 1.50, "donor": {"alive": true}, "drug": ["a", "b"], "x": null}\n\n{"id": "2"}\n'


def test_a_long_table_gathers_each_records_rows(read):
    file = read(LONG, "a.tsv")
    assert [(row.id, row.study) for row in file.rows] == [("a", "P1"), ("b", "P1"), ("c", "P2")]
    assert (file.fields, file.cells) == (["sex", "age"], [[("sex", "f"), ("age", "07")], [("sex", "m")], []])


def test_options_make_a_table_long_or_wide(read):
    renamed = LONG.replace("key\tvalue", "what\tanswer")
    assert read(renamed, key_column="what", value_column="answer").rows == read(LONG).rows
    assert len(read(LONG, format="table").rows) == 4
    with pytest.raises(InvalidFile, match="--format long"):
        read("id,key,value,unit\na,age,7,y\n")
    assert read("id,key,value,unit\na,age,7,y\n", format="long", id_column="id").fields == ["age", "unit"]


def test_sdrf_rows_merge_into_samples_of_the_files_study(read):
    first, second = read(SDRF, "PXD1.sdrf.tsv").rows
    assert (first.id, first.study) == ("PXD1:Sample 1", "PXD1")
    assert first.values == (
        FieldValue("organism part", "liver"),
        FieldValue("label", "label free sample", "MS:1002038"),
        FieldValue("data file", "a.raw"),
        FieldValue("data file", "c.raw"),
    )
    assert FieldValue("label", "NT=TMT126;MT=fixed;AC=MS:1", "MS:1") in second.values


def test_sdrf_may_have_a_header_of_comments_and_a_terms_url_as_a_value(read):
    human, raw = "http://purl.obolibrary.org/obo/NCBITaxon_9606", "https://example.org/PXD_1"
    file = read(
        "#file_format=SDRF\n#template=human,version=v1.1.0\n#template=olink,version=v1.0.0\n"
        "source name\tcharacteristics[organism]\tcomment[file uri]\tcomment[proteomexchange accession number]\n"
        f"a\t{human}\t{raw}\tanonymized\n",
        "PXD1.sdrf.tsv",
    )
    [row] = file.rows
    assert (row.study, row.values) == (
        "PXD1",
        (FieldValue("organism", human, human), FieldValue("file uri", raw)),
    )
    assert not file.warnings


def test_a_second_download_is_the_same_study_and_a_second_file_is_not(read):
    names = "PXD1.sdrf (1).tsv", "PXD1.sdrf(2).tsv", "PXD1-tmt.sdrf.tsv"
    assert [read(SDRF, name).rows[0].study for name in names] == ["PXD1", "PXD1", "PXD1-tmt"]


def test_two_files_named_sdrf_do_not_share_ids(read):
    one, other = read(SDRF, "sdrf.tsv"), read(SDRF.replace("liver", "skin"), "sdrf.tsv")
    assert not set(one.ids) & set(other.ids)
    assert "--study" in one.warnings
    assert read(SDRF, "sdrf.tsv", study="P9").ids == ["P9:Sample 1", "P9:Sample 2"]


def test_isatab_gives_terms_and_units(read):
    [row] = read(ISATAB, "s_diet.txt").rows
    assert row.id == "diet:rat.liver"
    assert row.values == (
        FieldValue("Source Name", "rat"),
        FieldValue("sex", "male", "PATO:0000384"),
        FieldValue("time", "3"),
        FieldValue("time unit", "day", "http://purl.obolibrary.org/obo/UO_0000033"),
    )
    assert "no term accession" in read(ISATAB.replace("384", "3,84"), "s_diet.txt").warnings


def test_a_submission_sheet_qualifies_names_by_project(read):
    file = read("# help\n*sample_name\tbioproject_accession\t*sex\na\tPRJNA1\tf\nb\t\tm\n", "a.tsv")
    assert (file.ids, file.fields) == (["PRJNA1:a", "b"], ["sex"])


def test_biosample_xml(read):
    [row] = read(XML, "result.txt").rows
    assert (row.id, row.study, row.line) == ("SAMN1", "PRJNA1", 3)
    assert row.values == (
        FieldValue("organism", "Homo sapiens", "NCBITaxon:9606"),
        FieldValue("tissue", "left lung & pleura"),
    )


def test_soft(read):
    file = read(SOFT, "a.txt")
    assert [(row.id, row.study) for row in file.rows] == [("GSM1", "GSE1"), ("GSM2", "GSE1")]
    assert file.cells == [
        [("geo_status", "Public"), ("status", "ratio = 1:2"), ("tissue_ch2", "pool")],
        [("characteristics", "just words")],
    ]


def test_a_series_matrix_names_each_characteristic_cell_by_cell(read):
    file = read(MATRIX, "a.txt")
    assert [(row.id, row.study) for row in file.rows] == [("GSM1", "GSE1"), ("GSM2", "GSE1")]
    assert file.cells == [[("sex", "f"), ("age", "7")], [("cell", '"stem-like" cells')]]


def test_json_keeps_numbers_as_written(read):
    as_list = "[\n" + JSONL.replace("\n\n", ",\n") + "]"
    for content in (JSONL, as_list):
        file = read(content, "a.txt", id_column="ID")
        assert (file.ids, file.fields) == (["1", "2"], ["dose", "donor.alive", "drug", "x"])
        assert file.cells == [[("dose", "1.50"), ("donor.alive", "true"), ("drug", "a"), ("drug", "b")], []]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", LONG + "\tP1\tsex\tf\n", "line 6: the row has no 'sample'"),
        ("a.tsv", LONG + "d\tP1\t\tf\n", "line 6: the value 'f' has no 'key'"),
        ("a.tsv", SDRF + "\tliver\t\t\t\n", "line 5: the row has no 'source name'"),
        ("a.xml", XML[:-30], "line 8: the XML is broken or cut short"),
        ("a.xml", "<Error/>", "no <BioSample>"),
        ("a.tsv", "<!DOCTYPE html>\n<title>404</title>", "web page"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', "entities"),
        ("a.xml", "<a>" * 101, "deeper"),
        ("a.soft", "^SERIES = GSE1\n", r"no \^SAMPLE"),
        ("a.txt", MATRIX.replace('\t""', ""), "line 4: .*1 cells, but there are 2 samples"),
        ("a.jsonl", JSONL + '{"id": 3\n{"id": 4}\n', "line 4: this is not valid JSON"),
        ("a.jsonl", JSONL + "7\n", "line 4: each record must be a JSON object"),
        ("a.jsonl", '{"a": 1, "a": 2}', "'a' is given twice"),
        ("a.json", '{"a":' * 60 + "1" + "}" * 60, "deeper"),
        pytest.param("a.json", "[" * 100_000, "deeper", id="recursion"),
        ("a.json", "", "empty"),
        ("a.txt", "format-version: 1.2\n\n[Term]\nid: EX:1\n", "kgrec load ontology"),
        ("a.owl", '<?xml version="1.0"?>\n<rdf:RDF/>', "kgrec load ontology"),
        ("i_a.txt", "ONTOLOGY SOURCE REFERENCE\n", r"s_\*\.txt"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(read, name, content, message):
    with pytest.raises(InvalidFile, match=message):
        read(content, name)


@pytest.mark.parametrize("content", [JSONL, XML, SOFT, MATRIX])
def test_an_id_field_that_no_record_has_is_refused(read, content):
    with pytest.raises(InvalidFile, match="no field 'nowhere'"):
        read(content, "a.txt", id_column="nowhere")


@given(st.lists(st.dictionaries(st.sampled_from("abc"), st.text(min_size=1).filter(str.strip)), min_size=1))
def test_json_lines_come_back(read, records):
    content = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    assert read(content, "a.jsonl").cells == [list(record.items()) for record in records]


@settings(max_examples=400)
@given(
    st.sampled_from([LONG, SDRF, ISATAB, XML, SOFT, MATRIX, JSONL, 'a,b\n1,"2"\n', ""]),
    st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 30),
            st.binary(max_size=4) | st.text('\t\n\r,;"#^!=<>&[]{}:\\ ', max_size=4).map(str.encode),
        ),
        max_size=4,
    ),
)
def test_any_damage_gives_rows_or_an_invalid_file(read, sound, edits):
    content = sound.encode()
    for where, length, insert in edits:
        at = int(where * len(content))
        content = content[:at] + insert + content[at + length :]
    with suppress(InvalidFile):
        file = read(content, "a.txt")
        assert len({field.casefold() for field in file.fields}) == len(file.fields)
        for value in (value for row in file.rows for value in row.values):
            assert value.field in file.fields
            assert value.value.strip() or value.term


@pytest.mark.parametrize(
    ("name", "count", "first", "study"),
    [
        ("geo_human.tsv.gz", 63_398, None, None),
        ("geo_human_long.tsv.gz", 63_398, "GSM359173", "SRP000599"),
        ("proteomics_sdrf.tsv.gz", 15_429, None, None),
        ("native/PXD004684.sdrf.tsv", 8, "PXD004684:Sample 1", "PXD004684"),
        ("native/s_BII-S-6.isatab.txt", 54, "BII-S-6:ro.Group-1.Subject-1.BTO:liver", "BII-S-6"),
        ("native/biosample_human_SAMN06685496.xml", 1, "SAMN06685496", None),
        ("native/biosample_result_amazon.xml", 96, "SAMN05944742", "PRJNA237344"),
        ("native/Invertebrate.1.0.xlsx", 8, "JP-Kan", None),
        ("native/GSE60450_series_matrix.txt", 12, "GSM1480291", "GSE60450"),
        ("native/GSM11805.soft.txt", 1, "GSM11805", "GSE781"),
    ],
)
def test_real_files_read_without_options_or_warnings(read, data, name, count, first, study):
    file = read(data / "records" / name)
    assert (len(file.rows), file.rows[0].id, file.rows[0].study, file.warnings) == (count, first, study, "")


def test_real_unquoted_tables_keep_every_line(read, data):
    for path in (data / "descriptors").glob("*.tsv"):
        assert len(read(path, format="table").rows) == path.read_bytes().count(b"\n") - 1
