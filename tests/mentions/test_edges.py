"""GraphQL, the command line and the evaluation."""

import csv
import io
import json

import pyoxigraph as ox
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from kgrec import ReadOptions, Scope
from kgrec.cli import command_line
from kgrec.evaluate.mentions import score
from kgrec.formats.documents import read_documents

MENTIONS = """query ($text: String!) {
  mentions(text: $text) { start end startUtf16 endUtf16 text negated term { id } senses { term { id } score } }
}"""


def test_graphql_gives_both_kinds_of_offset_with_negation_and_senses(demo_server):
    (liver,) = demo_server.data(MENTIONS, text="🧪 5 µg — liver")["mentions"]
    assert [liver[name] for name in ("start", "end", "startUtf16", "endUtf16")] == [9, 14, 10, 15]
    cough, rash, ms = demo_server.data(MENTIONS, text="cough but no rash. MS")["mentions"]
    assert (cough["negated"], rash["negated"], ms["term"], len(ms["senses"])) == (False, True, None, 2)


@settings(max_examples=15)
@given(st.lists(st.sampled_from(["🧪", "𝛽", "é", "\r\n", "liver", "lung cancer"]), max_size=12).map(" ".join))
def test_utf16_offsets_slice_the_text_as_javascript_would(demo_server, text):
    mentions = demo_server.data(MENTIONS, text=text)["mentions"]
    units = text.encode("utf-16-le")
    sliced = [units[2 * each["startUtf16"] : 2 * each["endUtf16"]].decode("utf-16-le") for each in mentions]
    assert sliced == [each["text"] for each in mentions]
    assert len(mentions) == text.count("liver") + text.count("lung")


def test_graphql_refuses_too_long_a_text(demo_server):
    answer = demo_server.ask(MENTIONS, text="x " * 1_500_000)
    assert answer["errors"][0]["extensions"]["code"] == "LIMIT_EXCEEDED"


def test_a_server_saves_and_forgets_and_takes_commands(demo_store, serve, kgrec):
    server = serve()
    saving = (
        'mutation { saveMentions(corpus: "new", texts: [{id: "a", text: "cough"}]) { documents mentions } }'
    )
    assert server.data(saving)["saveMentions"] == {"documents": 1, "mentions": 1}
    assert "Hypotonia" in kgrec("mentions", "-", input="a floppy infant").stdout
    server.data('mutation { removeDocuments(id: "notes") { revision } }')
    assert server.data(MENTIONS, text="a floppy infant")["mentions"] == []


@pytest.fixture
def run(own, store, tmp_path, monkeypatch):
    own.close()
    monkeypatch.setattr(own, "close", lambda: None)
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        command = [*map(str, arguments), "--store", str(store)]
        done = CliRunner().invoke(command_line(), command, catch_exceptions=False)
        assert bool(done.exit_code) == fails, done.output
        return done.stderr if fails else done.stdout

    return run


def test_files_of_each_kind_give_one_table_in_which_text_stays_text(run, write, tmp_path):
    (tmp_path / "a.txt").write_bytes("\ufeffµ\r\ncough but no rash".encode("utf-16-le"))
    write("b.csv", 'pmid;abstract\n=1+1;"liver; MS"\n')
    write("c.jsonl", '{"id": "c", "text": "fever"}')
    rows = csv.DictReader(io.StringIO(run("mentions", "a.txt", "b.csv", "c.jsonl", "--format", "csv")))
    assert [(r["document"], r["start"], r["term"], r["negated"], r["senses"].count("EX")) for r in rows] == [
        ("a.txt", "3", "EX:10", "no", 0),
        ("a.txt", "16", "EX:11", "yes", 0),
        ("'=1+1", "0", "EX:3", "no", 0),
        ("'=1+1", "7", "", "no", 2),
        ("c", "0", "EX:39", "no", 0),
    ]


@pytest.mark.parametrize(
    ("name", "content", "id_column", "id"),
    [
        ("note", "cough", None, "note"),
        ("a.csv", "Doc ID,text\nd1,cough\n", None, "d1"),
        ("a.txt", "key\ttext\nd1\tcough\n", "key", "d1"),
        ("a.jsonl", '{"id": 1, "pmid": 42, "text": "cough"}', "pmid", "42"),
    ],
)
def test_a_document_has_the_id_that_its_file_gives_it(write, name, content, id_column, id):
    [found], _ = read_documents(write(name, content), ReadOptions(id_column=id_column), str)
    assert (found.id, found.text) == (id, "cough")


