import csv

import pytest

from kgrec import KnowledgeGraph, Scope
from kgrec.formats.annotations import annotation_bytes
from kgrec.formats.sssom import decisions_text
from kgrec.model.annotations import Workflow
from kgrec.model.curation import Predicate, Verdict
from kgrec.model.errors import InvalidFile

ACCEPT, REJECT = Verdict
HEADER = "#curie_map:\n#  NO: http://purl.obolibrary.org/obo/EX_\n"
COLUMNS = "subject_label\tpredicate_id\tpredicate_modifier\tobject_id\n"


def said(graph):
    return {(d.text, d.term and graph.terms.cite(d.term).id, d.verdict) for d in graph.curation.find()}


def test_a_table_gives_several_terms_or_none_and_loading_it_again_changes_nothing(lab, links, write):
    file = write("gold.csv", "id,Text,gold\n1,BM,EX:2\n2,liver or blood,EX:3 | EX:4\n3,liver,\n4,BM,\n")
    loaded = lab.load_mappings(file, curator="Ada")
    assert (loaded.added, loaded.warnings) == (4, [])
    assert said(lab) == {
        ("BM", "EX:2", ACCEPT),
        ("liver or blood", "EX:3", ACCEPT),
        ("liver or blood", "EX:4", ACCEPT),
        ("liver", None, ACCEPT),
    }
    assert {(d.curator, d.source) for d in lab.curation.find()} == {("Ada", "gold.csv")}
    assert links(lab) == {"BM": "EX:2", "bm ": "EX:2", "blood": "EX:4"}
    again = lab.load_mappings(file)
    assert (again.revision, again.added, again.unchanged) == (loaded.revision, 0, 4)


def test_an_edited_row_replaces_its_term_and_another_file_adds_to_it(lab, write):
    lab.load_mappings(write("a.csv", "text,gold\nBM,EX:4\n"))
    assert lab.load_mappings(write("a.csv", "text,gold\nBM,EX:2\n")).replaced == 1
    lab.load_mappings(write("b.csv", "text,gold\nBM,EX:6\n"))
    assert said(lab) == {("BM", "EX:2", ACCEPT), ("BM", "EX:6", ACCEPT)}


def test_loading_again_does_not_undo_a_correction(lab, write):
    file = write("gold.csv", "text,gold\nBM,EX:4\n")
    lab.load_mappings(file)
    lab.curate("BM", "EX:4", REJECT)
    [warning] = lab.load_mappings(file).warnings
    assert "decided otherwise" in warning and "line 2" in warning
    assert said(lab) == {("BM", "EX:4", REJECT)}


def test_a_file_can_hold_for_one_field(lab, links, write):
    lab.load_mappings(write("gold.csv", "text,gold\nBM,EX:2\n"), template="samples", field="tissue")
    assert links(lab)["BM"] == "EX:2"
    assert not lab.curation.decisions.ruling(lab.terms, "BM").settled


def test_mappings_may_come_before_their_ontology(graph, ontology, write):
    [warning] = graph.load_mappings(write("gold.csv", "text,gold\nBM,EX:2\n")).warnings
    assert "No loaded ontology has the term 'EX:2'" in warning
    graph.load_ontology(ontology)
    assert graph.annotate(["BM"], workflow=Workflow.LEXICAL)[0].terms[0].term.id == "EX:2"


@pytest.mark.parametrize(
    "header",
    [
        HEADER,
        "\ufeff" + HEADER.replace("#", "# ").replace("\n", "\r\n"),
        '#curie_map:\t\t\t\n"#  NO: ""http://purl.obolibrary.org/obo/EX_"""\t\t\t\n',
        HEADER + "".join(f"#  P{n}: http://example.org/{n}/\n" for n in range(300)),
    ],
    ids=["plain", "spaced", "from a spreadsheet", "long"],
)
def test_sssom_is_read_by_its_own_prefixes(lab, write, header):
    rows = [
        "BM\tskos:exactMatch\tNot\tNO:4",
        "BM\tskos:broadMatch\t\tNO:4",
        "liver\tskos:exactMatch\tNot\tNO:3",
        "pool 7\tskos:exactMatch\t\tsssom:NoTermFound",
        "tube\trdfs:seeAlso\t\tNO:3",
    ]
    [warning] = lab.load_mappings(write("m.sssom.tsv", header + COLUMNS + "\n".join(rows))).warnings
    assert "rdfs:seeAlso" in warning
    assert said(lab) == {("BM", "EX:4", ACCEPT), ("liver", "EX:3", REJECT), ("pool 7", None, ACCEPT)}
    assert lab.curation.find("BM")[0].predicate is Predicate.BROAD


def test_sssom_may_keep_its_header_in_a_file_beside_it(lab, write):
    write("m.sssom.yml", HEADER.replace("#", ""))
    lab.load_mappings(write("m.sssom.tsv", COLUMNS + "BM\tskos:exactMatch\t\tNO:2\n"))
    assert said(lab) == {("BM", "EX:2", ACCEPT)}


