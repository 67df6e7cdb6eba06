"""Runs `answer(question, tools)` as a `command` agent, inside its sandbox and on its own interpreter.

Its first line of output is empty once the function is loaded, or says what is wrong. It needs only the standard
library, and the few modules that are copied in beside it.
"""

import json
import os
import sys
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

from benchouse_pipeline.agents.python_host import RemoteTools, ask, load
from benchouse_pipeline.gateway.children import Channel

EXIT_STATUSES = {"key": os.EX_NOPERM, "outage": os.EX_TEMPFAIL}


class McpChannel:
    """Carries the calls of `RemoteTools` to the episode's MCP address."""

    def __init__(self, url: str | None) -> None:
        self._url = urlsplit(url) if url else None
        self._arguments: dict[str, list[str]] = {}
        self._call: dict[str, Any] = {}

    def send(self, message: dict[str, Any]) -> None:
        self._call = message

    def receive(self) -> dict[str, Any]:
        if not self._url:
            return {"error": "There is no warehouse behind these tools: use your own connection."}
        if not self._arguments:
            offered = self._post("tools/list", {})["tools"]
            self._arguments = {tool["name"]: tool["inputSchema"].get("required", []) for tool in offered}
        name, argument = self._call["tool"], self._call["argument"]
        arguments = argument if isinstance(argument, dict) else dict.fromkeys(self._arguments[name], argument)
        result = self._post("tools/call", {"name": name, "arguments": arguments})
        text = result["content"][0]["text"]
        return {"error": text} if result.get("isError") else {"result": json.loads(text)}

    def _post(self, method: str, params: object) -> Any:
        assert self._url
        connection = HTTPConnection(self._url.netloc)
        try:
            body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
            connection.request(
                "POST", self._url.path, body, {"Content-Type": "application/json", "Accept": "application/json"}
            )
            response = connection.getresponse()
            if response.status != 200:
                return {"isError": True, "content": [{"text": f"The gateway refused the call: {response.reason}."}]}
            return json.load(response)["result"]
        finally:
            connection.close()


def main() -> int:
    # What the function prints is no part of its answer.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    source, name = Path(sys.argv[1]).absolute(), sys.argv[2]
    del sys.argv[1:]
    function = load(source, name)
    print(function if isinstance(function, str) else "", file=replies)
    if isinstance(function, str) or not (given := sys.stdin.read()):
        return 1
    request = json.loads(given)
    tools = RemoteTools(cast(Channel, McpChannel(request["mcp_url"])), request["handbook"])
    reply = ask(function, request["question"], tools, source.parent)
    print(json.dumps(reply), file=replies)
    return EXIT_STATUSES.get(reply.get("trouble", ""), 0)


if __name__ == "__main__":
    # At once, whatever threads the function has left running.
    os._exit(main())
