from itertools import product
from random import Random

import numpy as np
import pytest

from kgrec import Binding, Constraints, Field, FieldValue, Option, Template
from kgrec.evaluate.metrics import calibration_error
from kgrec.model.recommendations import Reason, ReasonKind

BODY = """
    ontology: body

    [Term]
    id: BODY:1
    name: lung

    [Term]
    id: BODY:2
    name: liver
"""
ILLS = """
    ontology: ill

    [Term]
    id: ILL:1
    name: pneumopathy

    [Term]
    id: ILL:2
    name: Abel syndrome
    is_a: ILL:1

    [Term]
    id: ILL:3
    name: Zorn fever
    is_a: ILL:1

    [Term]
    id: ILL:4
    name: jaundice
"""


def values(found):
    return [each.value for each in found]


def test_it_answers_a_context_that_no_record_has(graph, table_one, form):
    assert values(graph.recommend("t", "tissue", form(disease="never seen")))[0] == "liver"
    assert all(each.support for each in graph.recommend("t", "tissue", form(disease="asthma")))
    assert values(graph.recommend("t", "tissue", form(disease="breast cancer")))[0] == "Breast"
    assert values(graph.recommend("t", "tissue", form(disease="liver cirrhosis")))[:2] == ["liver", "blood"]


def test_free_text_counts(samples, form):
    best = samples.recommend("samples", "tissue", form(title="Kidney biopsy 3"))[0]
    assert (best.value, best.reasons[0]) == ("kidney", Reason("title", "Kidney biopsy 3", ReasonKind.NAMED))


@pytest.mark.parametrize(
    "title",
    ["Donor without {}", "Donor with no history of {}", "non-{} donor", "{}-free donor", "{} negative"],
)
@pytest.mark.parametrize("disease", ["asthma", "breast cancer"])
def test_what_the_form_denies_is_not_named(samples, form, title, disease):
    def found(text):
        listed = samples.recommend("samples", "disease", form(title=text.format(disease)), limit=50)
        return next(each for each in listed if each.value == disease)

    denied, affirmed = found(title), found("Donor with {}")
    assert ReasonKind.NAMED not in [reason.kind for reason in denied.reasons]
    assert denied.score < affirmed.score / 2


def test_initials_in_the_form_find_a_value(graph, load, form):
    kinds = ["wind tunnel model", "solid rocket motor", "heat shield tile", "cold gas thruster"]
    load(["study", "title", "part"], [(n, f"run {n}", kinds[n % 4]) for n in range(24)])
    for title, part in ("SRM firing", "solid rocket motor"), ("CGT firing", "cold gas thruster"):
        assert graph.recommend("t", "part", form(title=title))[0].value == part


def test_a_term_comes_before_one_other_study_s_wording_of_it(graph, load, write, form):
    graph.load_ontology(write("body.obo", BODY))
    usual = [(n, f"illness {n}", organ) for n, organ in enumerate(["liver", "lung"] * 6)]
    own = [("odd", "hepatoma", text) for text in ("liver xq", "liver zk", "liver vw")] * 4
    load(["study", "disease", "tissue"], usual + own, bind={"tissue": Binding(ontologies=("body",))})
    assert graph.recommend("t", "tissue", form(disease="hepatoma"))[0].value == "liver"
    assert graph.recommend("t", "tissue", form(disease="hepatoma"), study="odd")[0].term is None


def test_a_new_value_is_copied_from_a_field_that_tends_to_name_it(graph, load, form):
    codes = [
        f"{a}{b}{c}{n}"
        for n, (a, b, c) in enumerate(zip("BCDFGHJKLMNP" * 3, "QRSTVW" * 6, "XYZ" * 12, strict=True))
    ]
    load(
        ["study", "title", "engine"],
        [(code, f"{code} bench test {n}", code) for code in codes for n in (1, 2)],
    )
    best = graph.recommend("t", "engine", form(title="ZKT900 bench test 1"))[0]
    assert (best.value, best.support, best.explanation) == ("ZKT900", 0, "Not used yet; named in title.")


def test_the_earlier_records_of_the_study_come_first(demo, form):
    for _ in range(3):
        demo.records.save("samples", form(treatment="mud bath", sex="male"), study="mine")
    best = demo.recommend("samples", "treatment", study="mine")[0]
    assert (best.value, best.study_support) == ("mud bath", 3)
    assert best.explanation == "In 3 records of 1 study, 3 of them in this study."
    assert demo.recommend("samples", "treatment", study="another")[0].value != "mud bath"


