"""The partitions, and what an asset finds from its own."""

from collections.abc import Callable

import dagster as dg

from benchouse_pipeline.builds.layout import Build
from benchouse_pipeline.home import Home
from benchouse_pipeline.orchestration.request import Request
from benchouse_pipeline.progress import Pace, Progress, no_cost
from benchouse_pipeline.seasons import find_season

SEASONS = dg.DynamicPartitionsDefinition(name="season")
AGENTS = dg.DynamicPartitionsDefinition(name="agent")
SEASON_BY_AGENT = dg.MultiPartitionsDefinition({"season": SEASONS, "agent": AGENTS})


def run_key(season: str, agent: str) -> dg.MultiPartitionKey:
    return dg.MultiPartitionKey({"season": season, "agent": agent})


def build_of(context: dg.AssetExecutionContext, request: Request) -> Build:
    key = context.partition_key
    season_id = key.keys_by_dimension["season"] if isinstance(key, dg.MultiPartitionKey) else key
    return request.build or Build.of(Home.from_env(), find_season(season_id))


def progress_of(
    context: dg.AssetExecutionContext, request: Request, label: str, cost: Callable[[], str] = no_cost
) -> Progress:
    """A bar for a command, and for the UI a line in the log at each tenth."""
    logged, pace = -1, Pace(cost)

    def log(done: int, total: int) -> None:
        nonlocal logged
        if (tenth := 10 * done // max(total, 1)) != logged:
            logged = tenth
            context.log.info(f"{label}: {done} of {total}, {pace.note(done, total)}".removesuffix(", "))

    return request.watcher(label) if request.watcher else log
