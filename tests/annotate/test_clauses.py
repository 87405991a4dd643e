import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgrec.text.clauses import Claim, clauses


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


@given(
    st.lists(st.sampled_from(["no", "normal", "was", "were", "and", "or", "with", "x", ",", "(", ":", "."]))
)
def test_clauses_are_in_order_and_never_overlap(words):
    ends = [end for clause in clauses(" ".join(words)) for end in (clause.start, clause.end)]
    assert ends == sorted(ends)