def test_within_a_study_the_context_tells_its_values_apart(demo, form):
    for title, treatment in [("arm left", "mud bath"), ("arm right", "sauna")] * 2:
        demo.records.save("samples", form(title=title, treatment=treatment), study="mine")
    for title, treatment in ("arm left", "mud bath"), ("arm right", "sauna"):
        assert demo.recommend("samples", "treatment", form(title=title), study="mine")[0].value == treatment


def test_one_large_study_does_not_outvote_many_small_ones(graph, load):
    load(["study", "kind"], [("large", "rare")] * 200 + [(f"small {n}", "usual") for n in range(8)])
    assert values(graph.recommend("t", "kind")) == ["usual", "rare"]


def test_a_subtype_that_no_record_has_inherits_the_evidence_of_its_relatives(graph, load, write, form):
    graph.load_ontology(write("body.obo", BODY))
    graph.load_ontology(write("ill.obo", ILLS))
    rows = [(n, "Abel syndrome", "lung") for n in range(4)] + [(n, "jaundice", "liver") for n in range(4, 11)]
    load(["study", "disease", "tissue"], rows)
    assert graph.recommend("t", "tissue", form(disease="Zorn fever"))[0].value == "liver"

    graph.templates.bind(
        "t", {"disease": Binding(ontologies=("ill",)), "tissue": Binding(ontologies=("body",))}
    )
    best = graph.recommend("t", "tissue", form(disease="Zorn fever"))[0]
    assert (best.term.id, best.reasons) == (
        "BODY:1",
        (Reason("disease", "Zorn fever", ReasonKind.SEEN_WITH_RELATIVES),),
    )


def test_a_bound_field_offers_an_unused_term_that_the_form_names(samples, form):
    best = samples.recommend("samples", "tissue", form(title="Section of a liver lobule"), limit=2)
    (unused,) = [each for each in best if each.value == "liver lobule"]
    assert (unused.support, unused.explanation) == (0, "Allowed, and not used yet; named in title.")


@pytest.mark.parametrize(
    ("field", "typed", "value"),
    [
        ("tissue", "liv", "liver"),
        ("tissue", "livr", "liver"),
        ("tissue", "marrow", "bone marrow"),
        ("disease", "hepatoma", "hepatocellular carcinoma"),
        ("disease", "carcinoma hepat", "hepatocellular carcinoma"),
        ("disease", "hepatocelular carc", "hepatocellular carcinoma"),
        ("disease", "Ménière", "Meniere's disease"),
        ("treatment", "tamoxfen", "tamoxifen"),
    ],
)
def test_typing_finds_any_word_synonym_or_typo(samples, field, typed, value):
    assert samples.recommend("samples", field, typed=typed)[0].value == value


def test_a_spelling_that_was_just_saved_for_a_term_finds_it(demo):
    assert demo.recommend("samples", "tissue", typed="qx") == []
    demo.records.save("samples", [FieldValue("tissue", "QX7", "UBERON:0002107")])
    assert values(demo.recommend("samples", "tissue", typed="qx")) == ["liver"]


def test_a_new_template_is_useful_from_its_first_keystroke(demo, form):
    bound = (Field("organ", Binding(ontologies=("uberon",))), Field("ill", Binding(ontologies=("doid",))))
    demo.templates.save(Template("new", (*bound, Field("note"))))
    assert all(each.term.id.startswith("UBERON:") for each in demo.recommend("new", "organ"))
    assert "kidney" in values(demo.recommend("new", "organ", typed="k"))
    assert demo.recommend("new", "organ", typed="kidny")[0].value == "kidney"
    assert demo.recommend("new", "organ", form(ill="hepatocellular carcinoma"))[0].value == "liver"
    assert demo.recommend("new", "ill", form(note="a child with asthma"))[0].value == "asthma"
    assert not any(
        each.value == "kidney" for each in demo.recommend("new", "ill", form(note="kidney"), "kidney")
    )


def test_a_list_of_values_is_offered_whole_and_alone(graph, load, form):
    load(["country", "note"], [("Mars", "x")] * 3 + [("de", "x")])
    graph.templates.bind("t", {"country": Binding(options=(Option("DE"), Option("NA"), Option("?")))})
    found = values(graph.recommend("t", "country", form(note="Mars"), limit=10))
    assert (found[0], sorted(found)) == ("DE", ["?", "DE", "NA"])
    assert graph.recommend("t", "country", typed="Mar") == []


def test_nothing_is_copied_into_a_field_with_constraints(graph, form):
    graph.templates.save(
        Template("t", (Field("title"), Field("dose", constraints=Constraints(datatype="decimal"))))
    )
    for n in range(10, 40):
        graph.records.save("t", form(title=f"{n} units", dose=str(n)), study=str(n))
    assert all(
        each.support for each in graph.recommend("t", "dose", form(title="unmeasured units"), limit=50)
    )


