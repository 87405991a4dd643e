import pytest

from kgrec import Binding, Field, FieldValue, KgrecError, Option, Relation, Scope, Template, export_records
from kgrec.model.errors import Conflict, InvalidInput, NotFound
from kgrec.model.records import Constraints
from kgrec.model.shipped import ONTOLOGIES

LIVER, KIDNEY, CORTEX = (
    f"http://purl.obolibrary.org/obo/UBERON_{n}" for n in ("0002107", "0002113", "0001225")
)


def save(graph, id="r", template="samples", **values):
    return graph.records.save(template, [FieldValue(*item) for item in values.items()], id).record


@pytest.mark.parametrize(
    "text", ["03-11", "0042", "1.50", "2019", " liver ", "n/a", '"} ; DROP ALL #\\u0022', "a\r\nb\0"]
)
def test_text_comes_back_as_typed(demo, text):
    assert save(demo, id=text, title=text).values == (FieldValue("title", text),)
    assert demo.records.get("samples", text).id == text


def test_a_bound_value_is_linked_only_inside_its_binding(demo):
    assert save(demo, tissue="LIVER").values[0].term == LIVER
    assert save(demo, disease="kidney").values[0].term is None
    assert "UBERON" not in (save(demo, disease="kidney problems").values[0].term or "")
    assert save(demo, tissue="not collected").values[0].term is None


def test_a_given_term_belongs_to_its_record_alone(demo):
    demo.records.save("samples", [FieldValue("tissue", "cortex", "UBERON:0001225")], "renal")
    assert save(demo, tissue="cortex").values[0].term != CORTEX
    assert demo.records.get("samples", "renal").values[0].term == CORTEX


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([FieldValue("tissue", term="DOID:684")], "'tissue' is bound, and not to DOID:684"),
        ([FieldValue("tissue", term="UBERON:9")], "no loaded ontology has the term"),
        ([FieldValue("tisue", "liver")], "Did you mean 'tissue'"),
        ([FieldValue("age", "1"), FieldValue("age", "2")], "'age' takes one value"),
        ([FieldValue("age", "\ud800")], "not valid Unicode"),
    ],
)
def test_a_bad_record_is_explained_and_changes_nothing(demo, values, cause):
    before = demo.revision, demo.records.get("samples", "S001")
    with pytest.raises((InvalidInput, NotFound), match=cause):
        demo.records.save("samples", values, "S001")
    assert (demo.revision, demo.records.get("samples", "S001")) == before


def test_a_list_of_values_is_enforced_and_may_hold_na(graph):
    codes = Binding(options=(Option("NA"), Option("DE")))
    graph.templates.save(Template("t", (Field("country_code", codes), Field("note"))))
    save(graph, template="t", country_code="NA", note="NA")
    assert [each.value for each in graph.recommend("t", "country_code", strategy="MAJORITY")] == ["NA"]
    assert graph.recommend("t", "note") == []
    with pytest.raises(InvalidInput, match="'country_code' has a list of values"):
        save(graph, template="t", country_code="FR")


def test_repeated_values_keep_their_order(graph):
    graph.templates.save(Template("t", (Field("f", multiple=True),)))
    record = graph.records.save("t", [FieldValue("f", text) for text in "zazb"]).record
    assert [value.value for value in record.values] == list("zazb")


def test_a_stale_save_is_refused(demo):
    read = demo.records.get("samples", "S001")
    newer = demo.records.save("samples", [], "S001", unchanged_since=read.revision)
    with pytest.raises(Conflict, match="was changed"):
        demo.records.save("samples", read.values, "S001", unchanged_since=read.revision)
    demo.records.delete("samples", "S001")
    with pytest.raises(Conflict, match="deleted"):
        demo.records.save("samples", read.values, "S001", unchanged_since=newer.revision)


def test_a_deleted_record_leaves_no_text_but_shared_values_stay(demo):
    def triples():
        return sorted(b"".join(demo.exports.chunks("nq", "samples")).splitlines())

    before = triples()
    save(demo, title="first secret", tissue="liver")
    save(demo, title="second secret", tissue="liver")
    assert demo.records.delete("samples", "r").record.values[0].value == "second secret"
    assert demo.records.delete("samples", "r").record is None
    assert triples() == before


def test_the_listing_filters_by_value_term_and_study(demo):
    def total(*where, **settings):
        return demo.records.page("samples", where, **settings).total

    kidney = FieldValue("tissue", term="UBERON:0002113")
    exactly = total(kidney, relations=[Relation.IS_A])
    assert total(kidney) > exactly == total(FieldValue("tissue", "Kidney")) > 0
    assert 0 < total(kidney, FieldValue("sex", "female")) < total(kidney)
    assert total(kidney, study="ST01") == 0 < total(study="ST01")


def test_python_callers_may_write_lists_lone_names_and_mappings(demo):
    for scope in (Scope(["uberon"]), Scope("UBERON"), Scope(under=["UBERON:0002107"])):
        assert demo.terms.search("liver", scope)[0].term.id == "UBERON:0002107"
    assert demo.terms.similarity("DOID:684", "DOID:684") == 1
    assert demo.records.save("samples", {"age": "5"}, id=7).record.id == "7"
    with pytest.raises(KgrecError, match="5 in 'age' is not"):
        demo.records.save("samples", {"age": 5})
    with pytest.raises(KgrecError, match="Did you mean 'FREQUENCY'"):
        demo.recommend("samples", "tissue", strategy="frequncy")


