"""Runs a Compose file's services as plain processes, with the commands, settings and health checks of their images.

Only what an engine would isolate is changed: each volume is a folder, and each port a free one on loopback.
"""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

ROOT = Path(__file__).parents[2]
TOKEN = "a-long-secret"


@pytest.fixture(scope="session")
def tool():
    def find(path):
        if not (program := ROOT / ".venv" / path).exists():
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {program.name}: `make containers`")
        return program

    return find


@pytest.fixture(scope="session")
def images():
    """Each stage's last word on each instruction, with its ENV as a dictionary."""
    stages = {}
    for instruction, rest in re.findall(
        r"^([A-Z]+) (.*)", (ROOT / "docker/Dockerfile").read_text(), re.MULTILINE
    ):
        if instruction == "FROM":
            base, _, name = rest.split()
            stage = stages[name] = dict(stages.get(base, {"ENV": {}}))
        elif instruction == "ENV":
            stage["ENV"] = stage["ENV"] | dict(pair.split("=", 1) for pair in shlex.split(rest))
        else:
            stage[instruction] = json.loads(rest[rest.index("[") :]) if rest.endswith("]") else rest
    return stages


@pytest.fixture
def compose(tool, tmp_path):
    """Compose's own reading of a file, without the developer's `.env`."""
    folder = shutil.copytree(ROOT / "docker", tmp_path / "docker", ignore=shutil.ignore_patterns(".env"))
    (tmp_path / "ontologies").symlink_to(ROOT / "ontologies")

    def read(name, settings=f"KGREC_TOKEN={TOKEN}"):
        (folder / ".env").write_text(settings)
        command = [tool("docker/bin/docker-compose"), "-f", folder / name, "config", "--format", "json"]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode or done.stderr:
            raise ValueError(done.stderr)
        return json.loads(done.stdout)["services"]

    return read


class Container:
    def __init__(self, service, image, volumes, reachable):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.service, self.image = service, image
        self.url = f"http://127.0.0.1:{self.port}"
        self._changes = {
            **{
                f"{name}:{other.image['EXPOSE']}": f"127.0.0.1:{other.port}"
                for name, other in reachable.items()
            },
            **{mount["target"]: str(volumes / mount["source"]) for mount in service["volumes"]},
            image["EXPOSE"]: str(self.port),
            "0.0.0.0": "127.0.0.1",
            "/opt/venv/bin:$PATH": str(Path(sys.executable).parent),
            "/opt/healthcheck.py": str(ROOT / "docker/healthcheck.py"),
        }
        settings = image["ENV"] | service.get("environment", {})
        self._options = {
            "env": {name: self._local(value) for name, value in settings.items()},
            "cwd": Path(self._local(image["WORKDIR"])),
        }
        self._options["cwd"].mkdir(parents=True, exist_ok=True)

    def _local(self, text):
        return re.sub("|".join(map(re.escape, self._changes)), lambda found: self._changes[found[0]], text)

    def start(self):
        command = [*self.image["ENTRYPOINT"], *(self.service.get("command") or self.image["CMD"])]
        self.process = subprocess.Popen(list(map(self._local, command)), **self._options)

    def stop(self):
        self.process.terminate()
        return self.process.wait()

    def exec(self, *command):
        return subprocess.run(
            list(map(self._local, command)), capture_output=True, text=True, **self._options
        )

    def is_healthy(self):
        return self.exec(*self.image["HEALTHCHECK"]).returncode == 0

    def wait(self):
        """Until it listens. Then it must be healthy."""
        while True:
            assert self.process.poll() is None
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    break
            time.sleep(0.05)
        assert self.is_healthy()

    def data(self, query, **headers):
        headers = {"authorization": f"Bearer {TOKEN}", **headers}
        answer = httpx.post(
            f"{self.url}/graphql", json={"query": query}, headers=headers, timeout=60, trust_env=False
        )
        assert "errors" not in answer.json(), answer.text
        return answer.json()["data"]


@pytest.fixture
def up(compose, images, tmp_path):
    """Starts each service once those it depends on are healthy. Gives each one's containers."""

    def start(services, name, running):
        if name not in running:
            service = services[name]
            for other, need in service.get("depends_on", {}).items():
                assert need["condition"] == "service_healthy"
                start(services, other, running)
            reachable = {
                n: c[0]
                for n, c in running.items()
                if set(c[0].service["networks"]) & set(service["networks"])
            }
            running[name] = []
            for _ in range(service.get("deploy", {}).get("replicas", 1)):
                container = Container(
                    service, images[service["build"]["target"]], tmp_path / "volumes", reachable
                )
                container.start()
                stack.callback(container.stop)
                container.wait()
                running[name].append(container)

    def up(file):
        services, running = compose(file), {}
        for name in services:
            start(services, name, running)
        return running

    with ExitStack() as stack:
        yield up
