import csv
import io
import json
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest
import rdflib
import yaml
from hypothesis import given
from hypothesis import strategies as st

from kgrec.formats.annotations import annotation_bytes
from kgrec.formats.records import ReadOptions, read_table
from kgrec.formats.table_writer import TABLE_FORMATS, table_bytes
from kgrec.model.annotations import Annotation, Basis, Match, Workflow
from kgrec.model.curation import Predicate
from kgrec.model.errors import InvalidInput, NotFound
from kgrec.model.terms import SynonymScope, Term

BLOOD = Term("EX:4", "http://purl.obolibrary.org/obo/EX_4", "blood")
WINE = Term("http://example.org/v#wine", "http://example.org/v#wine", "wine")
FORMULAS = ["=1+1", "+cmd", "-/-", "@SUM(A1)", "\t=1", "\r=1", "'=1"]


def match(term, scope=None, basis=Basis.LEXICAL):
    return Match(
        term, 0.9, "x", scope, evidence="=x", basis=basis, relation=Predicate.EXACT, needs_review=False
    )


ANNOTATIONS = [
    Annotation("blood", (match(BLOOD),)),
    Annotation("cord blood", (match(BLOOD, SynonymScope.NARROW),)),
    Annotation("drink", (match(WINE, SynonymScope.BROAD, Basis.LLM),)),
    Annotation("=red", (), (match(WINE),)),
    Annotation("failed", None, error="The LLM refused."),
]


def test_a_table_keeps_the_users_columns_and_tells_failure_from_no_term():
    columns = ["id", "terms"], [[f"00{n}", "mine"] for n in range(5)]
    rows = list(csv.DictReader(io.StringIO(annotation_bytes("csv", ANNOTATIONS, columns).decode())))
    assert [
        (r["id"], r["terms"], r["kgrec_terms"], r["kgrec_needs_review"], r["kgrec_error"]) for r in rows
    ] == [
        ("000", "mine", "EX:4", "no", ""),
        ("001", "mine", "EX:4", "no", ""),
        ("002", "mine", WINE.iri, "no", ""),
        ("003", "mine", "", "yes", ""),
        ("004", "mine", "", "yes", "The LLM refused."),
    ]


def test_json_has_one_entry_for_each_text():
    entries = json.loads(annotation_bytes("json", ANNOTATIONS))
    assert [entry["terms"] and entry["terms"][0]["term"]["label"] for entry in entries] == [
        *("blood", "blood", "wine"),
        *([], None),
    ]


def test_sssom_declares_its_prefixes_and_calls_no_loose_synonym_exact():
    lines = annotation_bytes("sssom", ANNOTATIONS).decode().splitlines()
    prefixes = yaml.safe_load("\n".join(line[1:] for line in lines if line[0] == "#"))["curie_map"]
    rows = list(csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t"))
    objects = [prefixes[prefix] + local for prefix, local in (row["object_id"].split(":") for row in rows)]
    assert objects == [BLOOD.iri, BLOOD.iri, WINE.iri, "https://w3id.org/sssom/NoTermFound"]
    assert [row["predicate_id"] for row in rows[:3]] == [
        "skos:exactMatch",
        "skos:broadMatch",
        "skos:narrowMatch",
    ]
    assert rows[2]["mapping_justification"] == "semapv:CompositeMatching"
    assert all(row["confidence"] and row["subject_type"] == "rdfs literal" for row in rows)


def test_sssom_quotes_any_cell_that_has_a_quote():
    assert b'\t"5"" rod"\t' in annotation_bytes("sssom", [Annotation('5" rod', ())])


SSSOM = shutil.which("sssom") or shutil.which(Path(__file__).parents[2] / "build/peers/bin/sssom")


@pytest.mark.skipif(not SSSOM, reason="needs sssom-py: `make sssom`")
def test_sssom_is_valid_under_sssom_py(tmp_path):
    file = tmp_path / "annotations.sssom.tsv"
    file.write_bytes(
        annotation_bytes("sssom", [*ANNOTATIONS, Annotation("NA", ()), Annotation('# "a"\tb', ())])
    )
    done = subprocess.run([SSSOM, "validate", file], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("format", ["ttl", "nt"])
def test_rdf_parses_and_calls_no_loose_synonym_exact(format):
    parsed = rdflib.Graph().parse(data=annotation_bytes(format, ANNOTATIONS), format=format)
    rows = parsed.query(
        "SELECT ?t ?p { ?a <https://w3id.org/sssom/subject_label> ?t ; owl:annotatedProperty ?p }"
    )
    assert {str(text): predicate.fragment for text, predicate in rows} == {
        "blood": "exactMatch",
        "cord blood": "broadMatch",
        "drink": "narrowMatch",
        "=red": "exactMatch",
    }


def test_saving_replaces_a_texts_annotation_unless_it_failed(lab):
    def saved():
        pattern = "?a <https://w3id.org/sssom/subject_label> ?t ; <http://www.w3.org/2002/07/owl#annotatedTarget> ?o"
        rows = lab.store.select(f"SELECT ?t ?o {{ GRAPH <{change.graph}> {{ {pattern} }} }}")
        return sorted((text, lab.terms.cite(term).id) for text, term in rows)

    change = lab.annotations.save(lab.annotate(["liver", "blood", "liver"], workflow=Workflow.LEXICAL), "run")
    assert (change.saved, saved()) == (2, [("blood", "EX:4"), ("liver", "EX:3")])
    lab.annotations.save([Annotation("liver", (match(BLOOD),)), Annotation("blood", None, error="!")], "run")
    assert saved() == [("blood", "EX:4"), ("liver", "EX:4")]
    lab.annotations.remove("run")
    assert saved() == []
    with pytest.raises(NotFound):
        lab.annotations.remove("run")


def test_no_cell_can_start_a_formula():
    rows = [[text, -1.5, "-1.5"] for text in FORMULAS]
    written = list(csv.reader(io.StringIO(table_bytes("csv", ["=a", "b", "c"], rows).decode(), newline="")))
    assert written == [["'=a", "b", "c"], *([f"'{text}", "-1.5", "-1.5"] for text in FORMULAS)]
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes("xlsx", ["=a", "b", "c"], rows))).active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    assert [cell.value for cell in sheet[2]] == ["=1+1", -1.5, "-1.5"]


@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_a_table_reads_back_as_it_was_written(format, tmp_path):
    pieces = st.sampled_from([*"=+-@'\",; \t\r\n1aé\x07", "_x000D_"])

    @given(st.lists(st.lists(pieces, max_size=5).map("".join), min_size=1, max_size=8))
    def check(texts):
        rows = [[f"r{number}", text, "end"] for number, text in enumerate(texts)]
        file = tmp_path / f"table.{format}"
        file.write_bytes(table_bytes(format, ["id", "text", "last"], rows))
        with read_table(file, ReadOptions(quotes="csv")) as table:
            assert [cells for _, cells in table.rows] == rows

    check()


def test_a_workbook_never_cuts_a_text_short():
    with pytest.raises(InvalidInput, match="at most 32,767 characters"):
        table_bytes("xlsx", ["text"], [["a" * 40_000]])
