"""The `anthropic` kind: the reference analyst on the Messages API."""

from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator

from benchouse_pipeline.agents.analyst_spec import AnalystSpec, server_address
from benchouse_pipeline.agents.models import provider_at
from benchouse_pipeline.agents.secrets import key_from
from benchouse_pipeline.errors import BadInput

if TYPE_CHECKING:
    from benchouse_pipeline.agents.model_calls import Wire

KEY_VARIABLE = "ANTHROPIC_API_KEY"
LIVE_URL = "https://api.anthropic.com"


def _origin(url: str) -> str:
    """The SDK adds /v1 itself, and people often paste an address that has it."""
    return server_address(url).removesuffix("/v1")


Effort = Annotated[Literal["low", "medium", "high", "xhigh", "max"], BeforeValidator(lambda v: str(v).lower())]


class AnthropicSpec(AnalystSpec):
    base_url: Annotated[str, AfterValidator(_origin)] | None = None
    # Neither is sent unless set, since models differ in which they accept.
    thinking: bool = False
    effort: Effort | None = None

    libraries: ClassVar[tuple[str, ...]] = ("anthropic", "genai-prices")
    url_variable: ClassVar[str] = "ANTHROPIC_BASE_URL"
    live_url: ClassVar[str] = LIVE_URL

    def as_base(self, url: str) -> str:
        return _origin(url)

    def key_source(self) -> str:
        """Anthropic's key never leaves for another's server merely because a file names that server."""
        if not self.key_variable and self.base_url and provider_at(self.base_url) not in ("anthropic", "local"):
            raise BadInput(
                f"agent {self.name}: key_variable: is missing; name the variable with the key for {self.base_url}"
            )
        return self.key_variable or KEY_VARIABLE

    def key(self) -> str:
        return key_from(self.key_source(), f"agent {self.name}")

    def price_list(self) -> str:
        return self.provider or "anthropic"

    def wire(self) -> "Wire":
        from benchouse_pipeline.agents.anthropic_wire import MessagesWire

        return MessagesWire(self)
