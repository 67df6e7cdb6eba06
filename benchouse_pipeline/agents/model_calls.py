"""One call to a model, whichever API carries it: metered, retried, and blamed on whoever failed."""

import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Literal, Protocol

import httpx2
from pydantic import ValidationError
from pydantic_core import to_json

from benchouse_pipeline.agents.analyst_spec import AnalystSpec
from benchouse_pipeline.agents.interface import AgentError, Task
from benchouse_pipeline.agents.outages import Outage, with_retries
from benchouse_pipeline.agents.prices import Tokens, most_usd, price_usd
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.text import printable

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


@dataclass(frozen=True)
class Exchange:
    turn: Turn
    # The reply as it came, and how long the try that got it took.
    body: bytes
    seconds: float


class Model:
    """Threads may share it."""

    def __init__(self, spec: AnalystSpec, wire: Wire) -> None:
        self._spec, self._wire = spec, wire
        self._key, self._prices = spec.key(), spec.price_list()
        self._may_remember = spec.retries_allowed() is not None

    def ask(self, request: object, task: Task, *, first: bool, headers: Mapping[str, object] = {}) -> Exchange:
        """`first` is whether the model has yet to reply in this episode."""
        task.tools.require_time()
        spec, body = self._spec, to_json(request)
        task.meter.reserve(most_usd(spec.model, len(body), spec.max_tokens, self._prices))
        exchange = with_retries(lambda: self._send(body, headers, first), task, spec.retries)
        tokens = exchange.turn.tokens
        task.meter.record(tokens, price_usd(spec.model, tokens, self._prices) if tokens else None)
        return exchange

    def _send(self, body: bytes, headers: Mapping[str, object], first: bool) -> Exchange:
        # An SDK's `create` copies the conversation and builds typed blocks, which costs more than the call.
        wire, sdk, began = self._wire, self._wire.sdk, time.monotonic()
        client = wire.client.with_options(default_headers=headers) if headers else wire.client
        try:
            reply = client.post(wire.path, content=body, cast_to=bytes)
            return Exchange(wire.read(reply), reply, time.monotonic() - began)
        except sdk.APIStatusError as error:
            raise self._blame(error.response, first) from None
        except sdk.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                raise Outage(f"cannot reach {client.base_url.host}") from None
            is_late = isinstance(error.__cause__, httpx2.ReadTimeout)
            cause = "the provider did not reply in time" if is_late else f"cannot reach {client.base_url.host}"
        except ValidationError:
            cause = "the provider's reply is not a message"
        except Outage as outage:
            cause = str(outage)
        raise Outage(cause, seen=self._may_remember)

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
            return Outage(cause, response.headers.get("retry-after"), seen=self._may_remember)
        if status == 401:
            what = f"the key in {variable} was rejected" if variable else "it needs a key; name one in key_variable"
            return CheckFailed(f"{what}: {cause}")
        return CheckFailed(cause)


def _message_in(response: httpx2.Response) -> str:
    try:
        return str(response.json()["error"]["message"])
    except (ValueError, LookupError, TypeError):
        return response.text
