"""The tool-use loop on the Messages API."""

import re
from typing import TYPE_CHECKING, Any

import anthropic
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from benchouse_pipeline.agents import analyst
from benchouse_pipeline.agents.interface import AgentError, Task
from benchouse_pipeline.agents.outages import Outage, with_retries
from benchouse_pipeline.agents.prices import Tokens, most_usd, price_usd
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway import offers
from benchouse_pipeline.gateway.tools import OutOfSteps, Tools

if TYPE_CHECKING:
    from benchouse_pipeline.agents.anthropic_agent import AnthropicSpec

CACHED = {"type": "ephemeral"}
# Turns that use no step, such as a pause or a malformed call, must not go on for ever.
SPARE_TURNS = 8
MAX_CAUSE_CHARACTERS = 300

# Any other 400, such as an empty account or an option that the model lacks, would fail every episode alike.
OWN_BAD_REQUEST = re.compile(r"prompt is too long|context (window|size|length|limit)|content filter", re.I)
UNFINISHED = {
    "max_tokens": "the reply was cut off at max_tokens",
    "model_context_window_exceeded": "the conversation outgrew the model's context window",
    "refusal": "the model declined to go on",
}


class _Usage(BaseModel):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class _Reply(BaseModel):
    """Blocks stay as they came, since thinking must be sent back unchanged."""

    content: list[dict[str, Any]]
    stop_reason: str | None
    usage: _Usage | None = None


class Analyst:
    def __init__(self, spec: "AnthropicSpec") -> None:
        self._spec = spec
        self._key = spec.key()
        # Retries are ours: the SDK's would run on the episode's clock, and obey a Retry-After of any length.
        self.client = anthropic.Anthropic(
            api_key=self._key,
            base_url=spec.url(),
            max_retries=0,
            timeout=anthropic.Timeout(spec.request_seconds, connect=10),
        )

    def answer(self, task: Task) -> str:
        messages: list[dict[str, Any]] = [{"role": "user", "content": task.text}]
        request = self._request(task.tools, messages)
        said = ""
        for _ in range(task.tools.max_steps + SPARE_TURNS):
            reply = self._ask(request, task)
            content = [block for block in reply.content if block["type"] != "text" or block["text"].strip()]
            calls = [block for block in content if block["type"] == "tool_use"]
            said += "".join(block["text"] for block in reply.content if block["type"] == "text")
            match reply.stop_reason:
                case "end_turn" | "stop_sequence" | "tool_use" if calls:
                    messages.append({"role": "assistant", "content": content})
                    messages.append({"role": "user", "content": _results(calls, task.tools)})
                    said = ""
                case "end_turn" | "stop_sequence" | "tool_use":
                    if not said.strip():
                        raise AgentError("the model ended its turn without an answer")
                    return said.strip()
                case "pause_turn":
                    messages.extend([{"role": "assistant", "content": content}] if content else [])
                case "schema_enforcement_failed":
                    said = ""
                case reason if reason in UNFINISHED:
                    raise AgentError(UNFINISHED[reason])
                case reason:
                    raise CheckFailed(f"the provider gave the unknown stop reason {reason!r}")
        raise OutOfSteps

    def _request(self, tools: Tools, messages: list[dict[str, Any]]) -> dict[str, Any]:
        spec = self._spec
        return {
            "model": spec.model,
            "max_tokens": spec.max_tokens,
            "tools": offers.offered(tools),
            # One cache mark ends what all episodes share; the top-level one follows the conversation.
            "system": [{"type": "text", "text": analyst.system_prompt(tools), "cache_control": CACHED}],
            "cache_control": CACHED,
            "messages": messages,
            **({"thinking": {"type": "adaptive"}} if spec.thinking else {}),
            **({"output_config": {"effort": spec.effort}} if spec.effort else {}),
        }

    def _ask(self, request: dict[str, Any], task: Task) -> _Reply:
        task.tools.require_time()
        body = to_json(request)
        task.meter.reserve(most_usd(self._spec.model, len(body), self._spec.max_tokens))
        reply = with_retries(lambda: self._send(body), task, self._spec.retries)
        tokens = _tokens(reply)
        task.meter.record(tokens, price_usd(self._spec.model, tokens) if tokens else None)
        return reply

    def _send(self, body: bytes) -> _Reply:
        # `messages.create` copies the conversation and builds typed blocks, which costs more than the call.
        try:
            return _Reply.model_validate_json(self.client.post("/v1/messages", content=body, cast_to=bytes))
        except anthropic.APIStatusError as error:
            raise self._blame(error) from None
        except anthropic.APITimeoutError:
            raise Outage("the provider did not reply in time") from None
        except anthropic.APIConnectionError:
            raise Outage(f"cannot reach {self.client.base_url.host}") from None
        except ValidationError:
            raise Outage("the provider's reply is not a message") from None

    def _blame(self, error: anthropic.APIStatusError) -> Exception:
        """The agent's own error, an outage worth waiting out, or a fault that the user must mend."""
        status = error.status_code
        detail = error.body.get("error") if isinstance(error.body, dict) else None
        text = str(detail.get("message") if isinstance(detail, dict) else error.message)
        text = "".join(c if c.isprintable() else " " for c in text.replace(self._key, "[key]"))
        cause = f"the provider answered {status}: {text[:MAX_CAUSE_CHARACTERS]}"
        if status == 413 or (status == 400 and OWN_BAD_REQUEST.search(text)):
            return AgentError(cause)
        if status in (408, 409, 429) or status >= 500:
            return Outage(cause, error.response.headers.get("retry-after"))
        return CheckFailed(f"the key in ANTHROPIC_API_KEY was rejected: {cause}" if status == 401 else cause)


def _results(calls: list[dict[str, Any]], tools: Tools) -> list[dict[str, Any]]:
    """One result for each call. They run in order, so that the trace is the same each time."""
    if not tools.steps_left:
        raise OutOfSteps
    results: list[dict[str, Any]] = []
    for call in calls:
        text, is_error = offers.use_tool(tools, call["name"], call["input"])
        results.append({"type": "tool_result", "tool_use_id": call["id"], "content": text, "is_error": is_error})
    if not tools.steps_left:
        results.append({"type": "text", "text": offers.NO_STEPS_LEFT})
    return results


def _tokens(reply: _Reply) -> Tokens | None:
    """None if a compatible server leaves the counts out."""
    usage = reply.usage
    if usage is None or usage.input_tokens is None or usage.output_tokens is None:
        return None
    read, written = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
    return Tokens(usage.input_tokens + read + written, usage.output_tokens, read, written)
