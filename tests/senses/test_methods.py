import math
import shutil

import pytest

from kgrec import Document, KgrecError, KnowledgeGraph, SenseMethod, SenseOptions

AUTO, CLOSEST_SENSE, TERM_COOC, METADATA = SenseMethod
BIRD, DISEASE = "EX:thrush", "EX:candidiasis"
SVM = SenseOptions(self_training=True)


def ask(graph, text, method=AUTO, senses=None, options=None, word="thrush", **document):
    start = text.index(word)
    return graph.disambiguate(text, start, start + len(word), senses, method, Document(**document), options)


def meant(*arguments, **named):
    term = ask(*arguments, **named).term
    return term and term.id


def test_every_method_chooses_explains_and_can_refuse(thrushes, corpus, rows, jsonl):
    thrushes.load_corpus(corpus)
    thrushes.load_senses(jsonl(rows))
    variants = [(method, None) for method in SenseMethod] + [
        (CLOSEST_SENSE, SenseOptions(signatures=False)),
        (TERM_COOC, SenseOptions(inferred=False)),
        (TERM_COOC, SVM),
        (METADATA, SenseOptions(stems_only=True)),
    ]
    for method, options in variants:
        found = ask(thrushes, "A thrush and a swallow share a nest in the forest.", method, None, options)
        assert [sense.term.id for sense in found.senses] == [BIRD, DISEASE], (method, options)
        assert found.term.id == BIRD
        assert found.senses[0].evidence[0].weight > 0
        assert 1 > sum(sense.score for sense in found.senses) >= found.senses[0].score > 0.4
        refused = ask(thrushes, "The infant's tongue had thrush and an oral ulcer.", method, [BIRD], options)
        assert (refused.term, refused.ambiguous) == (None, False), (method, options)


@pytest.mark.parametrize(
    ("method", "options", "advice"),
    [(TERM_COOC, None, "load corpus"), (TERM_COOC, SVM, "load senses"), (METADATA, None, "load senses")],
)
def test_a_method_that_lacks_its_data_says_what_to_load(thrushes, method, options, advice):
    with pytest.raises(KgrecError, match=f"kgrec {advice}"):
        ask(thrushes, "A thrush and a swallow.", method, options=options)


def test_closest_sense_needs_a_hierarchy(graph, write):
    graph.load_ontology(write("flat.obo", "[Term]\nid: EX:1\nname: thrush\n"))
    with pytest.raises(KgrecError, match="kgrec load ontology"):
        ask(graph, "A thrush.", CLOSEST_SENSE)


def test_a_link_halves_in_length_at_each_depth(thrushes):
    found = ask(thrushes, "thrush and oral ulcer", CLOSEST_SENSE, options=SenseOptions(signatures=False))
    assert [sense.evidence[0].text for sense in found.senses] == [
        "oral ulcer (EX:ulcer) at 0.5",
        "oral ulcer (EX:ulcer) at 3.5",
    ]


def test_signatures_bring_closer_what_the_hierarchy_leaves_level(demo):
    text = "The tryptic digest went to MS."  # Only the lexicon knows that this is a peptide.
    assert meant(demo, text, CLOSEST_SENSE, word="MS") == "lab:MassSpectrometry"
    plain = ask(demo, text, CLOSEST_SENSE, options=SenseOptions(signatures=False), word="MS")
    assert len({sense.evidence[0].text for sense in plain.senses}) == 1
    demo.disambiguator.stock.lexicons.remove("lexicon")
    assert meant(demo, text, CLOSEST_SENSE, word="MS") is None


def test_the_papers_blood_pressure_is_a_procedure_in_the_semantic_network(graph, data, write):
    sty = "http://purl.bioontology.org/ontology/STY/"
    types = {"lipid profile": ["T059"], "hba1c": ["T028"], "body mass index": ["T060"], "hostility": ["T041"]}
    types |= {"nicotine": ["T109"], "blood pressure": ["T040", "T060", "T034"]}
    lines = (f"{phrase}\t{sty}{id}\n" for phrase, ids in types.items() for id in ids)
    graph.load_ontology(data / "ontologies" / "semantic_network.ttl")
    graph.load_lexicon(write("types.tsv", "phrase\tterm\n" + "".join(lines)))
    text = "We tracked lipid profiles, HBA1C, blood pressure, body mass index, hostility and nicotine."
    for signatures in (True, False):
        found = ask(graph, text, CLOSEST_SENSE, None, SenseOptions(signatures), "blood pressure")
        assert (found.term.iri, len(found.senses)) == (f"{sty}T060", 3)