def test_sssom_may_have_the_text_as_its_object_and_several_authors(lab, write):
    header = HEADER + "#  who: http://example.org/\n#object_type: rdfs literal\n"
    table = "subject_id\tpredicate_id\tobject_label\tauthor_id\nNO:4\tskos:narrowMatch\tBM\twho:a|who:b\n"
    lab.load_mappings(write("m.sssom.tsv", header + table))
    [found] = lab.curation.find("BM", "EX:4")
    assert (found.predicate, found.curator) == (Predicate.BROAD, "http://example.org/a|http://example.org/b")


@pytest.mark.parametrize(("slot", "match"), [("#object_source: NO:all\n", "exact"), ("", "broad")])
def test_no_term_in_one_source_or_of_one_kind_rules_out_no_other(shared_lab, write, slot, match):
    file = write("m.sssom.tsv", f"{HEADER}{slot}{COLUMNS}liver\tskos:{match}Match\t\tsssom:NoTermFound\n")
    [warning] = shared_lab.load_mappings(file).warnings
    assert "only one source" in warning and said(shared_lab) == set()


def test_what_the_annotator_missed_in_its_scope_is_not_loaded_as_having_no_term(lab, write):
    found = lab.annotate(["liver"], Scope(under=("EX:2",)), Workflow.LEXICAL)
    written = annotation_bytes("sssom", found).decode()
    [warning] = lab.load_mappings(write("m.sssom.tsv", written)).warnings
    assert "found no term" in warning and said(lab) == set()
    lab.load_mappings(write("m.sssom.tsv", written.replace("UnspecifiedMatching", "ManualMappingCuration")))
    assert said(lab) == {("liver", None, ACCEPT)}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("text\tgold\nBM\tEX:2\nliver\tliver\n", "line 3: 'liver' is not a term ID"),
        ("text\tgold\nBM\tEX:2\n\tEX:3\n", "line 3: The text is empty"),
        ("text\tterm\nBM\tEX:2\n", "line 1: There is no column 'gold'"),
        ("text\tgold\tgold\nBM\tEX:2\tEX:3\n", "line 1: two columns"),
        (
            COLUMNS + "BM\tskos:exactMatch\t\tEX:2\nbm\tskos:exactMatch\tNot\tEX:2\n",
            "line 3: .*contradicts line 2",
        ),
        (COLUMNS + "BM\tskos:exactMatch\tmaybe\tEX:2\n", "line 2: predicate_modifier"),
        (COLUMNS + "BM\tskos:exactMatch\t\t\n", "line 2: object_id is empty"),
        ("#curie_map:\n#  EX: [\n" + COLUMNS, "line 2: the header is not valid YAML"),
        (HEADER + COLUMNS + "BM\tskos:exactMatch\t\tEX:2\n", "line 4: the curie_map lacks the prefix 'EX'"),
        ("#curie_map: [a]\n" + COLUMNS, "line 1: the header's curie_map"),
        ("subject_id\tpredicate_id\tobject_id\nA:1\tskos:exactMatch\tEX:2\n", "no column 'subject_label'"),
    ],
)
def test_a_bad_file_names_its_fault_and_loads_nothing(shared_lab, write, content, cause):
    with pytest.raises(InvalidFile, match=f"m.tsv.*{cause}"):
        shared_lab.load_mappings(write("m.tsv", content))
    assert shared_lab.curation.find() == []


def test_exported_decisions_load_as_they_were(lab, tmp_path):
    def essence(graph):
        return {(d.id, d.text, d.verdict, d.predicate, d.curator) for d in graph.curation.find()}

    for text in ("=cmd()", "# 1", '5" "a"\tb\r\nc', "µ|x", "'-/-"):
        lab.curate(text, "EX:2", ACCEPT, curator="Zoë", predicate=Predicate.BROAD)
    lab.curate("BM", "EX:3", REJECT, "samples", "tissue")
    lab.curate("pool 7", None, ACCEPT)
    file = tmp_path / "decisions.sssom.tsv"
    file.write_bytes(
        decisions_text((d, d.term and lab.terms.cite(d.term)) for d in lab.curation.find()).encode()
    )
    with KnowledgeGraph(tmp_path / "other") as other:
        other.load_mappings(file)
        assert essence(other) == essence(lab)


def test_a_real_gold_set_becomes_the_answer(graph, data):
    file = data / "descriptors" / "tair100.tsv"
    graph.load_mappings(file)
    with file.open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))
    assert len(rows) == 100
    for row in rows:
        ruling = graph.curation.decisions.ruling(graph.terms, row["text"], within=bool)
        assert {graph.terms.cite(d.term).id for d in ruling.accepted} >= set(row["gold"].split("|")) - {""}
