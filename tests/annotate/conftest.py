import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from kgrec import KnowledgeGraph
from kgrec.text.embedder import OnnxEmbedder


@pytest.fixture(scope="session")
def embedder():
    return OnnxEmbedder()


@pytest.fixture(scope="session")
def shared_demo(demo_original, tmp_path_factory):
    """For tests that write nothing."""
    with KnowledgeGraph(shutil.copytree(demo_original, tmp_path_factory.mktemp("shared") / "store")) as graph:
        yield graph


@pytest.fixture
def labels():
    """The labels of an annotation's terms."""
    return lambda annotation: {match.term.label for match in annotation.terms}


@pytest.fixture
def obo(graph, write):
    """Loads terms EX:1, EX:2 and so on into `graph`. Each is a label, and then any further lines."""

    def load(*terms):
        stanzas = (f"[Term]\nid: EX:{number}\nname: {term}\n" for number, term in enumerate(terms, 1))
        graph.load_ontology(write("ex.obo", "\n".join(("ontology: ex\n", *stanzas))))
        return graph

    return load


class Stub(ThreadingHTTPServer):
    """An OpenAI-compatible server. `reply(request)` gives a status, a body and headers, or None for the usual.

    It usually takes a text's comma-separated parts as concepts, and chooses the candidates that the text names.
    """

    def __init__(self, embedder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.embedder = embedder
        self.requests = []
        self.reply = lambda request: None

    @staticmethod
    def says(content, finish_reason="stop", **message):
        content = json.dumps(content) if isinstance(content, dict) else content
        return (
            200,
            {"choices": [{"message": {"content": content} | message, "finish_reason": finish_reason}]},
            {},
        )

    def usual(self, request):
        if "input" in request:
            vectors = self.embedder.embed(request["input"]).tolist()
            return (
                200,
                {"data": [{"index": at, "embedding": row} for at, row in enumerate(vectors)][::-1]},
                {},
            )
        text = request["text"]
        if "candidates" in request:
            return self.says({"ids": [c["id"] for c in request["candidates"] if c["label"].lower() in text]})
        return self.says({"concepts": [{"concept": part, "rewordings": []} for part in text.split(", ")]})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "messages" in request:
            request |= json.loads(request["messages"][-1]["content"])
        request |= {"authorization": self.headers["authorization"], "headers": str(self.headers)}
        self.server.requests.append(request)
        status, body, headers = self.server.reply(request) or self.server.usual(request)
        content = json.dumps(body).encode()
        self.send_response(status)
        for name, value in (
            headers | {"content-type": "application/json", "content-length": len(content)}
        ).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def stub(embedder):
    with Stub(embedder) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
