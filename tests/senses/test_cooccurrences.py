import math
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgrec import Binding, KgrecError

TERMS = range(7)
edges = st.dictionaries(
    st.sampled_from(list(permutations(TERMS, 2))),
    st.sampled_from(["is_a:", "relationship: part_of"]),
    max_size=7,
)
documents = st.lists(st.sets(st.sampled_from(TERMS), min_size=1, max_size=3), min_size=3, max_size=10)


def ontology(edges):
    return "".join(
        f"[Term]\nid: EX:{term}\nname: name {term}\n"
        + "".join(f"{how} EX:{parent}\n" for (child, parent), how in edges.items() if child == term)
        for term in TERMS
    )


def lineage(terms, edges):
    more = terms | {parent for child, parent in edges if child in terms}
    return terms if more == terms else lineage(more, edges)


def counts(graph, term, corpus, inferred=True):
    return {each.term.id: each.documents for each in graph.cooccurrences(term, corpus, inferred, 1, 100)}


def check_against_brute_force(graph, corpus, edges, documents):
    above = {term: lineage({term}, edges) for term in TERMS}
    for inferred in (True, False):
        sets = [lineage(terms, edges) if inferred else terms for terms in documents]

        def having(*terms, sets=sets):
            return sum(each.issuperset(terms) for each in sets)

        for a in TERMS:
            found = graph.cooccurrences(f"EX:{a}", corpus, inferred, 1, 100)
            others = [b for b in TERMS if a not in above[b] and b not in above[a]]
            assert {each.term.id: (each.documents, each.log_odds) for each in found} == {
                f"EX:{b}": (both, pytest.approx(math.log(len(sets) * both / (having(a) * having(b)))))
                for b in others
                if (both := having(a, b))
            }
            ranks = [each.documents * each.log_odds for each in found]
            assert ranks == sorted(ranks, reverse=True)
            count = {each.term.id: each.documents for each in found}
            for b, ancestor in permutations(others, 2) if inferred else ():
                if ancestor in above[b]:
                    assert count.get(f"EX:{ancestor}", 0) >= count.get(f"EX:{b}", 0)


@settings(max_examples=12)
@given(edges, documents)
def test_counts_are_the_brute_force_ones_and_never_below_a_descendants(graph, write, edges, documents):
    rows = (f"{n}\t{'|'.join(f'EX:{term}' for term in terms)}\n" for n, terms in enumerate(documents))
    graph.load_corpus(write("c.tsv", "document\tterms\n" + "".join(rows)))
    graph.load_ontology(write("ex.obo", ontology(edges)))
    check_against_brute_force(graph, "c", edges, documents)


@settings(max_examples=6)
@given(edges, documents)
def test_a_templates_records_count_the_same_way(graph, write, edges, documents):
    graph.load_ontology(write("ex.obo", ontology(edges)))
    rows = ("\t".join([*(f"name {term}" for term in terms), "", ""][:3]) + "\n" for terms in documents)
    bind = dict.fromkeys("abc", Binding(ontologies=("ex",)))
    graph.load_records(write("t.tsv", "a\tb\tc\n" + "".join(rows)), "t", bind=bind)
    check_against_brute_force(graph, "t", edges, documents)
    graph.templates.remove("t")


def test_rare_pairs_are_left_out_and_the_limit_holds(demo):
    every = demo.cooccurrences("DOID:409", "papers", min_documents=0, limit=100)
    assert demo.cooccurrences("DOID:409", "papers", limit=4) == [e for e in every if e.documents >= 2][:4]
    assert min(each.documents for each in every) == 1
    assert demo.cooccurrences("DOID:409", "papers", min_documents=99) == []


@pytest.mark.parametrize("corpus", ["papers", "samples"])
def test_a_term_that_two_ontologies_carry_counts_once(demo, corpus):
    from kgrec.model.shipped import ONTOLOGIES

    before = counts(demo, "DOID:409", corpus)
    demo.load_ontology(ONTOLOGIES / "demo" / "uberon.obo", "copy")
    assert counts(demo, "DOID:409", corpus) == before != {}


def test_counts_pool_when_a_release_merges_terms(graph, write):
    graph.load_corpus(write("c.tsv", "document\tterms\n1\tEX:1|EX:5\n2\tEX:1|EX:6\n3\tEX:1|EX:5|EX:6\n"))
    assert counts(graph, "EX:1", "c") == {"EX:5": 2, "EX:6": 2}
    graph.load_ontology(write("ex.obo", "[Term]\nid: EX:6\nname: six\nalt_id: EX:5\n"))
    assert counts(graph, "EX:1", "c") == counts(graph, "EX:1", "c", inferred=False) == {"EX:6": 3}
    assert counts(graph, "EX:5", "c") == {"EX:1": 3}


def test_saved_mentions_are_a_corpus_without_the_negated_ones(thrushes):
    from kgrec.model.mentions import Text

    texts = [Text("1", "A swallow with an oral ulcer."), Text("2", "A swallow, but no oral ulcer.")]
    thrushes.finder.saved.save(thrushes.finder.find_all(texts), "notes")
    assert counts(thrushes, "EX:bird", "notes") == {"EX:ulcer": 1, "EX:mouth": 1, "EX:disease": 1}


def test_a_corpus_is_replaced_and_removed_as_a_whole(thrushes, corpus, write):
    graphs = thrushes.graphs.all()
    first, again = thrushes.load_corpus(corpus), thrushes.load_corpus(corpus)
    assert (first.size, again.changed, again.revision) == (8, False, first.revision)
    with pytest.raises(KgrecError, match="line 3"):
        thrushes.load_corpus(write("bad.tsv", "document\tterms\n1\tEX:ulcer\n\tEX:bird\n"), "c")
    assert counts(thrushes, "EX:thrush", "c") == {"EX:swallow": 2}
    assert thrushes.load_corpus(write("d.csv", "pmid,term\n1,EX:thrush\n1,EX:disease\n"), "c").replaced
    assert counts(thrushes, "EX:thrush", "c") == {"EX:disease": 1}
    thrushes.corpora.remove("c")
    assert thrushes.graphs.all() == graphs


def test_a_bad_request_is_explained(demo):
    for arguments, cause in [
        (("DOID:409", "paper"), "Did you mean 'papers'"),
        (("DOID:0", "papers"), "No loaded ontology"),
        (("DOID:409", "papers", True, -1), "negative"),
    ]:
        with pytest.raises(KgrecError, match=cause):
            demo.cooccurrences(*arguments)
