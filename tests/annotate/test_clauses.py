import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgrec.text.clauses import Claim, clauses, has_cue


@pytest.mark.parametrize(
    ("text", "affirmed"),
    [
        ("cough but no rash", ["cough"]),
        ("No fever, rash or pain; tired", ["tired"]),
        ("Most had jaundice, but none had fever", ["Most had jaundice"]),
        ("No fever, tired", ["tired"]),
        ("Seizures were not observed. Ataxia", ["Ataxia"]),
        ("Short roots; leaves similar to the wild type", ["Short roots"]),
        ("Vision, hearing and gait were normal", []),
        ("normal height and small hands", ["and small hands"]),
        ("He grew normally until he had a stroke", ["until he had a stroke"]),
        ("Healthy mice developed tumours", ["developed tumours"]),
        ("Control, poor head control", ["poor head control"]),
        ("smaller than normal", ["smaller than normal"]),
        ("fever: no, cough: yes", ["cough: yes"]),
        ("1,000 seeds of 1.5 mg", ["1,000 seeds of 1.5 mg"]),
    ],
)
def test_what_is_called_absent_or_normal_is_not_affirmed(text, affirmed):
    assert [text[c.start : c.end] for c in clauses(text) if c.claim is Claim.PRESENT] == affirmed


def test_a_cue_inside_a_name_denies_nothing():
    assert [clause.claim for clause in clauses("absent speech")] == [Claim.ABSENT]
    assert [clause.claim for clause in clauses("absent speech", [(0, 13)])] == [Claim.PRESENT]


def test_a_denial_holds_after_a_normal_subject():
    assert [clause.claim for clause in clauses("normal liver without fibrosis")] == [
        Claim.NORMAL,
        Claim.ABSENT,
    ]


@pytest.mark.parametrize(
    "text",
    [
        "hearing intact",
        "Unaffected sibling",
        "same as WT",
        "fever: n/a",
        "didn't walk",
        "pain denied",
        "Controls",
    ],
)
def test_the_quick_test_finds_what_the_clauses_do(text):
    assert has_cue(text) and clauses(text)[0].claim is not Claim.PRESENT


@given(
    st.lists(st.sampled_from(["no", "normal", "was", "were", "and", "or", "with", "x", ",", "(", ":", "."]))
)
def test_clauses_are_in_order_and_never_overlap(words):
    ends = [end for clause in clauses(" ".join(words)) for end in (clause.start, clause.end)]
    assert ends == sorted(ends)
