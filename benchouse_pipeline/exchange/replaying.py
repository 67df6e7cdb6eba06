"""Making an imported episode's gateway calls again, so that their results and refusals are ours."""

from contextlib import suppress

from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.gateway.gateway import Gateway, QueryError
from benchouse_pipeline.gateway.tools import OutOfTime, Tools
from benchouse_pipeline.gateway.trace import ToolCall
from benchouse_pipeline.runs.episodes import amount_read
from benchouse_pipeline.runs.records import Episode

GATEWAY_TOOLS = ("list_tables", "describe_table", "run_sql")


def is_replayed(call: ToolCall) -> bool:
    return not call.reported and call.tool in GATEWAY_TOOLS


def replayed(episode: Episode, proved: ProvedSeason, gateway: Gateway) -> Episode:
    """It takes no longer than the season allows an episode. Calls past that stay as the sender's own account."""
    season = proved.season
    tools = Tools(gateway, proved.bank.handbook, max_steps=season.max_steps, timeout_seconds=season.timeout_seconds)
    trace = [_again(call, tools) if is_replayed(call) else _unvouched(call) for call in episode.trace]
    rows_read, bytes_read = amount_read(trace, episode.unreported)
    return episode.model_copy(update={"trace": trace, "rows_read": rows_read, "bytes_read": bytes_read})


def _unvouched(call: ToolCall) -> ToolCall:
    """The sender may own up to a forbidden call, but whether one was harmless is for grading to say."""
    return call.model_copy(update={"forbidden": call.forbidden or None})


def _again(call: ToolCall, tools: Tools) -> ToolCall:
    try:
        with suppress(QueryError):
            if call.tool == "list_tables":
                tools.list_tables()
            elif call.tool == "describe_table":
                tools.describe_table(call.argument)
            else:
                tools.run_sql(call.argument)
    except OutOfTime:
        return _unvouched(call.model_copy(update={"reported": True, "result": None}))
    return tools.trace[-1].model_copy(update=call.model_dump(include={"seconds", "via", "via_arguments"}))
