import csv
import gzip
import io
from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgrec.formats.records import ReadOptions, read_table, source
from kgrec.formats.records.source import Source
from kgrec.formats.table_writer import TABLE_FORMATS, table_bytes
from kgrec.model.errors import InvalidFile, InvalidInput
from kgrec.model.limits import MAX_FIELDS, MAX_VALUE

CLEAN = "id,tissue,dose\nS1,Ménière’s ear,5 µg\nS2,lung,\n"
CELLS = [[("tissue", "Ménière’s ear"), ("dose", "5 µg")], [("tissue", "lung")]]
SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "My samples\n" + CLEAN,
    "padded title": "My samples,,\n,,\n" + CLEAN,
    "title over semicolons": "My samples\n" + CLEAN.replace(",", ";"),
    "title of two cells": "Exported by,Ann\n\n" + CLEAN,
    "comments": "# by Ann, on Monday, in haste\n#\n" + CLEAN + "# the end\n",
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "untidy header": CLEAN.replace("id,tissue,dose", " *ID ,tissue* ,dose"),
    "trailing delimiters": CLEAN.replace("\n", ",,\n"),
    "empty first column": "".join(f",{line}" for line in CLEAN.splitlines(keepends=True)),
    "two files joined": CLEAN.replace("S2", "id,tissue,dose\nS2"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, way):
    for options in ({"id_column": "id"}, {}):
        file = read(SAVED[way], **options)
        assert [[cell for cell in row if cell[0].lower() != "id"] for row in file.cells] == CELLS
        assert file.fields[-2:] == ["tissue", "dose"]


def test_cells_are_exact_text(read):
    texts = ["0042", "1.50", "03-11", "NA", "liver ", " liver", "=1+1", "#7"]
    assert read("x,y\n" + "".join(f"{text}, \n" for text in texts)).cells == [[("x", text)] for text in texts]


def test_a_row_with_only_an_id_is_a_row_and_knows_its_line(read):
    file = read('id,study,note\na,P1,"two\nlines"\n\n b ,,\n', id_column="id", study_column="study")
    assert [(row.id, row.study, row.line) for row in file.rows] == [("a", "P1", 2), ("b", None, 5)]
    assert file.fields == ["note"]


def test_a_repeated_column_gives_several_values_of_one_field(read):
    file = read("drug,Drug\naspirin,statin\n")
    assert (file.fields, file.cells) == (["drug"], [[("drug", "aspirin"), ("drug", "statin")]])


@pytest.mark.parametrize("name", ["a.tsv", "a.txt", "a.csv"])
def test_commas_in_a_single_column_are_text(read, name):
    file = read("disease\ncarcinoma, lung\ndiabetes, type 2\n", name)
    assert file.cells == [[("disease", "carcinoma, lung")], [("disease", "diabetes, type 2")]]


def test_decimal_commas_do_not_outvote_semicolons(read):
    assert read("id;dose\na;1,5\nb;2,5\n", id_column="id").cells == [[("dose", "1,5")], [("dose", "2,5")]]


@pytest.mark.parametrize(
    ("name", "delimiter"), [("a.csv", ","), ("a.txt", ";"), ("a.tsv", "\t"), ("a.csv", "\t")]
)
def test_a_title_and_a_footer_do_not_hide_the_delimiter(read, name, delimiter):
    file = read("Samples\na,b,c\n1,2,3\n4,5,6\nTwo rows\n".replace(",", delimiter), name)
    assert (file.fields, len(file.rows)) == (["a", "b", "c"], 3)


def test_a_row_with_a_note_beside_it_is_not_the_header(read):
    file = read("id,sex,age,\na,f,7,\n,,,\nb,f,9,check this\n")
    assert (file.fields, len(file.rows)) == (["id", "sex", "age", "column 4"], 2)


def test_a_header_may_start_with_a_hash(read):
    assert read("#SampleID\tsite\na\tgut\n", "map.txt", id_column="#SampleID").ids == ["a"]


def test_an_unnamed_column_keeps_its_values(read):
    file = read(",tissue\n0,liver\n1,lung\n")
    assert file.cells[1] == [("column 1", "1"), ("tissue", "lung")]
    assert "no name" in file.warnings


def test_stray_quotes_in_an_unquoted_tsv_are_text(read):
    texts = ['"stem-like" cells', '"dwarf', "plain", 'grows to 5"', 'a "b" c']
    file = read(
        "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts)), "a.tsv", id_column="id"
    )
    assert file.cells == [[("text", text)] for text in texts]


def test_two_stray_quotes_do_not_swallow_the_rows_between(read):
    content = 'id\ttext\n1\t"dwarf\n2\tplain\n3\tgrows to 5"\n'
    with pytest.raises(InvalidFile, match=r"line 2: .*--quotes"):
        read(content, "a.tsv")
    assert len(read(content, "a.tsv", quotes="text").rows) == 3
    assert len(read(content, "a.tsv", quotes="csv").rows) == 1
    assert "whole rows" in read(content.replace("\t", ",")).warnings


