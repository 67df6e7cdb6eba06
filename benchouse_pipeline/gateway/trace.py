"""The record of what an agent did: seen at the gateway, or as the agent reported it."""

from pydantic import JsonValue

from benchouse_pipeline.storage import Record


class QueryResult(Record):
    """Rows as an agent gets them: decimals as floats, dates and times as ISO text."""

    columns: list[str]
    rows: list[list[JsonValue]]
    # Set when a limit cut the result, saying which.
    cut: str | None = None


class ToolCall(Record):
    # list_tables, describe_table, run_sql for anything that runs SQL, or the name of one of the agent's own tools.
    tool: str
    # The SQL, the table's name, or another tool's arguments as JSON.
    argument: str = ""
    result: QueryResult | None = None
    error: str | None = None
    # The gateway's policy refused it, as opposed to the database failing on it.
    refused: bool = False
    # It tried to change something, or to get at what is restricted. None where that was not told from `refused`.
    forbidden: bool | None = None
    seconds: float = 0
    # The agent's own account of a call that did not pass through the gateway.
    reported: bool = False
    # The tool that the agent called, where that is not `tool`, such as a metric query that became this SQL.
    via: str | None = None
    # That tool's arguments as JSON, where they are known.
    via_arguments: str | None = None
    # sqlglot's name for the SQL's dialect. None is DuckDB's.
    dialect: str | None = None
    # What a tool that gives no rows returned.
    output: str | None = None