def test_papers_without_ids_abstracts_or_plain_years_stay_apart(write):
    file = write("papers.csv", "title,year,abstract\nOne,2004 Mar,\nTwo,NA,\n")
    texts, _ = read_documents(file, ReadOptions(), str)
    assert [(each.about.title, each.about.year) for each in texts] == [("One", 2004), ("Two", None)]


def test_a_mistyped_file_name_with_spaces_is_not_searched_as_text(run):
    assert "no file" in run("mentions", "my liver paper.txt", fails=True)


def test_every_export_says_what_is_negated(run, tmp_path):
    (document,) = json.loads(run("mentions", "cough but no rash", "--json"))
    assert [each["negated"] for each in document["mentions"]] == [False, True]
    run("mentions", "cough but no rash", "-o", "found.ttl", "--save", "notes")
    run("export", "-o", "all.nq")
    for file in ("found.ttl", "all.nq"):
        said = [
            q.object.value for q in ox.parse(path=tmp_path / file) if q.predicate.value == "urn:kgrec:negated"
        ]
        assert sorted(said) == ["false", "true"]


def test_corrected_output_can_be_loaded_and_scored(run, write, tmp_path):
    run("mentions", write("note.txt", "cough and pyrexia"), "-o", "note.jsonl")
    note = json.loads((tmp_path / "note.jsonl").read_text())
    note["annotations"].append({"id": "EX:39", "spans": [[10, 17]]})
    write("note.jsonl", json.dumps(note))
    assert "note" in run("load", "documents", "note.jsonl")

    def scored(*options):
        (each,) = json.loads(run("evaluate", "mentions", "note.jsonl", "--json", *options))
        return each["precision"], each["recall"]

    assert (scored(), scored("--stored")) == ((1, 0.5), (1, 1))
    assert scored("--ignore", write("unused.tsv", "id\nEX:39\n")) == (1, 1)
    run("remove", "documents", "note")
    assert scored("--stored") == (1, 0.5)


def test_cross_validation_never_learns_from_the_document_that_it_scores(run, annotated):
    shared = [(f"Pyrexia on day {n}.", {"Pyrexia": "EX:39"}) for n in range(4)]
    file = annotated(*shared, ("Her ticker.", {"ticker": "EX:2"}))
    (each,) = json.loads(run("evaluate", "mentions", file, "--curated", "--json"))
    assert (each["gold"], each["found"], each["right"]) == (5, 4, 4)


def test_discontinuous_and_ambiguous_mentions_count_against_the_score(ex, write):
    marks = [{"id": "EX:15", "spans": [[0, 3], [11, 20]]}, {"id": "EX:12", "spans": [[22, 24]]}]
    file = write("gold.json", json.dumps({"text": "ear or jaw anomalies. MS", "annotations": marks}))
    texts, _ = read_documents(file, ReadOptions(), ex.terms.iri, annotated=True)
    (each,) = score(ex.terms, [(ex.mentions, texts)], {"": Scope()})
    assert (each.gold, each.found, each.right, each.f1) == (2, 2, 0, 0)


def test_mistakes_get_a_clear_error_and_lose_nothing(run, write):
    file = write("a.jsonl", '{"text": "liver"}')
    for arguments, cause in [
        (["paper.txt"], "no file 'paper.txt'"),
        (["cough", "fever"], "Put quotes"),
        ([write("paper.pdf", "%PDF-1.7")], "a PDF"),
        ([write("a.csv", "x,y\n1,2\n")], "text"),
        (["liver", "-o", "out.doc"], "no format 'doc'"),
        ([file, "-o", file], "is an input"),
        (["liver", "--save", "a b"], "can't name"),
    ]:
        assert cause in run("mentions", *arguments, fails=True)
    assert file.read_text() == '{"text": "liver"}'


def test_the_defaults_hold_their_accuracy_on_real_abstracts(graph, data):
    graph.load_ontology(data / "ontologies" / "hp.obo.gz")
    texts, _ = read_documents(
        data / "mentions" / "gscplus.jsonl", ReadOptions(), graph.terms.iri, annotated=True
    )
    (each,) = score(graph.terms, [(graph.mentions, texts)], {"HP": Scope(under=("HP:0000118",))}, nested=True)
    assert each.f1 > 0.66
