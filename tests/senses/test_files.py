import gzip
import json

import pytest

from kgrec import KgrecError, ReadOptions
from kgrec.formats.corpus import read_corpus, read_lexicon
from kgrec.formats.senses import read_examples, read_inventory
from kgrec.formats.table_writer import table_bytes

USE = {"context": "🧪 Two nuclei.", "start": 6, "end": 12, "word": "nucleus", "term": "GO:1", "label": True}


def gaf_row(term, references, qualifier="", columns=17):
    cells = ["DB", "P1", 'a "gene', qualifier, term, references, "IDA", "", "P", "", "", "protein"]
    return "\t".join([*cells, "taxon:1", "20200101", "DB", "", ""][:columns]) + "\n"


def read(reader, file):
    return reader(file, ReadOptions(), str)


@pytest.mark.parametrize(
    ("header", "relation", "columns"),
    [("!gaf-version: 2.2\n! a comment\n", "enables", 17), ("!gaf-version: 2.1\n", "", 17), ("", "", 15)],
)
def test_gaf_gives_each_publication_its_affirmed_terms(tmp_path, header, relation, columns):
    rows = [
        ("GO:1", "PMID:1", relation),
        ("GO:1", "PMID:1", "contributes_to"),
        ("GO:2", "MGI:MGI:7|doi:10.1/x|PMID:1", relation),
        ("GO:3", "PMID:1", f"NOT|{relation}".strip("|")),
        ("GO:4", "GO_REF:0000002", relation),
        ("GO:5", "DOI:10.1/Y", relation),
        ("GO:6", "doi:10.1/y", relation),
    ]
    file = tmp_path / "annotations.gz"
    file.write_bytes(gzip.compress((header + "".join(gaf_row(*row, columns) for row in rows)).encode()))
    documents, warnings = read(read_corpus, file)
    assert documents == {"PMID:1": {"GO:1", "GO:2"}, "DOI:10.1/Y": {"GO:5", "GO:6"}}
    assert ["NOT" in warnings[0], "no publication" in warnings[1]] == [True, True]


def test_a_real_gaf_file_is_read(data):
    file = data / "corpora" / "mouse.gaf.gz"
    with gzip.open(file, "rt") as lines:
        rows = [line.split("\t") for line in lines if not line.startswith("!")]
    expected = {(row[5], row[4]) for row in rows if row[5].startswith("PMID:") and "NOT" not in row[3]}
    documents, _ = read(read_corpus, file)
    found = {(id, term) for id, terms in documents.items() if id.startswith("PMID:") for term in terms}
    assert found == expected


@pytest.mark.parametrize(
    "text",
    [
        "document\tterms\na\tX:1|X:2\nb\t\n",
        "PMID;Term\na;X:1\na;X:2\nb;NA\n",
        'id,title,terms\na,"one, two","X:1, X:2"\nb,three,\n',
    ],
)
def test_a_corpus_may_be_wide_or_long_and_keeps_documents_without_terms(write, text):
    assert read(read_corpus, write("c.csv", text))[0] == {"a": {"X:1", "X:2"}, "b": set()}


def test_a_lexicon_adds_up_its_counts(write):
    file = write("l.tsv", "phrase\tterm\tcount\ncold\tX:1|X:2\t\ncold\tX:1\t1,200\nNA\tX:3\t2.0\n")
    assert read(read_lexicon, file)[0] == {("cold", "X:1"): 1201, ("cold", "X:2"): 1, ("NA", "X:3"): 2}


def test_occurrences_read_alike_from_json_lines_a_list_and_a_table(write):
    table = "\t".join(USE) + "\n" + "\t".join(map(str, USE.values())) + "\n"
    files = (
        write("a.jsonl", json.dumps(USE)),
        write("b.json", json.dumps([USE], indent=1)),
        write("c.tsv", table),
    )
    [first], *others = (read(read_examples, file)[0] for file in files)
    assert (first.word, first.context[first.start : first.end], first.label) == ("nucleus", "nuclei", True)
    assert others == [[first], [first]]


