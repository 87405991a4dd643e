import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgrec import KnowledgeGraph
from kgrec.model import progress
from kgrec.model.annotations import Workflow
from kgrec.model.curation import Predicate, Verdict
from kgrec.model.errors import InvalidInput, NotFound
from kgrec.model.records import Binding, FieldValue, Option

ACCEPT, REJECT = Verdict
TISSUE = ("samples", "tissue")


def annotated(graph, text):
    return [match.term.id for match in graph.annotate([text], workflow=Workflow.LEXICAL)[0].terms]


def test_accepting_links_every_spelling_and_changes_the_next_recommendation(lab, links):
    def offered():
        return {each.value: each.support for each in lab.recommend(*TISSUE)}

    assert (offered()["BM"], offered().get("bone marrow", 0)) == (3, 0)
    change = lab.curate("BM", "EX:2", ACCEPT)
    assert change.revision == lab.revision
    assert links(lab)["BM"] == links(lab)["bm "] == "EX:2"
    assert (offered().get("BM"), offered()["bone marrow"]) == (None, 3)
    assert lab.records.save("samples", [FieldValue("tissue", "Bm")]).record.values[0].term.endswith("EX_2")


def test_a_general_decision_links_only_inside_a_binding(lab, links):
    lab.curate("BM", "EX:2", ACCEPT)
    assert links(lab, "visits", "measure") == links(lab, "samples", "note") == {}


def test_one_text_holds_separately_in_two_templates(lab, links):
    lab.curate("BM", "EX:2", ACCEPT, *TISSUE)
    lab.curate("BM", "EX:6", ACCEPT, "visits", "measure")
    assert (links(lab)["BM"], links(lab, "visits", "measure")["BM"]) == ("EX:2", "EX:6")
    assert annotated(lab, "BM") == []


def test_a_fields_decision_wins_over_a_later_general_one(lab, links):
    own = lab.curate("BM", "EX:2", ACCEPT, *TISSUE).curation
    lab.curate("BM", "EX:4", ACCEPT)
    lab.curate("BM", "EX:2", REJECT)
    assert links(lab)["BM"] == "EX:2"
    lab.curation.withdraw(own.id)
    assert links(lab)["BM"] == "EX:4"


def test_a_text_keeps_several_terms_and_a_value_takes_the_latest(lab, links):
    for term in ("EX:2", "EX:4", "EX:2"):
        lab.curate("BM", term, ACCEPT)
        assert links(lab)["BM"] == term
    assert sorted(annotated(lab, "BM")) == ["EX:2", "EX:4"]


def test_a_correction_in_a_field_replaces_the_earlier_term(lab):
    lab.curate("BM", "EX:4", ACCEPT, *TISSUE)
    corrected = lab.curate("BM", "EX:2", ACCEPT, *TISSUE).curation
    assert lab.curation.find("bm") == [corrected]


def test_a_rejected_pair_stays_unlinked_until_the_decision_is_withdrawn(lab, links, write):
    decision = lab.curate("Liver", "EX:3", REJECT).curation
    lab.load_records(write("more.csv", "tissue\nLIVER\n"), "samples")
    assert links(lab) == {"blood": "EX:4"}
    assert annotated(lab, "liver") == []
    assert lab.curation.withdraw(decision.id).curation == decision
    assert links(lab) == {"blood": "EX:4", "liver": "EX:3", "LIVER": "EX:3"}
    with pytest.raises(NotFound, match="no decision"):
        lab.curation.withdraw(decision.id)


def test_no_term_unlinks_and_gives_way_to_a_term(lab, links):
    lab.curate("liver", None, ACCEPT)
    assert "liver" not in links(lab)
    lab.curate("liver", "EX:4", ACCEPT)
    assert links(lab)["liver"] == "EX:4"
    assert len(lab.curation.find("liver")) == 1


def test_a_records_own_term_outranks_a_decision(lab):
    lab.records.save("samples", [FieldValue("tissue", "BM", "EX:4")], id="own")
    lab.curate("BM", "EX:2", ACCEPT, *TISSUE)
    assert lab.records.get("samples", "own").values[0].term.endswith("EX_4")


def test_only_the_fields_own_decision_overrides_an_option_or_a_placeholder(lab, links):
    lab.templates.bind("samples", {"tissue": Binding(under=("EX:1",), options=(Option("BM", "EX:2"),))})
    for text in ("BM", "NA"):
        before = links(lab).get(text)
        lab.curate(text, "EX:3", ACCEPT)
        assert links(lab).get(text) == before
        lab.curate(text, "EX:3", ACCEPT, *TISSUE)
        assert links(lab)[text] == "EX:3"


def test_a_value_is_not_counted_under_a_narrower_term(lab, links):
    lab.curate("BM", "EX:2", ACCEPT, predicate=Predicate.NARROW)
    assert "BM" not in links(lab)


def test_saying_it_again_writes_nothing(lab):
    for verdict in Verdict:
        first = lab.curate("BM", "EX:2", verdict)
        assert lab.curate(" bm", "ex:2", verdict) == first