def test_short_rows_and_skipped_rows_are_reported(read):
    file = read("Title\na,b,c\n1,2,3\n4,5\n6,7\n7,8,9\n")
    assert len(file.rows) == 4
    assert "line 2: taken as the header" in file.warnings
    assert "line 4: the row is shorter" in file.warnings


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ('a,b\n1,"open\n2,x\n', {}, "line 2: a quote .* never closed"),
        ("a,b\n1,2\n3,4,5,6,7\n8,9\n", {}, "line 3: the row has 5 cells but the header has 2"),
        ("a,b;c\n1,2;3\n", {}, "--delimiter"),
        ("sample,b\n1,2\n", {"id_column": "sampel"}, "line 1: .*Did you mean 'sample'"),
        ("id,ID\n1,2\n", {"id_column": "id"}, "several columns"),
        ("a,b\n", {"header_row": 7}, "--header-row"),
        ("", {}, "empty"),
        ("a,b\n1,2\n".encode("utf-16-le"), {}, "--encoding"),
        (b"a,b\n1,\xe9\n", {"encoding": "utf-8"}, "line 2: .*--encoding"),
        (gzip.compress(b"a,b\n1,2\n")[:-9], {}, "cut short"),
        (b"\xd0\xcf\x11\xe0", {}, r"\.xls"),
        pytest.param("a,b\n1," + "x" * (MAX_VALUE + 1), {}, "line 2: .*limit", id="cell"),
        pytest.param("a," * (MAX_FIELDS + 1), {}, "columns is over the limit", id="columns"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(read, content, options, message):
    with pytest.raises(InvalidFile, match=message):
        read(content, **options)


@pytest.mark.parametrize("option", ["encoding", "delimiter", "quotes", "format"])
def test_a_bad_option_is_named(read, option):
    with pytest.raises(InvalidInput, match=f"--{option}"):
        read(CLEAN, **{option: "nonsense"})


def test_options_settle_what_is_ambiguous(read):
    assert read("a,b;c\n1,2;3\n", delimiter=";").fields == ["a,b", "c"]
    assert read("group,group\nage,sex\n1,f\n", header_row=2).fields == ["age", "sex"]
    assert read("a\nŁódź\n".encode("cp1250"), encoding="cp1250").cells == [[("a", "Łódź")]]
    assert read(CLEAN, study="P1").rows[0].study == "P1"


def test_a_missing_file_or_a_folder_is_refused(read, tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InvalidFile, match=path.name):
            read(path)


def test_a_file_that_unzips_beyond_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(source, "FREE_BYTES", 1000)
    with pytest.raises(InvalidFile, match="unzips"):
        read(gzip.compress(b"a,b\n" * 500_000))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
@pytest.mark.parametrize("head", [32, 36, 40, 44])
def test_the_encoding_is_told_from_a_head_that_ends_anywhere(read, monkeypatch, encoding, head):
    monkeypatch.setattr(source, "HEAD_BYTES", head)
    assert read(("a\n" + "é€é\n" * 50).encode(encoding)).cells == [[("a", "é€é")]] * 50


def test_the_grid_is_to_be_had_as_written(tmp_path):
    (path := tmp_path / "a.csv").write_text("# note\n*Name;Dose \nx;\n")
    with read_table(path, ReadOptions()) as table:
        assert (table.header_line, table.header, table.delimiter) == (2, ["*Name", "Dose "], ";")
        assert (table.column("dose"), list(table.rows)) == (1, [(3, ["x", ""])])


def settle(texts):
    """A cell with both tabs and line breaks can be truly ambiguous."""
    return "csv" if any("\t" in text and {"\r", "\n"} & set(text) for text in texts) else None


cell = st.text(
    st.sampled_from('ab1 ,;|\t"\n\r#µ€')
    | st.characters(codec="utf-8", min_codepoint=1, exclude_characters="'"),
    max_size=8,
)


@given(
    st.lists(st.tuples(cell, cell), max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_writes_comes_back(read, rows, delimiter, encoding, quoting):
    text = io.StringIO(newline="")
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting)
    writer.writerows([("id", "x", "y"), *((f"S{n}", *row) for n, row in enumerate(rows))])
    file = read(text.getvalue().encode(encoding), id_column="id", quotes=settle(sum(rows, ())))
    assert file.cells == [[pair for pair in zip("xy", row, strict=True) if pair[1].strip()] for row in rows]


@pytest.mark.parametrize("format", TABLE_FORMATS)
@given(
    st.lists(
        st.lists(st.sampled_from([*"='-+@1a\t\r\n", "_x000D_"])).map("".join).filter(str.strip), max_size=4
    )
)
def test_what_kgrec_writes_comes_back_without_its_escapes(read, format, texts):
    content = table_bytes(format, ["id", "=x"], [(f"S{n}", text) for n, text in enumerate(texts)])
    assert read(content, f"a.{format}", id_column="id", quotes=settle(texts)).cells == [
        [("=x", text)] for text in texts
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_the_encoding_is_told_whatever_the_text_starts_with(tmp_path, encoding):
    for first in "#*!%<=>[{|~$&+@^`\"' \t\r\n0aZ§°µ€“é":
        (path := tmp_path / "t.csv").write_bytes(f"{first} a,b\n1,café\n".encode(encoding))
        with ExitStack() as stack:
            assert Source(path, ReadOptions(), stack).start == f"{first} a,b\n1,café\n"
