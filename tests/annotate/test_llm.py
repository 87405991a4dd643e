"""The workflows that call an endpoint, against a stub. `make llama` runs them against a real server."""

import logging
import socket
import threading

import pytest

from kgrec import Cutoffs, Endpoint, Scope, Workflow
from kgrec.model.annotations import Basis
from kgrec.model.curation import Predicate, Verdict
from kgrec.model.errors import InvalidInput, Unavailable

HP = Scope(("hp",))
KEY = "sk-a-secret-key"
WITH_AN_LLM = [Workflow.CONCEPT_LEXICAL, Workflow.CONCEPT_EMBEDDING, Workflow.RAG]


@pytest.fixture
def ask(demo, stub):
    def ask(*texts, workflow=Workflow.CONCEPT_LEXICAL, cutoffs=None, **settings):
        demo.annotator.llm = Endpoint(stub.url, "stub", **{"key": KEY, "retries": 0} | settings)
        return demo.annotate(texts, HP, workflow, cutoffs or Cutoffs())

    return ask


def test_each_workflow_asks_for_a_schema_and_finds_the_terms(ask, stub, labels):
    for workflow in WITH_AN_LLM:
        [found] = ask("a fever, bad cough", workflow=workflow)
        assert labels(found) == {"Fever", "Cough"}
        assert all(match.needs_review and match.relation is Predicate.CLOSE for match in found.terms)
    assert len(stub.requests) == 2  # The workflows share one splitting.
    assert all(request["response_format"]["json_schema"]["strict"] for request in stub.requests)


def test_the_model_can_only_choose_among_the_candidates(ask, stub):
    answer = {"ids": ["HP:0001945", "UBERON:0002107", "HP:9999999"], "labels": ["Gout"]}
    stub.reply = lambda request: stub.says(answer) if "candidates" in request else None
    [found] = ask(
        "high temperature", workflow=Workflow.RAG, cutoffs=Cutoffs(candidate_similarity=0, candidates=3)
    )
    assert [(m.term.id, m.term.label, m.basis) for m in found.terms] == [("HP:0001945", "Fever", Basis.LLM)]
    schema = stub.requests[-1]["response_format"]["json_schema"]["schema"]
    offered = schema["properties"]["ids"]["items"]["enum"]
    assert len(offered) == 3
    assert set(offered) == {match.term.id for match in found.terms + found.alternatives}


def test_a_rejected_term_is_no_candidate_and_an_accepted_text_costs_nothing(ask, demo, stub, labels):
    demo.curate("a fever", "HP:0001945", Verdict.REJECT)
    demo.curate("hot", "HP:0001945", Verdict.ACCEPT)
    for workflow in WITH_AN_LLM:
        rejected, accepted = ask("a fever", "hot", workflow=workflow, cutoffs=Cutoffs(candidate_similarity=0))
        assert "Fever" not in {match.term.label for match in rejected.terms + rejected.alternatives}
        assert labels(accepted) == {"Fever"}
    assert {request["text"] for request in stub.requests} == {"a fever"}
    assert "Fever" not in {candidate["label"] for candidate in stub.requests[-1]["candidates"]}


def test_a_bad_reply_fails_its_own_row_and_is_asked_for_again(ask, stub, labels):
    replies = {
        "refused": stub.says(None, refusal="I can't."),
        "filtered": stub.says({"concepts": []}, "content_filter"),
        "cut off": stub.says({"concepts": []}, "length"),
        "malformed: JSON": stub.says("Sure! Here you go"),
        "malformed: Expected": stub.says({"concepts": "fever"}),
        "malformed: Input": stub.says(None),
        "no choices": (200, {"choices": []}, {}),
        "answered 400": (400, {"error": "too long"}, {}),
        "answered 500": (500, {}, {}),
    }
    stub.reply = lambda request: replies.get(request["text"])
    *failed, good = ask(*replies, "a cough")
    assert labels(good) == {"Cough"}
    for row in failed:
        assert row.terms is None
        assert row.text in row.error

    stub.reply, stub.requests = lambda request: None, []
    assert not any(row.error for row in ask(*replies, "a cough", timeout=60))
    assert {request["text"] for request in stub.requests} == set(replies)


