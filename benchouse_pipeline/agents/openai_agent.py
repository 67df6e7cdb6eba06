"""The `openai` kind: the reference analyst on any server that speaks Chat Completions."""

import os
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator

from benchouse_pipeline.agents.analyst_spec import AnalystSpec, server_address
from benchouse_pipeline.agents.secrets import key_from

if TYPE_CHECKING:
    from benchouse_pipeline.agents.model_calls import Wire

KEY_VARIABLE = "OPENAI_API_KEY"
LIVE_URL = "https://api.openai.com/v1"
# The SDK insists on a key, and servers that need none ignore it.
NO_KEY = "none"


def _base(url: str) -> str:
    """People paste the bare host, or the whole endpoint."""
    address = server_address(url).removesuffix("/chat/completions")
    return address if urlsplit(address).path else f"{address}/v1"


Effort = Annotated[
    Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"], BeforeValidator(lambda v: str(v).lower())
]


class OpenAISpec(AnalystSpec):
    base_url: Annotated[str, AfterValidator(_base)] | None = None
    # Not sent unless set, since only reasoning models accept it.
    effort: Effort | None = None
    # OpenAI's reasoning models reject the older name, and some other servers ignore the newer.
    max_tokens_field: Literal["max_tokens", "max_completion_tokens"] | None = None

    libraries: ClassVar[tuple[str, ...]] = ("openai", "genai-prices")
    url_variable: ClassVar[str] = "OPENAI_BASE_URL"
    live_url: ClassVar[str] = LIVE_URL

    def as_base(self, url: str) -> str:
        return _base(url)

    def key_source(self) -> str | None:
        """OpenAI's key never goes to another server merely because a file names that server."""
        if self.key_variable:
            return self.key_variable
        is_live = urlsplit(self.url())[:2] == urlsplit(LIVE_URL)[:2]
        return KEY_VARIABLE if is_live or (not self.base_url and os.environ.get(KEY_VARIABLE, "").strip()) else None

    def key(self) -> str:
        variable = self.key_source()
        return key_from(variable, f"agent {self.name}") if variable else NO_KEY

    def price_list(self) -> str:
        # A local server may give its model any name, so an unknown provider has no prices.
        return self.model_provider() or "unknown"

    def wire(self) -> "Wire":
        from benchouse_pipeline.agents.openai_wire import ChatWire

        return ChatWire(self)
