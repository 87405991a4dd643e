import gzip
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from kgrec.formats import download
from kgrec.formats.download import default_name, local_copy
from kgrec.model.errors import InvalidFile, InvalidInput, LimitExceeded, NotFound, Unavailable

BODY = b"[Term]\nid: EX:1\n"
ANSWERS = {
    "/obo/doid.obo": (302, {"Location": "/release/17"}, b""),
    "/release/17": (200, {}, BODY),
    "/obo/obi.owl": (200, {}, b"OWL"),
    "/obo/down.obo": (503, {}, b""),
    "/packed.obo": (200, {"Content-Encoding": "gzip"}, gzip.compress(BODY)),
    "/..%2F..%2Fa.obo": (200, {}, BODY),
    "/short.obo": (200, {"Content-Length": "999"}, BODY),
    "/loop.obo": (302, {"Location": "/loop.obo"}, b""),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path == "/silent.obo":
            time.sleep(0.5)
            return
        status, headers, body = ANSWERS.get(self.path.partition("?")[0], (404, {}, b""))
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("KGREC_OBO_URL", f"{server.url}/obo")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def fetched(source):
    with local_copy(source) as path:
        return path.name, path.read_bytes()


def test_a_file_is_used_in_place_even_if_named_like_an_ontology(server, tmp_path):
    (tmp_path / "doid").write_bytes(b"mine")
    assert fetched("doid") == ("doid", b"mine")
    assert (tmp_path / "doid").exists()
    assert server.asked == []


@pytest.mark.parametrize("name", ["doid.ob", "data/doid", "doid.obo.gz", "", "x" * 5000])
def test_a_mistyped_file_name_is_not_downloaded(server, name):
    with pytest.raises(InvalidFile, match="no such file"):
        fetched(name)
    assert server.asked == []


def test_a_folder_is_refused(tmp_path):
    (tmp_path / "data").mkdir()
    with pytest.raises(InvalidFile, match="folder"):
        fetched("data")


def test_a_download_keeps_its_name_through_redirects_and_is_then_deleted(server):
    with local_copy(f"{server.url}/obo/doid.obo?raw=1") as path:
        assert (path.name, path.read_bytes()) == ("doid.obo", BODY)
    assert not path.parent.exists()


def test_compression_in_transit_is_undone(server):
    assert fetched(f"{server.url}/packed.obo") == ("packed.obo", BODY)


def test_a_urls_name_is_never_a_path(server):
    assert fetched(f"{server.url}/..%2F..%2Fa.obo") == ("_.._a.obo", BODY)


def test_a_foundry_id_is_tried_as_obo_and_then_as_owl():
    assert fetched("DOID") == ("doid.obo", BODY)
    assert fetched("obi") == ("obi.owl", b"OWL")
    with pytest.raises(NotFound, match="no such file, and no such OBO Foundry ontology"):
        fetched("diod")


@pytest.mark.parametrize(
    ("path", "error", "cause"),
    [
        ("absent.obo", NotFound, "nothing at"),
        ("obo/down.obo", Unavailable, "503"),
        ("short.obo", Unavailable, "complete"),
        ("loop.obo", Unavailable, "redirects"),
        ("a\nb.obo", InvalidInput, "not a valid URL"),
    ],
)
def test_a_failed_download_names_its_cause_and_no_secret(server, path, error, cause):
    with pytest.raises(error, match=cause) as raised:
        fetched(f"{server.url.replace('//', '//me:secret@')}/{path}?key=secret")
    assert "secret" not in str(raised.value)


def test_a_silent_server_times_out(server, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.05)
    with pytest.raises(Unavailable, match="timed out"):
        fetched(f"{server.url}/silent.obo")


def test_a_download_over_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(download, "MAX_BYTES", 5)
    with pytest.raises(LimitExceeded):
        fetched("doid")


@pytest.mark.parametrize(
    ("source", "name"),
    [("doid", "doid"), ("a/psi-ms.OBO.gz", "psi-ms"), ("efo.v3.1.owl", "efo.v3.1"), ("go.rdf.xml", "go")],
)
def test_the_default_name_is_the_stem(source, name):
    assert default_name(source) == name
