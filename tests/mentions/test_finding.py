import tracemalloc
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgrec import Scope
from kgrec.model.errors import LimitExceeded, NotFound
from kgrec.model.mentions import MAX_TEXT
from kgrec.model.senses import Document

PADDING = " Nothing else is said here." * 200


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("heart biopsy", [(0, 5, "heart")]),
        ("all tissue was from ALL donors", [(20, 23, "acute lymphoblastic leukemia")]),
        ("sudden loss of appetite", [(7, 23, "loss of appetite")]),
        ("🧪 5 µg — liver", [(9, 14, "liver")]),
        ("İİ ß ﬁ liver", [(7, 12, "liver")]),
        ("(liver)\r\n\r\n\tliver's", [(1, 6, "liver"), (12, 17, "liver")]),
        ("", []),
    ],
)
def test_offsets_count_code_points(ex, text, spans):
    assert [(each.start, each.end, each.term.label) for each in ex.mentions(text)] == spans


@pytest.mark.parametrize(
    ("phrase", "label"),
    [
        ("proteases", "protease"),
        ("abscesses", "abscess"),
        ("aplastic nail", "aplastic nails"),
        ("nuclei", "nucleus"),
        ("testes", "testis"),
        ("tumours", "tumor"),
        ("LIVER", "liver"),
        ("hepatic", "liver"),
        ("embryonic", "embryo"),
        ("anomalies of the ear", "ear anomaly"),
        ("ear malformations", "ear anomaly"),
        ("nail hypoplasia", "hypoplastic nails"),
        ("nails were hypoplastic", "hypoplastic nails"),
        ("hypoplasia of the left kidney", "kidney hypoplasia"),
        ("hypoplasia of the ectopic kidney", "kidney hypoplasia"),
        ("nails were markedly hypoplastic", "hypoplastic nails"),
        ("radio-ulnar synostosis", "radioulnar synostosis"),
        ("pituitary tumours", "neoplasm of the pituitary gland"),
        ("cutaneous lesions", "skin abnormality"),
        ("skin problems", "dermatosis"),
        ("loss of hair", "hair loss"),
        ("multiple naevi", "numerous nevi"),
        ("renal hypoplasia", "kidney hypoplasia"),
        ("nail aplasia", "aplastic nails"),
        ("speech agenesis", "absent speech"),
        ("profound deafness", "profound hearing impairment"),
        ("deaf", "hearing impairment"),
        ("diabetes type 2", "type 2 diabetes"),
        ("Meniere disease", "Ménière's disease"),
        (unicodedata.normalize("NFD", "Ménière’s disease"), "Ménière's disease"),
        ("transforming growth factor-β", "transforming growth factor beta"),
        ("loss\u00a0of\nappetite", "loss of appetite"),
        ("WAS", "Wiskott-Aldrich syndrome"),
        ("bundle of His", "bundle of His"),
        ("HER-2", "HER2"),
        ("in situ hybridization", "in situ hybridization"),
    ],
)
def test_a_name_is_found_in_other_forms(ex, found, phrase, label):
    assert found(ex, f"We saw {phrase}, again.") == [(phrase, label)]


@pytest.mark.parametrize(
    "text",
    [
        "It was all heartfelt, or nearly.",
        "transforming growth factor-α",
        "type 1 diabetes, or type 2.5 diabetes",
        "the developing limb",
        "a limb. Development followed",
        "limb\n\ndevelopment",
        "a bundle, her 2 sons, these tests",
        "our system",
        "a deaf spot",
        "On the other hand",
        "a facial expression",
        "the Achilles tendon",
        "loss of hair follicles",
        "anomalous ossicular chains",
        "It involves the skin.",
        "a gene involved in skin",
    ],
)
def test_what_only_resembles_a_name_is_left_alone(ex, text):
    assert ex.mentions(text) == []


def test_a_title_in_capitals_is_read_as_words(ex, found):
    assert found(ex, "ALL TISSUE WAS FROM THE EAR, NOT THE BA. In ALL, it is.") == [
        ("EAR", "ear"),
        ("BA", "basilar artery"),
        ("ALL", "acute lymphoblastic leukemia"),
    ]


