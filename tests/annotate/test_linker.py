"""Linking the values of bound fields, which takes no model."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgrec import Binding, KnowledgeGraph, Scope
from kgrec.annotate.dictionary import spelling
from kgrec.annotate.lexicon import Lexicon
from kgrec.model.shipped import ONTOLOGIES
from kgrec.text.tokens import tokens


@pytest.fixture(scope="module")
def link(shared_demo):
    def link(field, text):
        bound = shared_demo.tables.get("samples").template.field(field)
        term = shared_demo.linker().value("samples", bound, text).term
        return term and shared_demo.terms.cite(term).label

    return link


@pytest.mark.parametrize(
    ("field", "text", "label"),
    [
        ("tissue", "Liver biopsy tissue", "liver"),
        ("tissue", "frozen sections of kidneys", "kidney"),
        ("tissue", "normal lung", "lung"),
        ("tissue", "kidney cortex", "cortex of kidney"),
        ("tissue", "gallbladder", "gall bladder"),
        ("tissue", "heart biopsy", "heart"),
        ("cell_type", "T-cells", "T cell"),
        ("cell_type", "peripheral blood mononuclear cells (PBMCs)", "peripheral blood mononuclear cell"),
        ("cell_type", "natural killer (NK) cells", "natural killer cell"),
        ("disease", "Chronic Myeloid Leukaemia", "chronic myeloid leukemia"),
        ("disease", "COPD", "chronic obstructive pulmonary disease"),
        ("tissue", "UBERON:0002107", "liver"),
        ("tissue", "http://purl.obolibrary.org/obo/UBERON_0002107", "liver"),
        ("tissue", "Liver [UBERON_0002107]", "liver"),
        ("sex", "F", "female"),
        ("sex", "m", "male"),
    ],
)
def test_a_value_that_comes_down_to_a_name_is_linked(link, field, text, label):
    assert link(field, text) == label


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("disease", "kidney problems"),
        ("disease", "kidney"),
        ("disease", "no asthma"),
        ("disease", "normal asthma"),
        ("disease", "family history of asthma"),
        ("disease", "hepatitis C"),
        ("disease", "type 1 diabetes mellitus"),
        ("disease", "lung neoplasm"),
        ("disease", "ad"),
        ("tissue", "liver and lung"),
        ("tissue", "non-liver"),
        ("tissue", "liver (IV)"),
        ("tissue", "L"),
        ("tissue", "liver?"),
        ("tissue", "lung (UBERON:0002107)"),
        ("tissue", "DOID:684"),
        ("tissue", "pool_7:"),
        ("tissue", "NA"),
        ("cell_type", "CD4-negative, alpha-beta T cell"),
    ],
)
def test_a_value_in_doubt_is_left_for_review(link, field, text):
    assert link(field, text) is None


def test_no_word_that_matters_is_dropped(obo):
    graph = obo("small cell lung cancer", "microcephaly", "HER2+ tumor", "male", "mixed")
    linker = Lexicon(graph.terms, Scope()).linker
    for text in ("non-small cell lung cancer", "macrocephaly", "HER2- tumor", "HER2 tumor", "M"):
        assert linker.link(text) is None, text


def test_initials_need_review_in_a_wide_binding(obo):
    syndrome = 'Miller-Dieker syndrome\nsynonym: "MDS" EXACT []'
    terms = obo(syndrome, *(f"disease {number}" for number in range(200))).terms
    assert Lexicon(terms, Scope()).linker.link("MDS").needs_review
    assert not Lexicon(terms, Scope(under=("EX:1",))).linker.link("MDS").needs_review


def test_loaded_values_pool_without_a_model(monkeypatch, store, write):

    monkeypatch.setenv("KGREC_SENTENCE_MODEL", str(store))  # There is no model in it.
    file = write("t.csv", "tissue\nliver\nLiver biopsy tissue\nlivers\nlung\nlung\nliver or lung\n")
    with KnowledgeGraph(store) as graph:
        graph.load_ontology(ONTOLOGIES / "demo" / "uberon.obo")
        graph.load_records(file, "t", bind={"tissue": Binding(ontologies=("uberon",))})
        first, second, *_ = graph.recommend("t", "tissue")
        assert (first.term.label, second.term.label) == ("liver", "lung")


def test_real_values_link_to_the_gold_term_or_one_below_it(graph, data):
    graph.load_ontology(data / "ontologies" / "cl.obo.gz")
    linker = Lexicon(graph.terms, Scope(("cl",))).linker
    with (data / "values" / "expression_atlas.tsv").open(encoding="utf-8") as lines:
        rows = [row for row in csv.DictReader(lines, delimiter="\t") if row["field"] == "cell type"]
    links = [(linker.link(row["text"]), row["gold"]) for row in rows]
    made = [(match.term, gold) for match, gold in links if match and not match.needs_review]
    # The gold is at times an ancestor of the very term that the text names.
    right = [gold in {each.id for each in (term, *graph.terms.ancestors(term.id))} for term, gold in made]
    assert len(right) > len(rows) / 2
    assert sum(right) / len(right) >= 0.97


@given(st.text("aB1 .,-+(/)'sβ–\t", max_size=14))
def test_the_quick_spelling_has_the_words_of_the_tokens(text):
    assert spelling(text) == [token.word for token in tokens(text)]


def test_a_synonym_that_other_organs_have_one_of_is_left_for_review(graph, write):
    stanzas = ['ocular fundus\nsynonym: "fundus" EXACT []', "fundus of stomach", "fundus of gallbladder"]
    graph.load_ontology(
        write("ex.obo", "".join(f"[Term]\nid: EX:{n}\nname: {s}\n\n" for n, s in enumerate(stanzas)))
    )
    rows = write("a.csv", "tissue\nfundus\nocular fundus\n")
    assert graph.load_records(rows, "t", bind={"tissue": Binding("ex")}).linked == {"tissue": (1, 2)}
    assert [value.text for value in graph.curation.unlinked("t", "tissue")] == ["fundus"]


def test_a_synonym_that_drops_the_word_which_tells_its_kind_is_left_for_review(obo):
    gut = 'intestinal villus\nsynonym: "villus" EXACT []'
    assert not Lexicon(obo(gut).terms, Scope()).linker.link("villi").needs_review
    terms = obo(gut, "chorionic villus", "arachnoid villus").terms
    assert Lexicon(terms, Scope()).linker.link("villi").needs_review
