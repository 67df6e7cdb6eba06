"""Reading what nao's `/api/test/run` returns."""

from typing import Any

from pydantic import Field, TypeAdapter

from benchouse_pipeline.agents.interface import AgentError, Clarification, Task
from benchouse_pipeline.agents.remote_account import add_calls, reported_call, reported_result, reported_sql
from benchouse_pipeline.agents.remote_service import IfReadable, Lenient, Reply
from benchouse_pipeline.gateway.trace import QueryResult, ToolCall

# That is all there is to see of a call that failed or was refused.
NO_RESULT = "nao reported no result"
QUERIES = ("execute_sql", "execute_semantic_query")
ASKS_BACK = ("clarification", "request_warehouse_selection")


class _Rows(Lenient):
    columns: list[str]
    data: list[dict[str, Any]]
    row_count: int = 0


_ROWS = TypeAdapter[_Rows | None](IfReadable[_Rows])


class _Call(Lenient):
    tool: str = Field(alias="toolName")
    args: IfReadable[dict[str, Any]] = None
    result: Any = None


class _Run(Lenient):
    text: str
    calls: list[_Call] = Field(alias="toolCalls")


def take_run(reply: Reply, task: Task) -> str:
    """The answer; or Clarification or AgentError. Its calls go on the account."""
    # A request that it cannot read is ours. Its 500 is its own, since the provider's trouble never reaches it.
    run = reply.ok(stops=(400,)).read(_Run)
    task.account.unreported.difference_update(("sql", "trace"))
    add_calls(task, map(_traced, run.calls))
    if run.calls and run.calls[-1].tool in ASKS_BACK:
        raise Clarification(_question(run.calls[-1].args or {}) or run.text or run.calls[-1].tool)
    if not run.text.strip():
        raise AgentError("nao ended without an answer")
    return run.text.strip()


def _traced(call: _Call) -> ToolCall:
    error = NO_RESULT if call.result is None else None
    compiled = call.result.get("compiled_sql") if isinstance(call.result, dict) else None
    sql = compiled or (call.args or {}).get("sql_query")
    if call.tool in QUERIES and isinstance(sql, str):
        return reported_sql(sql, result=_result(call.result), error=error, via=call.tool)
    return reported_call(call.tool, call.args, output=call.result, error=error)


def _result(returned: object) -> QueryResult | None:
    rows = _ROWS.validate_python(returned)
    if rows is None:
        return None
    return reported_result(
        rows.columns, ([row.get(name) for name in rows.columns] for row in rows.data), rows.row_count
    )


def _question(args: dict[str, Any]) -> str:
    options = args.get("options")
    choices = f" ({'; '.join(map(str, options))})" if isinstance(options, list) and options else ""
    return f"{args.get('question') or ''}{choices}".strip()
