"""What every strategy promises, and then what is each one's own."""

import pytest

from kgrec import Binding, Field, FieldValue, KgrecError, Option, Strategy, Template

every_strategy = pytest.mark.parametrize("strategy", Strategy)
LIVER, LUNG = "UBERON:0002107", "UBERON:0002048"


def values(found):
    return [each.value for each in found]


@every_strategy
def test_answers_are_distinct_ordered_limited_and_explained(samples, form, strategy):
    for field in ("tissue", "disease", "treatment", "age"):
        found = samples.recommend("samples", field, form(sex="male"), strategy=strategy, limit=8)
        scores = [round(each.score, 5) for each in found]
        assert len(set(values(found))) == len(found) <= 8
        assert scores == sorted(scores, reverse=True)
        assert all(0 < each.score <= 1 and each.explanation for each in found)
        shorter = samples.recommend("samples", field, form(sex="male"), strategy=strategy, limit=2)
        assert shorter == found[:2]
    assert samples.recommend("samples", "tissue", strategy=strategy, limit=0) == []


@every_strategy
def test_a_text_its_synonym_and_its_term_are_the_same_context(samples, strategy):
    spellings = [FieldValue("tissue", "lung"), FieldValue("tissue", " LUNG"), FieldValue("tissue", term=LUNG)]
    first, *others = (
        samples.recommend("samples", "disease", [each], strategy=strategy) for each in spellings
    )
    assert first and others == [first, first]


@every_strategy
def test_order_placeholders_and_the_fields_own_value_change_nothing(samples, form, strategy):
    context = form(disease="hepatocellular carcinoma", sex="male")
    noisy = [*form(age="n/a", treatment=" ", tissue="brain"), *reversed(context)]
    plain, other = (
        samples.recommend("samples", "tissue", each, strategy=strategy) for each in (context, noisy)
    )
    assert plain == other
    assert (plain[0].value, plain[0].term.id) == ("liver", LIVER)


@every_strategy
def test_spellings_pool_and_placeholders_are_never_offered(graph, load, strategy):
    texts = ["Liver", "liver ", "LIVER", "liver", "HER2+", "HER2-", "NA", "n/a", "not collected", "NA", "NA"]
    load(["kind", "note"], [(text, "x") for text in texts])
    found = graph.recommend("t", "kind", strategy=strategy, limit=20)
    assert {each.value: each.support for each in found} == {"liver": 4, "HER2+": 1, "HER2-": 1}


@every_strategy
def test_typing_narrows_by_any_word(samples, strategy):
    found = samples.recommend("samples", "disease", typed="carc", strategy=strategy)
    assert "hepatocellular carcinoma" in values(found)
    assert "asthma" not in values(found)
    assert samples.recommend("samples", "treatment", typed="qqqq", strategy=strategy) == []


@every_strategy
def test_a_saved_record_counts_in_the_next_request_and_a_deleted_one_does_not(
    graph, table_one, form, strategy
):
    def supports():
        found = graph.recommend("t", "tissue", form(disease="liver cirrhosis"), strategy=strategy)
        return {each.value: each.support for each in found}

    before = supports()
    graph.records.save("t", form(disease="liver cirrhosis", tissue="spleen"), id="new")
    assert supports()["spleen"] == 1
    graph.records.delete("t", "new")
    assert supports() == before


@every_strategy
def test_a_field_with_several_values_is_not_offered_those_it_has(graph, load, form, strategy):
    load(["tags", "kind"], [("red;round", "a"), ("red;round", "a"), ("red;flat", "a")], split={"tags": ";"})
    found = graph.recommend("t", "tags", form(tags="red", kind="a"), strategy=strategy)
    assert values(found) == ["round", "flat"]


@every_strategy
def test_a_field_that_is_empty_or_turned_off_gets_nothing(graph, form, strategy):
    graph.templates.save(Template("t", (Field("secret", recommended=False), Field("empty"))))
    graph.records.save("t", form(secret="code"))
    for field in ("secret", "empty"):
        assert graph.recommend("t", field, strategy=strategy) == []
        assert graph.recommend("t", field, typed="c", strategy=strategy) == []


@every_strategy
def test_a_value_outside_the_binding_is_never_offered_as_a_term(demo, strategy):
    demo.templates.bind("samples", {"tissue": Binding(under=(LIVER,))})
    found = demo.recommend("samples", "tissue", strategy=strategy, limit=100)
    inside = {LIVER, *(term.id for term in demo.terms.descendants(LIVER, ("IS_A", "PART_OF")))}
    assert LIVER in (terms := {each.term.id for each in found if each.term})
    assert terms <= inside


@every_strategy
def test_a_list_of_values_keeps_out_what_was_stored_before_it(graph, load, strategy):
    load(["colour", "note"], [("teal", "x")] * 3 + [("RED", "x")])
    graph.templates.bind("t", {"colour": Binding(options=(Option("red"),))})
    assert values(graph.recommend("t", "colour", strategy=strategy)) == ["red"]


@every_strategy
def test_bad_requests_are_refused_by_name(samples, form, strategy):
    for arguments, message in (
        (("sample", "tissue"), "samples"),
        (("samples", "tisue"), "tissue"),
        (("samples", "tissue", form(desease="asthma")), "disease"),
        (("samples", "tissue", (), "x" * 100_000), "typed characters"),
    ):
        with pytest.raises(KgrecError, match=message):
            samples.recommend(*arguments, strategy=strategy)
    with pytest.raises(KgrecError, match="negative"):
        samples.recommend("samples", "tissue", strategy=strategy, limit=-1)


