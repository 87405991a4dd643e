import pytest

from kgrec.model.errors import InvalidInput
from kgrec.model.records import Constraints, Field, FieldValue
from kgrec.records.constraints import check


def accepts(*texts, multiple=False, **limits):
    try:
        check(
            Field("dose", constraints=Constraints(**limits), multiple=multiple),
            [FieldValue("dose", text) for text in texts],
        )
    except InvalidInput as error:
        assert "'dose'" in str(error)
        return False
    return True


@pytest.mark.parametrize(
    ("limits", "good", "bad"),
    [
        ({"datatype": "decimal"}, ["1.50", "-.5", " 3e6 "], ["1,5", "5 mg", "inf", "1_0"]),
        ({"datatype": "int"}, ["0042", "-7"], ["1.0", "seven"]),
        ({"datatype": "boolean"}, ["true", "FALSE"], ["maybe"]),
        ({"datatype": "date"}, ["2024-02-29", "2024-02", "2024"], ["2023-02-29", "11/03/2024", "20240311"]),
        ({"datatype": "dateTime"}, ["2024-03-11T14:30:00Z", "2024-03-11"], ["2024-03-11T25:00"]),
        ({"datatype": "time"}, ["14:30", "14:30:05+01:00"], ["25:00", "2pm"]),
        ({"datatype": "anyURI"}, ["https://example.org/a"], ["see the protocol"]),
        ({"minimum": 0, "maximum": 1.5}, ["0", "1.50"], ["-0.1", "1.51", "low", "1e999"]),
        ({"pattern": r"^HBM\d{3}$"}, ["HBM123"], ["HBM12", "xHBM123"]),
        ({"pattern": "^(a+)+$"}, ["aaa"], ["a" * 100 + "b"]),
        ({"min_length": 2, "max_length": 3}, ["ab", "abc"], ["a", "abcd"]),
    ],
)
def test_values_keep_to_type_range_and_length(limits, good, bad):
    assert [text for text in [*good, "not collected", "N/A"] if not accepts(text, **limits)] == []
    assert [text for text in bad if accepts(text, **limits)] == []


def test_a_required_field_needs_a_text_a_placeholder_or_a_term():
    assert not accepts(required=True)
    assert not accepts(" ", required=True)
    assert accepts("not collected", required=True)
    check(Field("a", constraints=Constraints(required=True, min_length=3)), [FieldValue("a", term="EX:1")])


def test_values_are_counted():
    assert not accepts("a", "b")
    assert accepts("a", "b", multiple=True, max_count=2)
    assert not accepts("a", "b", "c", multiple=True, max_count=2)


def test_a_count_holds_within_each_repeat_of_the_enclosing_element():
    field = Field("a", constraints=Constraints(max_count=1), multiple=True)
    check(field, [FieldValue("a", "x", None, (0, 0)), FieldValue("a", "y", None, (1, 0))])
    with pytest.raises(InvalidInput, match="at most 1"):
        check(field, [FieldValue("a", "x", None, (0, 0)), FieldValue("a", "y", None, (0, 1))])
