from math import log

import pytest

from kgrec import KnowledgeGraph, Relation, Scope
from kgrec.model.errors import InvalidFile, InvalidInput, NotFound
from kgrec.model.terms import IS_A_OR_PART_OF

SKOS = "@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix ex: <http://example.org/ex/> ."


def ids(terms):
    return [term.id for term in terms]


def test_labels_come_by_language_and_each_is_searchable(graph, write):
    graph.load_ontology(
        write("ex.ttl", SKOS + 'ex:k a skos:Concept ; skos:prefLabel "Niere"@de, "kidney"@en, "rein"@fr .')
    )
    terms = graph.terms
    assert [terms.label("ex:k", language) for language in (None, "de", "de-CH", "fi")] == [
        "kidney",
        "Niere",
        "Niere",
        "kidney",
    ]
    assert {terms.search(name)[0].term.id for name in ("Niere", "kidney", "rein")} == {"ex:k"}


def test_skos_gives_synonyms_and_a_hierarchy_either_way_round(graph, write):
    concepts = """ex:a a skos:Concept ; skos:prefLabel "a" ; skos:narrower ex:b .
        ex:b a skos:Concept ; skos:prefLabel "b" ; skos:altLabel "bee" ; skos:definition "The second." .
        ex:c a skos:Concept ; skos:prefLabel "c" ; skos:broader ex:b ."""
    graph.load_ontology(write("ex.ttl", SKOS + concepts))
    assert ids(graph.terms.ancestors("ex:c")) == ["ex:b", "ex:a"]
    assert graph.terms.search("bee")[0].term.definition == "The second."


@pytest.mark.parametrize(
    "id", ["ncbitaxon:10090", "NCBITaxon_10090", "http://purl.obolibrary.org/obo/NCBITaxon_10090"]
)
def test_an_id_is_read_however_it_is_written(graph, load, id):
    load("NCBITaxon:10090; name: Mus musculus")
    assert graph.terms.get(id).id == "NCBITaxon:10090"


def test_text_that_is_no_id_is_explained(graph):
    with pytest.raises(InvalidInput, match="not a term ID"):
        graph.terms.get("mus musculus> <")


def test_a_cycle_is_named_and_walked_once(graph, load):
    loaded = load("EX:A; name: a; is_a: EX:B", "EX:B; name: b; is_a: EX:C", "EX:C; name: c; is_a: EX:A")
    assert ids(graph.terms.ancestors("EX:A")) == ["EX:B", "EX:C"]
    assert "EX:A is_a EX:B" in loaded.warnings[0]
    assert graph.terms.similarity(["EX:A"], ["EX:A", "EX:A"]) == 1


def test_part_of_is_followed_on_request(graph, load):
    load(
        "EX:1; name: organ",
        "EX:2; name: kidney; is_a: EX:1",
        "EX:3; name: cortex; relationship: part_of EX:2",
    )
    assert ids(graph.terms.descendants("EX:1")) == ["EX:2"]
    assert ids(graph.terms.descendants("EX:1", IS_A_OR_PART_OF)) == ["EX:2", "EX:3"]
    assert ids(graph.terms.parents("EX:3", [Relation.PART_OF])) == ["EX:2"]


def test_a_parent_that_is_not_loaded_is_a_stub_until_it_is(graph, load):
    load(
        'EX:1; name: ear; is_a: UP:9; synonym: "lug" EXACT undeclared []',
        header="import: http://127.0.0.1:9/up.obo",
    )
    assert [(term.id, term.label) for term in graph.terms.parents("EX:1")] == [("UP:9", None)]
    assert graph.terms.search("UP:9") == []
    assert graph.terms.search("lug")[0].term.id == "EX:1"
    load("UP:9; name: organ; is_a: UP:1", "UP:1; name: thing", name="up")
    assert [term.label for term in graph.terms.ancestors("EX:1")] == ["organ", "thing"]


