"""nao's assertions about tool calls, for nao itself and for any other agent."""

import json
from collections.abc import Mapping

from benchouse_pipeline.agents.remote_json import read_json
from benchouse_pipeline.evals.criteria.rulings import NO_TRACE, Ruling
from benchouse_pipeline.evals.model import Assertion
from benchouse_pipeline.gateway.trace import ToolCall
from benchouse_pipeline.grading.comparator import same_value
from benchouse_pipeline.runs.records import Episode

_NAO_SQL, _NAO_CLARIFICATION = "execute_sql", "clarification"


def described(assertion: Assertion) -> str:
    arguments = f" with {json.dumps(assertion.args, ensure_ascii=False)}" if assertion.args else ""
    times = f" at least {assertion.min_count} times" if assertion.min_count > 1 else ""
    return f"The agent calls the tool {assertion.tool}{arguments}{times}."


def judge_assertion(assertion: Assertion, episode: Episode) -> Ruling:
    calls = [call for call in episode.trace if assertion.tool in _names(call)]
    fits = [True if assertion.args is None else _has_arguments(call, assertion.args) for call in calls]
    # Any kind of agent may ask back, and only nao does it with a tool.
    if assertion.tool == _NAO_CLARIFICATION and not calls and episode.outcome == "clarification":
        fits = [None if assertion.args else True]
    cause = f"the trace has {fits.count(True)} such call{'' if fits.count(True) == 1 else 's'}"
    if fits.count(True) >= assertion.min_count:
        return Ruling(True, cause)
    if ("sql" if assertion.tool in ("run_sql", _NAO_SQL) else "trace") in episode.unreported and not calls:
        return NO_TRACE
    if len(fits) - fits.count(False) >= assertion.min_count:
        return Ruling(None, "the trace does not keep these arguments")
    return Ruling(False, cause)


def _names(call: ToolCall) -> set[str | None]:
    if call.tool == "run_sql":
        return {"run_sql", call.via or _NAO_SQL}
    return {call.tool.removeprefix("own_"), call.tool, call.via}


def _has_arguments(call: ToolCall, wanted: Mapping[str, object]) -> bool | None:
    known = {"run_sql": ("sql", "sql_query"), "describe_table": ("table",)}.get(call.tool)
    if known and (call.tool == "run_sql" or not call.reported):
        return _is_part(wanted, dict.fromkeys(known, call.argument)) if wanted.keys() <= set(known) else None
    given = read_json(call.argument or "{}")
    return _is_part(wanted, given) if isinstance(given, dict) else None


def _is_part(wanted: object, given: object) -> bool:
    """The file's values are still text, whatever their type."""
    if isinstance(wanted, dict):
        return isinstance(given, dict) and all(key in given and _is_part(wanted[key], given[key]) for key in wanted)
    if isinstance(wanted, list):
        return isinstance(given, list) and len(wanted) == len(given) and all(map(_is_part, wanted, given))
    if isinstance(given, bool):
        return str(wanted).lower() in (("true", "yes", "on") if given else ("false", "no", "off"))
    return same_value(wanted, given)
