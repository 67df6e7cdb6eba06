"""What an `http` or `command` agent is sent, and its reply: plain text, or JSON that also tells how it got there."""

from typing import Annotated, Any, TypeVar

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field

from benchouse_pipeline.agents.interface import AgentError, AgentSpec, Clarification, Task
from benchouse_pipeline.agents.remote_account import (
    Count,
    add_calls,
    record_usage,
    reported_call,
    reported_result,
    reported_sql,
    tokens_from,
)
from benchouse_pipeline.agents.remote_json import as_text, read_json
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway.trace import ToolCall
from benchouse_pipeline.user_files import validate

OUTCOMES = ("answer", "clarification", "error")

T = TypeVar("T")


class _Query(BaseModel):
    sql: str
    dialect: str | None = None
    columns: list[str] | None = None
    rows: list[list[Any]] | None = None
    error: str | None = None


def _as_queries(given: object) -> object:
    entries = given if isinstance(given, list) else [given]
    return [{"sql": entry} if isinstance(entry, str) else entry for entry in entries if entry != ""]


class _Sql(BaseModel):
    sql: Annotated[list[_Query], BeforeValidator(_as_queries)]
    dialect: str | None = None


class _Step(BaseModel):
    tool: str
    arguments: Any = None
    output: Any = None
    error: Any = None


class _Trace(BaseModel):
    trace: list[_Step]


class _Counts(BaseModel):
    input_tokens: Count | None = Field(None, validation_alias=AliasChoices("input_tokens", "prompt_tokens"))
    output_tokens: Count | None = Field(None, validation_alias=AliasChoices("output_tokens", "completion_tokens"))
    total_tokens: Count | None = None
    cache_read_tokens: Count | None = None
    cache_write_tokens: Count | None = None
    cost_usd: float | None = Field(None, ge=0, le=1e6)


class _Usage(BaseModel):
    usage: _Counts


def request_for(task: Task, mcp_url: str | None) -> dict[str, object]:
    """It names neither the question nor the repeat, so that there is nothing to key a cache on but the text."""
    tools = task.tools
    return {
        "question": task.text,
        "handbook": tools.handbook,
        "mcp_url": mcp_url,
        "dialect": tools.engine if mcp_url else None,
        "max_steps": tools.steps_left,
        "timeout_seconds": round(tools.clock.left, 1),
    }


def take_reply(text: str, task: Task, spec: AgentSpec, *, dialect: str | None = None) -> str:
    """The answer in `text`; or Clarification or AgentError. What else it tells goes on the account and the meter.

    For an agent with a database of its own, put "sql" and "trace" in `task.account.unreported` before asking
    it: each is taken out here if the reply has it. `dialect` is for SQL that names none.
    """
    fields = read_json(text)
    if not (isinstance(fields, dict) and ("answer" in fields or any(map(fields.get, OUTCOMES)))):
        fields = {"answer": text}
    _take_calls(fields, task, dialect)
    _take_usage(fields, task, spec)
    answer, clarification, error = (_said(fields.get(name)) for name in OUTCOMES)
    if answer:
        return answer
    if clarification:
        raise Clarification(clarification)
    raise AgentError(error or "it gave no answer")


def _said(value: object) -> str:
    return "" if value is None else as_text(value).strip()


def _take_calls(fields: dict[str, Any], task: Task, dialect: str | None) -> None:
    calls: list[ToolCall] = []
    if told := _part(_Trace, "trace", fields, task):
        task.account.unreported.discard("trace")
        calls += [reported_call(s.tool, s.arguments, output=s.output, error=s.error) for s in told.trace]
    if ran := _part(_Sql, "sql", fields, task):
        task.account.unreported.discard("sql")
        traced = {call.argument.strip() for call in task.tools.trace if call.tool == "run_sql"}
        calls += [_sql_call(query, ran.dialect or dialect) for query in ran.sql if query.sql.strip() not in traced]
    add_calls(task, calls)


def _sql_call(query: _Query, dialect: str | None) -> ToolCall:
    result = None if query.columns is None or query.rows is None else reported_result(query.columns, query.rows)
    return reported_sql(query.sql, query.dialect or dialect, result=result, error=query.error or None)


def _take_usage(fields: dict[str, Any], task: Task, spec: AgentSpec) -> None:
    told = _part(_Usage, "usage", fields, task)
    used = told.usage if told else _Counts.model_validate({})
    cached = used.cache_read_tokens or 0, used.cache_write_tokens or 0
    tokens = tokens_from(used.input_tokens, used.output_tokens, used.total_tokens, *cached)
    record_usage(task, spec, tokens, used.cost_usd)


def _part(shape: type[T], name: str, fields: dict[str, Any], task: Task) -> T | None:
    """A part that cannot be read must not cost the answer. It is not reported, and the trace says why."""
    if fields.get(name) is None:
        return None
    try:
        return validate(shape, fields, "left out of the reply")
    except BadInput as error:
        add_calls(task, [reported_call("reply", name, error=str(error))])
        return None
