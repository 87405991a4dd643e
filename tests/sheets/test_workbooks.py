import datetime
import zipfile

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.comments import Comment
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font, PatternFill
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table

from kgrec import Binding, ReadOptions, review_file
from kgrec.formats.marked.marks import Colour
from kgrec.formats.records import read_table

LIVER, MARROW, HCC = "UBERON:0002107", "UBERON:0002371", "hepatocellular carcinoma"


@pytest.fixture
def book():
    """`tissue` is in B and `disease` in C, under a title."""
    book = Workbook()
    sheet = book.active
    sheet.title = "my samples"
    sheet.append(["Freezer 3"])
    sheet.merge_cells("A1:E1")
    sheet.append(["sample", "tissue", "disease", "box", "taken"])
    for number, tissue in enumerate(["Liver", None, "lung", "red marrow bits"]):
        sheet.append([f"N{number}", tissue, HCC if number < 3 else None, 42, datetime.date(2020, 3, 11)])
    return book


@pytest.fixture
def reviewed(reader, tmp_path):
    def reviewed(book, graph=reader, **settings):
        book.save(tmp_path / "in.xlsx")
        review_file(
            graph,
            tmp_path / "in.xlsx",
            "samples",
            tmp_path / "out.xlsx",
            ReadOptions(study="ST01"),
            **settings,
        )
        return load_workbook(tmp_path / "out.xlsx")

    return reviewed


def choices(sheet, cell):
    rules = [rule for rule in sheet.data_validations.dataValidation if cell in rule.sqref]
    assert len(rules) < 2
    return [
        each.value for rule in rules for each in sheet.parent["kgrec lists"][rule.formula1.split("!")[1]][0]
    ]


def test_cells_get_drop_downs_colours_and_reasons(book, reviewed):
    out = reviewed(book)
    sheet = out.active
    assert [cell.value for cell in sheet[3][:4]] == ["N0", "Liver", LIVER, "liver"]
    assert sheet["B4"].value is None and choices(sheet, "B4")[0] == "liver"
    assert sheet["B5"].fill.fgColor.rgb == Colour.DOUBTED.value and "unlikely" in sheet["B5"].comment.text
    assert sheet["C6"].fill.fgColor.rgb == Colour.UNLINKED.value and choices(sheet, "C6")[-1] == "none"
    assert sheet.column_dimensions["E"].hidden and not sheet["B3"].fill.patternType
    assert ("tissue", 3, 2, 1, 1, 0, 1, 0) in out["kgrec summary"].values
    filled = reviewed(book, fill=0.6).active["B4"]
    assert (filled.value, filled.fill.fgColor.rgb) == ("liver", Colour.FILLED.value)


def test_formatting_moves_with_its_cells(book, reviewed):
    sheet = book.active
    sheet["D3"].number_format, sheet["D3"].font = "0000", Font(italic=True)
    sheet["D4"].hyperlink = "https://example.org/box"
    sheet["B5"].fill, sheet["B5"].comment = PatternFill("solid", "FF00CCFF"), Comment("mine", "Ada")
    sheet.column_dimensions.group("B", "D", hidden=False)
    sheet.column_dimensions["B"].width, sheet.freeze_panes = 33, "D3"
    sheet.add_data_validation(DataValidation("list", formula1='"a,b"', sqref="B4:D4"))
    sheet.conditional_formatting.add("D3:D6", CellIsRule("greaterThan", ["1"], font=Font(bold=True)))
    sheet.add_table(Table(displayName="Samples", ref="A2:E6"))
    book.create_sheet("about")["A1"] = "notes"

    out = reviewed(book)
    sheet = out.active
    assert (sheet["J3"].value, sheet["J3"].number_format, sheet["J3"].font.italic) == (42, "0000", True)
    assert sheet["K3"].value == datetime.datetime(2020, 3, 11)
    assert sheet["J4"].hyperlink.target == "https://example.org/box" and not sheet["D4"].hyperlink
    assert (sheet["B5"].fill.fgColor.rgb, sheet["B5"].comment.text) == ("FF00CCFF", "mine")
    assert "unlikely" in sheet["L5"].value
    assert [sheet.column_dimensions[letter].width for letter in "BFJ"] == [33] * 3
    assert (str(sheet.merged_cells), sheet.freeze_panes) == ("A1:K1", "G3")
    assert [str(v.sqref) for v in sheet.data_validations.dataValidation if "B4" in v.sqref] == ["B4 F4 J4"]
    assert [str(each.sqref) for each in sheet.conditional_formatting] == ["J3:J6"]
    table = sheet.tables["Samples"]
    assert table.ref == "A2:M6" and table.column_names == [cell.value for cell in sheet[2]]
    assert out["about"]["A1"].value == "notes"


