"""The manual's examples run on the demo, and its links lead somewhere."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from starlette.testclient import TestClient

from kgrec import KnowledgeGraph
from kgrec.api.app import create_app
from kgrec.cli import command_line

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def over_http(path, **request):
    with KnowledgeGraph() as graph, TestClient(create_app(graph), "http://localhost:8000") as http:
        response = http.post(path, **request)
    assert response.status_code == 200, response.text
    return response


@each_page
def test_the_examples_run(page, demo_original, tmp_path, monkeypatch):
    shutil.copytree(demo_original, tmp_path / "kgrec-data")
    for folder in ("ontologies", "queries"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    answer, names = None, {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "json" and answer:
            assert json.loads(code) == answer
        answer = None
        if language == "graphql":
            answer = over_http("/graphql", json={"query": code}).json()
            assert "errors" not in answer, code
        elif language == "sparql":
            assert over_http("/sparql", data={"query": code}).json()["results"]["bindings"], code
        elif language == "python":
            exec(code, names)
        elif language == "console":
            for line in re.findall(r"^\$ kgrec (.*)", code.replace("\\\n", ""), re.MULTILINE):
                done = CliRunner().invoke(
                    command_line(), shlex.split(line, comments=True), catch_exceptions=False
                )
                assert done.exit_code == 0, (line, done.output)


@each_page
def test_the_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                path
            )
