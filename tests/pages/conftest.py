"""Real Chromium on a real server. The browser can resolve no name but `forms.example`, which is this machine."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from kgrec import KnowledgeGraph
from kgrec.formats.records import ReadOptions
from kgrec.model.records import Binding

TOKEN = "a-long-secret"
MARKUP = "<img src=x class=injected>"
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP forms.example 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def missing():
    """Skips a test for want of something that `make browser` installs, or under CI fails it."""
    return lambda what: (pytest.fail if os.environ.get("CI") else pytest.skip)(
        f"needs {what}: `make browser`"
    )


@pytest.fixture(scope="module")  # While Playwright runs, its thread can start no other event loop.
def browser(missing):
    with sync_playwright() as playwright:
        program = shutil.which("chromium") or playwright.chromium.executable_path
        if not Path(program).exists():
            missing("Chromium")
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture(scope="session")
def other_site(tmp_path_factory):
    """The origin of a frontend developer's own site, and the folder that it serves."""
    folder = tmp_path_factory.mktemp("site")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://forms.example:{server.server_port}", folder
        server.shutdown()


@pytest.fixture(scope="session")
def site(demo_original, start_server, other_site, tmp_path_factory):
    """The demo behind a token, and an ontology and a template with markup wherever text can be."""
    folder = tmp_path_factory.mktemp("pages")
    (folder / "odd.obo").write_text(
        f'ontology: odd\n\n[Term]\nid: ODD:1\nname: odd {MARKUP}\ndef: "{MARKUP}" []\nsynonym: "{MARKUP}" BROAD []\n'
    )
    (folder / "odd.tsv").write_text(f"id\t{MARKUP}\n{MARKUP}\todd {MARKUP}\nsecond\tzzz {MARKUP}\n")
    with KnowledgeGraph(shutil.copytree(demo_original, folder / "store")) as graph:
        graph.load_ontology(folder / "odd.obo")
        graph.load_records(
            folder / "odd.tsv",
            "odd",
            ReadOptions(id_column="id"),
            bind={MARKUP: Binding(ontologies=("odd",))},
        )
    with start_server(folder / "store", "--token", TOKEN, "--allow-origin", other_site[0]) as server:
        server.http.headers["authorization"] = f"Bearer {TOKEN}"
        server.token, server.markup = TOKEN, MARKUP
        yield server


@pytest.fixture(scope="module")
def tab(browser, site):
    return browser.new_context(base_url=site.url).new_page()


@pytest.fixture
def page(tab, site):
    """A tab that has the token. It must end without a script error, or anything that its policy had to block."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: "Content Security Policy" in message.text and faults.append(message.text),
        "dialog": lambda dialog: dialog.accept(),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.goto("/static/icon.svg")
    tab.evaluate("token => sessionStorage.setItem('kgrec-token', token)", site.token)
    yield tab
    tab.goto("/static/icon.svg")
    tab.unroute_all()
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []
