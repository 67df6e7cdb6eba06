"""Putting what an agent says of itself into its episode, within the limits that the gateway's trace keeps."""

import json
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Annotated, Any

from pydantic import Field

from benchouse_pipeline.agents.interface import AgentSpec, Task
from benchouse_pipeline.agents.prices import Tokens, price_usd
from benchouse_pipeline.agents.remote_json import as_text
from benchouse_pipeline.gateway.limits import Limits
from benchouse_pipeline.gateway.trace import QueryResult, ToolCall

LIMITS = Limits()
MAX_CALLS = 1000
MAX_NAME_CHARACTERS = 200
MAX_OUTPUT_CHARACTERS = 10_000

Count = Annotated[int, Field(ge=0, le=10**12)]


def reported_result(columns: Sequence[str], rows: Iterable[Sequence[Any]], total: int = 0) -> QueryResult | None:
    """Cut as the gateway would. `total` is how many rows there were. None if the rows do not fit the columns."""
    kept: list[list[Any]] = []
    size = len(json.dumps(columns))
    if size > LIMITS.bytes:
        return None
    for row in rows:
        if len(row) != len(columns):
            return None
        size += len(json.dumps(row))
        if len(kept) == LIMITS.rows or size > LIMITS.bytes:
            total = max(total, len(kept) + 1)
            break
        kept.append(list(row))
    cut = f"Cut: only the first {len(kept):,} rows are here." if total > len(kept) else None
    return QueryResult(columns=list(columns), rows=kept, cut=cut)


def reported_sql(
    sql: str,
    dialect: str | None = None,
    *,
    result: QueryResult | None = None,
    error: str | None = None,
    via: str | None = None,
) -> ToolCall:
    dialect = dialect and dialect.strip().lower()[:MAX_NAME_CHARACTERS]
    return ToolCall(
        tool="run_sql",
        # One character past the limit is enough to be refused on replay.
        argument=sql[: LIMITS.sql_characters + 1],
        result=result,
        error=_short(error),
        reported=True,
        via=via and via[:MAX_NAME_CHARACTERS],
        dialect=None if dialect in ("", "duckdb") else dialect,
    )


def reported_call(tool: str, arguments: object = None, *, output: object = None, error: object = None) -> ToolCall:
    """A call of one of the agent's own tools. What it was given is never taken for SQL, whatever its name."""
    return ToolCall(
        tool="own_run_sql" if tool == "run_sql" else tool[:MAX_NAME_CHARACTERS],
        argument=_short(arguments) or "",
        output=_short(output),
        error=_short(error),
        reported=True,
    )


def add_calls(task: Task, calls: Iterable[ToolCall]) -> None:
    """Past the limit, the rest counts as not reported."""
    remaining = iter(calls)
    task.account.calls.extend(islice(remaining, MAX_CALLS - len(task.account.calls)))
    if next(remaining, None):
        task.account.unreported.update(("sql", "trace"))


def record_usage(task: Task, spec: AgentSpec, tokens: Tokens | None, own_cost_usd: float | None = None) -> None:
    """The price list's figure where the model and the split of tokens are known, and else the agent's own."""
    listed = None
    if tokens and not tokens.unsplit and spec.model and tokens.cache_read + tokens.cache_write <= tokens.input:
        listed = price_usd(spec.model, tokens, spec.model_provider() or "anthropic")
    task.meter.record(tokens, own_cost_usd if listed is None else listed)


def tokens_from(
    input: int | None, output: int | None, total: int | None, cache_read: int = 0, cache_write: int = 0
) -> Tokens | None:
    """Half a split is no split, and no total either."""
    if input is not None and output is not None:
        return Tokens(input, output, cache_read, cache_write)
    return Tokens(unsplit=total) if total else None


def _short(value: object) -> str | None:
    return None if value is None else as_text(value)[:MAX_OUTPUT_CHARACTERS]