@pytest.mark.parametrize(
    ("text", "linked"),
    [
        ("UBERON:0002107", True),
        ("http://purl.obolibrary.org/obo/UBERON_0002107", True),
        ("Liver [UBERON:0002107]", True),
        ("liver(uberon_0002107)", True),
        ("lung [UBERON:0002107]", False),
        ("DOID:684", False),
    ],
)
def test_an_id_in_a_cell_is_linked_if_it_is_allowed_and_its_name_agrees(demo, text, linked):
    term = save(demo, tissue=text).values[0].term
    assert term == ("http://purl.obolibrary.org/obo/UBERON_0002107" if linked else None)


def test_a_later_list_pools_initials_and_lets_records_keep_what_they_had(graph, write):
    file = write("a.csv", "sex,age\nF,1\nfemale,2\nXX,3\n")
    graph.load_records(file, "t")
    [warning] = graph.templates.bind(
        "t", {"sex": Binding(options=[Option("female"), Option("male")])}
    ).warnings
    assert "not on its list: 1, such as 'XX'" in warning
    assert [(each.value, each.support) for each in graph.recommend("t", "sex", strategy="majority")] == [
        ("female", 2)
    ]
    assert graph.load_records(file, "t").unchanged == 3
    with pytest.raises(KgrecError, match="no option 'XX'"):
        graph.records.save("t", {"sex": "XX"})


@pytest.mark.parametrize("ontology_first", [True, False])
def test_a_binding_names_its_ontology_in_any_case_and_order(graph, ontology_first):
    steps = [
        lambda: graph.load_ontology(ONTOLOGIES / "demo" / "uberon.obo"),
        lambda: graph.templates.save(Template("t", (Field("tissue", Binding("UBERON")),))),
    ]
    for step in steps if ontology_first else reversed(steps):
        step()
    assert save(graph, template="t", tissue="liver").values[0].term == LIVER


def test_options_that_differ_only_in_case_keep_their_own_terms(graph):
    options = Option("mm", "UO:0000016"), Option("mM", "UO:0000063")
    graph.templates.save(Template("t", (Field("unit", Binding(options=options)),)))
    for text, term in options:
        assert save(graph, template="t", unit=text).values[0].term == graph.terms.iri(term)
    with pytest.raises(InvalidInput, match="'mm' or 'mM'"):
        save(graph, template="t", unit="MM")


@pytest.mark.parametrize(
    "limits",
    [{"pattern": "(?<=a)b"}, {"minimum": 5, "maximum": 1}, {"min_length": 3, "max_length": 2}],
)
def test_constraints_that_no_record_could_meet_are_refused(graph, limits):
    with pytest.raises(InvalidInput, match="'dose'"):
        graph.templates.save(Template("t", (Field("dose", constraints=Constraints(**limits)),)))
    assert graph.templates.all() == []


def test_a_datatype_that_is_not_checked_is_pointed_out(graph):
    def warnings(datatype):
        field = Field("dose", constraints=Constraints(datatype=datatype))
        return graph.templates.save(Template("t", (field,))).warnings

    [warning] = warnings("intger")
    assert "'intger'" in warning
    for datatype in warning.partition("are string, ")[2].rstrip(".").split(", "):
        assert warnings(datatype) == []
        with pytest.raises(InvalidInput, match="must be"):
            save(graph, template="t", dose="plenty")


@pytest.mark.parametrize("binding", [Binding("ex"), Binding(under="EX:3")])
def test_a_records_own_term_outlasts_a_merger_and_a_new_binding(graph, write, tmp_path, binding):
    def release(name, liver):
        terms = f"[Term]\nid: EX:2\nname: liver\n{liver}\n\n[Term]\nid: EX:3\nname: kidney\n"
        graph.load_ontology(write(name, f"format-version: 1.4\nontology: ex\n\n{terms}"), "ex")

    release("old.obo", "\n[Term]\nid: EX:1\nname: hepar")
    graph.templates.save(Template("t", (Field("organ", Binding("ex")), Field("age"))))
    graph.records.save("t", [FieldValue("organ", "a lobe", "EX:1")], "r")
    release("new.obo", "alt_id: EX:1")
    graph.templates.bind("t", {"organ": binding})

    export_records(graph, "t", tmp_path / "t.csv")
    assert graph.load_records(tmp_path / "t.csv", "t").unchanged == 1
    graph.records.save("t", [FieldValue("organ", "a lobe", "EX:2"), FieldValue("age", "5")], "r")
    [given] = graph.sparql("SELECT ?term { ?value kgrec:givenTerm ?term }").rows()
    assert given["term"].endswith("EX_1")
    if binding.under:
        with pytest.raises(InvalidInput, match="not to EX:2"):
            graph.records.save("t", [FieldValue("organ", "a lobe", "EX:1")], "another")
