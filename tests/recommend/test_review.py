import msgspec
import pytest

from kgrec import KgrecError


def by_field(reviews):
    return {each.field: each for each in reviews}


def test_each_field_gets_an_entry_and_each_empty_one_suggestions(samples, form):
    given = form(disease="hepatocellular carcinoma")
    reviews = samples.review("samples", given)
    assert [each.field for each in reviews] == [
        field.name for field in samples.templates.get("samples").fields
    ]
    tissue = by_field(reviews)["tissue"]
    assert list(tissue.suggestions) == samples.recommend("samples", "tissue", given)
    assert (tissue.unlikely, tissue.surprise) == (False, None)


def test_an_unlikely_value_is_flagged_with_a_reason_and_a_better_one(samples, form):
    context = {"disease": "hepatocellular carcinoma", "cell_type": "hepatocyte"}
    right, wrong = (
        by_field(samples.review("samples", form(tissue=each, **context)))["tissue"]
        for each in ("liver", "brain")
    )
    assert not right.unlikely and right.reason is None
    assert (wrong.unlikely, wrong.value, wrong.suggestions[0].value) == (True, "brain", "liver")
    assert wrong.surprise > right.surprise
    assert "hepatocellular carcinoma" in wrong.reason and '"liver" is more likely' in wrong.reason


@pytest.mark.parametrize("tissue", ["a wholly new thing", "liver lobule"])
def test_a_value_that_is_merely_new_is_not_unlikely(samples, form, tissue):
    review = by_field(samples.review("samples", form(tissue=tissue, disease="asthma")))["tissue"]
    assert not review.unlikely and review.surprise <= 1


def test_a_value_alone_is_not_unlikely(samples, form):
    assert not any(each.unlikely for each in samples.review("samples", form(tissue="brain")))


def test_a_more_specific_term_is_offered_where_the_record_supports_one(samples, form):
    named = by_field(
        samples.review("samples", form(disease="lung cancer", title="Lung adenocarcinoma, donor 4"))
    )
    assert named["disease"].more_specific.value == "lung adenocarcinoma"
    assert not named["disease"].unlikely
    assert (
        by_field(samples.review("samples", form(disease="lung cancer", sex="male")))["disease"].more_specific
        is None
    )


def test_few_of_the_stored_values_are_flagged_when_their_own_record_is_left_out(samples):
    records = samples.records.page("samples", first=400).records[::4]
    reviews = [
        review
        for record in records
        for review in samples.review(
            "samples", record.values, record.study, 0, ["tissue", "disease"], record.id
        )
        if review.surprise is not None
    ]
    assert len(reviews) > 100
    assert sum(each.unlikely for each in reviews) <= 0.02 * len(reviews)


def test_a_stored_record_does_not_vouch_for_itself(demo, form):
    values = form(tissue="brain", disease="hepatocellular carcinoma", cell_type="hepatocyte")
    unsaved = demo.review("samples", values, record="odd")
    demo.records.save("samples", values, id="odd")
    counted = demo.review("samples", values)
    left_out = demo.review("samples", values, record="odd")
    assert [each.surprise for each in left_out] == pytest.approx(
        [each.surprise for each in unsaved], abs=1e-3
    )
    assert by_field(left_out)["tissue"].unlikely and not by_field(counted)["tissue"].unlikely
    assert by_field(demo.review("samples", values))["tissue"].surprise == pytest.approx(
        by_field(counted)["tissue"].surprise
    )


def test_only_the_fields_that_are_asked_for_are_reviewed(samples, form):
    whole = by_field(samples.review("samples", form(tissue="liver")))
    assert samples.review("samples", form(tissue="liver"), fields=["sex", "tissue"]) == [
        whole["sex"],
        whole["tissue"],
    ]
    with pytest.raises(KgrecError, match="tissue"):
        samples.review("samples", [], fields=["tisue"])


def test_a_value_that_slipped_into_the_next_column_is_flagged(samples, form):
    review = by_field(samples.review("samples", form(tissue="female", sex="undisclosed")))
    assert review["tissue"].unlikely and "as their sex" in review["tissue"].reason
    assert not review["sex"].unlikely


def test_leaving_records_out_leaves_no_trace(samples):
    def state():
        return msgspec.to_builtins(
            model.choices(model.template.field("tissue")).index, enc_hook=lambda a: a.tolist()
        )

    model, _ = samples.recommender._views.model("samples", ["tissue"])
    before = state()
    for record in samples.records.page("samples", first=300).records[::9]:
        samples.review("samples", record.values, record.study, fields=["tissue"], record=record.id)
    assert state() == before
