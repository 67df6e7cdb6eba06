"""What the tools need of a semantic layer, and a question put to one."""

from typing import Annotated, Protocol

from pydantic import BeforeValidator, ConfigDict, Field

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway.limits import QueryError
from benchouse_pipeline.gateway.trace import QueryResult
from benchouse_pipeline.storage import Record
from benchouse_pipeline.user_files import validate

# Planning takes place in our own process, and grows with these.
MAX_ITEMS = 25
MAX_ITEM_CHARACTERS = 4000


def _as_list(value: object) -> object:
    """Models often give one name bare, or null for none."""
    return [value] if isinstance(value, str) else value or []


Items = Annotated[
    list[Annotated[str, Field(max_length=MAX_ITEM_CHARACTERS)]], Field(max_length=MAX_ITEMS), BeforeValidator(_as_list)
]


class MetricQuery(Record):
    # A misspelt filter must not give an unfiltered figure.
    model_config = ConfigDict(extra="forbid")

    metrics: Items = []
    group_by: Items = []
    where: Items = []
    order_by: Items = []
    limit: int | None = Field(default=None, ge=1, le=10**9)
    saved_query: str | None = Field(default=None, max_length=MAX_ITEM_CHARACTERS)

    @classmethod
    def read(cls, tool: str, arguments: object) -> "MetricQuery":
        try:
            return validate(cls, arguments, tool)
        except BadInput as error:
            raise QueryError(str(error)[:MAX_ITEM_CHARACTERS]) from None


class Metrics(Protocol):
    """A layer's engine. It runs no SQL, any thread may call it, and it raises QueryError."""

    def listed(self) -> QueryResult: ...
    def dimensions(self, metrics: list[str]) -> QueryResult: ...
    def sql(self, query: MetricQuery) -> str: ...
