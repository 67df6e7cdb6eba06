"""Serving the viewer on this machine's loopback address."""

import os
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress

import uvicorn

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.pages.viewer.access import Access
from benchouse_pipeline.pages.viewer.app import viewer_app
from benchouse_pipeline.pages.viewer.sources import RunSource

LOOPBACK = "127.0.0.1"


def serve(sources: Sequence[RunSource], port: int, announce: Callable[[str], None]) -> None:
    """Until Ctrl-C. `announce` gets the address with its token, once that can be opened. Port 0 is any free one."""
    access = Access()
    # No access log, which would hold the token.
    config = uvicorn.Config(
        viewer_app(sources, access), access_log=False, log_level="error", ws="none", timeout_graceful_shutdown=2
    )
    with _listen(port) as listener, suppress(KeyboardInterrupt):
        announce(f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={access.token}")
        uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise BadInput(f"--port: cannot listen on {port}: {os.strerror(error.errno or 0)}") from None
    # Connections inherit this. Without it, a page's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
