"""A damaged file gives a result or a clear error, whichever reader gets it. FUZZ_ROUNDS sets how many are tried."""

import gzip
import os
import re
from contextlib import suppress
from random import Random

import pytest

from kgrec import KgrecError
from kgrec.formats.cedar import read_template
from kgrec.formats.records import read_records
from kgrec.model.shipped import ONTOLOGIES

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 30))
PIECES = [
    *b'null true [] {} -1 1e999 99999999999999999999 "" " \\ \\ud800'.split(),
    *b"< > & : , ; | = # ! ^ [ ] { } \xff \xc3\xa9 \x00".split(),
    *(b"", b" ", b"\t", b"\n", b"\r", b"\n\n", b"x" * 3000, b"http://a b", b"\xef\xbb\xbf"),
]


def damaged(original, path, rounds=ROUNDS):
    """Writes ever new variants to `path`: tokens replaced, dropped, repeated or moved, and ends cut off."""
    random, tokens = Random(path.name), re.findall(rb'"[^"\n]*"|[\w:./-]+|.', original, re.DOTALL)
    for _ in range(rounds):
        changed = list(tokens)
        for _ in range(random.choice((1, 1, 2, 5))):
            at = int(len(changed) * random.random() ** 2)  # Headers matter most.
            span = changed[at : at + random.choice((1, 1, 3, 30))]
            changed[at : at + random.choice((1, len(span)))] = random.choice(
                ([random.choice(PIECES)], [random.choice(PIECES)], [random.choice(tokens)], span * 2, [])
            )
        path.write_bytes(
            b"".join(changed[: random.randrange(len(tokens))] if random.random() < 0.1 else changed)
        )
        yield path


def test_repository_files(data, tmp_path):
    for file in sorted([*data.glob("records/native/*"), *data.glob("records/cedar/*instance*")]):
        for path in damaged(file.read_bytes()[:60_000], tmp_path / file.name):
            with suppress(KgrecError), read_records(path) as found:
                assert all(value.field in found.fields for row in list(found.rows) for value in row.values)


def test_cedar_templates(data, tmp_path):
    for file in sorted(data.glob("records/cedar/*-template.json")):
        for path in damaged(file.read_bytes(), tmp_path / file.name):
            with suppress(KgrecError):
                names = [field.name for field in read_template(path)[0].fields]
                assert len(set(names)) == len(names)


def refused_or_loaded(graph, load, original, path):
    for variant in damaged(original, path, ROUNDS // 6):
        before = graph.revision
        try:
            load(variant)
        except KgrecError:
            assert graph.revision == before


@pytest.mark.parametrize(
    ("name", "load"),
    [
        ("pato.obo", lambda graph, path: graph.load_ontology(path)),
        ("samples.tsv", lambda graph, path: graph.load_records(path, "t")),
        ("mappings.sssom.tsv", lambda graph, path: graph.load_mappings(path)),
        ("papers.tsv", lambda graph, path: graph.load_corpus(path)),
        ("lexicon.tsv", lambda graph, path: graph.load_lexicon(path)),
        ("senses.tsv", lambda graph, path: graph.load_senses(path, train=False)),
        ("notes.jsonl", lambda graph, path: graph.load_documents(path)),
    ],
)
def test_a_refused_load_changes_nothing(demo, tmp_path, name, load):
    original = b"".join((ONTOLOGIES / "demo" / name).read_bytes().splitlines(keepends=True)[:25])
    refused_or_loaded(demo, lambda path: load(demo, path), original, tmp_path / name)


def test_gaf(graph, data, tmp_path):
    with gzip.open(data / "corpora/mouse.gaf.gz") as lines:
        original = b"".join(lines.readlines(12_000))
    refused_or_loaded(graph, graph.load_corpus, original, tmp_path / "mouse.gaf")
