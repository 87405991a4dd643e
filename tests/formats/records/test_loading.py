"""Real files, through the command line and the store."""

import gzip
import json
from itertools import islice

from kgrec import KnowledgeGraph
from kgrec.formats.records import ReadOptions, read_table


def test_every_repository_download_loads_and_loads_again_unchanged(kgrec, data):
    files = sorted((data / "records" / "native").iterdir())
    loads = [json.loads(kgrec("load", "records", *files, "--template", "all", "--json").stdout) for _ in "12"]
    assert [(load["added"], load["unchanged"]) for load in loads] == [(180, 0), (0, 180)]


def test_every_large_table_loads(graph, read, data, tmp_path):
    """The first lines of each, since the rest are more of the same."""
    paths = sorted((data / "records").glob("*.tsv.gz"))
    assert len(paths) == 3
    for path in paths:
        with gzip.open(path) as lines:
            (head := tmp_path / path.stem).write_bytes(b"".join(islice(lines, 2000)))
        graph.load_records(head, head.stem, ReadOptions(id_column="sample", study_column="study"))
        row = read(head, id_column="sample", study_column="study").rows[-1]
        record = graph.records.get(head.stem, row.id)
        assert (record.study, set(record.values)) == (row.study, set(row.values))


def test_cedar_instances_come_back_from_a_reopened_store_in_order_and_paired(store, read, data):
    folder = data / "records" / "cedar"
    with KnowledgeGraph(store) as graph:
        names = {path.name: graph.templates.load(path).template.name for path in folder.glob("*emplate.json")}
        instances = {
            names[path.name.partition("instance")[0] + "template.json"]: path
            for path in folder.glob("*instance*")
        }
        for name, path in instances.items():
            assert graph.load_records(path, name).added == 1
    with KnowledgeGraph(store) as graph:
        for name, path in instances.items():
            [row] = read(path).rows
            if row.id:
                assert set(graph.records.get(name, row.id).values) == set(row.values)

        def values(name, field):
            record = graph.records.get(name, read(instances[name]).ids[0])
            return [(value.value, *value.position) for value in record.values if value.field == field]

        assert values("multiple-field-items-template", "Topic") == [
            ("Topic A", 0),
            ("Topic B", 1),
            ("Topic C", 2),
        ]
        people = "multiple-element-items-template"
        assert values(people, "Participant.First Name") == [("John", 0), ("Jane", 1)]
        assert values(people, "Participant.Last Name") == [("Smith", 0), ("Smith", 1)]
        assert values(people, "Participant.Middle Name") == [("Morgan", 0)]


def test_a_record_that_breaks_its_cedar_template_is_refused_by_field(kgrec, data, write):
    kgrec("load", "template", data / "records/cedar/nested-element-template.json")
    sheet = write("goods.csv", "Company Name,Trade Good.Quantity.Value\nAcme,12\nApex,a dozen\n")
    error = kgrec("load", "records", sheet, "--template", "nested-template", fails=True).stderr
    assert "line 3: The field 'Trade Good.Quantity.Value' must be a number" in error


def test_every_format_can_be_read_as_a_table(data, write):
    def first(path, column):
        with read_table(path, column=column) as table:
            return next(table.rows)[1][table.column(column)]

    native = data / "records" / "native"
    assert first(native / "GSE60450_series_matrix.txt", "tissue") == "mouse mammary gland"
    assert first(native / "biosample_human_SAMN06685496.xml", "organism") == "Homo sapiens"
    assert first(native / "PXD004684.sdrf.tsv", "organism part") == "lung tumor-adjacent tissues"
    assert first(write("r.jsonl", '{"donor": {"sex": "F"}}'), "donor.sex") == "F"
    long = write("long.tsv", "sample\tkey\tvalue\nS1\tsex\tF\nS1\ttissue\tliver\n")
    assert (first(long, "tissue"), first(long, "value")) == ("liver", "F")
