import os
import re
import shutil
import subprocess
import sys
import textwrap
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
from hypothesis import HealthCheck, settings

from kgrec import KnowledgeGraph
from kgrec.demo import load_demo

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

KGREC = [sys.executable, "-m", "kgrec"]


@pytest.fixture(scope="session", autouse=True)
def no_settings_of_the_user():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("KGREC_") and name != "KGREC_DATA"]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real ontologies, records and gold sets."""
    folder = Path(os.environ.get("KGREC_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"needs real data, and {folder} is absent; set KGREC_DATA")
    return folder.resolve()


@pytest.fixture
def write(tmp_path):
    """Writes an indented text to a file, and returns its path."""

    def write(name, text):
        path = tmp_path / name
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def store(tmp_path):
    """The folder that `graph`, `demo`, `kgrec` and `serve` use."""
    return tmp_path / "store"


@pytest.fixture
def graph(store):
    with KnowledgeGraph(store) as graph:
        yield graph


@pytest.fixture(scope="session")
def demo_original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with KnowledgeGraph(folder) as graph:
        load_demo(graph)
    return folder


@pytest.fixture
def demo_store(demo_original, store):
    """Fills `store` with the demo."""
    return shutil.copytree(demo_original, store)


@pytest.fixture
def demo(demo_store):
    with KnowledgeGraph(demo_store) as graph:
        yield graph


@pytest.fixture
def kgrec(store, tmp_path):
    """Runs a real command, which must succeed unless `fails`, and must never show a traceback."""

    def run(*arguments, fails=False, input=None):
        environment = os.environ | {"KGREC_STORE": str(store)}
        command = [*KGREC, *map(str, arguments)]
        done = subprocess.run(
            command, capture_output=True, text=True, input=input, env=environment, cwd=tmp_path
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert bool(done.returncode) == fails, done.stderr
        return done

    return run


class Server:
    """A real `kgrec serve` on a free loopback port."""

    def __init__(self, store, *arguments, **popen):
        self.store = store
        self._log = store.with_name(f"serve-{time.monotonic_ns()}.log")
        with self._log.open("w") as log:
            command = [*KGREC, "serve", "--port", "0", "--store", str(store), *arguments]
            self.process = subprocess.Popen(command, stderr=log, **popen)
        while not (found := re.search(r"Serving (\S+)/graphql", self.log)):
            assert self.process.poll() is None, self.log
            time.sleep(0.02)
        self.url = found[1]
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False)

    @property
    def log(self):
        return self._log.read_text()

    def ask(self, query, **variables):
        """The whole GraphQL answer."""
        return self.http.post("/graphql", json={"query": query, "variables": variables}).json()

    def data(self, query, **variables):
        answer = self.ask(query, **variables)
        assert "errors" not in answer, answer
        return answer["data"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        self.process.terminate()
        self.process.wait()


@pytest.fixture(scope="session")
def start_server():
    """For servers that outlive one test."""
    return Server


@pytest.fixture
def serve(store):
    """Starts servers on `store`, with further arguments."""
    with ExitStack() as stack:
        yield lambda *arguments, **popen: stack.enter_context(Server(store, *arguments, **popen))


@pytest.fixture(scope="session")
def demo_server(demo_original, tmp_path_factory):
    """One server for all the tests that only read the demo."""
    with Server(shutil.copytree(demo_original, tmp_path_factory.mktemp("served") / "store")) as server:
        yield server
