import pytest
from starlette.testclient import TestClient

from kgrec.api.access import Access
from kgrec.api.app import create_app
from kgrec.model.errors import InvalidInput

TOKEN = "a-long-secret"
BEARER = {"authorization": f"Bearer {TOKEN}"}
READ = {"query": "{ templates { totalCount } }"}
WRITE = {"query": 'mutation { saveTemplate(id: "t", fields: []) { revision } }'}
PATHS = ["/health", "/metrics", "/sparql", "/export", "/vocabulary", "/template/samples", "/static/field/x"]


@pytest.fixture
def guarded(graph):
    with TestClient(create_app(graph, Access(token=TOKEN))) as http:
        yield http


def test_the_default_address_is_loopback(demo_server):
    assert demo_server.url.startswith("http://127.0.0.1:")


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example:8000"},
        {"host": "localhost.example"},
        {"host": "other.example@localhost"},
        {"origin": "https://other.example"},
        {"origin": "http://localhost.example"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"},
        {"x-forwarded-for": "192.0.2.1"},
    ],
)
def test_another_site_can_neither_read_nor_write(demo_server, headers):
    for response in (
        demo_server.http.post("/graphql", json=WRITE, headers=headers),
        demo_server.http.get("/export", headers=headers),
        demo_server.http.get("/static/field.js", headers=headers),
    ):
        assert response.status_code == 403
        assert "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize("origin", ["http://localhost:5173", "http://127.0.0.1:3000", "http://[::1]:3000"])
def test_a_frontend_in_development_may_call(demo_server, origin):
    asking = {
        "origin": origin,
        "access-control-request-method": "POST",
        "access-control-request-headers": "content-type",
    }
    for response in (
        demo_server.http.options("/graphql", headers=asking),
        demo_server.http.post("/graphql", json=READ, headers={"origin": origin}),
    ):
        assert response.status_code == 200
        assert response.headers["access-control-allow-origin"] == origin


def test_a_form_or_a_link_cannot_write(demo_server):
    assert demo_server.http.post("/graphql", data=WRITE).status_code == 415
    assert demo_server.http.get("/graphql", params=WRITE).status_code == 405


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"host": "0.0.0.0"}, "needs a token"),
        ({"host": ""}, "needs a token"),
        ({"host": "::", "public": True}, "needs a token"),
        ({"token": "short"}, "8 or more"),
        ({"origins": ("*",)}, "Any site could write"),
        ({"origins": ("example.org",)}, "not an origin"),
    ],
)
def test_unsafe_settings_are_refused(settings, cause):
    with pytest.raises(InvalidInput, match=cause):
        Access(**settings)


def test_the_server_will_not_start_exposed_without_a_token(kgrec, store):
    assert "needs a token" in kgrec("serve", "--host", "0.0.0.0", fails=True).stderr
    assert not store.exists()


def test_with_a_token_all_data_needs_it(serve):
    server = serve("--token", TOKEN)
    for path in PATHS:
        assert server.http.get(path).status_code == 401
    assert (
        server.http.post("/graphql", json=READ, headers={"authorization": "Bearer wrong"}).status_code == 401
    )
    assert (
        "errors"
        not in server.http.post("/graphql", json=WRITE, headers=BEARER | {"host": "kg.example"}).json()
    )
    assert server.http.get("/sparql", auth=("anyone", TOKEN)).status_code == 200
    assert (
        server.http.get(
            "/sparql", auth=("anyone", TOKEN), headers={"origin": "https://other.example"}
        ).status_code
        == 403
    )
    assert TOKEN not in server.log


def test_the_pages_load_without_the_token(guarded):
    for path in ("/", "/terms", "/graphiql", "/static/field.js"):
        assert guarded.get(path).status_code == 200
        assert guarded.post(path).status_code == 401
    assert guarded.get("/static/%2E%2E/pages.py").status_code == 401


def test_a_browser_is_led_from_an_endpoint_to_its_editor(guarded):
    browsing = {"sec-fetch-dest": "document"}
    assert guarded.get("/graphql", headers=browsing).url.path == "/graphiql"
    assert guarded.get("/sparql", headers=browsing).url.path == "/yasgui"
    assert guarded.get("/sparql?query=ASK{}", headers=browsing).status_code == 401


def test_public_opens_reads_but_not_writes(serve):
    server = serve("--token", TOKEN, "--public", "--allow-origin", "https://Forms.example/")
    read = server.http.post("/graphql", json=READ, headers={"origin": "https://forms.example"})
    assert read.headers["access-control-allow-origin"] == "https://forms.example"
    assert server.ask(WRITE["query"])["errors"][0]["extensions"]["code"] == "UNAUTHORIZED"
    assert server.data(READ["query"]) == {"templates": {"totalCount": 0}}
    assert "errors" not in server.http.post("/graphql", json=WRITE, headers=BEARER).json()


def test_every_mutation_asks_for_the_token(serve):
    from graphql import GraphQLEnumType, GraphQLList, get_nullable_type, is_required_argument

    from kgrec.api.graphql.schema import schema

    def sample(type):
        type = get_nullable_type(type)
        if isinstance(type, GraphQLEnumType):
            return next(iter(type.values))
        return (
            "[]" if isinstance(type, GraphQLList) else {"Int": "1", "Boolean": "true"}.get(type.name, '"x"')
        )

    server = serve("--token", TOKEN, "--public")
    for name, field in schema.mutation_type.fields.items():
        given = ", ".join(f"{n}: {sample(a.type)}" for n, a in field.args.items() if is_required_argument(a))
        answer = server.ask(f"mutation {{ {name}({given}) {{ __typename }} }}")
        assert answer["errors"][0]["extensions"]["code"] == "UNAUTHORIZED", name
