import re
from pathlib import Path

from playwright.sync_api import expect

RECORD = """query ($template: ID!, $id: ID!) {
  record(template: $template, id: $id) { revision study values { field value position term { id } } }
}"""
SAVE = """mutation ($template: ID!, $id: ID, $values: [FieldValueInput!]!) {
  saveRecord(template: $template, id: $id, values: $values) { revision }
}"""
TEMPLATE = (
    "mutation ($id: ID!, $fields: [FieldInput!]!) { saveTemplate(id: $id, fields: $fields) { revision } }"
)


def field(page, name):
    return page.get_by_role("combobox", name=name, exact=True)


def best(page):
    return page.get_by_role("option").first


def save(page):
    page.get_by_role("button", name="Save record").press("Enter")


def stored(site, template, id):
    return site.data(RECORD, template=template, id=id)["record"]


def test_a_record_is_filled_from_ranked_suggestions_and_saved_by_keyboard(page, site):
    page.goto("/")
    page.get_by_label("Record ID").fill("typed")
    for text in ("new-study", "A title", "live"):
        page.keyboard.press("Tab")
        page.keyboard.type(text)
    expect(best(page)).to_contain_text(re.compile(r"^liveruberon\d+%"))
    expect(page.get_by_role("option", name="blood")).to_have_count(0)
    for key in ("ArrowDown", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(best(page)).to_contain_text("hepatocellular carcinomadoid")
    page.keyboard.press("Escape")
    expect(field(page, "disease")).to_have_attribute("aria-expanded", "false")

    field(page, "tissue").fill("bronchus")
    page.keyboard.press("Tab")
    asthma = page.get_by_role("option", name="asthma")
    expect(asthma).to_contain_text('seen with tissue "bronchus"')
    asthma.click()
    save(page)
    expect(page.get_by_text("Saved as typed.")).to_be_visible()
    record = stored(site, "samples", "typed")
    assert record["study"] == "new-study"
    assert [(each["value"], each["term"]) for each in record["values"]] == [
        ("A title", None),
        ("bronchus", {"id": "UBERON:0002185"}),
        ("asthma", {"id": "DOID:2841"}),
    ]


def test_an_empty_field_shows_the_value_that_the_others_make_likely(page):
    page.goto("/")
    field(page, "disease").fill("hepatocellular carcinoma")
    page.keyboard.press("Enter")
    expect(page.locator("[field=tissue]")).to_contain_text("Likely: liver")


def test_an_unlikely_value_gets_a_warning_and_a_replacement_even_once_stored(page):
    page.goto("/?template=samples&record=S002")
    field(page, "tissue").fill("bronchus")
    page.keyboard.press("Enter")
    tissue = page.locator("[field=tissue]")
    expect(tissue).to_contain_text("Unlikely.")
    save(page)
    expect(page.get_by_text("Saved as S002.")).to_be_visible()
    page.reload()
    tissue.get_by_role("button", name="liver").click()
    expect(field(page, "tissue")).to_have_value("liver")
    expect(tissue).not_to_contain_text("Unlikely.")


def test_nobody_else_s_record_is_overwritten(page, site):
    page.goto("/")
    page.get_by_label("Record ID").fill("S003")
    field(page, "age").fill("1")
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("already")

    page.goto("/?template=samples&record=S003")
    field(page, "age").fill("2")
    site.data(SAVE, template="samples", id="S003", values=[{"field": "age", "value": "3"}])
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("was changed")
    expect(field(page, "age")).to_have_value("2")
    assert [each["value"] for each in stored(site, "samples", "S003")["values"]] == ["3"]


def test_saving_what_was_opened_changes_nothing(page, site):
    fields = [
        {"name": "notes"},
        {"name": "tissue", "multiple": True, "binding": {"ontologies": ["uberon"]}},
        *({"name": f"extra {number}"} for number in range(70)),
    ]
    values = [
        {"field": "notes", "value": " two\nlines "},
        {"field": "tissue", "value": "Liver", "position": [1]},
        {"field": "tissue", "term": "UBERON:0002048", "position": [2]},
        {"field": "extra 69", "value": "far down"},
    ]
    site.data(TEMPLATE, id="wide", fields=fields)
    site.data(SAVE, template="wide", id="r", values=values)
    before = stored(site, "wide", "r")
    page.goto("/?template=wide&record=r")
    save(page)
    expect(page.get_by_text("Saved as r.")).to_be_visible()
    assert stored(site, "wide", "r") == before

    field(page, "tissue").fill("blood")
    page.get_by_label("Add a value to tissue").press("Enter")
    page.keyboard.type("kidney")
    page.get_by_label("Add a field").fill("68")
    page.get_by_role("button", name="extra 68").press("Enter")
    page.keyboard.type("found")
    save(page)
    expect(page.get_by_text("Saved as r.")).to_be_visible()
    assert [(each["value"], each["position"]) for each in stored(site, "wide", "r")["values"][1:-1]] == [
        ("blood", [0]),
        ("Liver", [1]),
        ("lung", [2]),
        ("kidney", [3]),
        ("found", []),
    ]


def test_a_template_s_rules_hold_where_recommendations_are_off(page, site):
    binding = {"ontologies": ["uberon"], "options": [{"value": "whole body"}]}
    fields = [
        {"name": "site", "recommended": False, "binding": binding, "constraints": {"required": True}},
        {"name": "mass", "constraints": {"datatype": "decimal"}},
    ]
    site.data(TEMPLATE, id="strict", fields=fields)
    page.goto("/?template=strict")
    field(page, "mass").fill("heavy")
    save(page)
    expect(field(page, "site")).to_be_focused()
    expect(best(page)).to_have_text("whole body")
    page.keyboard.type("lung")
    page.get_by_role("option", name=re.compile(r"^lung ?uberon$", re.I)).click()
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("must be a number")


def test_a_late_answer_does_not_replace_a_newer_one(page):
    def is_slow(request):
        return '"typed":"lu"' in (request.post_data or "")

    page.goto("/")
    page.route("**/graphql", lambda route: None if is_slow(route.request) else route.continue_())
    with page.expect_event("requestfailed", is_slow):
        with page.expect_request(is_slow):
            field(page, "tissue").fill("lu")
        field(page, "tissue").fill("kidn")
    expect(best(page)).to_contain_text("kidney")


def test_the_highlighted_option_stays_when_a_newer_answer_comes(page):
    page.goto("/")
    tissue, held = field(page, "tissue"), []
    tissue.fill("kidn")
    expect(best(page)).to_contain_text("kidney")
    older = best(page).element_handle()
    page.route(
        "**/graphql",
        lambda route: held.append(route) if '"kidne"' in route.request.post_data else route.continue_(),
    )
    tissue.press("e")
    tissue.press("ArrowDown")
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    older.wait_for_element_state("hidden")
    tissue.press("Enter")
    expect(tissue).to_have_value("kidney")


def test_the_manual_s_page_works_on_another_site(page, site, other_site):
    origin, folder = other_site
    manual = (Path(__file__).parents[2] / "docs" / "pages.md").read_text("utf-8")
    example = re.search(r"```html\n(.*?)```", manual, re.DOTALL)[1].replace("http://localhost:8000", site.url)
    (folder / "index.html").write_text(example)
    page.goto(origin)
    field(page, "Tissue").focus()
    expect(page.locator("[field=tissue]")).to_contain_text("token")

    page.evaluate(
        "async ([url, token]) => (await import(url)).connection.token = token",
        [f"{site.url}/static/field.js", site.token],
    )
    field(page, "Tissue").fill("liver")
    page.keyboard.press("Tab")
    page.get_by_role("option", name="hepatocellular carcinoma").click()
    page.get_by_role("button", name="Send").click()
    expect(page).to_have_url(
        f"{origin}/?tissue=liver&tissue_term=&disease=hepatocellular+carcinoma&disease_term=DOID%3A684"
    )


def test_a_study_loses_its_stray_spaces_and_a_proxy_s_error_is_named(page, site):
    page.goto("/?template=samples")
    page.get_by_label("Record ID").fill("spaced")
    page.get_by_label("Study", exact=True).fill(" ST01 ")
    field(page, "tissue").fill("liver")
    page.route("**/graphql", lambda route: route.fulfill(status=504, body="<html>"))
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("HTTP 504")
    page.unroute_all()
    save(page)
    expect(page.get_by_text("Saved as spaced.")).to_be_visible()
    assert stored(site, "samples", "spaced")["study"] == "ST01"
