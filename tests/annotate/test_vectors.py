"""The sentence model, and the cache of its vectors."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache

from kgrec import KnowledgeGraph, Workflow
from kgrec.annotate.evidence import best
from kgrec.model import progress
from kgrec.model.errors import Unavailable
from kgrec.text.embedder import DEFAULT_MODEL, OnnxEmbedder

TEXTS = ["small head", "microcephaly", "the price of oil", "a long text " * 200]


def test_vectors_carry_meaning_and_ignore_their_batch(embedder):
    head, microcephaly, oil, _ = vectors = embedder.embed(TEXTS)
    assert head @ microcephaly > head @ oil
    assert np.array_equal(vectors, [embedder.embed([text])[0] for text in TEXTS])


@pytest.mark.parametrize("size", [3, 500, 50_000])
def test_the_highest_scores_are_found_among_few_and_many(size):
    scores = np.random.default_rng(0).random(size)
    assert set(best(scores, 8)) == set(np.argsort(scores)[-8:])


def test_a_model_can_come_from_a_folder(embedder):
    expected = embedder.embed(TEXTS[:1])
    from_folder = OnnxEmbedder(str(Path(try_to_load_from_cache(DEFAULT_MODEL, "tokenizer.json")).parent))
    assert from_folder.identity == embedder.identity
    assert np.array_equal(from_folder.embed(TEXTS[:1]), expected)


def test_without_the_model_the_error_names_lexical(demo_store, tmp_path, monkeypatch, labels):
    monkeypatch.setenv("KGREC_SENTENCE_MODEL", str(tmp_path))
    with KnowledgeGraph(demo_store) as graph:
        for workflow in (Workflow.AUTO, Workflow.EMBEDDING):
            with pytest.raises(Unavailable, match=r"can't be had.*LEXICAL"):
                graph.annotate(["a bad cough"], workflow=workflow)
        assert labels(*graph.annotate(["a bad cough"], workflow=Workflow.LEXICAL)) == {"Cough"}
        assert graph.recommend("samples", "tissue")


def test_term_vectors_are_computed_once_with_progress_while_early_requests_wait(obo, tmp_path, monkeypatch):
    monkeypatch.setenv("KGREC_CACHE", str(tmp_path / "vectors"))
    computed = []

    @contextmanager
    def display(description, total):
        yield computed.append if description == "Computing term vectors" else lambda _: None

    def annotate(graph):
        with progress.shown_by(display):
            return graph.annotate(["feverish"], workflow=Workflow.EMBEDDING)[0]

    graph = obo("fever", "cough")
    with ThreadPoolExecutor(3) as pool:
        [found] = set(pool.map(annotate, [graph] * 3))
    assert found.terms[0].term.label == "fever"
    assert sum(computed) == len("fever" + "cough")
    annotate(obo("fever", "cough", "rash"))
    assert sum(computed) == len("fever" + "cough" + "rash")
