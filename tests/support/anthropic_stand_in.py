"""A scriptable stand-in for the Messages API, on loopback, for the real SDK to talk to.

with AnthropicStandIn(by_turn(asks_sql("select 1"), says("One."))) as server:
    anthropic.Anthropic(base_url=server.url, api_key=KEY)
"""

import json
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

KEY = "sk-ant-stand-in-0123456789"
USAGE = {"input_tokens": 100, "output_tokens": 20}

_ids = count()


@dataclass
class Reply:
    # Bytes are sent as they are. None hangs up without a reply.
    body: dict | bytes | None
    status: int = 200
    headers: dict = field(default_factory=dict)


def message(content, stop_reason="end_turn", usage=USAGE, **fields):
    body = {"id": "msg_stand_in", "type": "message", "role": "assistant", "content": content}
    return Reply(body | {"stop_reason": stop_reason, "stop_sequence": None, "usage": usage} | fields)


def says(text, stop_reason="end_turn", **fields):
    return message([{"type": "text", "text": text}], stop_reason, **fields)


def tool_use(name, **arguments):
    return {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": arguments}


def asks_sql(*queries, **fields):
    return message([tool_use("run_sql", sql=sql) for sql in queries], "tool_use", **fields)


def fails(status, text="It failed.", kind="api_error", headers=None):
    return Reply({"type": "error", "error": {"type": kind, "message": text}}, status, headers or {})


def hangs_up():
    return Reply(None)


def by_turn(*replies):
    """A script that gives every conversation these replies in order, and the last one from then on."""

    def script(request):
        turn = sum(entry["role"] == "assistant" for entry in request["messages"])
        return replies[min(turn, len(replies) - 1)]

    return script


def in_order(*replies):
    """A script that gives these replies to requests as they arrive, and the last one from then on."""
    arrivals = count()
    return lambda request: replies[min(next(arrivals), len(replies) - 1)]


def _protocol_fault(request):
    """What the API would answer 400 to, among the mistakes that a tool loop can make."""
    if missing := {"model", "max_tokens", "messages"} - set(request):
        return f"{min(missing)}: Field required"
    asked = set()
    for entry in request["messages"]:
        if not entry["content"]:
            return "messages: content must not be empty"
        blocks = entry["content"] if isinstance(entry["content"], list) else []
        if asked != {block["tool_use_id"] for block in blocks if block["type"] == "tool_result"}:
            return "messages: each tool_use needs a tool_result in the next message"
        asked = {block["id"] for block in blocks if block["type"] == "tool_use"}
    return "messages: the last tool_use has no tool_result" if asked else None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.reply_to(self.path, self.headers, request)
        if reply.body is None:
            self.close_connection = True
            return
        body = reply.body
        if isinstance(body, dict):
            body = json.dumps({"model": request.get("model")} | body if reply.status == 200 else body).encode()
        self.send_response(reply.status)
        for name, value in ({"Content-Type": "application/json"} | reply.headers).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class AnthropicStandIn(ThreadingHTTPServer):
    """`script` takes a request's JSON and gives a Reply; it may be replaced at any time."""

    request_queue_size = 256

    def __init__(self, script, key=KEY):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.key = script, key
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """A client that a test kills is no news."""
        if not isinstance(sys.exception(), ConnectionError | json.JSONDecodeError):
            super().handle_error(request, address)

    def reply_to(self, path, headers, request):
        self.requests.append(request)
        if path.partition("?")[0] != "/v1/messages":
            return fails(404, "Not found", "not_found_error")
        if headers["Content-Type"] != "application/json" or not headers["anthropic-version"]:
            return fails(400, "Content-Type and anthropic-version are required", "invalid_request_error")
        given = headers.get("Authorization", "").removeprefix("Bearer ")
        if given != self.key:
            # Some proxies echo the key, so a client must not pass this text on as it is.
            return fails(401, f"invalid key {given}", "authentication_error")
        if fault := _protocol_fault(request):
            return fails(400, fault, "invalid_request_error")
        return self.script(request)
