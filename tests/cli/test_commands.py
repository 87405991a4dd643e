import json
import stat
import subprocess
import sys

import pytest

TABLE_1 = """disease\ttissue
liver cirrhosis\tliver
liver cirrhosis\tliver
liver cirrhosis\tblood
breast cancer\tBreast
"""


@pytest.mark.parametrize("served", [False, True])
def test_the_main_job_runs_with_or_without_a_server(kgrec, serve, write, store, served):
    server = serve() if served else None
    write("ex.obo", '[Term]\nid: EX:1\nname: hepar\nsynonym: "liver" EXACT []\n')
    assert kgrec("load", "ontology", "ex.obo").stdout == "Loaded ex: 1 term.\n"
    assert (
        "4 records added"
        in kgrec("load", "records", "-", "--template", "t", "--bind", "tissue=ex", input=TABLE_1).stdout
    )
    asked = kgrec("recommend", "t", "tissue", "disease=liver cirrhosis", "--strategy", "frequency", "--json")
    assert [(each["value"], round(each["score"], 2)) for each in json.loads(asked.stdout)] == [
        ("hepar", 0.67),
        ("blood", 0.33),
    ]
    assert kgrec("sparql", "SELECT (COUNT(*) AS ?n) { ?r a kgrec:Record }").stdout.split() == ["n", "4"]
    assert "Did you mean 't'?" in kgrec("remove", "template", "T", fails=True).stderr
    if server:
        assert server.data('{ template(id: "t") { recordCount } }') == {"template": {"recordCount": 4}}
        assert stat.S_IMODE((store / "socket").stat().st_mode) == 0o600


def test_commands_work_after_the_server_was_killed(demo_store, kgrec, serve):
    server = serve()
    server.process.kill()
    server.process.wait()
    assert "tissue=uberon" in kgrec("status").stdout


def test_reading_makes_no_store(kgrec, store):
    assert "no store" in kgrec("search", "liver", fails=True).stderr
    assert not store.exists()


def test_the_demo_leaves_the_users_store_alone(serve, store):
    server = serve("--demo")
    assert server.data('{ template(id: "samples") { recordCount } }')["template"]["recordCount"] > 300
    assert not store.exists()


def test_bad_input_is_explained(demo_store, kgrec, write):
    write("bad.csv", 'a,b\n1,2\n3,"4\n')
    for arguments, cause in [
        (("load", "records", "bad.csv", "--template", "t"), "bad.csv, line 3"),
        (("load", "ontology", "absent.obo"), "no such file"),
        (("recommend", "samples", "tissue", "liver"), "Expected FIELD=VALUE"),
        (("sparql", "SELEC"), "syntax error"),
        (("export", "-o", "all.pdf"), "not an RDF format"),
        (("export", "-o", "all.csv.gz", "--template", "samples"), "A table is written as"),
    ]:
        failed = kgrec(*arguments, fails=True)
        assert cause in failed.stderr
        assert not failed.stdout


def test_stored_text_cannot_drive_the_terminal(kgrec):
    kgrec("load", "records", "-", "--template", "t", input="a,b\nred\x1b[31m,1\n")
    assert "red\\x1b[31m" in kgrec("recommend", "t", "a").stdout


def test_help_imports_nothing_heavy():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "kgrec", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "pyoxigraph", "strawberry", "rdflib", "httpx", "msgspec", "tqdm"}


def test_a_server_never_takes_a_commands_stream_for_its_own(demo_store, kgrec, serve, tmp_path):
    server = serve()
    (tmp_path / "link").symlink_to("/dev/stderr")
    for stream in ("/dev/fd/9", "/dev/stderr", "link"):
        assert "mkfifo" in kgrec("backup", stream, fails=True).stderr
    assert "urn:kgrec:Record" in kgrec("export", "--format", "nq", "-o", "/dev/fd/1").stdout
    assert "urn:kgrec:Record" not in server.log