def test_a_suggestion_says_which_context_counted(samples, form):
    best = samples.recommend("samples", "cell_type", form(tissue="liver", age="999"))[0]
    assert best.reasons == (Reason("tissue", "liver", ReasonKind.SEEN_WITH),)
    assert (
        best.explanation == f'In {best.support} records of {best.studies} studies; seen with tissue "liver".'
    )


def test_scores_are_probabilities_on_data_unlike_that_of_the_defaults(graph, load, form):
    """Shipments: a port mostly decides the cargo, and now and then the cargo is a new one."""
    random, usual = (
        Random(1),
        dict(zip("ABCDEF", ["coal", "grain", "timber", "cars", "oil", "fruit"], strict=True)),
    )

    def shipment():
        port, draw = random.choice("ABCDEF"), random.random()
        other = random.choice(list(usual.values())) if draw < 0.9 else f"lot {random.randrange(10**6)}"
        sure = 0.8 if port < "D" else 0.3
        return f"port {port * 3}", random.choice(["spring", "autumn"]), usual[port] if draw < sure else other

    load(["port", "season", "cargo"], [shipment() for _ in range(800)])
    outcomes = []
    for port, season, cargo in (shipment() for _ in range(600)):
        found = graph.recommend("t", "cargo", form(port=port, season=season), limit=20)
        assert sum(each.score for each in found) <= 1
        outcomes.append((found[0].score, found[0].value == cargo, 1))
    assert np.mean(outcomes, axis=0)[1] > 0.55
    assert calibration_error(*np.array(outcomes).T) < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_the_records_correct_default_weights_that_are_too_sure(graph, load, form, seed):
    """The disease names the organ, yet three samples in ten are of blood."""
    random, organs = Random(seed), ["liver", "lung", "breast", "colon", "kidney", "brain"]
    rows = [
        (f"{organ} cancer", organ if random.random() < 0.7 else "blood", random.choice(["male", "female"]))
        for organ in random.choices(organs, k=600)
    ]
    load(["disease", "tissue", "sex"], rows)
    found = [graph.recommend("t", "tissue", form(disease=f"{organ} cancer")) for organ in organs]
    assert 0.15 < np.mean([each.score for some in found for each in some if each.value == "blood"]) < 0.45


def test_a_few_large_and_mixed_studies_are_enough_to_fit_on(graph, load, form):
    """In a survey, one of twelve answers foretells the last nineteen times in twenty."""
    random, questions = Random(0), [f"q{n}" for n in range(12)]
    answers = [random.choices(["Yes", "No"], k=12) for _ in range(3100)]
    rows = [
        (f"wave {n % 20}", *each, each[3] if random.random() < 0.9 else random.choice(["Yes", "No"]))
        for n, each in enumerate(answers[100:])
    ]
    load(["study", *questions, "last"], rows)
    forms = [(form(**dict(zip(questions, each, strict=True))), each[3]) for each in answers[:100]]
    assert sum(graph.recommend("t", "last", given)[0].value == right for given, right in forms) > 80


def test_one_large_study_is_read_beyond_a_few_records_of_each_value(graph, load, form):
    soils = {
        "".join(site): ["clay", "peat"][n % 2] for n, site in enumerate(product("bdgkmp", "aeiou", "lnrst"))
    }
    load(
        ["study", "site", "core", "soil"],
        [("s", site, core, soils[site]) for site in soils for core in "123"],
    )
    assert {
        site: graph.recommend("t", "soil", form(site=site), study="s")[0].value for site in soils
    } == soils


def test_records_without_a_study_are_not_counted_among_those_of_studies(graph, load, form):
    load(["study", "site", "soil"], [("s", "a", "clay"), ("s", "b", "clay"), ("", "c", "clay")])
    (found,) = graph.recommend("t", "soil")
    assert (found.support, found.studies) == (3, 1)
    assert found.explanation == "In 1 record without a study and 2 records of 1 study."


def test_field_names_play_no_part(graph, tmp_path, form):
    random = Random(0)
    rows = [(f"s{n // 4}", random.choice("abc") * 3, random.choice(["x ray", "y ray"])) for n in range(60)]
    scores = []
    for template, (first, second) in ("one", ("disease", "tissue")), ("two", ("alloy", "probe")):
        graph.templates.save(Template(template, (Field(first), Field(second))))
        for at, (study, a, b) in enumerate(rows[:25]):
            graph.records.save(template, form(**{first: a, second: b}), id=str(at), study=study)
        scores.append(
            [(each.value, each.score) for each in graph.recommend(template, second, form(**{first: "aaa"}))]
        )
    assert scores[0] == scores[1]