def test_the_number_of_a_reference_is_no_part_of_the_word(ex, found):
    assert found(ex, "fever¹² and her left hand") == [("fever", "fever"), ("hand", "hand")]


def test_the_members_of_a_list_share_their_words(ex, found):
    assert found(ex, "aplastic or hypoplastic nails") == [
        ("aplastic or hypoplastic nails", "aplastic nails"),
        ("hypoplastic nails", "hypoplastic nails"),
    ]
    assert {label for _, label in found(ex, "hypoplastic nails and teeth.")} == {
        "hypoplastic nails",
        "hypoplastic teeth",
    }
    assert found(ex, "ear and branchial anomalies") == [("ear and branchial anomalies", "ear anomaly")]
    assert found(ex, "big ears, and limb anomalies") == [("ears", "ear")]


def test_adjectives_in_a_row_share_their_noun(ex, found):
    assert found(ex, "a long, smooth philtrum") == [
        ("long, smooth philtrum", "long philtrum"),
        ("smooth philtrum", "smooth philtrum"),
    ]
    assert found(ex, "a long\nsmooth philtrum") == [("smooth philtrum", "smooth philtrum")]


def test_prefixes_in_a_list_share_their_word(ex, found):
    assert found(ex, "pre- and postaxial polydactyly") == [
        ("pre- and postaxial polydactyly", "preaxial polydactyly"),
        ("postaxial polydactyly", "postaxial polydactyly"),
    ]


def test_an_abbreviation_means_what_the_text_defines(ex, found):
    assert found(ex, "Ear anomalies (EAs) are rare. One EA was new.")[1:] == [
        ("EAs", "ear anomaly"),
        ("EA", "ear anomaly"),
    ]
    assert found(ex, "Embryonic stem (ES) lines gave ES cells.")[-1] == ("ES cells", "embryonic stem cell")
    assert found(ex, "Multiple sclerosis (MS). Peptides were measured in MS.")[-1] == (
        "MS",
        "multiple sclerosis",
    )
    assert found(ex, "The anterior longitudinal ligament (ALL) tore. The ALL healed.") == []
    assert found(ex, "Lv grew. Key: Lv, liver; Ht, heart.")[0] == ("Lv", "liver")


def test_an_article_must_spell_out_an_obscure_acronym(ex, found):
    assert found(ex, "The BA was narrow.") == [("BA", "basilar artery")]
    assert found(ex, f"The BA was narrow.{PADDING}") == []
    assert ("BA", "basilar artery") in found(ex, f"The BA was narrow.{PADDING} See the basilar artery.")


def test_a_head_stands_for_its_name_where_the_text_has_the_other_word(ex, found):
    assert found(ex, "The gene lost its expression.") == [("expression", "gene expression")]


def test_nested_mentions_are_kept_unless_they_mislead(ex, found):
    assert found(ex, "loss of appetite", nested=True) == [("loss of appetite",) * 2, ("appetite",) * 2]
    assert [label for _, label in found(ex, "an Asiatic lion and a sea lion", nested=True)] == [
        "Asiatic lion",
        "lion",
        "sea lion",
    ]


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("cough but no rash", ["rash"]),
        ("She denies cough, fever or rash. The liver is large.", ["cough", "fever", "rash"]),
        ("Fever was ruled out; cough persists.", ["Fever"]),
        ("The girl had had a dry cough for some days without\nfever", ["fever"]),
        ("no rash\ncough", ["rash"]),
        ("Fever was absent. A cough stayed.", ["Fever"]),
        ("He is fever-free, with absent speech and a cough.", ["fever"]),
        ("No change in the liver, and no tumor in the left kidney.", ["tumor"]),
        ("It is in the heart but not in the liver.", ["liver"]),
        ("Not only a cough but also a rash.", []),
        ("Most had a cough, but none had fever.", ["fever"]),
        ("Negative for fever, rash, and cough.", ["fever", "rash", "cough"]),
        ("Patients without fever developed a cough.", ["fever"]),
        ("A tumor cannot be ruled out, and an abscess was not excluded.", []),
    ],
)
def test_negation(ex, text, denied):
    mentions = ex.mentions(text)
    assert len(mentions) > 1
    assert [each.text for each in mentions if each.negated] == denied


