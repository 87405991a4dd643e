import gzip
import json
import shutil

import pytest

from kgrec import KnowledgeGraph
from kgrec.model.curation import Predicate, Verdict
from kgrec.model.errors import InvalidFile, NotFound

FEVER, LIVER, HEART, HAND = "EX:39", "EX:3", "EX:2", "EX:29"


def test_documents_teach_new_phrases_until_they_are_removed(own, annotated, found):
    assert found(own, "Two pyrexias") == []
    loaded = own.load_documents(annotated(("She had pyrexia.", {"pyrexia": FEVER})))
    assert (loaded.name, loaded.size, loaded.changed) == ("notes", 1, True)
    assert found(own, "Two pyrexias and a cough") == [("pyrexias", "fever"), ("cough", "cough")]
    own.finder.documents.remove("notes")
    assert found(own, "Two pyrexias") == []
    with pytest.raises(NotFound):
        own.finder.documents.remove("notes")


def test_documents_teach_what_to_leave_alone_but_one_omission_does_not(own, annotated, found):
    documents = [
        (f"Case {n}: a hand count in the {side} liver.", {"liver": LIVER}) for n, side in enumerate("abcd")
    ]
    own.load_documents(annotated(("A hand.", {"hand": HAND}), documents[0]))
    assert found(own, "A hand and a liver") == [("hand", "hand"), ("liver", "liver")]
    own.load_documents(annotated(("A heart.", {"heart": HEART}), *documents))
    assert found(own, "A hand and a liver") == [("liver", "liver")]


def test_documents_teach_in_which_context_a_phrase_is_meant(own, annotated, found):
    meant = [(f"Boy {n} had fits today.", {"fits": FEVER}) for n in range(12)]
    other = [(f"Model {n} fits well.", {}) for n in range(12)]
    own.load_documents(annotated(*meant, *other))
    assert found(own, "She had fits today.") == [("fits", "fever")]
    assert found(own, "Curve 7 fits well.") == []


def test_documents_say_nothing_about_ontologies_that_they_do_not_use(own, annotated, write, found):
    own.load_ontology(write("other.obo", "ontology: other\n\n[Term]\nid: OTHER:1\nname: spleen\n"))
    own.load_documents(annotated(*((f"Spleen {n} and liver.", {"liver": LIVER}) for n in range(5))))
    assert found(own, "spleen") == [("spleen", "spleen")]


def test_lessons_follow_the_store_and_need_no_cache(store, ontology, annotated, found):
    file = annotated(("She had pyrexia.", {"pyrexia": "http://purl.obolibrary.org/obo/EX_39"}))
    with KnowledgeGraph(store) as graph:
        assert "No loaded ontology" in graph.load_documents(file).warnings[0]
        graph.load_ontology(ontology)
        assert not graph.load_documents(file).changed
        cache = graph.store.folder.cache
    for _ in range(2):
        with KnowledgeGraph(store) as graph:
            assert found(graph, "pyrexia") == [("pyrexia", "fever")]
        shutil.rmtree(cache)


def test_decisions_add_and_remove_phrases_at_once(own, found):
    text = "Her ticker, livers, hand and MS"
    accepted = own.curate("ticker", HEART, Verdict.ACCEPT).curation
    own.curate("Liver", LIVER, Verdict.REJECT)
    own.curate("hand", None, Verdict.ACCEPT)
    own.curate("ms", "EX:13", Verdict.REJECT)
    assert found(own, text) == [("ticker", "heart"), ("MS", "multiple sclerosis")]
    own.curation.withdraw(accepted.id)
    assert found(own, text) == [("MS", "multiple sclerosis")]


def test_a_decision_wins_over_documents(own, annotated, found):
    own.load_documents(annotated(*((f"Pyrexia in hand {n}.", {"Pyrexia": FEVER}) for n in range(5))))
    own.curate("pyrexia", FEVER, Verdict.REJECT)
    own.curate("hand", HAND, Verdict.ACCEPT)
    assert found(own, "Pyrexia in hand 3.") == [("hand", "hand")]


def test_decisions_that_suit_only_a_table_stay_out_of_prose(own, found):
    for text in ("M", "no", "FIT", "1"):
        own.curate(text, FEVER, Verdict.ACCEPT)
    own.curate("hot flush", FEVER, Verdict.ACCEPT, predicate=Predicate.RELATED)
    assert found(own, "M said no to 1 hot flush, fit or FIT.") == [("FIT", "fever")]


def test_labelled_senses_rule_a_word_in_or_out(own, write, found):
    uses = [(f"The nervous system of embryo {n} grew nerves.", True) for n in range(8)]
    uses += [(f"The computer system on desk {n} ran software.", False) for n in range(8)]
    rows = (
        {
            "context": text,
            "start": (at := text.index("system")),
            "end": at + 6,
            "term": "EX:28",
            "label": label,
        }
        for text, label in uses
    )
    own.load_senses(write("senses.jsonl", "\n".join(map(json.dumps, rows))), train=False)
    assert found(own, "Her nervous system grew nerves.") == [("system", "anatomical system")]
    assert found(own, "Her computer system ran software.") == []


def test_documents_come_back_from_the_store_as_they_were_given(own, tmp_path):
    text = 'Ear "and"\r\n🧪 nail\\ anomalies'
    row = {
        "doc_id": "a/b c",
        "text": text,
        "year": "2001",
        "annotations": [{"id": "EX:15", "spans": [[19, 28], [0, 3]]}],
    }
    (file := tmp_path / "set.jsonl.gz").write_bytes(gzip.compress(json.dumps(row).encode()))
    own.load_documents(file)
    (back,) = own.finder.documents.read("set")
    assert (back.id, back.text, back.about.year) == ("a/b c", text, 2001)
    assert [label.spans for label in back.labels] == [((0, 3), (19, 28))]
    assert [each.text for each in own.disambiguator.texts()] == [text]


def note(*annotations, text="fever cough liver heart", **more):
    return json.dumps({"text": text, "annotations": list(annotations), **more})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("fever", "not valid JSON"),
        ('{"text": "fever"}', "`annotations` is missing"),
        (note({"id": FEVER, "spans": [[0, 99]]}), "marks nothing"),
        (note({"id": FEVER, "spans": []}), "marks nothing"),
        (note({"id": None, "spans": [[0, 5]]}), "has no `id`"),
        (note({"id": FEVER, "spans": [[1, 6]], "text": "fever"}), "reads 'ever '"),
        (note(*({"id": FEVER, "spans": [[at, at + 5]]} for at in (1, 7, 13))), "cut through words"),
        (note(text="\ud800"), "valid Unicode"),
        (f"{note(doc_id='a')}\n{note(doc_id='a', text='other')}", "line 2: the ID 'a'"),
        (f"{note()}\n{{", "line 2"),
    ],
)
def test_a_bad_file_is_refused_and_changes_nothing(ex, write, content, cause):
    revision = ex.revision
    with pytest.raises(InvalidFile, match=cause):
        ex.load_documents(write("bad.jsonl", content))
    assert ex.revision == revision
