"""Running a command inside the server that has the store open, over a socket that only its owner can use."""

import json
import logging
import os
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from typing import Any

from kgrec.cli.console import Emit
from kgrec.model.errors import KgrecError, StoreError

_SOCKET = "socket"  # Always reached from its own folder, since a socket's path must be short.
_PATH = "$path"
Request = dict[str, Any]


def send(store: Path, request: Request, emit: Emit) -> bool:
    """False if no server is listening."""
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            with chdir(store):
                connection.connect(_SOCKET)
        except (FileNotFoundError, NotADirectoryError, ConnectionRefusedError):
            return False
        connection.sendall(
            json.dumps(request, default=lambda path: {_PATH: os.fspath(path)}).encode() + b"\n"
        )
        with connection.makefile("rb") as lines:
            for line in lines:
                match json.loads(line) if line.endswith(b"\n") else None:
                    case ["done"]:
                        return True
                    case ["failed", message]:
                        raise KgrecError(message)
                    case [*event]:
                        emit(*event)
    raise StoreError("The server stopped before it had answered. `kgrec status` shows what the store holds.")


@contextmanager
def serving(store: Path, run: Callable[[Request, Emit], None]) -> Iterator[None]:
    """On the way out, waits for the commands that are running."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            with suppress(ConnectionError):  # The user gave up, which also ends the command.
                if line := self.rfile.readline():
                    self.emit(*self.outcome(json.loads(line, object_hook=_with_paths)))

        def outcome(self, request: Request) -> tuple[str, ...]:
            try:
                run(request, self.emit)
            except ConnectionError:
                raise
            except (KgrecError, OSError) as error:
                return "failed", str(error)
            except Exception as error:
                logging.getLogger(__name__).exception("A command failed.")
                return "failed", f"The server failed with {error!r}. Its log has the details."
            return ("done",)

        def emit(self, *event: object) -> None:
            self.wfile.write(json.dumps(event).encode() + b"\n")

    path = store / _SOCKET
    path.unlink(missing_ok=True)
    with socketserver.ThreadingUnixStreamServer(_SOCKET, Handler, bind_and_activate=False) as server:
        with chdir(store):
            server.server_bind()
        path.chmod(0o600)
        ours = path.stat()
        server.request_queue_size = 128
        server.server_activate()
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield
        finally:
            with suppress(FileNotFoundError):  # On a remote store, a later writer may have put its own there.
                if os.path.samestat(path.stat(), ours):
                    path.unlink()
            server.shutdown()


def _with_paths(found: dict[str, Any]) -> object:
    return Path(found[_PATH]) if _PATH in found else found
