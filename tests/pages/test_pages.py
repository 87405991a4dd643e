from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

DECISIONS = "query ($text: String) { curations(text: $text) { nodes { verdict field term { id } } } }"


def decided(site, text):
    nodes = site.data(DECISIONS, text=text)["curations"]["nodes"]
    return [(each["verdict"], each["term"] and each["term"]["id"], each["field"]) for each in nodes]


def press(page, name, pressed=True):
    button = page.get_by_role("button", name=name, exact=True).first
    button.press("Enter")
    expect(button).to_have_attribute("aria-pressed", str(pressed).lower())


def annotate(page, view, text):
    page.goto(f"/annotate?view={view}")
    page.locator("textarea").fill(text)
    page.keyboard.press("Control+Enter")


def card(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title))


def test_a_term_is_found_and_shown_with_its_hierarchy_records_and_company(page, site):
    page.goto("/terms")
    page.get_by_label("Search").fill("qqqqq")
    expect(page.get_by_text("No term matches")).to_be_visible()
    page.get_by_label("Search").fill("liver cancr")
    page.get_by_role("link", name="liver cancer", exact=True).click()
    expect(page.locator(".tree li li")).to_contain_text(["cancer", "liver cancer", "liver carcinoma"])
    expect(card(page, "Occurs with").get_by_role("link", name="hepatocyte")).to_be_visible()

    records = card(page, "Records")
    where = '[{field: "disease", term: "DOID:3571"}]'
    count = site.data(f'{{ records(template: "samples", where: {where}) {{ totalCount }} }}')["records"]
    expect(records).to_contain_text(f"disease in samples: {count['totalCount']} records")
    records.get_by_role("button", name="Show more").click()
    expect(records.get_by_role("link")).to_have_count(20)
    expect(records.get_by_role("link").nth(10)).to_be_focused()
    records.get_by_role("link", name="S001").click()
    expect(page.get_by_role("combobox", name="disease")).to_have_value("hepatocellular carcinoma")


def test_a_descriptor_s_term_is_accepted_rejected_and_withdrawn(page, site):
    annotate(page, "descriptors", "Psoriasis\n\nMelanoma")
    expect(page.locator("mark")).to_have_text(["Psoriasis", "Melanoma"])
    press(page, "Accept psoriasis for Psoriasis")
    assert decided(site, "Psoriasis") == [("ACCEPT", "DOID:8893", None)]
    press(page, "Reject psoriasis for Psoriasis")
    assert decided(site, "Psoriasis") == [("REJECT", "DOID:8893", None)]

    annotate(page, "descriptors", "Psoriasis")
    page.locator("summary").press("Enter")
    expect(page.get_by_label("Reject psoriasis for Psoriasis")).to_have_attribute("aria-pressed", "true")
    press(page, "Reject psoriasis for Psoriasis", pressed=False)
    assert decided(site, "Psoriasis") == []


def test_mentions_are_highlighted_where_they_stand(page, site):
    text = "🧬🧬 Patients had jaundice,\nbut no fever."
    annotate(page, "text", text)
    expect(page.locator("mark")).to_have_text(["jaundice", "fever"])
    expect(page.locator("mark.negated")).to_have_text("fever")
    assert page.locator(".passage").text_content() == text
    press(page, "Reject Jaundice for jaundice")
    expect(page.locator("mark.rejected")).to_have_text("jaundice")
    assert decided(site, "jaundice") == [("REJECT", "HP:0000952", None)]


def test_an_unlinked_value_gets_a_term_for_its_field(page, site):
    page.goto("/annotate?view=unlinked")
    row = page.locator(".subject", has_text="PBMC")
    row.locator("summary").click()
    row.get_by_label("Find a term").fill("peripheral blood mono")
    press(page, "Accept peripheral blood mononuclear cell for PBMC")
    assert decided(site, "PBMC") == [("ACCEPT", "CL:2000001", "cell_type")]
    page.reload()
    expect(page.get_by_text("without a term")).to_be_visible()
    expect(row).to_have_count(0)


def test_stored_text_is_never_markup(page, site):
    markup = site.markup

    def shows(selector):
        expect(page.locator(selector, has_text=markup).first).to_be_visible()
        expect(page.locator(".injected")).to_have_count(0)

    page.goto("/?" + urlencode({"template": "odd", "record": markup}))
    page.get_by_role("combobox", name=markup).focus()
    shows("[role=option]")
    page.goto("/terms?q=odd")
    shows(".list li")
    page.goto("/terms?id=ODD:1")
    shows("td")
    page.goto("/annotate?view=unlinked")
    page.get_by_label("Field").select_option(label=f"odd: {markup}")
    shows(".subject")
    annotate(page, "text", f"{markup} in the liver")
    shows(".passage")


@pytest.mark.parametrize("path", ["/", "/annotate", "/terms", "/graphiql", "/yasgui"])
def test_a_page_runs_no_inline_script_and_cannot_be_framed(site, path):
    response = site.http.get(path)
    policy = dict(part.split(" ", 1) for part in response.headers["content-security-policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert policy["connect-src"] == "'self'"
    assert "unsafe" not in policy["script-src"]
    assert response.text.count("https://") == response.text.count('integrity="sha384-')
    assert site.http.get(path, headers={"if-none-match": response.headers["etag"]}).status_code == 304


def test_the_token_is_asked_for_and_kept(page, site):
    page.goto("/terms")
    page.get_by_role("button", name="Forget token").click()
    token = page.get_by_label("Token", exact=True)
    expect(token).to_be_focused()  # `press` would not wait for the dialog to open.
    token.press("Escape")
    expect(page.locator("main").get_by_role("alert")).to_contain_text("token")
    page.get_by_role("button", name="Try again").click()
    token.fill("not the token")
    token.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_be_visible()
    token.fill(site.token)
    token.press("Enter")
    expect(page.get_by_label("Search")).to_be_visible()
    page.get_by_role("link", name="Form").click()
    expect(page.get_by_label("Record ID")).to_be_visible()


def test_pages_say_when_they_are_loading_empty_or_cut_off(page, serve):
    server = serve()
    for path in ("/", "/terms", "/annotate", "/annotate?view=unlinked"):
        page.goto(server.url + path)
        expect(page.locator(".empty")).to_contain_text("kgrec load")

    held = []
    page.route("**/graphql", lambda route: held.append(route))
    page.reload()
    expect(page.get_by_text("Loading…")).to_be_visible()
    while not held:
        page.wait_for_timeout(20)
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("can't be reached")
