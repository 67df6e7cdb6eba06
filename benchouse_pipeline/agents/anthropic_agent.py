"""The `anthropic` kind: the reference analyst on the Messages API."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, ClassVar, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

from benchouse_pipeline.agents import analyst
from benchouse_pipeline.agents.interface import AgentSpec, Answer, Isolation, Label, Venue, fingerprint_of
from benchouse_pipeline.agents.prices import Tokens, price_usd
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway import offers

KEY_VARIABLE = "ANTHROPIC_API_KEY"
URL_VARIABLE = "ANTHROPIC_BASE_URL"
LIVE_URL = "https://api.anthropic.com"


def _origin(url: str) -> str:
    """The SDK adds /v1 itself, and people often paste an address that has it."""
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or parts.query:
        raise ValueError("write an address such as http://127.0.0.1:8080")
    return parts.geturl().rstrip("/").removesuffix("/v1")


Effort = Annotated[Literal["low", "medium", "high", "xhigh", "max"], BeforeValidator(lambda v: str(v).lower())]


class AnthropicSpec(AgentSpec):
    model: Label
    base_url: Annotated[str, AfterValidator(_origin)] | None = None
    # For each reply, thinking included.
    max_tokens: int = Field(default=16_000, ge=1, le=128_000)
    # Neither is sent unless set, since models differ in which they accept.
    thinking: bool = False
    effort: Effort | None = None
    # For each model call: how often to try again in an outage, and how long a silence is one.
    retries: int = Field(default=6, ge=0, le=20)
    request_seconds: float = Field(default=600, gt=0, le=7200)

    libraries: ClassVar[tuple[str, ...]] = ("anthropic", "genai-prices")

    @property
    def isolation(self) -> Isolation:
        return "tools"

    def url(self) -> str:
        try:
            return self.base_url or _origin(os.environ.get(URL_VARIABLE) or LIVE_URL)
        except ValueError as error:
            raise BadInput(f"agent {self.name}: {URL_VARIABLE}: {error}") from None

    def key(self) -> str:
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not key:
            raise BadInput(f"agent {self.name}: needs a key in the environment variable {KEY_VARIABLE}")
        if not (key.isascii() and key.isprintable()):
            raise BadInput(f"agent {self.name}: {KEY_VARIABLE} holds characters that no key has")
        return key

    def check(self) -> None:
        self.key()
        self.url()

    def priced(self) -> bool:
        return price_usd(self.model, Tokens()) is not None

    def fingerprint(self) -> str:
        # The host counts, so that a local server's run is never taken for the live model's. The port and
        # the patience do not: changing them is how one gets past an outage.
        fields = self.settings("base_url", "retries", "request_seconds")
        address = urlsplit(self.url())
        return fingerprint_of(
            fields, address.hostname, address.path, analyst.LOOP_VERSION, analyst.PROMPT, offers.TOOLS
        )

    @contextmanager
    def start(self, venue: Venue) -> Iterator[Answer]:
        # The SDK takes a second or two to import.
        from benchouse_pipeline.agents.anthropic_loop import Analyst

        loop = Analyst(self)
        with loop.client:
            yield loop.answer