@pytest.mark.parametrize(
    ("reader", "row"),
    [
        (read_corpus, {"Doc ID": "a", "terms": "X:1|X:2"}),
        (read_lexicon, {"phrase": "cold", "term": "X:1", "count": 3}),
        (read_examples, USE | {"label": "yes", "year": "NA"}),
    ],
)
def test_a_workbook_reads_as_its_csv_does(tmp_path, reader, row):
    for format in ("csv", "xlsx"):
        (tmp_path / f"a.{format}").write_bytes(table_bytes(format, list(row), [list(row.values())]))
    assert read(reader, tmp_path / "a.xlsx") == read(reader, tmp_path / "a.csv")


def test_a_table_of_mentions_gives_a_corpus_no_term_that_it_denies(write):
    file = write("mentions.csv", "document,term,negated\na,X:1,no\na,X:2,yes\nb,X:2,yes\n")
    documents, [warning] = read(read_corpus, file)
    assert documents == {"a": {"X:1"}, "b": set()}
    assert "negated: 2" in warning


def test_a_header_may_be_written_in_words(write):
    [found], _ = read(read_examples, write("a.csv", "Doc ID,Context,Start,End,Term\nd1,a cold,2,6,X:1\n"))
    assert (found.source, found.word, found.label) == ("d1", "cold", None)


def test_occurrences_come_back_from_the_store_unchanged(graph, jsonl):
    about = {"title": 'A "title"\\', "abstract": "One.\r\nTwo.", "journal": "0042", "year": 1999, "fold": 0}
    file = jsonl([USE | about | {"terms": ["GO:2", "GO:3"]}, USE | {"label": None}, USE | {"label": False}])
    loaded = graph.load_senses(file, train=False)
    assert set(graph.disambiguator.stock.examples()) == set(
        read_examples(file, ReadOptions(), graph.terms.iri)[0]
    )
    assert "No loaded ontology" in loaded.warnings[0]


def test_loading_says_when_nothing_can_be_learnt(graph, jsonl):
    assert "until it has both labels" in graph.load_senses(jsonl([USE])).warnings[-1]


def test_an_inventory_takes_semantic_types_by_their_codes(write):
    file = write("i.tsv", "word\ttrue_semantic_types\tfalse_semantic_types\nLead\tT196\tX:1|X:2\n")
    expected = ["http://purl.bioontology.org/ontology/STY/T196"], ["X:1", "X:2"]
    assert read_inventory(file, str) == {"lead": expected}


@pytest.mark.parametrize(
    ("reader", "text", "cause"),
    [
        (read_corpus, "!gaf-version: 2.2\n" + gaf_row("GO:1", "PMID:1", columns=9), "line 2.*at least 15"),
        (read_corpus, "!gaf-version: 2.2\n", "no document with a term"),
        (read_corpus, "document\tlabels\n1\tX:1\n", "terms"),
        (read_lexicon, "phrase\tterm\tcount\ncold\tX:1\tmany\n", "line 2.*whole number"),
        (read_lexicon, "phrase\tterm\ncold\tX:1\nhot\t\n", "line 3.*both"),
        (read_examples, json.dumps(USE | {"start": 7, "end": 13}), "count characters from 0"),
        (read_examples, json.dumps(USE | {"end": 99}), "no span"),
        (read_examples, json.dumps(USE | {"label": "maybe"}), "neither true nor false"),
        (read_examples, json.dumps(USE | {"term": None}), "`term` is missing"),
        (read_examples, json.dumps(USE | {"year": "recent"}), "must be a year"),
    ],
)
def test_a_bad_file_is_explained(write, reader, text, cause):
    with pytest.raises(KgrecError, match=cause):
        read(reader, write("file.txt", text))


def test_labels_under_another_name_are_missed_aloud(tmp_path):
    file = tmp_path / "uses.jsonl"
    file.write_text(json.dumps(USE))
    assert read(read_examples, file)[1] == []
    file.write_text(json.dumps(USE).replace("label", "gold"))
    assert "no `label`" in read(read_examples, file)[1][0]


def test_files_whose_names_differ_beyond_ascii_do_not_replace_each_other(graph, write):
    for name in ("Müller", "Möller", "论文", "Müller"):
        graph.load_corpus(write(f"{name}.csv", "document,terms\na,EX:1\n"))
    assert len(graph.corpora.names()) == 3
