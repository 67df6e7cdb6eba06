"""The queries in an episode's trace."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchouse_pipeline.gateway.trace import ToolCall
from benchouse_pipeline.grading.sql_audit.grids import Grid
from benchouse_pipeline.grading.sql_audit.replay import as_grid


@dataclass(frozen=True)
class Query:
    sql: str
    # What the agent was shown. A trace that an agent reports itself may not have it.
    recorded: Grid | None
    # None is DuckDB's.
    dialect: str | None = None
    # Then `recorded` is only the agent's word.
    reported: bool = False


def queries_in(trace: Sequence[ToolCall]) -> list[Query]:
    """The distinct queries that gave the agent a result, in the order asked. Each keeps its best record."""
    queries: dict[tuple[str, str | None], Query] = {}
    for call in trace:
        if call.tool == "run_sql" and call.error is None and not call.refused:
            dialect = None if call.dialect == "duckdb" else call.dialect
            known = queries.get((call.argument, dialect))
            if known is None or (known.recorded is None and call.result):
                recorded = as_grid(call.result) if call.result else None
                queries[call.argument, dialect] = Query(call.argument, recorded, dialect, call.reported)
    return list(queries.values())
