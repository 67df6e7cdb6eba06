"""Snowflake's rows: from the strings that it sends to values, and from values to an answer."""

import re
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

from pydantic import JsonValue

from benchouse_pipeline.agents.remote_json import as_text, read_json
from benchouse_pipeline.gateway.trace import QueryResult

# More than a reader takes in, and more than any golden has.
MAX_ROWS_SAID = 100
MAX_CELL_CHARACTERS = 200
# A zone's offset comes in minutes, with a day added so that it is never negative.
OFFSET_BIAS = 1440
_EPOCH = datetime(1970, 1, 1)
_MIDNIGHT = re.compile(r"(\d{4}-\d\d-\d\d)T00:00:00(?:[+-]\d\d:\d\d)?")


def decoded(cell: str | None, column_type: str) -> JsonValue:
    """As the gateway would give it. A cell that is not written as its type says stays text."""
    try:
        return None if cell is None else _decoded(cell, column_type.lower())
    except (ValueError, ArithmeticError):
        return cell


def _decoded(cell: str, column_type: str) -> JsonValue:
    match column_type:
        case "fixed" | "real" | "decfloat" | "variant" | "object" | "array":
            value: JsonValue = read_json(cell)
            return cell if value is None else value
        case "boolean":
            return cell.lower() in ("true", "1")
        case "date":
            return (date(1970, 1, 1) + timedelta(days=int(cell))).isoformat()
        case "time":
            return _moment(cell).time().isoformat()
        case "timestamp_ntz":
            return _moment(cell).isoformat()
        case "timestamp_ltz":
            return _moment(cell).replace(tzinfo=UTC).isoformat()
        case "timestamp_tz":
            seconds, offset = cell.split()
            zone = timezone(timedelta(minutes=int(offset) - OFFSET_BIAS))
            return _moment(seconds).replace(tzinfo=UTC).astimezone(zone).isoformat()
    return cell


def _moment(seconds: str) -> datetime:
    return _EPOCH + timedelta(microseconds=int(Decimal(seconds) * 10**6))


def in_words(result: QueryResult) -> str:
    """The rows under their columns' names, in their order. It adds no unit and picks no figure."""
    if not result.rows:
        return "The query returned no rows."
    names = [_said(column).replace("_", " ").strip().capitalize() for column in result.columns]
    rows = [[_said(cell) for cell in row] for row in result.rows[:MAX_ROWS_SAID]]
    if len(result.rows) == 1 and not result.cut:
        return "\n".join(f"{name}: {cell}" for name, cell in zip(names, rows[0], strict=True))
    table = "\n".join(f"| {' | '.join(row)} |" for row in (names, ["---"] * len(names), *rows))
    return table + ("\n\nMore rows follow." if result.cut or len(result.rows) > MAX_ROWS_SAID else "")


def _said(cell: JsonValue) -> str:
    if cell is None:
        return "none"
    if isinstance(cell, float):
        return f"{Decimal(f'{cell:.15g}'):f}"
    text = " ".join(as_text(cell).replace("|", "/").split())[:MAX_CELL_CHARACTERS]
    return day[1] if (day := _MIDNIGHT.fullmatch(text)) else text
