"""nao's way to its model, for one episode.

nao turns every failure of a provider into a 500 with no status, and tells its usage only if it ends well. So its
calls pass through here, where they are metered, and outages are waited out, as for the reference analyst. The key
stays here too.
"""

import json
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread
from typing import Any

from benchouse_pipeline.agents.analyst_spec import AnalystSpec
from benchouse_pipeline.agents.interface import Task
from benchouse_pipeline.agents.model_calls import Model, Wire
from benchouse_pipeline.agents.remote_service import MAX_REPLY_BYTES
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.tools import OutOfTime

PASSED_ON = ("anthropic-version", "anthropic-beta")
# For a call that has had its reply to be put on the meter.
LAST_CALL_SECONDS = 5


class ModelRelay:
    """Whatever ends a call is kept in `failure`, and nao gets a 400, which it does not retry."""

    def __init__(self, spec: AnalystSpec, wire: Wire, task: Task) -> None:
        self._model, self._task = Model(spec, wire), task
        self._key_headers = {"x-api-key": spec.key(), "Authorization": wire.sdk.omit}
        # What nao is given for a key.
        self.token = secrets.token_hex(16)
        self.failure: Exception | None = None
        self._first, self._turn = True, Lock()

    @contextmanager
    def serving(self) -> Iterator[int]:
        """Its port. A failure is raised on leaving, in place of whatever nao made of it."""
        with _Server(self) as server:
            Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            try:
                yield server.server_port
            finally:
                server.shutdown()
                if not self._turn.acquire(timeout=LAST_CALL_SECONDS):
                    raise CheckFailed("nao stopped waiting for the provider")
                failure, self.failure = self.failure, OutOfTime()
                self._turn.release()
                if failure:
                    raise failure

    def call(self, headers: Mapping[str, str], body: bytes) -> tuple[int, bytes]:
        given = headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")
        if not secrets.compare_digest(given.encode(), self.token.encode()):
            return 401, b"{}"
        # The clock is charged when the reply has come, so that a provider's silence cannot run it out.
        with self._task.tools.clock.paused(), self._turn:
            try:
                if not self.failure:
                    request, sent = json.loads(body), self._headers(headers)
                    exchange = self._model.ask(request, self._task, first=self._first, headers=sent)
                    self._task.tools.clock.charge(exchange.seconds)
                    self._first = False
                    return 200, exchange.body
            except Exception as error:
                self.failure = error
        return 400, b"{}"

    def _headers(self, headers: Mapping[str, str]) -> dict[str, Any]:
        """As nao would have sent them."""
        keyed = self._key_headers if "x-api-key" in headers else {}
        return {name: headers[name] for name in PASSED_ON if name in headers} | keyed


class _Handler(BaseHTTPRequestHandler):
    server: "_Server"

    def do_POST(self) -> None:
        with suppress(OSError, ValueError):
            body = self.rfile.read(max(0, min(int(self.headers.get("Content-Length", 0)), MAX_REPLY_BYTES)))
            headers = {name.lower(): value for name, value in self.headers.items()}
            status, reply = self.server.relay.call(headers, body)
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

    def log_message(self, *_: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    def __init__(self, relay: ModelRelay) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.relay = relay