def test_term_cooc_takes_the_highest_log_odds_against_the_threshold(thrushes, corpus):
    thrushes.load_corpus(corpus)
    text, log_odds = "A thrush, a swallow and a disease.", math.log(8 * 2 / (2 * 2))
    assert ask(thrushes, text, TERM_COOC, [BIRD]).senses[0].evidence[0].weight == pytest.approx(log_odds)
    for margin, expected in [(-0.01, BIRD), (0.01, None)]:
        assert meant(thrushes, text, TERM_COOC, [BIRD], SenseOptions(threshold=log_odds + margin)) == expected


def test_inference_lets_an_ancestor_stand_for_its_descendant(thrushes, corpus):
    thrushes.load_corpus(corpus)
    text = "Thrush is a mouth disease."
    assert meant(thrushes, text, TERM_COOC, word="Thrush") == DISEASE
    assert meant(thrushes, text, TERM_COOC, options=SenseOptions(inferred=False), word="Thrush") is None


@pytest.mark.parametrize("method", [AUTO, CLOSEST_SENSE, TERM_COOC])
def test_a_documents_known_terms_count(without_model, thrushes, corpus, method):
    thrushes.load_corpus(corpus)
    assert meant(thrushes, "thrush", method) is None
    assert meant(thrushes, "thrush", method, terms=("EX:ulcer",)) == DISEASE


def test_self_training_never_sees_labels(thrushes, corpus, rows, jsonl):
    thrushes.load_corpus(corpus)
    text, answers = "A thrush with wings and feathers.", []
    assert meant(thrushes, text, TERM_COOC, [BIRD]) is None
    for label in (lambda row: row["label"], lambda row: not row["label"], lambda row: None):
        thrushes.load_senses(jsonl([row | {"label": label(row)} for row in rows]), train=False)
        answers.append(ask(thrushes, text, TERM_COOC, [BIRD], SVM))
    assert answers[0].term.id == BIRD
    assert answers[0] == answers[1] == answers[2]


def test_stored_documents_teach_without_labels(without_model, thrushes, corpus, rows, jsonl, write):
    thrushes.load_corpus(corpus)
    thrushes.load_ontology(write("d.obo", "".join(f"[Term]\nid: D:{n}\nname: gums {n}\n" for n in range(99))))
    text, other = "A thrush with wings, eggs and feathers.", "A thrush with antibiotics."
    assert meant(thrushes, other, senses=[BIRD]) == BIRD
    texts = [{"doc_id": row["doc_id"], "text": row["context"], "annotations": []} for row in rows]
    thrushes.load_documents(jsonl(texts))
    assert meant(thrushes, text, TERM_COOC, [BIRD], SVM) == BIRD
    assert meant(thrushes, other, senses=[BIRD]) is None
    assert ask(thrushes, text, senses=[BIRD]).senses[0].evidence[0].weight > 0


@pytest.mark.parametrize(
    ("bird", "mouth"),
    [
        ({"journal": "BIRDS"}, {"journal": "Dentistry"}),
        ({"year": 1979}, {"year": 2000}),
        ({"title": "On wings"}, {"title": "On gums"}),
        ({"abstract": "On wings."}, {"abstract": "On gums."}),
    ],
    ids=lambda document: next(iter(document)),
)
def test_each_kind_of_metadata_can_decide(thrushes, rows, jsonl, bird, mouth):
    thrushes.load_senses(jsonl(rows), train=False)
    assert meant(thrushes, "thrush", METADATA, [BIRD], **bird) == BIRD
    assert meant(thrushes, "thrush", METADATA, [BIRD], **mouth) is None


