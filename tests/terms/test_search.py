import unicodedata
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgrec import Relation, Scope
from kgrec.model.errors import NotFound
from kgrec.model.terms import SynonymScope
from kgrec.terms.search import NameIndex
from kgrec.terms.source import Name, NameKind


def labels(graph, text, scope=None):
    return [match.term.label for match in graph.terms.search(text, scope)]


def test_the_exact_match_comes_first_whatever_the_order(graph, load):
    for names in permutations(["asthma", "asthma triggered by exercise", "family history of asthma"]):
        load(*(f"EX:{n}; name: {name}" for n, name in enumerate(names)))
        assert labels(graph, "Asthma") == [
            "asthma",
            "asthma triggered by exercise",
            "family history of asthma",
        ]


def test_a_possessive_needs_no_apostrophe(graph, load):
    load(
        "EX:1; name: Parkinson's disease",
        "EX:2; name: Down’s syndrome",
        "EX:3; name: down feather",
        "EX:4; name: downstream gene",
    )
    assert graph.terms.search("parkinsons disease")[0].score == 1
    assert graph.terms.search("parkinsons dis") == graph.terms.search("parkinson's dis")
    assert labels(graph, "downs") == ["Down’s syndrome", "downstream gene"]


@pytest.mark.parametrize("text", ["crohn", "crohns", "Crohn's"])
def test_of_names_that_fit_equally_the_broader_term_comes_first(graph, load, text):
    load("EX:1; name: Crohn's colitis; is_a: EX:2", "EX:2; name: Crohn's disease")
    assert labels(graph, text) == ["Crohn's disease", "Crohn's colitis"]
    assert graph.terms.search(text, limit=1)[0].term.id == "EX:2"


def test_a_synonym_is_found_with_its_scope(graph, load):
    load('EX:1; name: abdomen; synonym: "tummy" RELATED []', "EX:2; name: tummy ache")
    match, _ = graph.terms.search("tummy")
    assert (match.term.label, match.matched, match.scope) == ("abdomen", "tummy", SynonymScope.RELATED)


def test_a_greek_letter_matches_its_name_and_no_other(graph, load):
    load("EX:1; name: transforming growth factor beta")
    assert graph.terms.search("transforming growth factor-β")[0].score == 1
    assert all(match.score < 0.5 for match in graph.terms.search("transforming growth factor-α"))


@pytest.mark.parametrize("text", ["meniere disease", unicodedata.normalize("NFD", "Ménière disease")])
def test_accents_do_not_matter(graph, load, text):
    load("EX:1; name: Ménière disease")
    assert graph.terms.search(text)[0].score == 1


@pytest.mark.parametrize(
    "text",
    [
        "hepatoc",
        "hepatocellular c",
        "carcinoma hepato",
        "hep carc",
        "hepatocelular",
        "hepatoclel",
        "gepatocellular",
        "doid:684",
    ],
)
def test_search_follows_the_typing_and_forgives_slips(demo, text):
    assert labels(demo, text, Scope(("doid",)))[0] == "hepatocellular carcinoma"


def test_a_hyphen_being_typed_keeps_the_matches(demo):
    assert "non-small" in demo.terms.search("non-")[0].matched


def test_scopes_narrow_by_owner_and_by_branch(demo):
    assert all(
        match.term.ontology == "doid" for match in demo.terms.search("liver", Scope(ontologies=("doid",)))
    )
    kidney = ("UBERON:0002113",)
    assert labels(demo, "cortex", Scope(under=kidney)) == ["cortex of kidney"]
    assert labels(demo, "cortex", Scope(under=kidney, relations=(Relation.IS_A,))) == []
    with pytest.raises(NotFound, match="Did you mean 'uberon'"):
        demo.terms.search("liver", Scope(ontologies=("uberron",)))


@given(st.text(max_size=30))
def test_any_text_can_be_searched(demo, text):
    scores = [match.score for match in demo.terms.search(text)]
    assert scores == sorted(scores, reverse=True)


NAMES = st.lists(st.text("abc", min_size=1, max_size=4), min_size=1, max_size=3).map(" ".join)


@given(st.lists(NAMES, min_size=1, max_size=30), st.data())
def test_every_start_of_a_name_finds_it(names, data):
    index = NameIndex.of(
        [Name(NameKind.LABEL, n, "", n) for n in names], range(len(names)), np.zeros(len(names))
    )
    owner = data.draw(st.integers(0, len(names) - 1))
    typed = names[owner][: data.draw(st.integers(1, len(names[owner])))].strip()
    assert owner in [hit.owner for hit in index.search(typed, len(names) + 1)]
    assert names[index.search(names[owner], 1)[0].owner] == names[owner]