def test_decisions_follow_a_merger(lab, links, ontology):
    lab.curate("BM", "EX:2", ACCEPT)
    lab.curate("liver", "EX:3", REJECT)
    text = ontology.read_text()
    ontology.write_text(
        text.replace("id: EX:2", "id: EX:8\nalt_id: EX:2").replace("id: EX:3", "id: EX:9\nalt_id: EX:3")
    )
    lab.load_ontology(ontology)
    assert (links(lab)["BM"], links(lab).get("liver")) == ("EX:8", None)
    assert [decision.text for decision in lab.curation.find(term="EX:8")] == ["BM"]
    lab.curate("BM", "EX:8", REJECT)
    assert [decision.verdict for decision in lab.curation.find("BM")] == [REJECT]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((" ", "EX:2", ACCEPT), "text is empty"),
        (("a\ud800", "EX:2", ACCEPT), "Unicode"),
        (("BM", None, REJECT), "which term to reject"),
        (("BM", "", ACCEPT), "not a term ID"),
        (("BM", "EX:99", ACCEPT), "No loaded ontology has the term 'EX:99'"),
        (("BM", "EX:7", ACCEPT), "obsolete"),
        (("BM", "EX:6", ACCEPT, *TISSUE), "bound, and not to EX:6"),
        (("BM", "EX:2", ACCEPT, "samples"), "template and one of its fields"),
        (("BM", "EX:2", ACCEPT, "sample", "tissue"), "Did you mean 'samples'"),
        (("BM", "EX:2", ACCEPT, "samples", "tisue"), "Did you mean 'tissue'"),
        (("BM", "EX:2", ACCEPT, "samples", "note"), "not bound"),
    ],
)
def test_a_decision_that_could_not_hold_is_refused(shared_lab, arguments, cause):
    with pytest.raises((InvalidInput, NotFound), match=cause):
        shared_lab.curate(*arguments)
    assert shared_lab.curation.find() == []


def test_the_review_list_has_the_most_used_first_and_shrinks_as_a_curator_works(lab):
    def waiting():
        return [(value.text, value.uses) for value in lab.curation.unlinked(*TISSUE)]

    def candidates():
        return [match.term.id for match in lab.curation.candidates(lab.curation.unlinked(*TISSUE)[1])]

    assert waiting() == [("BM", 3), ("liver or blood", 2), ("pool 7", 1)]
    assert sorted(candidates()) == ["EX:3", "EX:4"]
    lab.curate("liver or blood", "EX:3", REJECT, *TISSUE)
    assert candidates() == ["EX:4"]
    lab.curate("BM", "EX:2", ACCEPT)
    lab.curate("pool 7", None, ACCEPT, *TISSUE)
    assert waiting() == [("liver or blood", 2)]


def test_a_decision_made_during_a_load_reaches_the_new_template(lab, links, write):
    storing, proceed = threading.Event(), threading.Event()

    def pause(description, total):
        if description == "Storing records":
            storing.set()
            proceed.wait()
        return nullcontext(lambda amount: None)

    def load():
        with progress.shown_by(pause):
            lab.load_records(
                write("new.csv", "tissue\nBM\n"), "new", bind={"tissue": Binding(ontologies=("ex",))}
            )

    with ThreadPoolExecutor() as pool:
        loading = pool.submit(load)
        try:
            assert storing.wait(60)
            general = pool.submit(lab.curate, "BM", "EX:2", ACCEPT)
            lab.curate("pool 7", "EX:4", ACCEPT, *TISSUE)  # Other templates don't wait for either.
        finally:
            proceed.set()
        loading.result(), general.result()
    assert links(lab, "new") == {"BM": "EX:2"}


STEPS = st.tuples(
    st.sampled_from(["BM", "liver", "pool 7", "NA", 'a "b"\n\\']),
    st.sampled_from(["EX:2", "EX:3", "EX:4", None]),
    st.sampled_from([ACCEPT, REJECT, "withdraw", "save"]),
    st.sampled_from([(), TISSUE]),
)


def test_links_and_decisions_equal_those_of_a_fresh_start(links, lab_store):
    @settings(max_examples=20)
    @given(st.lists(STEPS, max_size=6))
    def work(steps):
        for text, term, step, place in steps:
            if step == "save":
                lab.records.save("samples", [FieldValue("tissue", text.upper())], id=str(term))
            elif step == "withdraw":
                for decision in lab.curation.find(text)[:1]:
                    lab.curation.withdraw(decision.id)
            else:
                lab.curate(text, term, step if term else ACCEPT, *place, curator="Zoë")
        assert lab.templates.relinking(lab.linker()).operations == []

    with KnowledgeGraph(lab_store) as lab:
        work()
        lab.curate("pool 7", "EX:4", ACCEPT, *TISSUE)
        expected = lab.curation.find(), links(lab)
    for _ in ("from the cache", "from the triples"):
        with KnowledgeGraph(lab_store) as reopened:
            assert (reopened.curation.find(), links(reopened)) == expected
        shutil.rmtree(lab_store / "cache")


def test_a_listed_text_awaits_no_curator(lab, write):
    bind = {
        "kit": Binding(options=(Option("A"),)),
        "tissue": Binding(under=("EX:1",), options=(Option("other"),)),
    }
    lab.load_records(write("t.csv", "kit,tissue\nA,Other\nA,odd bit\n"), "t", bind=bind)
    assert [value.text for value in lab.curation.unlinked("t")] == ["odd bit"]