@every_strategy
def test_odd_text_stays_text(graph, load, form, strategy):
    odd = ['a" } UNION { ?s ?p ?o } #', "back\\slash\nline", "肝臓 🧪", "{field} %s", "long word " * 400]
    load(["key", "answer"], [(text, f"answer {'vwxyz'[at]}") for at, text in enumerate(odd)])
    for at, text in enumerate(odd):
        found = graph.recommend("t", "answer", form(key=text), strategy=strategy)
        assert found[0].value == f"answer {'vwxyz'[at]}" or strategy is Strategy.MAJORITY
        assert text.strip() in values(graph.recommend("t", "key", typed=text[:9], strategy=strategy))


def test_frequency_gives_the_papers_table_one(graph, table_one, form):
    def scores(context, **more):
        found = graph.recommend("t", "tissue", context, strategy=Strategy.FREQUENCY, **more)
        return {each.value: round(each.score, 2) for each in found}

    assert scores(form(disease="liver cirrhosis")) == {"liver": 0.67, "blood": 0.33}
    assert scores(form(disease="liver cirrhosis"), typed="bl") == {"blood": 0.33}
    assert scores([]) == {"liver": 0.5, "blood": 0.25, "Breast": 0.25}
    assert scores(form(disease="asthma")) == {}


def test_frequency_counts_matching_records_that_leave_the_field_empty(graph, table_one, form):
    graph.records.save("t", form(disease="breast cancer"))
    (found,) = graph.recommend("t", "tissue", form(disease="breast cancer"), strategy=Strategy.FREQUENCY)
    assert (found.score, found.explanation) == (0.5, "In 1 of 2 matching records.")


def test_majority_ignores_the_context(graph, table_one, form):
    found = graph.recommend("t", "tissue", form(disease="breast cancer"), strategy=Strategy.MAJORITY)
    assert values(found) == ["liver", "blood", "Breast"]


def test_linked_values_pool_under_their_term_and_show_its_label(demo, form):
    def first():
        return demo.recommend("samples", "disease", typed="hepatoc", strategy=Strategy.FREQUENCY)[0]

    before = first()
    demo.records.save("samples", form(disease="Hepatoma"))
    assert (first().value, first().support) == ("hepatocellular carcinoma", before.support + 1)


def test_rules_score_confidence_times_jaccard_and_show_their_rule(graph, load, form):
    rows = [("cirrhosis", "male", "liver")] * 3 + [("cirrhosis", "female", "blood"), ("flu", "male", "lung")]
    load(["disease", "sex", "tissue"], rows)
    found = graph.recommend("t", "tissue", form(disease="cirrhosis", sex="other"), strategy=Strategy.RULES)
    assert [(each.value, round(each.score, 3)) for each in found] == [("liver", 0.375), ("blood", 0.333)]
    rule = found[0].rule
    assert (rule.premise, rule.conclusion) == (
        tuple(form(disease="cirrhosis")),
        FieldValue("tissue", "liver"),
    )
    assert (rule.confidence, rule.support, rule.lift) == (0.75, 3, 1.25)
    assert found[0].explanation == 'In 3 of 4 records with disease "cirrhosis".'


def test_the_strongest_rules_come_first_without_longer_ones_that_add_nothing(graph, load, form):
    rows = [("cirrhosis", "male", "liver")] * 20 + [("flu", "male", "lung")] * 5 + [("flu", "female", "nose")]
    load(["disease", "sex", "tissue"], rows)
    rules = graph.rules("t", "tissue")
    assert [rule.premise for rule in rules if rule.conclusion.value == "liver"] == [
        tuple(form(disease="cirrhosis")),
        tuple(form(sex="male")),
    ]
    assert rules[0].support == 20
    assert {rule.conclusion.field for rule in graph.rules("t")} == {"disease", "sex", "tissue"}


@pytest.mark.parametrize("strategy", Strategy)
def test_a_typed_hyphen_is_a_minus_sign_where_it_completes_a_value(graph, load, strategy):
    load(["donor", "group"], enumerate(["A+", "A+", "A+", "A-", "AB+", "non-secretor"]))
    for typed, right in ("A-", "A-"), ("non-", "non-secretor"):
        assert [each.value for each in graph.recommend("t", "group", typed=typed, strategy=strategy)] == [
            right
        ]


@pytest.mark.parametrize("strategy", [Strategy.AUTO, Strategy.FREQUENCY, Strategy.RULES])
def test_options_that_differ_only_in_case_are_different_values(graph, write, strategy):
    rows = "length,mm\n" * 20 + "concentration,mM\n" * 20
    bind = {"unit": Binding(options=(Option("mm"), Option("mM"), Option("kg")))}
    graph.load_records(write("units.csv", f"quantity,unit\n{rows}"), "t", bind=bind)

    def best(field, context, **more):
        return graph.recommend("t", field, [FieldValue(*context)], strategy=strategy, **more)[0].value

    for quantity, unit in [("length", "mm"), ("concentration", "mM")]:
        assert (
            best("unit", ("quantity", quantity)) == best("unit", ("quantity", quantity), typed="mm") == unit
        )
        assert best("quantity", ("unit", unit)) == quantity
