"""What is derived from the records stays equal to them."""

import shutil
from collections import Counter
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgrec import Binding, Field, FieldValue, KnowledgeGraph, Strategy, Template
from kgrec.evaluate.recommend.contestants import Frequencies
from kgrec.recommend.auto import index, learning
from kgrec.recommend.auto.learning import Learned
from kgrec.recommend.auto.model import Model
from kgrec.recommend.auto.weights import defaults
from kgrec.recommend.form import Form
from kgrec.text.placeholders import filled_key

TEXTS = {
    "title": ["lung biopsy 1", "red liver", "asthma, left lung", "n/a"],
    "organ": ["lung", "Lung ", "liver", "left thing", "NA"],
    "tags": ["red", "Red", "round", "red round"],
}
FIELDS = Field("title"), Field("organ", Binding(ontologies=("uberon",))), Field("tags", multiple=True)
NAMES = (f"t{number}" for number in count())


def some(field, most):
    return st.lists(st.sampled_from([FieldValue(field, text) for text in TEXTS[field]]), max_size=most)


forms = st.tuples(some("title", 1), some("organ", 1), some("tags", 3)).map(
    lambda parts: [v for part in parts for v in part]
)
studies = st.sampled_from([None, "a", "b"])
writes = st.lists(
    st.tuples(st.sampled_from("123456"), studies, st.none() | forms | forms), min_size=3, max_size=10
)


def write_all(graph, changes, after_each=lambda name: None):
    """Returns a new template's name, and what it should hold."""
    graph.templates.save(Template(name := next(NAMES), FIELDS))
    held = {}
    for id, study, values in changes:
        if values is None:
            graph.records.delete(name, id)
            held.pop(id, None)
        else:
            graph.records.save(name, values, id=id, study=study)
            held[id] = values
        after_each(name)
    return name, held


@settings(max_examples=30)
@given(changes=writes, asked=forms, study=studies, typed=st.sampled_from([None, "l", "red"]))
def test_auto_after_any_writes_answers_as_if_it_were_built_anew(samples, changes, asked, study, typed):
    name, _ = write_all(samples, changes, lambda name: samples.review(name, asked, record="1"))
    table, linker = samples.tables.get(name).compacted(), samples.linker()
    rebuilt = Model(table, linker.terms, Learned(table.size, {}, defaults()))
    for field in table.template.fields:
        kept = samples.recommend(name, field.name, asked, typed, study, limit=30)
        fresh = rebuilt.suggest(field, Form.read(table, linker, asked, study), typed, 30)
        assert {each.value: each.explanation for each in kept} == {
            each.value: each.explanation for each in fresh
        }
        assert [each.score for each in kept] == pytest.approx([each.score for each in fresh], abs=1e-4)


@settings(max_examples=25)
@given(changes=writes, asked=forms)
def test_frequency_in_the_store_in_memory_and_by_the_formula_agree(samples, changes, asked):
    def items(values):
        return {(each.field, key) for each in values if (key := filled_key(each.value))}

    name, held = write_all(samples, changes)
    table, context = samples.tables.get(name), [each for each in asked if each.field != "organ"]
    matching = [items(values) for values in held.values() if items(context) <= items(values)]
    counts = Counter(key for record in matching for field, key in record if field == "organ")
    found = samples.recommend(name, "organ", context, strategy=Strategy.FREQUENCY)
    assert {filled_key(each.value): each.score for each in found} == {
        key: n / len(matching) for key, n in counts.items()
    }
    in_memory = Frequencies(table).counts("organ", list(items(context)))
    assert (in_memory.matching, list(in_memory.by_pool.values())) == (
        len(matching),
        [each.support for each in found],
    )


def test_a_restart_and_a_saved_record_learn_nothing_anew(demo_store, form, monkeypatch):
    question = "samples", "tissue", form(disease="asthma")
    with KnowledgeGraph(demo_store) as graph:
        graph.records.save("samples", form(disease="asthma", tissue="nose"), study="new")
        before = graph.recommend(*question)
    with monkeypatch.context() as patch, KnowledgeGraph(demo_store) as graph:
        patch.delattr(Learned, "of")
        assert graph.recommend(*question) == before
    shutil.rmtree(demo_store / "cache")
    with KnowledgeGraph(demo_store) as graph:
        supports = {each.value: each.support for each in graph.recommend(*question, limit=100)}
        assert [supports[each.value] for each in before] == [each.support for each in before]


def test_the_weights_are_fitted_as_records_are_saved_without_any_command(graph, form):
    graph.templates.save(Template("t", (Field("kind"),)))
    scores = []
    for number in range(45):
        graph.records.save("t", form(kind="abc"[number % 3] * 4), study=str(number))
        scores.append(sum(each.score for each in graph.recommend("t", "kind")))
    model, _ = graph.recommender._views.model("t", [])
    assert not np.array_equal(model.weights.choice.outer, defaults().choice.outer)
    assert scores[-1] > 0.85


def test_every_record_counts_though_only_a_sample_is_read(graph, load, form, monkeypatch):
    monkeypatch.setattr(index, "_DESCRIBED_CELLS", 30)
    monkeypatch.setattr(learning, "_QUESTIONS", 20)
    load(["study", "kind", "note"], [(n % 20, f"kind {'ab'[n % 2]}", f"note {n % 7}") for n in range(120)])
    assert [each.support for each in graph.recommend("t", "kind", form(note="note 3"))] == [60, 60]
    for id in list(graph.tables.get("t").rows)[:25]:
        graph.records.delete("t", id)
    assert sum(each.support for each in graph.recommend("t", "kind", form(note="note 3"), study="4")) == 95


def test_a_decision_and_a_removed_template_show_at_once(demo, form):
    demo.records.save("samples", form(tissue="the big gland"))
    before = demo.recommend("samples", "tissue", typed="liver")[0].support
    demo.curate("the big gland", "UBERON:0002107", "ACCEPT")
    assert demo.recommend("samples", "tissue", typed="liver")[0].support == before + 1
    demo.templates.remove("samples")
    demo.templates.save(Template("samples", (Field("tissue"),)))
    assert demo.recommend("samples", "tissue") == []
