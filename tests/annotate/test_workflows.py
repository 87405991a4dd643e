"""The workflows that run on this machine, with the real sentence model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgrec import Cutoffs, Scope, Workflow
from kgrec.annotate.service import MAX_TEXT
from kgrec.model.annotations import Basis
from kgrec.model.curation import Predicate, Verdict
from kgrec.model.errors import InvalidInput, NotFound

HP = Scope(("hp",))
LOCAL = [Workflow.AUTO, Workflow.LEXICAL, Workflow.EMBEDDING]
BY_WORDS = [Workflow.AUTO, Workflow.LEXICAL]
TEXTS = [
    "She has fits and a very small head.",
    "livers",
    "yellow skin",
    "no fever",
    "T lymphocytes, sorted",
    "?",
]


@pytest.mark.parametrize(
    ("ontology", "text", "expected"),
    [
        ("uberon", "Liver biopsy tissue", {"liver"}),
        ("uberon", "heart biopsy", {"heart"}),
        ("uberon", "cerebelum", {"cerebellum"}),
        ("uberon", "tiny nails on fingers", {"nail"}),
        ("uberon", "normal lung, adjacent", {"lung"}),
        ("cl", "cultured skin fibroblasts, passage 3", {"fibroblast"}),
        ("hp", "Her muscle tone is low.", {"Hypotonia"}),
        (
            "hp",
            "He has had seizures, and his development is globally delayed.",
            {"Seizure", "Global developmental delay"},
        ),
        ("hp", "cough but no rash", {"Cough"}),
        ("hp", "No fever, headache or jaundice.", set()),
        ("hp", "Hearing was normal.", set()),
        ("hp", "The invoice is due on Monday.", set()),
        ("doid", "not collected", set()),
    ],
)
def test_auto_serves_values_names_and_prose(shared_demo, labels, ontology, text, expected):
    assert labels(*shared_demo.annotate([text], Scope((ontology,)))) == expected


def test_a_short_word_is_not_mended_but_its_likest_term_is_offered(shared_demo):
    found = shared_demo.annotate(["livr", "kidny"], Scope(("uberon",)))
    assert [(row.terms + row.alternatives)[0].term.label for row in found] == ["liver", "kidney"]


def test_a_match_explains_itself(shared_demo):
    exact, prose = shared_demo.annotate(["pyrexia", "At night there is shortness of breath."], HP)
    [match] = exact.terms
    assert (match.score, match.matched, match.relation, match.needs_review) == (
        1,
        "Pyrexia",
        Predicate.EXACT,
        False,
    )
    [match] = prose.terms
    assert (match.evidence, match.relation, match.needs_review) == (
        "shortness of breath",
        Predicate.BROAD,
        True,
    )
    assert 0.5 < match.score < 1


def test_runners_up_are_other_terms_in_order(shared_demo):
    [found] = shared_demo.annotate(["tumour of the lung"], Scope(("doid",)))
    scores = [match.score for match in found.alternatives]
    assert scores and scores == sorted(scores, reverse=True)
    assert not {match.term for match in found.terms} & {match.term for match in found.alternatives}


@pytest.mark.parametrize("workflow", BY_WORDS)
def test_inputs_that_trip_other_tools(obo, workflow):
    anaemia = 'anaemia\nsynonym: "inherited anaemia" NARROW []'
    names = (
        "yogurt",
        "ear",
        "heart",
        "protease",
        "abscess",
        "loss of appetite",
        "appetite",
        "small cell lung cancer",
    )
    graph = obo(anaemia, *names, 'leukemia\nsynonym: "ALL" EXACT []')
    expected = {
        "inherited anaemia": [("anaemia", Predicate.BROAD)],
        "homemade goat yogurt": [("yogurt", Predicate.BROAD)],
        "heart biopsy": [("heart", Predicate.CLOSE)],
        "proteases": [("protease", Predicate.EXACT)],
        "abscesses": [("abscess", Predicate.EXACT)],
        "sudden loss of appetite": [("loss of appetite", Predicate.BROAD)],
        "non-small cell lung cancer": [],
        "all donors": [],
        "<i>heart</i>&nbsp;rate": [("heart", Predicate.BROAD)],
    }
    found = graph.annotate(list(expected), workflow=workflow)
    assert {row.text: [(m.term.label, m.relation) for m in row.terms] for row in found} == expected


@pytest.mark.parametrize(
    ("terms", "text", "expected"),
    [
        (["liver", "height", "liver function"], "normal liver", {"liver"}),
        (["liver", "height", "liver function"], "normal height", set()),
        (["liver", "height", "liver function"], "normal liver function", set()),
        (["impulse control disorder", "asthma"], "healthy control", set()),
        (["impulse control disorder", "asthma"], "Control", set()),
        (
            ["vitamin A deficiency", "vitamin D deficiency"],
            "mild deficiency of vitamin A",
            {"vitamin A deficiency"},
        ),
        (["macrophage", "megakaryocyte"], "macrophgaes", {"macrophage"}),
        (["tissue", "brain\nis_a: EX:3", "organ"], "tumour brain tissue", {"brain"}),
        (["skin", 'semicircular canal\nsynonym: "SCC" EXACT []'], "squamous cell carcinoma (SCC)", set()),
        (["brain", "amygdala\nrelationship: part_of EX:1"], "brain (amygdala)", {"amygdala"}),
    ],
)
def test_auto_reads_messy_values(obo, labels, terms, text, expected):
    assert labels(*obo(*terms).annotate([text])) == expected


def test_a_normal_specimen_need_not_be_named_word_for_word(obo, labels):
    graph = obo("anatomical entity", "cerebellum\nis_a: EX:1", "liver\nis_a: EX:1")
    assert labels(*graph.annotate(["normal cerebelum"])) == {"cerebellum"}


def test_a_name_of_two_terms_shows_both(obo):
    graph = obo(
        *(f'{label}\nsynonym: "MS" EXACT []' for label in ("multiple sclerosis", "mass spectrometry"))
    )
    for workflow in BY_WORDS:
        [found] = graph.annotate(["MS"], workflow=workflow)
        assert [match.needs_review for match in found.terms + found.alternatives] == [True, True]


def test_a_field_gives_its_scope_and_its_own_decisions(shared_demo):
    problems, control = shared_demo.annotate(
        ["kidney problems", "control"], template="samples", field="disease"
    )
    assert {match.term.ontology for match in problems.terms + problems.alternatives} == {"doid"}
    assert control.terms == control.alternatives == ()


def test_embedding_keeps_to_its_cutoffs(shared_demo):
    def scores(**cutoffs):
        [found] = shared_demo.annotate(["tiny nails"], HP, Workflow.EMBEDDING, Cutoffs(**cutoffs))
        return [match.score for match in found.terms]

    assert len(scores()) == 4 and min(scores()) > 0.4
    assert scores(terms=2) == scores()[:2]
    assert scores(similarity=0.99) == []


@pytest.mark.parametrize("workflow", LOCAL)
def test_a_result_does_not_depend_on_its_batch(shared_demo, workflow):
    alone = [shared_demo.annotate([text], workflow=workflow)[0] for text in TEXTS]
    assert shared_demo.annotate(TEXTS[::-1] * 2, workflow=workflow) == alone[::-1] * 2


WORDS = st.sampled_from(
    ["no", "normal", "fever", "small", "nail", "of", "and", "(", ")", ",", ".", "-", "&amp;", "5"]
)


@given(st.lists(WORDS | st.text(max_size=4), max_size=9).map(" ".join))
def test_any_text_gets_an_answer(shared_demo, text):
    for workflow in LOCAL:
        [found] = shared_demo.annotate([text], HP, workflow)
        assert found.error is None
        assert all(0 <= match.score <= 1 and match.evidence for match in found.terms + found.alternatives)


def test_a_bad_text_fails_alone_and_a_bad_request_is_refused(shared_demo, graph, labels):
    long, broken, good = shared_demo.annotate(["x" * (MAX_TEXT + 1), "\ud800", "cough"], HP)
    assert (long.terms, broken.terms, labels(good)) == (None, None, {"Cough"})
    assert "over the limit" in long.error
    with pytest.raises(InvalidInput, match="list of texts"):
        shared_demo.annotate("cough")
    with pytest.raises(InvalidInput, match="together"):
        shared_demo.annotate(["cough"], field="tissue")
    with pytest.raises(NotFound, match="Load an ontology"):
        graph.annotate(["cough"])


def test_decisions_hold_in_every_workflow_until_withdrawn(demo, labels):
    demo.curate("burning up", "HP:0001945", Verdict.ACCEPT)
    demo.curate("cough", "HP:0012735", Verdict.REJECT)
    demo.curate("a rash", None, Verdict.ACCEPT)
    for workflow in LOCAL:
        accepted, rejected, none = demo.annotate(["Burning up!", "cough", "a rash"], HP, workflow)
        assert [(m.term.label, m.basis, m.needs_review) for m in accepted.terms] == [
            ("Fever", Basis.CURATED, False)
        ]
        assert "Cough" not in {match.term.label for match in rejected.terms + rejected.alternatives}
        assert none.terms == ()
    demo.curation.withdraw(*(decision.id for decision in demo.linker().decisions.on("cough")))
    assert labels(*demo.annotate(["cough"], HP)) == {"Cough"}


def test_similar_texts_improve_at_once(demo, labels):
    texts = ["the baby is off her feeds", "a bad cough at night"]
    assert [labels(row) for row in demo.annotate(texts, HP)] == [set(), {"Cough"}]
    demo.curate("baby is off his feeds", "HP:0002039", Verdict.ACCEPT)
    assert [labels(row) for row in demo.annotate(texts, HP)] == [{"Anorexia"}, {"Cough"}]
    before = demo.annotate(texts, HP)[1].terms[0].score
    demo.curate("bad cough at night", "HP:0012735", Verdict.REJECT)
    assert all(match.score < before / 2 for match in demo.annotate(texts, HP)[1].terms)
