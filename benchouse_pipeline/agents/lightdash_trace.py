"""Lightdash's trace, and the SQL behind it.

The agent writes metric queries. Their SQL is not kept, so Lightdash is asked to compile and run again the query
of each chart that the agent made.
"""

import time
from contextlib import suppress
from typing import Any
from urllib.parse import quote
from uuid import UUID

from pydantic import Field

from benchouse_pipeline.agents.interface import Task
from benchouse_pipeline.agents.lightdash_threads import READ_SECONDS, Artifact, Call, CallResult, Message, Project
from benchouse_pipeline.agents.remote_account import (
    LIMITS,
    MAX_NAME_CHARACTERS,
    add_calls,
    reported_call,
    reported_result,
    reported_sql,
)
from benchouse_pipeline.agents.remote_json import as_text
from benchouse_pipeline.agents.remote_service import Lenient, polls
from benchouse_pipeline.gateway.tools import OutOfTime
from benchouse_pipeline.gateway.trace import QueryResult, ToolCall

MAX_CHARTS = 20
PAGE_ROWS = min(LIMITS.rows, 500)
# These look around, and compute no figure. Any other tool, a new one included, may have run a query.
LOOKING = ("find", "list", "get", "load", "describe", "search", "grep", "discover", "generateUuids", "generateHashes")
WAITING = ("pending", "queued", "executing")


class _Started(Lenient):
    uuid: UUID = Field(alias="queryUuid")
    metric_query: dict[str, Any] | None = Field(None, alias="metricQuery")


class _ChartQuery(Lenient):
    query: _Started
    sql: str | None = None


class _Compiled(Lenient):
    query: str


class _Value(Lenient):
    raw: Any = None


class _Cell(Lenient):
    value: _Value


class _Page(Lenient):
    status: str
    rows: list[dict[str, _Cell]] = []
    total: int = Field(0, alias="totalResults")


def report(message: Message, project: Project, dialect: str, task: Task) -> None:
    """The SQL counts as reported only if there is some for every query that the agent ran."""
    if message.calls is None:
        return
    results = {result.id: result for result in message.call_results or ()}
    calls = [_traced(call, results.get(call.id), dialect) for call in message.calls]
    charts = [artifact for artifact in message.artifacts or () if artifact.type == "chart"][:MAX_CHARTS]
    rebuilt = [call for chart in charts if (call := _chart_sql(chart, project, dialect))]
    hidden = sum(call.tool != "run_sql" and not call.error and not call.tool.startswith(LOOKING) for call in calls)
    task.account.unreported.discard("trace")
    if sum(call.via == "chart" for call in rebuilt) >= hidden:
        task.account.unreported.discard("sql")
    add_calls(task, [*calls, *rebuilt])


def _traced(call: Call, outcome: CallResult | None, dialect: str) -> ToolCall:
    output = outcome.result if outcome else None
    status = (outcome.metadata or {}).get("status", "success") if outcome else "no result"
    error = None if status == "success" else as_text(output or status)
    sql = call.arguments.get("sql") if call.tool == "runSql" and isinstance(call.arguments, dict) else None
    if isinstance(sql, str):
        return reported_sql(sql, dialect, error=error, via=call.tool)
    return reported_call(call.tool, call.arguments, output=None if error else output, error=error)


def _chart_sql(chart: Artifact, project: Project, dialect: str) -> ToolCall | None:
    found = project.read(_ChartQuery, f"{project.agent_path}/artifacts/{chart.uuid}/versions/{chart.version}/viz-query")
    if found is None:
        return None
    sql = found.sql or _compiled(found.query.metric_query or {}, project)
    via = "SQL chart" if found.sql else "chart"
    return reported_sql(sql, dialect, result=_rows(found.query.uuid, project), via=via) if sql else None


def _compiled(metric_query: dict[str, Any], project: Project) -> str | None:
    explore = quote(str(metric_query.get("exploreName"))[:MAX_NAME_CHARACTERS], safe="")
    path = f"/api/v1/projects/{project.uuid}/explores/{explore}/compileQuery"
    # Older servers give the SQL alone.
    compiled: _Compiled | str | None = project.read(_Compiled | str, path, metric_query)  # type: ignore[arg-type]
    return compiled.query if isinstance(compiled, _Compiled) else compiled


def _rows(query: UUID, project: Project) -> QueryResult | None:
    """They let the audit check its translation of the SQL."""
    page = None
    with suppress(OutOfTime):
        for _ in polls(time.monotonic() + READ_SECONDS):
            page = project.read(_Page, f"/api/v2/projects/{project.uuid}/query/{query}?pageSize={PAGE_ROWS}")
            if page is None or page.status not in WAITING:
                break
    if page is None or page.status != "ready" or not page.rows:
        return None
    columns = list(page.rows[0])
    rows = ([row[column].value.raw for column in columns if column in row] for row in page.rows)
    return reported_result(columns, rows, page.total)
