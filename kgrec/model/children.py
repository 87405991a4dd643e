"""Child processes, for work that could crash or swamp this one."""

import resource
import sys
from contextlib import suppress


def python_module(name: str) -> list[str]:
    """The command that runs a module, without the working directory on its path."""
    return [sys.executable, "-P", "-m", name]


def limit_memory(heap: int, stack: int | None = None) -> None:
    """For the child to call. It will leave no core file either."""
    for kind, limit in {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_DATA: heap,
        resource.RLIMIT_STACK: stack,
    }.items():
        if limit is not None:
            with suppress(ValueError):  # A lower limit is in force already.
                resource.setrlimit(kind, (limit, limit))
