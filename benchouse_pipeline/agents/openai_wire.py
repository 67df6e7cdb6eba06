"""The reference analyst's conversation on Chat Completions, as OpenAI and compatible servers speak it."""

import re
import secrets
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

import openai
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt
from pydantic_core import from_json, to_json

from benchouse_pipeline.agents.model_calls import Call, Ending, Message, Turn, client_options
from benchouse_pipeline.agents.openai_agent import OpenAISpec
from benchouse_pipeline.agents.outages import Outage
from benchouse_pipeline.agents.prices import Tokens

# Servers that have these need them back within a tool loop. None of it is the answer.
REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details")
# Where a server leaves the thinking in the text. Some templates open the tag themselves, in the prompt.
INLINE_THINKING = re.compile(r"\A.*</think>|\A\s*<think>.*", re.DOTALL)
# A reply with status 200 that the server broke off.
BROKEN_OFF = ("error", "abort", "insufficient_system_resource")


class _Open(BaseModel):
    """Keeps the fields that it does not know, such as the signature that Gemini puts on a call."""

    model_config = ConfigDict(extra="allow")


class _Function(BaseModel):
    name: str | None = None
    arguments: Any = None


class _ToolCall(_Open):
    id: str | None = None
    type: str | None = None
    index: int | None = None
    function: _Function = _Function()


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(_Open):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None
    function_call: _Function | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _PromptDetails(BaseModel):
    cached_tokens: NonNegativeInt | None = None
    cache_write_tokens: NonNegativeInt | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None
    prompt_tokens_details: _PromptDetails | None = None


class _Reply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class ChatWire:
    sdk: ModuleType = openai
    path = "/chat/completions"
    endings: Mapping[str | None, Ending] = {
        "stop": "finished",
        "tool_calls": "finished",
        "function_call": "finished",
        "length": "cut",
        "content_filter": "declined",
        # The rest are not OpenAI's.
        None: "finished",
        "eos": "finished",
        "eos_token": "finished",
        "stop_sequence": "finished",
        "model_length": "too_long",
    }

    def __init__(self, spec: OpenAISpec) -> None:
        self.key_variable = spec.key_source()
        self.client = openai.OpenAI(**client_options(spec))
        is_openai = spec.model_provider() in ("openai", "azure")
        self._settings = {
            "model": spec.model,
            spec.max_tokens_field or ("max_completion_tokens" if is_openai else "max_tokens"): spec.max_tokens,
            **({"reasoning_effort": spec.effort} if spec.effort else {}),
            # Or a project's logs could keep a sealed season's questions.
            **({"store": False} if is_openai else {}),
        }

    def request(self, system: str, question: str, tools: list[dict[str, Any]]) -> dict[str, Any]:
        functions = [
            {"name": tool["name"], "description": tool["description"], "parameters": tool["input_schema"]}
            for tool in tools
        ]
        return self._settings | {
            "tools": [{"type": "function", "function": function} for function in functions],
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": question}],
        }

    def read(self, reply: bytes) -> Turn:
        read = _Reply.model_validate_json(reply)
        said, reason = read.choices[0].message, read.choices[0].finish_reason
        if reason in BROKEN_OFF:
            raise Outage(f"the provider broke off its reply: {reason}")
        parts = said.content if isinstance(said.content, list) else [_Part(type="text", text=said.content or "")]
        text = "".join(part.text for part in parts if part.type == "text")
        asked = said.tool_calls or ([_ToolCall(function=said.function_call)] if said.function_call else [])
        calls = [_call(each) for each in asked]
        extra = said.model_extra or {}
        message = {"role": "assistant", "content": text, "tool_calls": list(map(_sent_back, asked, calls))}
        message |= {name: extra[name] for name in REASONING_FIELDS if extra.get(name)}
        reason = "content_filter" if said.refusal else reason
        return Turn(reason, INLINE_THINKING.sub("", text), calls, _tokens(read.usage), message)

    def results(self, outputs: Sequence[tuple[Call, str, bool]], note: str | None) -> list[Message]:
        """The format has no flag for an error, and some templates refuse a user's turn after a tool's."""
        messages = [
            {"role": "tool", "tool_call_id": call.id, "content": f"Error: {text}" if is_error else text}
            for call, text, is_error in outputs
        ]
        if note:
            messages[-1]["content"] += f"\n\n{note}"
        return messages


def _call(asked: _ToolCall) -> Call:
    """Arguments that are no JSON object count as none, and the tool then says what it needs."""
    arguments = asked.function.arguments
    if isinstance(arguments, str):
        try:
            arguments = from_json(arguments, allow_inf_nan=False)
        except ValueError:
            arguments = None
    # Nine letters or digits suit even the strictest template.
    call_id = asked.id or secrets.token_hex(5)[:9]
    return Call(call_id, asked.function.name or "unnamed", arguments if isinstance(arguments, dict) else {})


def _sent_back(asked: _ToolCall, call: Call) -> Message:
    """With arguments that parse, since servers read them again and fail on the model's own mistake."""
    function = {"name": call.name, "arguments": to_json(call.arguments).decode()}
    return {**(asked.model_extra or {}), "id": call.id, "type": "function", "function": function}


def _tokens(usage: _Usage | None) -> Tokens | None:
    if usage is None or usage.prompt_tokens is None or usage.completion_tokens is None:
        return Tokens(unsplit=usage.total_tokens) if usage and usage.total_tokens else None
    prompt, details = usage.prompt_tokens, usage.prompt_tokens_details or _PromptDetails()
    read = min(details.cached_tokens or 0, prompt)
    # Some servers count reasoning in the total alone, and charge for it as output.
    output = max(usage.completion_tokens, (usage.total_tokens or 0) - prompt)
    return Tokens(prompt, output, read, min(details.cache_write_tokens or 0, prompt - read))