def test_an_ambiguous_name_is_marked_until_the_context_decides(ex):
    (alone,) = ex.mentions("MS")
    assert alone.term is None
    assert {each.term.label for each in alone.senses} == {"multiple sclerosis", "mass spectrometry"}
    (measured,) = ex.mentions("peptides measured by MS")
    assert measured.term == measured.senses[0].term
    assert measured.term.label == "mass spectrometry"
    (titled,) = ex.mentions("MS", document=Document(title="Myelin lesions in patients with relapses"))
    assert titled.term.label == "multiple sclerosis"


def test_a_scope_leaves_other_terms_out_of_the_contest(ex, found):
    assert found(ex, "MS", scope=Scope(under=("EX:12",))) == [("MS", "multiple sclerosis")]
    assert found(ex, "loss of appetite", scope=Scope(under=("EX:9",))) == [("appetite", "appetite")]
    with pytest.raises(NotFound, match="no ontology 'other'"):
        ex.mentions("liver", Scope(("other",)))


def test_a_store_without_terms_says_what_to_load(graph):
    with pytest.raises(NotFound, match="load ontology"):
        graph.mentions("liver")


WORDS = "ear anomalies of the and or no hypoplastic nails left kidney MS (MS) ALL in situ type 2 HER gene expression"
PIECES = st.sampled_from(
    [*WORDS.split(), "loss of appetite", "ear anomaly (EA)", "EA", "'s", *"éİ🧪\0² \n,.;:()/-+_"]
)
TEXTS = st.lists(st.tuples(PIECES | st.text(max_size=3), st.sampled_from([" ", " ", ""])), max_size=25).map(
    lambda pairs: "".join(map("".join, pairs))
)


@settings(max_examples=300)
@given(TEXTS, st.booleans())
def test_any_text_gives_ordered_spans_of_itself(ex, text, nested):
    mentions = ex.mentions(text, nested=nested)
    for each in mentions:
        assert text[each.start : each.end] == each.text == each.text.strip() != ""
        assert 0.5 <= each.score <= 1
        assert each.term == each.senses[0].term if each.term else len(each.senses) > 1
    for a, b in pairwise(mentions):
        assert (a.start, -a.end) < (b.start, -b.end)
        is_list = a.end == b.end or any(joint in a.text for joint in ("and", "or", "/"))
        assert nested or is_list or a.end <= b.start


@given(TEXTS, st.sampled_from(["🧪", "İ", "e\u0301", "\ud800"]), st.integers(1, 5))
def test_what_comes_before_only_shifts_the_offsets(ex, text, letter, count):
    before = f"{letter * count}.\n\n"
    shifted = [(each.start - len(before), each.text) for each in ex.mentions(before + text.replace("MS", ""))]
    assert shifted == [(each.start, each.text) for each in ex.mentions(text.replace("MS", ""))]


@pytest.mark.parametrize(
    "unit", ["no ear, ", "ear and ", "the ", "a", "ear anomaly (EA) ", "MS ", "1,", "of the left "]
)
def test_memory_grows_in_step_with_the_text(ex, unit):
    def peak(count):
        tracemalloc.start()
        try:
            ex.mentions(f"ear {unit * count} anomaly", nested=True)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(10)
    assert peak(600) < 8 * peak(150)


def test_a_text_past_the_limit_is_refused(ex):
    with pytest.raises(LimitExceeded, match="10,000,000"):
        ex.mentions("x" * (MAX_TEXT + 1))


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_line_endings_change_nothing_but_offsets(ex, ending):
    text = "no rash\nfever\n\naplastic or\nhypoplastic\nnails. No cough\n\nliver\n"
    plain, other = ex.mentions(text), ex.mentions(saved := text.replace("\n", ending))
    assert [each.negated for each in plain] == [True, False, False, False, True, False]
    assert [(m.term, m.negated, m.text, saved[m.start : m.end]) for m in other] == [
        (m.term, m.negated, *[m.text.replace("\n", ending)] * 2) for m in plain
    ]
