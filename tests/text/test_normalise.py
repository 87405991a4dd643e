import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgrec.text.normalise import key
from kgrec.text.placeholders import filled_key


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Liver", " LIVER "),
        ("MCF-7", "mcf7"),
        ("T-cell", "t_cell"),
        ("Crohn’s disease", "Crohn disease"),
        ("TGF-β", "tgf beta"),
        ("5 µg", "5μg"),
        ("HER2−", "her2 -"),
    ],
)
def test_spellings_of_one_value_share_a_key(a, b):
    assert key(a) == key(b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("HER2+", "HER2-"),
        ("HER2-", "HER2"),
        ("1.5 mg", "15 mg"),
        ("1.5", "1-5"),
        (".5", "5"),
        ("-5", "5"),
        ("+/-", "-/-"),
        ("<5", ">5"),
        ("≤5", "≥5"),
        ("CD4+CD8-", "CD4-CD8+"),
        ("♀", "♂"),
        ("肝", "肺"),
    ],
)
def test_different_values_have_different_keys(a, b):
    assert key(a) != key(b)
    assert filled_key(a) != filled_key(b)


@given(st.text())
def test_a_key_ignores_composition_and_surrounding_space(text):
    assert key(f" {unicodedata.normalize('NFD', text)}\t") == key(text)


@given(st.text())
def test_no_key_can_be_taken_for_an_iri(text):
    assert ":" not in key(text)
