"""The reference analyst's conversation on the Messages API."""

from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

import anthropic
from pydantic import BaseModel, NonNegativeInt

from benchouse_pipeline.agents.anthropic_agent import AnthropicSpec
from benchouse_pipeline.agents.model_calls import Call, Ending, Message, Turn, client_options
from benchouse_pipeline.agents.prices import Tokens

CACHED = {"type": "ephemeral"}


class _Usage(BaseModel):
    input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None
    cache_read_input_tokens: NonNegativeInt | None = None
    cache_creation_input_tokens: NonNegativeInt | None = None


class _Reply(BaseModel):
    """Blocks stay as they came, since thinking must be sent back unchanged."""

    content: list[dict[str, Any]]
    stop_reason: str | None
    usage: _Usage | None = None


class _Text(BaseModel):
    text: str


class _ToolUse(BaseModel):
    id: str
    name: str
    input: Any = None


def tokens_in(usage: _Usage | anthropic.types.Usage | None) -> Tokens | None:
    """None if a compatible server leaves the counts out."""
    if usage is None or usage.input_tokens is None or usage.output_tokens is None:
        return None
    read, written = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
    return Tokens(usage.input_tokens + read + written, usage.output_tokens, read, written)


class MessagesWire:
    sdk: ModuleType = anthropic
    path = "/v1/messages"
    endings: Mapping[str | None, Ending] = {
        "end_turn": "finished",
        "stop_sequence": "finished",
        "tool_use": "finished",
        "pause_turn": "paused",
        "schema_enforcement_failed": "void",
        "max_tokens": "cut",
        "model_context_window_exceeded": "too_long",
        "refusal": "declined",
    }

    def __init__(self, spec: AnthropicSpec) -> None:
        self._spec = spec
        self.key_variable: str | None = spec.key_source()
        self.client = anthropic.Anthropic(**client_options(spec))

    def request(self, system: str, question: str, tools: list[dict[str, Any]]) -> dict[str, Any]:
        spec = self._spec
        return {
            "model": spec.model,
            "max_tokens": spec.max_tokens,
            "tools": tools,
            # One cache mark ends what all episodes share; the top-level one follows the conversation.
            "system": [{"type": "text", "text": system, "cache_control": CACHED}],
            "cache_control": CACHED,
            "messages": [{"role": "user", "content": question}],
            **({"thinking": {"type": "adaptive"}} if spec.thinking else {}),
            **({"output_config": {"effort": spec.effort}} if spec.effort else {}),
        }

    def read(self, reply: bytes) -> Turn:
        read = _Reply.model_validate_json(reply)
        text = "".join(_Text.model_validate(block).text for block in read.content if block.get("type") == "text")
        uses = [_ToolUse.model_validate(block) for block in read.content if block.get("type") == "tool_use"]
        # The API refuses a blank text block, even its own.
        content = [block for block in read.content if block.get("type") != "text" or block["text"].strip()]
        message = {"role": "assistant", "content": content} if content else None
        calls = [Call(use.id, use.name, use.input) for use in uses]
        return Turn(read.stop_reason, text, calls, tokens_in(read.usage), message)

    def results(self, outputs: Sequence[tuple[Call, str, bool]], note: str | None) -> list[Message]:
        blocks = [
            {"type": "tool_result", "tool_use_id": call.id, "content": text, "is_error": is_error}
            for call, text, is_error in outputs
        ]
        return [{"role": "user", "content": [*blocks, {"type": "text", "text": note}] if note else blocks}]