@pytest.mark.parametrize("owner_first", [True, False])
def test_the_owners_label_and_status_win(graph, load, owner_first):
    loads = [
        lambda: load("ZZ:1; name: obsolete lug; is_obsolete: true", "ZZ:2; name: ear", name="zz"),
        lambda: load("AA:1; name: own", "ZZ:1; name: lug", "ZZ:2; name: old ear", name="aa"),
    ]
    for each in loads if owner_first else reversed(loads):
        each()
    assert graph.terms.get("ZZ:1").obsolete
    assert graph.terms.search("lug") == []
    assert [match.term.label for match in graph.terms.search("ear")] == ["ear"]
    assert graph.terms.search("ear", Scope(("aa",))) == []
    assert [(ontology.name, ontology.term_count) for ontology in graph.ontologies.all()] == [
        ("aa", 1),
        ("zz", 2),
    ]


def test_an_obsolete_term_resolves_and_its_names_lead_to_its_replacement(graph, load):
    load(
        'EX:1; name: obsolete MI; synonym: "heart attack" EXACT []; is_obsolete: true; replaced_by: EX:2',
        "EX:2; name: myocardial infarction",
    )
    assert graph.terms.get("EX:1").obsolete
    assert ids(graph.terms.replaced_by("EX:1")) == ["EX:2"]
    assert [match.term.id for match in graph.terms.search("heart attack")] == ["EX:2"]


def test_lin_similarity_follows_its_formula(graph, load):
    load(
        "EX:0; name: root",
        "EX:1; name: a; is_a: EX:0",
        "EX:2; name: b; is_a: EX:1",
        "EX:3; name: c; is_a: EX:1",
    )
    similarity, siblings = graph.terms.similarity, log(4 / 3) / log(4)
    assert similarity(["EX:2"], ["EX:3"]) == pytest.approx(siblings)
    assert similarity(["EX:2"], ["EX:2", "EX:3"]) == pytest.approx((1 + (1 + siblings) / 2) / 2)
    assert (similarity(["EX:0"], ["EX:2"]), similarity([], ["EX:2"]), similarity([], [])) == (0, 0, 1)


def test_loading_under_a_name_again_replaces_the_ontology(graph, load):
    load("EX:1; name: ear; relationship: part_of EX:2", "EX:2; name: head")
    revision = graph.revision
    assert not load("EX:1; name: ear; relationship: part_of EX:2", "EX:2; name: head").changed
    assert graph.revision == revision
    load("EX:3; name: eye")
    assert graph.terms.get("EX:1") is None
    assert not graph.sparql("ASK { obo:EX_1 ?p ?o }").boolean()


@pytest.mark.parametrize("content", ["<urn:a> <urn:b> <urn:c> .", "<urn:a> <urn:b> oops"])
def test_a_failed_load_leaves_the_old_one_whole(graph, load, write, content):
    revision = load("EX:1; name: ear").revision
    with pytest.raises(InvalidFile, match=r"bad\.ttl"):
        graph.load_ontology(write("bad.ttl", content), "ex")
    assert (graph.revision, graph.terms.get("EX:1").label) == (revision, "ear")
    assert graph.sparql('ASK { obo:EX_1 rdfs:label "ear" }').boolean()


def test_a_removed_ontology_leaves_nothing(graph, load):
    load("EX:1; name: ear; relationship: part_of EX:2")
    with pytest.raises(NotFound, match="Did you mean 'ex'"):
        graph.ontologies.remove("exx")
    graph.ontologies.remove("ex")
    assert graph.ontologies.all() == []
    assert not graph.sparql("ASK { ?s ?p ?o }").boolean()


def test_the_three_forms_of_a_release_give_the_same_terms(data, tmp_path):
    def terms(suffix):
        with KnowledgeGraph(tmp_path / suffix) as graph:
            graph.load_ontology(data / "ontologies" / f"so.{suffix}.gz")
            index = graph.terms
            return {
                iri: (index.get(iri), set(index.synonyms(iri)), ids(index.parents(iri, IS_A_OR_PART_OF)))
                for iri in index.iris
            }

    obo = terms("obo")
    assert len(obo) == 2615
    assert obo == terms("owl") == terms("json")


def test_a_release_under_another_name_is_pointed_out(graph, load, write):
    load("EX:1; name: old")
    assert load("OT:1; name: other", "EX:1; name: a copy", name="ot").warnings == []
    release = write("ex-2.obo", "format-version: 1.4\nontology: ex\n\n[Term]\nid: EX:1\nname: new\n")
    [warning] = graph.load_ontology(release).warnings
    assert "ex wins" in warning and "--name ex." in warning
    assert graph.terms.label("EX:1") == "old"
