"""The gateway over MCP's streamable HTTP: one server, and a token for each episode."""

import hashlib
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event, Thread
from typing import Self

import anyio
import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.mcp_tools import Context, Desk, EpisodeDesk, mcp_server
from benchouse_pipeline.gateway.tools import Tools

LOOPBACK = "127.0.0.1"
PATH = "/mcp"
MAX_REQUEST_BYTES = 1024 * 1024


@dataclass(frozen=True)
class McpAddress:
    """`url` holds the token. A client may instead send it to `endpoint`, as `Authorization: Bearer`."""

    endpoint: str
    token: str = field(repr=False)

    @property
    def url(self) -> str:
        return f"{self.endpoint}/{self.token}"


class McpHost:
    """Serves on a thread of its own, inside a `with` block. Any number of threads may share it.

    `advertised` is the origin that clients are told, where a tunnel or proxy stands before `host` and `port`.
    """

    def __init__(self, host: str = LOOPBACK, port: int = 0, advertised: str | None = None) -> None:
        self._listener = _listen(host, port)
        self.port: int = self._listener.getsockname()[1]
        origin = advertised or f"http://{f'[{host}]' if ':' in host else host}:{self.port}"
        self._endpoint = origin.rstrip("/").removesuffix(PATH) + PATH
        self._desks: dict[bytes, Desk] = {}
        self._manager = StreamableHTTPSessionManager(
            mcp_server(_desk_of), json_response=True, stateless=True, max_request_body_size=MAX_REQUEST_BYTES
        )
        # No log: a request's path may hold its token.
        quiet = {"log_config": None, "log_level": "critical", "access_log": False}
        config = uvicorn.Config(self._app, interface="asgi3", lifespan="off", ws="none", **quiet)  # type: ignore[arg-type]
        # Longer than any client's, so that none sends a call down a connection that is just closing.
        config.timeout_keep_alive = 600
        self._server = uvicorn.Server(config)
        self._ready = Event()
        self._thread = Thread(target=anyio.run, args=(self._serve,), daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        self._ready.wait()
        return self

    def __exit__(self, *exception: object) -> None:
        self._desks.clear()
        self._server.should_exit = self._server.force_exit = True
        self._thread.join(1)

    @contextmanager
    def episode(self, tools: Tools) -> Iterator[McpAddress]:
        """An address that reaches these tools alone, until the block ends.

        If the gateway itself failed meanwhile, that is raised in place of whatever the agent made of it.
        """
        desk = EpisodeDesk(tools)
        try:
            with self.serving(desk) as address:
                yield address
        finally:
            desk.closed = True
            if desk.failure:
                raise desk.failure
            if not self._thread.is_alive():
                raise CheckFailed("the MCP server has stopped")

    @contextmanager
    def serving(self, desk: Desk, token: str | None = None) -> Iterator[McpAddress]:
        token = token or secrets.token_urlsafe(24)
        self._desks[_key(token)] = desk
        try:
            yield McpAddress(self._endpoint, token)
        finally:
            self._desks.pop(_key(token), None)

    async def _serve(self) -> None:
        try:
            with self._listener:
                async with self._manager.run():
                    self._ready.set()
                    await self._server.serve([self._listener])
        finally:
            self._ready.set()

    async def _app(self, scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, bearer = Headers(scope=scope).get("authorization", "").partition(" ")
        in_path = scope["path"].rpartition(PATH + "/")[2].rstrip("/")
        desk = self._desks.get(_key(in_path))
        if desk is None and scheme.lower() == "bearer":
            desk = self._desks.get(_key(bearer.strip()))
        if desk is None:
            refusal = {"error": "The token is missing or wrong, or its episode has ended."}
            await JSONResponse(refusal, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        else:
            await self._manager.handle_request({**scope, "desk": desk}, receive, send)


def _desk_of(context: Context) -> Desk:
    desk: Desk = context.request.scope["desk"]  # type: ignore[union-attr]
    return desk


def _key(token: str) -> bytes:
    """Hashed, so that the time a look-up takes says nothing of a token."""
    return hashlib.sha256(token.encode(errors="replace")).digest()


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        raise CheckFailed(f"cannot serve MCP on {host}, port {port}: {error.strerror}") from None
    # Connections inherit it. Without it each reply waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