def test_formulas_keep_their_places_and_results(reader, book, tmp_path):
    book.active["D3"], book.active["B4"] = "=LEN(B3)", '=""'
    book.save(draft := tmp_path / "draft.xlsx")
    with zipfile.ZipFile(draft) as old, zipfile.ZipFile(file := tmp_path / "in.xlsx", "w") as new:
        for name in old.namelist():  # With the results, as a spreadsheet saves it.
            content = old.read(name).replace(b"(B3)</f><v />", b"(B3)</f><v>5</v>")
            new.writestr(name, content.replace(b'<c r="B4">', b'<c r="B4" t="str">'))
    done = review_file(reader, file, "samples", out := tmp_path / "out.xlsx", fill=0.5)
    sheet = load_workbook(out).active
    assert [sheet[at].value for at in ("D3", "B4", "F2", "F3")] == [
        "=LEN(B3)",
        '=""',
        "tissue (kgrec term)",
        LIVER,
    ]
    assert any("come last" in warning for warning in done.warnings)
    with read_table(out) as table:
        assert next(table.rows)[1][:4] == ["N0", "Liver", HCC, "5"]


def test_a_second_review_replaces_the_first_ones_marks(demo, book, reviewed, tmp_path):
    first = reviewed(book, demo)
    first.active["B5"], first.active["C6"] = "liver", f"{MARROW} bone marrow"
    second = reviewed(first, demo)
    sheet = second.active
    assert second.sheetnames == first.sheetnames and sheet.max_column == first.active.max_column
    assert (sheet["B5"].comment, sheet["B5"].fill.patternType, sheet["C5"].value) == (None, None, LIVER)
    assert choices(sheet, "B4")[0] == "liver"
    assert demo.load_mappings(tmp_path / "out.xlsx").added == 1


def test_no_text_becomes_a_formula(demo, write, tmp_path):
    demo.load_records(write("old.csv", "a,b\n" + "x,=HYPERLINK(1)\n" * 9), "t")
    review_file(demo, write("new.csv", "a,b,=c\nx,,@d\n"), "t", out := tmp_path / "out.xlsx", fill=0.1)
    book = load_workbook(out)
    assert book.active["B2"].value == "=HYPERLINK(1)" and not choices(book.active, "B2")
    assert all(cell.data_type != "f" for sheet in book for row in sheet for cell in row)


def test_an_excel_template_comes_back_as_a_workbook(book, reviewed):
    book.template = True
    assert not reviewed(book).template


def test_a_tables_columns_follow_headers_that_are_renewed(demo, book, reviewed, tmp_path):
    book.active.add_table(Table(displayName="Tubes", ref="A2:E6"))
    reviewed(book)
    demo.load_records(tmp_path / "in.xlsx", "other", bind={"tissue": Binding(("uberon",))})
    review_file(demo, tmp_path / "out.xlsx", "other", tmp_path / "again.xlsx")
    sheet = load_workbook(tmp_path / "again.xlsx").active
    assert "tissue (kgrec link: other/tissue)" in sheet.tables["Tubes"].column_names
    assert sheet.tables["Tubes"].column_names == [cell.value for cell in sheet[2]]
