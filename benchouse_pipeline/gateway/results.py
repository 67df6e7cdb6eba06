"""Turning any engine's rows into a result within the limits."""

import json
import math
from collections.abc import Iterable
from datetime import date, time
from decimal import Decimal
from typing import Any

from benchouse_pipeline.gateway.limits import Limits, QueryError

MAX_NESTING = 32


def plain(value: object, depth: int = 0) -> Any:
    """A value as JSON can hold it. NaN and the infinities become text, since null would be another value."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if depth >= MAX_NESTING:
        raise QueryError(f"A value is nested deeper than the limit of {MAX_NESTING} levels.")
    if isinstance(value, list | tuple):
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {str(plain(key, depth + 1)): plain(item, depth + 1) for key, item in value.items()}
    return value.hex() if isinstance(value, bytes) else str(value)


def fetch(columns: list[str], source: Iterable[Any], limits: Limits) -> dict[str, Any]:
    """Reads no further than the limits, so that a huge result costs no more than a small one."""
    size = len(json.dumps(columns))
    if size > limits.bytes:
        raise QueryError(f"The column names alone pass the limit of {limits.bytes:,} bytes.")
    rows: list[list[Any]] = []
    for row in map(plain, source):
        size += len(json.dumps(row))
        if len(rows) == limits.rows or size > limits.bytes:
            limit = f"{limits.rows:,} rows" if len(rows) == limits.rows else f"{limits.bytes:,} bytes"
            cut = f"Cut at the limit of {limit}: only the first {len(rows):,} rows are here."
            return {"columns": columns, "rows": rows, "cut": cut}
        rows.append(row)
    return {"columns": columns, "rows": rows}
