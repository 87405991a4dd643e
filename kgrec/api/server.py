"""Running the application until it is told to stop."""

import gc
import signal
import socket
import sys

import uvicorn
from starlette.applications import Starlette

from kgrec.model.errors import Unavailable

_GRACE = 35  # Seconds for requests in flight to finish.


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        raise Unavailable(
            f"Could not listen on {host}, port {port}: {error.strerror}. --port names another."
        ) from None


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def run(app: Starlette, listener: socket.socket) -> None:
    """Returns after SIGINT or SIGTERM, once the requests in flight have been answered."""
    sys.setswitchinterval(0.0005)  # A busy thread gives way to the event loop ten times sooner.
    gc.freeze()  # The views live as long as the server, so don't scan them again and again.
    config = uvicorn.Config(
        app,
        log_level="warning",
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=_GRACE,
    )
    server = uvicorn.Server(config)
    for number in (signal.SIGINT, signal.SIGTERM):  # Uvicorn raises the signal again when it has stopped.
        signal.signal(number, server.handle_exit)
    server.run([listener])
