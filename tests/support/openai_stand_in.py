"""A scriptable stand-in for Chat Completions, on loopback. Scripts are those of the Messages stand-in."""

import json
from itertools import count

from tests.support.anthropic_stand_in import AnthropicStandIn, Reply

USAGE = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}

_ids = count()


def completion(finish_reason="stop", usage=USAGE, **message):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": None} | message}
    return Reply({"id": "chatcmpl-0", "object": "chat.completion", "created": 0, "choices": [choice], "usage": usage})


def says(text, finish_reason="stop", **fields):
    return completion(finish_reason, content=text, **fields)


def tool_call(name, arguments):
    """`arguments` are sent as they are, so they are usually JSON text."""
    return {"id": f"call_{next(_ids)}", "type": "function", "function": {"name": name, "arguments": arguments}}


def asks_sql(*queries, **fields):
    calls = [tool_call("run_sql", json.dumps({"sql": sql})) for sql in queries]
    return completion("tool_calls", tool_calls=calls, **fields)


def fails(status, text="It failed.", code=None, headers=None):
    return Reply({"error": {"message": text, "type": "error", "param": None, "code": code}}, status, headers or {})


def _protocol_fault(request):
    """What a server would refuse, among the mistakes that a tool loop can make."""
    waiting = []
    for message in request["messages"]:
        if message["role"] == "tool":
            if not waiting or message["tool_call_id"] != waiting.pop(0):
                return "a tool message must answer a tool call"
        elif waiting:
            break
        for call in message.get("tool_calls", ()):
            waiting.append(call["id"])
            try:
                json.loads(call["function"]["arguments"]).keys()
            except (ValueError, TypeError, AttributeError):
                return "a tool call's arguments must be a JSON object, as text"
    return "each tool call needs a tool message" if waiting else None


class OpenAIStandIn(AnthropicStandIn):
    """Without a `key` it takes any, as local servers do."""

    def __init__(self, script, key=None):
        super().__init__(script, key)
        self.keys_given = []

    def reply_to(self, path, headers, request):
        self.requests.append(request)
        self.keys_given.append(given := headers.get("Authorization", "").removeprefix("Bearer "))
        if path != "/v1/chat/completions" or headers["Content-Type"] != "application/json":
            return fails(404, "Not found")
        if self.key and given != self.key:
            return fails(401, f"Incorrect API key provided: {given}", "invalid_api_key")
        if fault := _protocol_fault(request):
            return fails(400, fault)
        return self.script(request)
