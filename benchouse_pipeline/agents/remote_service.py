"""One HTTP request to an agent's service, and whose fault it is when that fails."""

import asyncio
import json
import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Annotated, Any, TypeVar

import httpx2
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from benchouse_pipeline.agents.interface import AgentError
from benchouse_pipeline.agents.outages import Outage
from benchouse_pipeline.agents.remote import is_this_machine
from benchouse_pipeline.agents.remote_json import as_text, read_json
from benchouse_pipeline.agents.secrets import MIN_LISTED_CHARACTERS
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.tools import OutOfTime
from benchouse_pipeline.text import printable

# After decompression. A partition of a large Snowflake result has to fit.
MAX_REPLY_BYTES = 32 * 2**20
CONNECT_SECONDS = 10
MAX_DETAIL_CHARACTERS = 500
FIRST_POLL_SECONDS = 0.02
LONGEST_POLL_SECONDS = 1.0

KEY_REFUSED = (401, 403, 407)
# No question would fare better: the account is out of credit, or the address is wrong.
WRONG_SETUP = (402, 404, 405, 410, 415, 501)
PASSING = (408, 425, 429, 502, 503, 504, *range(520, 530))

T = TypeVar("T")

# Reading the trusted certificates takes longer than a request on loopback.
_tls = cache(httpx2.create_ssl_context)


class Lenient(BaseModel):
    """Part of a product's reply. Products add fields, so unknown ones are ignored."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


def _or_none(value: object, validated: ValidatorFunctionWrapHandler) -> object:
    try:
        return validated(value)
    except ValidationError:
        return None


# A part that an answer can do without. In a shape that we do not know, it is not reported.
IfReadable = Annotated[T | None, WrapValidator(_or_none)]


def polls(deadline: float = math.inf) -> Iterator[None]:
    """At once, then after ever longer waits. Raises OutOfTime when `time.monotonic()` reaches the deadline."""
    wait = FIRST_POLL_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(wait)
        wait = min(2 * wait, LONGEST_POLL_SECONDS)
    raise OutOfTime


@dataclass(frozen=True)
class Reply:
    service: str
    status: int
    text: str
    retry_after: str | None = None
    # The request held the question, or set the agent to work on it.
    asks: bool = False

    @cached_property
    def json(self) -> Any:
        return read_json(self.text)

    @property
    def described(self) -> str:
        detail = " ".join(self.text[: 4 * MAX_DETAIL_CHARACTERS].split())[:MAX_DETAIL_CHARACTERS]
        return f"{self.service} answered {self.status}" + (f": {printable(detail)}" if detail else "")

    def outage(self) -> Outage:
        return Outage(self.described, self.retry_after, seen=self.asks)

    def ok(self, *, outages: tuple[int, ...] = (), stops: tuple[int, ...] = ()) -> "Reply":
        """Itself after a success. A kind names the statuses that its product uses otherwise than most."""
        if 200 <= self.status < 300:
            return self
        if self.status in (*PASSING, *outages):
            raise self.outage()
        if self.status in KEY_REFUSED:
            raise CheckFailed(f"the key was refused: {self.described}")
        if self.status < 400:
            raise CheckFailed(f"{self.service} redirects, which is never followed; give the final address as url")
        if self.status in (*WRONG_SETUP, *stops):
            raise CheckFailed(f"check the agent's file: {self.described}")
        raise AgentError(self.described)

    def read(self, shape: type[T]) -> T:
        """A product that answers in another shape has changed its protocol, which is no wrong answer."""
        try:
            return TypeAdapter(shape).validate_python(self.json)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "the reply"
            raise CheckFailed(f"{self.service} does not follow its protocol: {where}: {first['msg']}") from None


class Service:
    """Threads may share it. Each request has a connection of its own and no cookie, so nothing links two episodes."""

    def __init__(
        self,
        name: str,
        url: str,
        *,
        key: str | None = None,
        scheme: str = "Bearer",
        headers: Mapping[str, str] = {},
    ) -> None:
        self.name, self._url, self._key = name, url, key or ""
        self._headers = {"Accept": "application/json", "User-Agent": "benchouse", **headers}
        if key:
            self._headers["Authorization"] = f"{scheme} {key}"
        self._may_use_proxy = not is_this_machine(url)

    def send(self, method: str, path: str, body: object = None, *, seconds: float, asks: bool = False) -> Reply:
        """The reply, whatever its status. Raises OutOfTime after `seconds` in all, and Outage if none comes."""
        if seconds <= 0:
            raise OutOfTime
        try:
            response, content = asyncio.run(self._exchange(method, path, body, seconds))
        except TimeoutError:
            raise OutOfTime from None
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            cause = f"cannot reach {self.name} at {self._url}: {str(error) or 'no connection in time'}"
            raise (CheckFailed(cause) if "CERTIFICATE_VERIFY_FAILED" in cause else Outage(cause)) from None
        except httpx2.RequestError as error:
            raise Outage(f"the connection to {self.name} broke: {type(error).__name__}", seen=asks) from None
        text = self._hidden(content.decode("utf-8-sig", errors="replace"))
        return Reply(self.name, response.status_code, text, response.headers.get("Retry-After"), asks)

    async def _exchange(self, method: str, path: str, body: object, seconds: float) -> tuple[httpx2.Response, bytes]:
        # Asynchronous for the sake of one deadline: a blocking client's limit starts again with each byte.
        url = self._url.rstrip("/") + path if path else self._url
        timeout = httpx2.Timeout(None, connect=min(CONNECT_SECONDS, seconds / 2))
        client = httpx2.AsyncClient(verify=_tls(), trust_env=self._may_use_proxy, timeout=timeout)
        async with (
            asyncio.timeout(None if seconds == math.inf else seconds),
            client,
            client.stream(method, url, json=body, headers=self._headers) as response,
        ):
            content = bytearray()
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > MAX_REPLY_BYTES:
                    raise AgentError(f"the reply is larger than the limit of {MAX_REPLY_BYTES // 2**20} MB")
            return response, bytes(content)

    def _hidden(self, text: str) -> str:
        """Some servers echo the key, and JSON can spell it with escapes."""
        if len(self._key) < MIN_LISTED_CHARACTERS:
            return text
        escaped = json.dumps(self._key)[1:-1]
        if "\\" in text and escaped in (respelt := as_text(read_json(text))):
            text = respelt
        return text.replace(escaped, "[key]").replace(self._key, "[key]")
