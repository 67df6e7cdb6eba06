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


def offered(tools: Tools) -> list[dict[str, Any]]:
    """Each tool's `name`, `description` and `input_schema`."""
    return _OFFERED[tools.engine]


def use_tool(tools: Tools, name: str, arguments: object) -> tuple[str, bool]:
    """A model's tool call, carried out: the text to send back, and whether that is an error."""
    if name not in _ARGUMENTS:
        return f"There is no such tool. Choose from: {', '.join(_ARGUMENTS)}.", True
    values = [arguments.get(key) if isinstance(arguments, dict) else None for key in _ARGUMENTS[name]]
    if not all(isinstance(value, str) for value in values):
        return f"{name} needs the text argument {', '.join(_ARGUMENTS[name])}.", True
    if not tools.steps_left:
        return NO_STEPS_LEFT, True
    try:
        result = getattr(tools, name)(*values)
    except QueryError as error:
        return str(error), True
    return json.dumps(result) if name == "list_tables" else result.model_dump_json(exclude_none=True), False
