"""The record of what an agent did through the gateway."""

from typing import Literal

from pydantic import JsonValue

from benchouse_pipeline.storage import Record


class QueryResult(Record):
    """Rows as an agent gets them: decimals as floats, dates and times as ISO text."""

    columns: list[str]
    rows: list[list[JsonValue]]
    # Set when a limit cut the result, saying which.
    cut: str | None = None


class ToolCall(Record):
    tool: Literal["list_tables", "describe_table", "run_sql"]
    # The SQL or the table's name.
    argument: str = ""
    result: QueryResult | None = None
    error: str | None = None
    # The gateway's policy refused it, as opposed to the database failing on it.
    refused: bool = False
    seconds: float = 0
