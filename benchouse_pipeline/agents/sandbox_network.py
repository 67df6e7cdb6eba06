"""A sandbox's only ways out. Its ports are inside it, and whoever connects to one is served from here."""

import asyncio
import socket
from base64 import b64encode
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from itertools import count
from threading import Thread
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

LOOPBACK = ("127.0.0.1", "localhost")
FIRST_PROXY_PORT = 3128
CONNECT_SECONDS = 20
MAX_CONNECTIONS = 128
MAX_REFUSALS_KEPT = 5

Stream = tuple[asyncio.StreamReader, asyncio.StreamWriter]
# From a connection inside to the one outside that it leads to.
Route = Callable[[Stream], Awaitable[Stream]]


class Host(NamedTuple):
    name: str
    port: int

    def __str__(self) -> str:
        return f"[{self.name}]:{self.port}" if ":" in self.name else f"{self.name}:{self.port}"

    @classmethod
    def read(cls, text: str) -> "Host":
        """From a name, a name and port, or a URL. The port is 443 unless it says otherwise."""
        text = text.strip()
        parts = urlsplit(text if "://" in text else f"https://{text}")
        name = (parts.hostname or "").rstrip(".")
        plain = name.isascii() and all(character.isalnum() or character in "._-:" for character in name)
        if not name or not plain or parts.scheme not in ("http", "https") or parts.port == 0:
            raise ValueError("write a host such as api.anthropic.com or 127.0.0.1:8080, without wildcards")
        return cls(name, parts.port or (80 if parts.scheme == "http" else 443))


class Exits:
    """The hosts that one sandbox may reach, and what became of its attempts.

    A loopback server has the same port inside as outside. Any other host is behind the proxy.
    """

    def __init__(self, hosts: Sequence[Host]) -> None:
        self._hosts = set(hosts)
        self._direct = {host.port: host for host in hosts if host.name in LOOPBACK}
        self._proxy_port = next(port for port in count(FIRST_PROXY_PORT) if port not in self._direct)
        self._connections: set[asyncio.Task[None]] = set()
        # What it asked the proxy for and its file does not list.
        self.refused: list[str] = []
        # Listed hosts that did not take the latest connection, with the cause.
        self.unreachable: dict[Host, str] = {}

    @property
    def ports(self) -> list[int]:
        return [*self._direct, self._proxy_port]

    @property
    def env(self) -> dict[str, str]:
        proxy = f"http://127.0.0.1:{self._proxy_port}"
        names = {"HTTPS_PROXY": proxy, "HTTP_PROXY": proxy, "NO_PROXY": ",".join(LOOPBACK)}
        return names | {name.lower(): value for name, value in names.items()} | {"NODE_USE_ENV_PROXY": "1"}

    @contextmanager
    def serving(self, listeners: Sequence[socket.socket]) -> Iterator[None]:
        """`listeners` are on `ports`, in that order. Every connection ends with the block."""
        loop, done = asyncio.new_event_loop(), asyncio.Event()

        def serve() -> None:
            with closing(loop):
                loop.run_until_complete(self._serve(listeners, done))

        thread = Thread(target=serve, daemon=True)
        thread.start()
        try:
            yield
        finally:
            loop.call_soon_threadsafe(done.set)
            thread.join()

    async def _serve(self, listeners: Sequence[socket.socket], done: asyncio.Event) -> None:
        routes: list[Route] = [*(partial(self._straight, host) for host in self._direct.values()), self._proxied]
        servers = [
            await asyncio.start_server(partial(self._accept, route), sock=listener)
            for route, listener in zip(routes, listeners, strict=True)
        ]
        await done.wait()
        for server in servers:
            server.close()
        while tasks := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        # A transport lets go of its socket on the next turn of the loop.
        await asyncio.sleep(0)

    def _accept(self, route: Route, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(self._connections) >= MAX_CONNECTIONS:
            writer.transport.abort()
            return
        task = asyncio.create_task(_carry(route, (reader, writer)))
        self._connections.add(task)
        task.add_done_callback(self._connections.discard)

    async def _straight(self, host: Host, _: Stream) -> Stream:
        return await self._reach(host)

    async def _proxied(self, inside: Stream) -> Stream:
        reader, writer = inside
        request, *headers = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
        method, target, protocol = request.split(" ")
        host = Host.read(target)
        if host not in self._hosts:
            self.refused = list(dict.fromkeys([*self.refused, str(host)[:260]]))[:MAX_REFUSALS_KEPT]
            writer.write(_status("403 Not among the hosts in the agent's file"))
            raise PermissionError
        try:
            outside = await self._reach(host)
        except OSError:
            writer.write(_status("502 Bad Gateway"))
            raise
        if method == "CONNECT":
            writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        else:
            # One request a connection, since the next could be meant for another host.
            path = urlsplit(target)._replace(scheme="", netloc="").geturl() or "/"
            kept = [line for line in headers if not line.lower().startswith(("connection:", "proxy-"))]
            head = [f"{method} {path} {protocol}", *kept, "Connection: close", "", ""]
            outside[1].write("\r\n".join(head).encode("latin-1"))
        return outside

    async def _reach(self, host: Host) -> Stream:
        try:
            stream = await asyncio.wait_for(_connect(host), CONNECT_SECONDS)
        except (OSError, EOFError, asyncio.LimitOverrunError) as error:
            self.unreachable[host] = str(error) or "no connection in time"
            raise ConnectionError from None
        self.unreachable.pop(host, None)
        return stream


def _status(line: str) -> bytes:
    return f"HTTP/1.1 {line}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode()


async def _connect(host: Host) -> Stream:
    """Through this machine's own proxy, if it has one."""
    address = getproxies().get("https")
    if not address or host.name in LOOPBACK or proxy_bypass(host.name):
        return await asyncio.open_connection(host.name, host.port)
    proxy = urlsplit(address if "://" in address else f"http://{address}")
    secure = proxy.scheme == "https"
    reader, writer = await asyncio.open_connection(proxy.hostname, proxy.port or (443 if secure else 80), ssl=secure)
    user = b64encode(unquote(f"{proxy.username}:{proxy.password or ''}").encode()).decode()
    login = f"Proxy-Authorization: Basic {user}\r\n" if proxy.username else ""
    with ExitStack() as on_failure:
        on_failure.callback(writer.close)
        writer.write(f"CONNECT {host} HTTP/1.1\r\nHost: {host}\r\n{login}\r\n".encode())
        status = (await reader.readuntil(b"\r\n\r\n"))[9:12].decode("latin-1")
        if status != "200":
            raise ConnectionError(f"this machine's proxy answered {status}")
        on_failure.pop_all()
    return reader, writer


async def _carry(route: Route, inside: Stream) -> None:
    with closing(inside[1]), suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
        outside = await route(inside)
        with closing(outside[1]):
            await asyncio.gather(_pour(inside[0], outside[1]), _pour(outside[0], inside[1]))


async def _pour(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    while chunk := await source.read(2**16):
        sink.write(chunk)
        await sink.drain()
    if sink.can_write_eof():
        sink.write_eof()
    else:
        sink.close()
