import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import httpx
import pytest

ROOT = Path(__file__).parents[2]
FILES = ["compose.yaml", "compose.replicas.yaml"]
SAVE = """mutation {
  saveRecord(template: "samples", id: "new", values: [{field: "tissue", value: "Lung"}]) { revision }
}"""
READ = '{ record(template: "samples", id: "new") { values { term { id } } } template(id: "samples") { recordCount } }'
SAVED = {"record": {"values": [{"term": {"id": "UBERON:0002048"}}]}, "template": {"recordCount": 306}}


def load_as_the_manual_says(container):
    manual = (ROOT / "docs" / "docker.md").read_text("utf-8").replace("\\\n", "")
    commands = re.findall(r"^docker compose exec kgrec (kgrec load .*)", manual, re.MULTILINE)
    assert commands
    for command in commands:
        done = container.exec(*shlex.split(command))
        assert done.returncode == 0, done.stderr


def test_the_dockerfile_passes_the_linter(tool):
    linter = tool("dockerfile/node_modules/.bin/dockerfile-utils")
    done = subprocess.run([linter, "lint", ROOT / "docker" / "Dockerfile"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_a_build_gets_what_it_needs_and_nothing_else():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    copied = re.findall(r"^COPY (\w\S*)", (ROOT / "docker" / "Dockerfile").read_text(), re.MULTILINE)
    needed = {
        "pyproject.toml",
        project["project"]["readme"],
        *wheel["packages"],
        *wheel["force-include"],
        *copied,
    }
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    assert "*" in rules
    assert {rule[1:] for rule in rules if rule.startswith("!")} == needed


@pytest.mark.parametrize("file", FILES)
def test_services_are_confined_and_keep_their_data_in_a_volume(compose, images, file):
    for name, service in compose(file).items():
        image = images[service["build"]["target"]]
        assert int(image["USER"]) > 0 and "user" not in service
        assert [each["target"] for each in service["volumes"] if each["type"] == "volume"] == [
            image["VOLUME"]
        ]
        published = {(each["host_ip"], each["target"]) for each in service.get("ports", ())}
        assert published == (set() if name == "store" else {("127.0.0.1", int(image["EXPOSE"]))})
    with pytest.raises(ValueError, match="Set KGREC_TOKEN"):
        compose(file, settings="")


def test_the_single_server_keeps_its_data_over_a_restart(up):
    [server] = up("compose.yaml")["kgrec"]
    assert httpx.get(f"{server.url}/health", trust_env=False).status_code == 401
    load_as_the_manual_says(server)
    server.data(SAVE)
    assert server.stop() == 0
    assert not server.is_healthy()
    server.start()
    server.wait()
    assert server.data(READ) == SAVED


def test_replicas_follow_the_writer(up):
    running = up("compose.replicas.yaml")
    [store], [writer], replicas = running["store"], running["writer"], running["replica"]
    load_as_the_manual_says(writer)
    at_least = {"Kgrec-Min-Revision": str(writer.data(SAVE)["saveRecord"]["revision"])}
    assert [replica.data(READ, **at_least) for replica in replicas] == [SAVED, SAVED]
    store.stop()
    assert not store.is_healthy()
    assert not all(writer.is_healthy() for _ in range(100))
