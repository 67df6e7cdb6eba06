"""A loopback server that the stand-ins for hosted agents build on, and a bench to ask them from."""

import json
import sys
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchouse_pipeline.agents import outages
from benchouse_pipeline.agents.registry import read_agent
from benchouse_pipeline.grading.grade import grade_run
from benchouse_pipeline.grading.sql_audit.audit import audit_run
from benchouse_pipeline.runs.runner import RunIncomplete
from tests.support.toy_runs import Bench
from tests.support.toy_season import toy_season

KEY = "stand-in/key-0123456789"
# Not named like a key, so that nothing hides it by its name alone.
KEY_VARIABLE = "VENDOR_PAT"


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: object


@dataclass
class Reply:
    # Bytes are sent as they are, and an iterator piece by piece. None hangs up.
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


HANGS_UP = Reply(None)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        reply = self.server.reply_to(Request(self.command, self.path, self.headers, json.loads(sent or "null")))
        if reply.body is None:
            return
        body = json.dumps(reply.body).encode() if isinstance(reply.body, dict) else reply.body
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [body] if isinstance(body, bytes) else body:
            self.wfile.write(piece)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


class StandIn(ThreadingHTTPServer):
    """`script` takes a Request and gives a Reply. A subclass plays a product by defining it."""

    request_queue_size = 256
    scheme = "Bearer"
    # What an agent's file needs beside the address.
    fields = {"kind": "http", "data": "own"}

    def __init__(self, script=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script or self.script
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.exchanges, self._faults = [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that has given up closes the connection, which is no news."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def fail_once(self, where, reply):
        """For the next request whose method and path contain `where`. `reply` may be a function of the request."""
        self._faults.append((where, reply))

    def requests(self, where=""):
        return [request for request, _ in self.exchanges if where in f"{request.method} {request.path}"]

    def reply_to(self, request):
        fault = next((fault for fault in self._faults if fault[0] in f"{request.method} {request.path}"), None)
        if request.headers["Authorization"] != f"{self.scheme} {KEY}":
            reply = Reply({"message": f"refused {request.headers['Authorization']}"}, 401)
        elif fault:
            self._faults.remove(fault)
            reply = fault[1](request) if callable(fault[1]) else fault[1]
        else:
            reply = self.script(request)
        self.exchanges.append((request, reply))
        return reply


class HostedBench(Bench):
    def agent(self, server, **fields):
        usual = {"name": "vendor", "url": server.url, "build": "1", "key_variable": KEY_VARIABLE}
        return read_agent(self.write("vendor.yml", json.dumps(usual | server.fields | fields)))

    def ask(self, server, **fields):
        """The episode of the first question."""
        [episode] = self.first(1).episodes(self.agent(server, **fields))
        return episode

    def fate(self, server):
        """What a fault set on the server comes to: outage, stops, or the outcome that the agent is given."""
        try:
            episode = self.ask(server)
        except RunIncomplete as stop:
            assert stop.folder.episode_count() == 0
            return "stops"
        return "outage" if episode.outcome == "answered" and self.waits else episode.outcome

    def scores(self, spec):
        """By question: whether the offline judge accepts the answer, and whether the SQL is verified."""
        folder = self.run(spec)
        verdicts = grade_run(self.home, self.proved, folder, "offline").verdicts
        verified = {audit.question_id: audit.verified for audit in audit_run(self.proved, folder).audits}
        return {verdict.question_id: (verdict.correct, verified[verdict.question_id]) for verdict in verdicts}

    def question_in(self, prompt):
        return next(question for question in self.proved.bank.questions if question.text in prompt)


@pytest.fixture(scope="module")
def toy_folder(tmp_path_factory):
    return toy_season(tmp_path_factory.mktemp("toy")).warehouse.parent


@pytest.fixture
def bench(tmp_path, toy_folder, monkeypatch):
    """Its `waits` are the outages that were waited out, which here takes no time."""
    (tmp_path / "toy").symlink_to(toy_folder)
    bench, wait = HostedBench(tmp_path), outages._wait
    bench.waits = []
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    monkeypatch.setattr(outages, "FIRST_WAIT_SECONDS", 0)
    monkeypatch.setattr(outages, "_wait", lambda outage, *rest: (bench.waits.append(outage), wait(outage, *rest)))
    return bench
