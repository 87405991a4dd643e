"""What the benchmarks share: where things are, clocks, real commands and servers, and table rows."""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("KGREC_DATA", ROOT.parent / "shared" / "data")).resolve()
BUILD = ROOT / "build" / "bench"
PEERS = ROOT / "build" / "peers" / "bin" / "python"
KGREC = (sys.executable, "-m", "kgrec")


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def latencies(work: Callable[[Any], object], inputs: Iterable[Any]) -> list[float]:
    return [timed(lambda each=each: work(each)) for each in inputs]


def percentile(seconds: list[float], rank: int) -> float:
    return statistics.quantiles(seconds, n=100, method="inclusive")[rank - 1]


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str


# Linux counts a parent's memory into its child's peak, so a small process starts the command.
_STARTER = """import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - start} {usage.ru_maxrss / 1024}", file=sys.stderr)
sys.exit(bool(status))"""


def run_command(*command: object) -> Run:
    """`megabytes` is the peak of the largest process."""
    done = subprocess.run(
        [sys.executable, "-c", _STARTER, *map(str, command)], capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
    return Run(*map(float, done.stderr.split()[-2:]), done.stdout)


def peer(script: str, *arguments: object) -> Any:
    """Runs a script of this folder in the peers' environment. Its last line is JSON."""
    return json.loads(run_command(PEERS, ROOT / "benchmarks" / script, *arguments).output.splitlines()[-1])


@contextmanager
def serving(store: Path, *arguments: str) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    """A real server's address and process."""
    command = [*KGREC, "serve", "--port", "0", "--store", str(store), *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = next(
                filter(None, (re.search(r"Serving (http://[^/]+)", line) for line in process.stderr))
            )
            yield found[1], process
        finally:
            process.terminate()


def peak_megabytes(process: subprocess.Popen[str]) -> float:
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


def fresh(name: str) -> Path:
    """A path under build/ where nothing is."""
    shutil.rmtree(BUILD / name, ignore_errors=True)
    BUILD.mkdir(parents=True, exist_ok=True)
    return BUILD / name


def shown(seconds: float) -> str:
    size, unit = next(((s, u) for s, u in ((1, "s"), (1e-3, "ms")) if seconds >= s), (1e-6, "µs"))
    return f"{seconds / size:.{0 if seconds / size >= 20 else 1}f} {unit}"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