def test_a_rate_limit_is_waited_out(ask, stub, labels, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    stub.reply = lambda request: (429, {}, {"retry-after": "37"}) if len(stub.requests) < 3 else None
    assert labels(*ask("a cough", retries=2)) == {"Cough"}
    assert waits == [37, 37]


def test_a_silent_server_times_out(ask, stub):
    answered = threading.Event()
    stub.handle_error = lambda *_: None  # The client has hung up.
    stub.reply = lambda request: answered.wait() and None
    [found] = ask("a cough", timeout=0.05)
    answered.set()
    assert (found.terms, found.error) == (None, "stub did not answer within 0.05 seconds.")


def test_a_server_that_is_down_fails_every_row(demo):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        demo.annotator.llm = Endpoint(f"http://127.0.0.1:{closed.getsockname()[1]}", "stub", retries=0)
        found = demo.annotate([f"cough {number}" for number in range(20)], HP, Workflow.CONCEPT_LEXICAL)
    assert {row.error for row in found} == {"The connection to the server of stub failed."}


def test_requests_overlap_up_to_the_concurrency(ask, stub):
    together, slots, crowded = threading.Barrier(3, timeout=30), threading.Semaphore(3), []

    def reply(request):
        crowded.append(not slots.acquire(blocking=False))
        together.wait()
        slots.release()

    stub.reply = reply
    assert not any(row.error for row in ask(*(f"cough {number}" for number in range(9)), concurrency=3))
    assert crowded == [False] * 9


def test_the_key_stays_out_of_errors_logs_and_the_store(ask, stub, store, caplog):
    caplog.set_level(logging.DEBUG)
    replies = {"a": (401, {"error": f"bad {KEY[:9]}"}, {}), "b": (403, {"error": f"bad {KEY}"}, {})}
    stub.reply = lambda request: replies.get(request["text"])
    found = ask("a", "b", "a cough")
    assert {request["authorization"] for request in stub.requests} == {f"Bearer {KEY}"}
    assert [bool(row.error) for row in found] == [True, True, False]
    assert KEY[:9] not in repr(found) + caplog.text + repr(Endpoint(stub.url, "stub", KEY))
    assert not any(KEY.encode() in file.read_bytes() for file in store.rglob("*") if file.is_file())


def test_openais_settings_go_to_no_other_server(ask, stub, monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}\nAuthorization: {KEY}")
    ask("a cough", key="")
    assert KEY not in stub.requests[0]["headers"]


def test_embeddings_can_come_from_an_endpoint_but_auto_sends_nothing(demo, stub, tmp_path, monkeypatch):
    local = demo.annotate(["high temperature"], HP, Workflow.EMBEDDING)
    demo.annotator.llm = demo.annotator.embeddings = Endpoint(stub.url, "stub", retries=0)
    for workflow in (Workflow.AUTO, Workflow.LEXICAL):
        demo.annotate(["high temperature"], HP, workflow)
    assert not stub.requests

    monkeypatch.setenv("KGREC_CACHE", str(tmp_path))
    [remote] = demo.annotate(["high temperature"], HP, Workflow.EMBEDDING)
    assert stub.requests[-1]["input"] == ["high temperature"]
    assert [match.term for match in remote.terms] == [match.term for match in local[0].terms] != []

    stub.reply = lambda request: (200, {"data": []}, {})
    with pytest.raises(Unavailable, match="0 vectors came for 1 texts"):
        demo.annotate(["low temperature"], HP, Workflow.EMBEDDING)


def test_missing_or_bad_settings_are_named(shared_demo, monkeypatch):
    with pytest.raises(InvalidInput, match="KGREC_LLM_URL"):
        shared_demo.annotate(["a cough"], HP, Workflow.RAG)
    monkeypatch.setenv("KGREC_LLM_URL", "http://127.0.0.1:1")
    with pytest.raises(InvalidInput, match="model"):
        Endpoint.from_environment("KGREC_LLM")
    monkeypatch.setenv("KGREC_LLM_MODEL", "stub")
    monkeypatch.setenv("KGREC_LLM_CONCURRENCY", "0")
    with pytest.raises(InvalidInput, match="concurrency"):
        Endpoint.from_environment("KGREC_LLM")
