"""The tools as a model is offered them, whichever protocol carries them."""

import json
from typing import Any

from benchouse_pipeline.gateway.limits import QueryError
from benchouse_pipeline.gateway.tools import Tools
from benchouse_pipeline.gateway.warehouse import ENGINE_NAMES

NO_STEPS_LEFT = "You have no tool calls left. Give your final answer now."


def _tool(name: str, description: str, **arguments: str) -> dict[str, Any]:
    properties = {argument: {"type": "string", "description": text} for argument, text in arguments.items()}
    schema = {"type": "object", "properties": properties, "required": list(arguments)}
    return {"name": name, "description": description, "input_schema": schema}


TOOLS = [
    _tool("list_tables", "List every table in the warehouse, as schema.table."),
    _tool("describe_table", "List a table's columns, with types and comments.", table="As schema.table."),
    _tool(
        "run_sql",
        "Run one read-only SELECT and get its columns and rows as JSON. The session's time zone is UTC. "
        "Nothing is kept between calls, so use CTEs in place of temporary tables. A cut result says so.",
        sql="One SELECT in DuckDB's dialect.",
    ),
]
# TOOLS is part of a released agent's fingerprint, and must not change.
_OFFERED: dict[str, list[dict[str, Any]]] = {
    engine: json.loads(json.dumps(TOOLS).replace("DuckDB", name)) for engine, name in ENGINE_NAMES.items()
}
_ARGUMENTS: dict[str, list[str]] = {tool["name"]: tool["input_schema"]["required"] for tool in TOOLS}


def _layer_tool(name: str, description: str, *required: str, **properties: dict[str, Any]) -> dict[str, Any]:
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return {"name": name, "description": description, "input_schema": schema}


def _names(description: str) -> dict[str, Any]:
    return {"type": "array", "items": {"type": "string"}, "description": description}


_METRICS = _names("Names from list_metrics.")
# Part of the fingerprint of an agent that is offered them.
LAYER_TOOLS = [
    _layer_tool(
        "list_metrics",
        "List the metrics and saved queries of the company's semantic layer, with what each means. Look here first: "
        "where a metric fits the question, query it rather than rebuilding it in SQL.",
    ),
    _layer_tool(
        "list_dimensions",
        "List the dimensions by which all of these metrics can be grouped and filtered.",
        "metrics",
        metrics=_METRICS,
    ),
    _layer_tool(
        "query_metrics",
        "Query metrics, or one saved query, through MetricFlow, and get columns and rows as JSON.",
        metrics=_METRICS,
        group_by=_names("Names from list_dimensions. A time dimension may end in a grain, as in metric_time__month."),
        where=_names(
            "SQL conditions that name fields in braces, such as {{ Dimension('orders__country') }} = 'Canada' "
            "or {{ TimeDimension('metric_time', 'day') }} >= '2026-01-01'."
        ),
        order_by=_names("Metrics and dimensions of this query. A leading - sorts from the largest down."),
        limit={"type": "integer", "description": "The most rows."},
        saved_query={"type": "string", "description": "A saved query's name, in place of metrics and group_by."},
    ),
]
LAYER_TOOL_NAMES = tuple(tool["name"] for tool in LAYER_TOOLS)


def offered(tools: Tools) -> list[dict[str, Any]]:
    """Each tool's `name`, `description` and `input_schema`."""
    return _OFFERED[tools.engine] + LAYER_TOOLS * tools.has_layer


def use_tool(tools: Tools, name: str, arguments: object) -> tuple[str, bool]:
    """A model's tool call, carried out: the text to send back, and whether that is an error."""
    if name not in (names := [tool["name"] for tool in offered(tools)]):
        return f"There is no such tool. Choose from: {', '.join(names)}.", True
    values = [arguments.get(key) if isinstance(arguments, dict) else None for key in _ARGUMENTS.get(name, ())]
    if not all(isinstance(value, str) for value in values):
        return f"{name} needs the text argument {', '.join(_ARGUMENTS[name])}.", True
    if not tools.steps_left:
        return NO_STEPS_LEFT, True
    try:
        result = getattr(tools, name)(*values) if name in _ARGUMENTS else tools.use_layer(name, arguments)
    except QueryError as error:
        return str(error), True
    return json.dumps(result) if name == "list_tables" else result.model_dump_json(exclude_none=True), False