def test_the_baseline_ignores_metadata(thrushes, rows, jsonl):
    thrushes.load_senses(jsonl(rows), train=False)
    stems = SenseOptions(stems_only=True)
    plain = ask(thrushes, "thrush", METADATA, [BIRD], stems)
    assert ask(thrushes, "thrush", METADATA, [BIRD], stems, journal="Birds", year=1975) == plain


def test_auto_works_with_an_ontology_alone(thrushes):
    assert meant(thrushes, "At dusk we heard a thrush calling from the hedge by the meadow.") == BIRD
    assert meant(thrushes, "The baby was given nystatin drops for thrush inside her cheeks.") == DISEASE
    assert ask(thrushes, "thrush").ambiguous
    engine = (
        "The Thrush crop duster has a turboprop engine, a steel airframe and a large hopper for pesticide."
    )
    found = ask(thrushes, engine, word="Thrush")
    assert (found.term, found.ambiguous) == (None, False)


def test_one_sense_loses_to_a_better_one_that_was_not_asked_about(without_model, thrushes):
    text = "White patches of thrush covered the tongue."
    assert meant(thrushes, text, senses=[DISEASE]) == DISEASE
    found = ask(thrushes, text, senses=[BIRD])
    assert (found.term, found.senses[0].evidence[0].text) == (None, "oral candidiasis")


def test_auto_works_without_the_sentence_model_and_says_so(without_model, thrushes, caplog):
    assert meant(thrushes, "White patches of thrush covered the tongue.") == DISEASE
    assert "without a sentence model" in caplog.text


def test_labels_overrule_the_ontology_until_they_are_removed(without_model, thrushes, rows, jsonl):
    text = "The thrush was noted with nest and song."
    thrushes.load_senses(jsonl([row | {"term": DISEASE} for row in rows]))
    assert meant(thrushes, text, senses=[DISEASE]) == DISEASE
    thrushes.disambiguator.stock.sets.remove("uses")
    assert meant(thrushes, text) == BIRD


def test_labels_for_one_sense_count_against_the_others_and_cover_plurals(demo):
    assert meant(demo, "Nephrons filled both cortices.", METADATA, word="cortices") == "UBERON:0001225"
    assert meant(demo, "Neurons of the cortex.", METADATA, word="cortex") == "UBERON:0000956"


def test_labels_keep_a_wrong_use_out_of_mentions(thrushes, rows, jsonl):
    thrushes.load_senses(
        jsonl(rows + [row | {"term": DISEASE, "label": False} for row in rows[:15]]), train=False
    )
    [mention] = thrushes.mentions("The thrush was noted with eggs and wings.")
    assert mention.term.id == BIRD
    thrushes.load_senses(
        jsonl([row | {"term": term} for row in rows for term in (BIRD, DISEASE)]), train=False
    )
    assert thrushes.mentions("The thrush was noted with fungus and gums.") == []


def test_answers_outlive_a_restart_and_the_cache(without_model, store, demo_store):
    answers = []
    for forget in (False, True, False):
        with KnowledgeGraph(store) as graph:
            answers.append([ask(graph, "Tubules of the cortex.", m, word="cortex") for m in SenseMethod])
        if forget:
            shutil.rmtree(store / "cache")
    assert answers[0] == answers[1] == answers[2]


def test_a_word_that_names_nothing_has_no_senses(thrushes):
    for method in SenseMethod:
        assert ask(thrushes, "A robin.", method, word="robin").senses == ()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("thrush", 2, 9), "no span"),
        (("thrush", -1, 3), "no span"),
        (("a ... b", 2, 5), "holds no word"),
        (("thrush \ud83d", 0, 6), "Unicode|surrogate"),
        (("thrush", 0, 6, ["EX:absent"]), "No loaded ontology"),
        (("thrush", 0, 6, [BIRD] * 101), "100"),
        (("thrush", 0, 6, None, AUTO, None, SVM), "for the method TERM_COOC"),
        (("thrush", 0, 6, None, TERM_COOC, None, SenseOptions(threshold=math.nan)), "finite"),
    ],
)
def test_a_bad_request_is_explained(thrushes, arguments, cause):
    with pytest.raises(KgrecError, match=cause):
        thrushes.disambiguate(*arguments)
