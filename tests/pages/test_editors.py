"""The CDN's files come from their npm packages here, so the browser checks the integrity hashes against those."""

import re
import tarfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

PACKAGES = Path(__file__).parents[2] / ".venv" / "editors"
CDN = re.compile(r"https://cdn\.jsdelivr\.net/npm/@?(.+)@([\d.]+)/(.+)")


@pytest.fixture
def online(page, missing):
    if not PACKAGES.is_dir():
        missing("the editors' packages")

    def answer(route):
        name, version, path = CDN.fullmatch(route.request.url).groups()
        with tarfile.open(PACKAGES / f"{name.replace('/', '-')}-{version}.tgz") as package:
            body = package.extractfile(f"package/{path}").read()
        media_type = "text/css" if path.endswith(".css") else "text/javascript"
        route.fulfill(body=body, content_type=media_type, headers={"access-control-allow-origin": "*"})

    page.route(CDN, answer)
    return page


def test_graphiql_opens_on_examples_that_run(online):
    online.goto("/graphql")
    for name in ("Overview", "Recommend", "Search", "Annotate"):
        online.locator(".graphiql-tab-button", has_text=name).click()
        with online.expect_response(
            lambda r, name=name: f"query {name}" in (r.request.post_data or "")
        ) as sent:
            online.locator(".graphiql-execute-button").click()
        assert list(sent.value.json()) == ["data"], sent.value.json()
        assert all(sent.value.json()["data"].values())
    expect(online.locator(".result-window")).to_contain_text("score")
    assert online.evaluate("[...document.styleSheets].filter(sheet => sheet.href).length") == 2


def test_yasgui_opens_on_examples_that_run(online, site):
    online.goto("/sparql")
    for name, found in [
        ("Graphs", "template/samples"),
        ("Hierarchy", "parentLabel"),
        ("Linked values", "label"),
    ]:
        online.get_by_role("tab", name=name).click()
        online.locator(".yasqe_queryButton:visible").click()
        expect(online.locator(".yasr_results:visible")).to_contain_text(found)
    online.locator(".tableFilter:visible").press_sequentially("odd")
    expect(online.locator(".yasr_results:visible")).to_contain_text("injected")
    expect(online.locator(".injected")).to_have_count(0)
    assert online.evaluate("[...document.styleSheets].filter(sheet => sheet.href).length") == 2
    assert site.token not in online.evaluate("JSON.stringify(localStorage)")


@pytest.mark.parametrize("path", ["/graphiql", "/yasgui"])
def test_an_editor_whose_files_have_changed_does_not_run(page, path):
    headers = {"access-control-allow-origin": "*"}
    page.route(
        CDN, lambda r: r.fulfill(body="window.ran = 1", content_type="text/javascript", headers=headers)
    )
    page.goto(path)
    expect(page.get_by_role("alert")).to_contain_text("could not be loaded")
    assert page.evaluate("window.ran") is None
