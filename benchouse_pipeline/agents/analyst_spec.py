"""What the files of the `anthropic` and `openai` kinds have in common."""

import os
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, ClassVar
from urllib.parse import urlsplit

from pydantic import Field

from benchouse_pipeline.agents import analyst
from benchouse_pipeline.agents.interface import AgentSpec, Answer, Isolation, Label, Venue, fingerprint_of
from benchouse_pipeline.agents.models import provider_at
from benchouse_pipeline.agents.prices import Tokens, price_usd
from benchouse_pipeline.agents.secrets import Variable
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway import offers

if TYPE_CHECKING:
    from benchouse_pipeline.agents.model_calls import Wire


def server_address(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or parts.query:
        raise ValueError("write an address such as http://127.0.0.1:8080")
    return parts.geturl().rstrip("/")


class AnalystSpec(AgentSpec):
    """The reference analyst: one prompt and one loop, on some model."""

    model: Label
    base_url: str | None = None
    key_variable: Variable | None = None
    # For each reply, thinking included.
    max_tokens: int = Field(default=16_000, ge=1, le=128_000)
    # For each model call: how often to try again in an outage, and how long a silence is one.
    retries: int = Field(default=6, ge=0, le=20)
    request_seconds: float = Field(default=600, gt=0, le=7200)

    reserves: ClassVar[bool] = True
    declares_layer: ClassVar[bool] = False
    url_variable: ClassVar[str]
    live_url: ClassVar[str]

    @abstractmethod
    def as_base(self, url: str) -> str:
        """An address as its SDK wants it. Raises ValueError."""

    @abstractmethod
    def key(self) -> str:
        """Raises BadInput if one is needed and missing."""

    @abstractmethod
    def price_list(self) -> str:
        """The provider whose prices apply."""

    @abstractmethod
    def wire(self) -> "Wire":
        """Imports the SDK, which takes a second or two."""

    @property
    def isolation(self) -> Isolation:
        return "tools"

    def url(self) -> str:
        try:
            return self.base_url or self.as_base(os.environ.get(self.url_variable) or self.live_url)
        except ValueError as error:
            raise BadInput(f"agent {self.name}: {self.url_variable}: {error}") from None

    def check(self) -> None:
        self.key()
        self.url()

    def model_provider(self) -> str | None:
        return self.provider or provider_at(self.url())

    def retries_allowed(self) -> int | None:
        """A model keeps nothing between calls. A server that only the agent's file vouches for could be anything."""
        return super().retries_allowed() if self.base_url and not provider_at(self.base_url) else None

    def version(self) -> str:
        return self.build or f"reference analyst {analyst.LOOP_VERSION}"

    def priced(self) -> bool:
        return price_usd(self.model, Tokens(), self.price_list()) is not None

    def fingerprint(self) -> str:
        # The host counts, so that a local server's run is never taken for the live model's. The port and
        # the patience do not: changing them is how one gets past an outage.
        fields = self.settings("base_url", "retries", "request_seconds", "key_variable", "max_tokens_field")
        address = urlsplit(self.url())
        return fingerprint_of(
            fields, address.hostname, address.path, analyst.LOOP_VERSION, analyst.PROMPT, offers.TOOLS
        )

    @contextmanager
    def start(self, venue: Venue) -> Iterator[Answer]:
        from benchouse_pipeline.agents.analyst_loop import Analyst

        wire = self.wire()
        with closing(wire.client):
            yield Analyst(self, wire).answer
