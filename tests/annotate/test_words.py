import pytest

from kgrec.annotate.words import name_words, without_abbreviations


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("cortex of the kidney", ["cortex", "kidney"]),
        ("Be cell", ["be", "cell"]),
        ("pancreatic A cell", ["pancreatic", "a", "cell"]),
        ("K562 cell", ["k562", "cell"]),
        ("CD4-positive, type 2", ["cd4", "positive", "type", "2"]),
    ],
)
def test_a_name_keeps_its_letters_and_codes(name, words):
    assert name_words(name) == words


@pytest.mark.parametrize("text", ["breast cancer (ER)", "liver (left)", "(HCC)", "leukemia (AML)"])
def test_brackets_that_say_something_new_stay(text):
    assert without_abbreviations(text) == text
