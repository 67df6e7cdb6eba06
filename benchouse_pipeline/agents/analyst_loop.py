"""The reference analyst's tool-use loop, whichever API carries it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Literal, Protocol

import httpx2
from pydantic import ValidationError
from pydantic_core import to_json

from benchouse_pipeline.agents import analyst
from benchouse_pipeline.agents.analyst_spec import AnalystSpec
from benchouse_pipeline.agents.interface import AgentError, Task
from benchouse_pipeline.agents.outages import Outage, with_retries
from benchouse_pipeline.agents.prices import Tokens, most_usd, price_usd
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway import offers
from benchouse_pipeline.gateway.tools import OutOfSteps, Tools
from benchouse_pipeline.text import printable

# Turns that use no step, such as a pause or a malformed call, must not go on for ever.
SPARE_TURNS = 8
MAX_CAUSE_CHARACTERS = 300
CONNECT_SECONDS = 10

# Any other 400, such as an empty account or an option that the model lacks, would fail every episode alike.
TOO_LONG = re.compile(r"prompt is too long|context[ _](window|size|length|limit)|maximum prompt length", re.I)
FILTERED = re.compile(r"content[ _](filter|policy|management)|invalid_prompt", re.I)
# How llama.cpp and Groq say that the model wrote a tool call which they cannot read.
UNREADABLE_CALL = re.compile(r"failed to parse input at pos|tool_use_failed", re.I)
# It comes as a 429, but no wait will mend it.
NO_CREDIT = re.compile(r"insufficient_quota", re.I)

# `finished` has an answer or tool calls. A `paused` reply is sent back to be continued, and a `void` one dropped.
Ending = Literal["finished", "paused", "void", "cut", "too_long", "declined"]
OWN_ERRORS: dict[Ending, str] = {
    "cut": "the reply was cut off at max_tokens",
    "too_long": "the conversation outgrew the model's context window",
    "declined": "the model declined to go on",
}

Message = dict[str, Any]


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: object


@dataclass(frozen=True)
class Turn:
    """One reply of the model's."""

    # In the provider's own word.
    reason: str | None
    text: str
    calls: Sequence[Call]
    tokens: Tokens | None
    # The reply as it must be sent back. None if it is empty.
    message: Message | None


class Wire(Protocol):
    """One API's way of writing a conversation, and its SDK."""

    # Both SDKs name their errors alike.
    sdk: ModuleType
    client: Any
    path: str
    key_variable: str | None
    endings: Mapping[str | None, Ending]

    def request(self, system: str, question: str, tools: list[dict[str, Any]]) -> dict[str, Any]:
        """The first request. The loop adds to its `messages`."""

    def read(self, reply: bytes) -> Turn:
        """Raises ValidationError if it is no reply, or Outage if it tells of one."""

    def results(self, outputs: Sequence[tuple[Call, str, bool]], note: str | None) -> list[Message]:
        """For each call its text and whether that is an error, and then a note from us."""


def client_options(spec: AnalystSpec) -> dict[str, Any]:
    # Retries are ours: an SDK's would run on the episode's clock, and obey a Retry-After of any length.
    timeout = httpx2.Timeout(spec.request_seconds, connect=CONNECT_SECONDS)
    return {"api_key": spec.key(), "base_url": spec.url(), "max_retries": 0, "timeout": timeout}


class Analyst:
    def __init__(self, spec: AnalystSpec, wire: Wire) -> None:
        self._spec, self._wire = spec, wire
        self._key, self._prices = spec.key(), spec.price_list()

    def answer(self, task: Task) -> str:
        tools = task.tools
        request = self._wire.request(analyst.system_prompt(tools), task.text, offers.offered(tools))
        messages: list[Message] = request["messages"]
        said = ""
        for number in range(tools.max_steps + SPARE_TURNS):
            turn = self._ask(request, task, first=not number)
            said += turn.text
            match self._wire.endings.get(turn.reason):
                case "finished" if turn.calls and turn.message:
                    messages += [turn.message, *self._results(turn.calls, tools)]
                    said = ""
                case "finished":
                    if not said.strip():
                        raise AgentError("the model ended its turn without an answer")
                    return said.strip()
                case "paused":
                    messages += [turn.message] if turn.message else []
                case "void":
                    said = ""
                case None:
                    raise CheckFailed(f"the provider gave the unknown stop reason {str(turn.reason)[:50]!r}")
                case ending:
                    raise AgentError(OWN_ERRORS[ending])
        raise OutOfSteps

    def _results(self, calls: Sequence[Call], tools: Tools) -> list[Message]:
        """The calls run in order, so that the trace is the same each time."""
        if not tools.steps_left:
            raise OutOfSteps
        outputs = [(call, *offers.use_tool(tools, call.name, call.arguments)) for call in calls]
        return self._wire.results(outputs, None if tools.steps_left else offers.NO_STEPS_LEFT)

    def _ask(self, request: dict[str, Any], task: Task, *, first: bool) -> Turn:
        task.tools.require_time()
        spec, body = self._spec, to_json(request)
        task.meter.reserve(most_usd(spec.model, len(body), spec.max_tokens, self._prices))
        turn = with_retries(lambda: self._send(body, first), task, spec.retries)
        task.meter.record(turn.tokens, price_usd(spec.model, turn.tokens, self._prices) if turn.tokens else None)
        return turn

    def _send(self, body: bytes, first: bool) -> Turn:
        # An SDK's `create` copies the conversation and builds typed blocks, which costs more than the call.
        wire, sdk = self._wire, self._wire.sdk
        try:
            return wire.read(wire.client.post(wire.path, content=body, cast_to=bytes))
        except sdk.APIStatusError as error:
            raise self._blame(error.response, first) from None
        except sdk.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ReadTimeout):
                raise Outage("the provider did not reply in time") from None
            raise Outage(f"cannot reach {wire.client.base_url.host}") from None
        except ValidationError:
            raise Outage("the provider's reply is not a message") from None

    def _blame(self, response: httpx2.Response, first: bool) -> Exception:
        """The agent's own error, an outage worth waiting out, or a fault that the user must mend."""
        status, body, variable = response.status_code, response.text, self._wire.key_variable
        said = _message_in(response).replace(self._key, "[key]") if variable else _message_in(response)
        cause = f"the provider answered {status}: {printable(said[:MAX_CAUSE_CHARACTERS])}"
        if status == 413 or (status == 400 and TOO_LONG.search(body)):
            # Before its first reply the model has done nothing, and every other question would fare the same.
            return (
                CheckFailed(f"the prompt and max_tokens do not fit the model: {cause}") if first else AgentError(cause)
            )
        if (status == 400 and FILTERED.search(body)) or (status in (400, 500) and UNREADABLE_CALL.search(body)):
            return AgentError(cause)
        if (status in (408, 409, 429) or status >= 500) and not NO_CREDIT.search(body):
            return Outage(cause, response.headers.get("retry-after"))
        if status == 401:
            what = f"the key in {variable} was rejected" if variable else "it needs a key; name one in key_variable"
            return CheckFailed(f"{what}: {cause}")
        return CheckFailed(cause)


def _message_in(response: httpx2.Response) -> str:
    try:
        return str(response.json()["error"]["message"])
    except (ValueError, LookupError, TypeError):
        return response.text
