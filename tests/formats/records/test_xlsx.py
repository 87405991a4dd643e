import gzip
import io
import zipfile
from datetime import datetime, time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from kgrec.formats.records.excel_text import shown
from kgrec.model.errors import InvalidFile

DAY = datetime(2019, 3, 11, 14, 5, 9)


def workbook(edit=lambda sheet: None, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    edit(sheet)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (2019, "General", "2019"),
        (3.0, "General", "3"),
        (0.1 + 0.2, "General", "0.3"),
        (0.00001, "General", "0.00001"),
        (1.5, "@", "1.5"),
        (42, "0000", "0042"),
        (1.5, "0.00", "1.50"),
        (2.675, "0.00", "2.68"),
        (-1.5, "0.0#", "-1.5"),
        (0.125, "0.0%", "12.5%"),
        (1234567.8, "#,##0", "1,234,568"),
        (-5, "#,##0.00_);[Red](#,##0.00)", "(5.00)"),
        (3480000, "0.00E+00", "3.48E+06"),
        (0.0009999, "0.0E+00", "1.0E-03"),
        (5, '0.0 "mg"', "5.0 mg"),
        (5, 'General" days"', "5 days"),
        (12345, "000\\-000", "012-345"),
        (0.5, "# ?/?", "0.5"),
        (True, "General", "TRUE"),
        ("a_x000D_\nb", "General", "a\r\nb"),
        (DAY, "mm-dd-yy", "2019-03-11"),
        (DAY, "mm\\-dd", "03-11"),
        (DAY, "d-mmm", "11-Mar"),
        (DAY, "[$-409]mmmm d, yyyy;@", "March 11, 2019"),
        (DAY, "dd/mm/yyyy hh:mm:ss", "11/03/2019 14:05:09"),
        (time(14, 5), "h:mm AM/PM", "2:05 PM"),
        (time(0, 5, 9), "mm:ss", "05:09"),
        (timedelta(hours=36, minutes=5), "[h]:mm", "36:05"),
        (timedelta(minutes=-90), "[h]:mm", "-1:30"),
    ],
)
def test_a_cell_reads_as_excel_shows_it(value, number_format, text):
    assert shown(value, number_format) == text


@given(
    st.floats() | st.integers() | st.datetimes() | st.times() | st.timedeltas(),
    st.lists(st.sampled_from([*'0#?,.;%"\\_*/[]@ymdhsE+', "General", "[h]", "AM/PM", "E+00"])).map("".join),
)
def test_any_number_format_gives_text(value, number_format):
    assert isinstance(shown(value, number_format), str)


def test_a_sheet_reads_like_a_table(read):
    def edit(sheet):
        sheet["C4"].number_format = "0.00"
        sheet.merge_cells("B4:B5")
        sheet.merge_cells("A1:C1")

    content = workbook(
        edit, Samples=[["My samples"], [], ["id", "tissue", "dose"], [7, "liver", 1.5], [8], [9]]
    )
    for saved in (content, gzip.compress(content)):
        file = read(saved, "a.xlsx", id_column="id")
        assert [(row.id, row.line) for row in file.rows] == [("7", 4), ("8", 5), ("9", 6)]
        assert file.cells == [[("tissue", "liver"), ("dose", "1.50")], [("tissue", "liver")], []]


def test_comments_are_skipped_in_a_sheet_that_starts_away_from_the_corner(read):
    rows = [[], *[[None, "# help"]] * 12, [None, "id", "sex"], [None, "a", "f"]]
    assert read(workbook(S=rows), "a.xlsx").cells == [[("id", "a"), ("sex", "f")]]


def test_comments_may_have_notes_beside_them(read):
    rows = [*[["# help", "seen"]] * 12, ["id", "sex", "age"], ["a", "f", 7]]
    assert read(workbook(S=rows), "a.xlsx").fields == ["id", "sex", "age"]


def test_the_sheet_is_the_one_with_the_table_or_the_one_named(read):
    assert read(workbook(Notes=[["Read me"]], Empty=[], Data=[["a", "b"], [1, 2]]), "a.xlsx").fields == [
        "a",
        "b",
    ]
    two = workbook(Mice=[["a", "b"]], Rats=[["c", "d"]])
    assert read(two, "a.xlsx", sheet="rats").fields == ["c", "d"]
    with pytest.raises(InvalidFile, match=r"'Mice', 'Rats'.*--sheet"):
        read(two, "a.xlsx")
    with pytest.raises(InvalidFile, match="Did you mean 'Rats'"):
        read(two, "a.xlsx", sheet="Rast")


def test_a_formula_without_a_result_is_not_taken_for_an_empty_cell(read):
    with pytest.raises(InvalidFile, match="formula in B2"):
        read(workbook(S=[["a", "b"], [1, "=A2*2"]]), "a.xlsx")


def test_a_workbook_that_was_cut_short_is_refused(read):
    with pytest.raises(InvalidFile, match="workbook"):
        read(workbook(S=[["a"]])[:-200], "a.xlsx")


@pytest.mark.parametrize(("part", "cause"), [("content.xml", r"\.ods\. Save"), ("a.csv", "Unzip it")])
def test_another_kind_of_zip_archive_is_named(read, part, cause):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(part, "a,b")
    with pytest.raises(InvalidFile, match=cause):
        read(content.getvalue())
