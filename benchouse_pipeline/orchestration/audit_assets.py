"""The nightly audit: its asset, job and schedule."""

import os
from collections.abc import Iterator

import dagster as dg

from benchouse_pipeline.audit.choosing import active_seasons, check_is_active
from benchouse_pipeline.audit.nightly import CHECKS, audit_season
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.home import Home
from benchouse_pipeline.orchestration.partitions import SEASONS, progress_of
from benchouse_pipeline.orchestration.request import Request

CRON_VARIABLE = "BENCHOUSE_AUDIT_CRON"
DEFAULT_CRON = "0 3 * * *"


@dg.asset(
    partitions_def=SEASONS,
    deps=["bank", "leaderboard"],
    group_name="audit",
    kinds={"python", "duckdb"},
    check_specs=[dg.AssetCheckSpec(name, asset="audits", description=check.claim) for name, check in CHECKS.items()],
)
def audits(
    context: dg.AssetExecutionContext, request: dg.ResourceParam[Request]
) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
    """Whether what the season has stored is still what was built, asked and published. Free unless it opts in."""
    home, season_id = Home.from_env(), context.partition_key
    check_is_active(home, season_id)
    audit = audit_season(home, season_id, lambda label: progress_of(context, request, label))
    yield dg.MaterializeResult(metadata=audit.model_dump(include={"audit_id", "passed", "seconds", "cost_usd"}))
    for check in audit.checks:
        metadata = check.model_dump(include={"status", "checked"}) | {"season": season_id, "found": check.in_brief()}
        yield dg.AssetCheckResult(check_name=check.name, passed=not check.faults, metadata=metadata)
    if not audit.passed:
        raise CheckFailed(audit.failure())


audit_job = dg.define_asset_job(
    "audit_season", selection=[audits], description="Audits one season, and fails if anything has changed."
)


def _each_active_season(context: dg.ScheduleEvaluationContext) -> Iterator[dg.RunRequest | dg.SkipReason]:
    """A run for each season that is built here and not closed, so that one's failure hides no other's."""
    seasons = active_seasons(Home.from_env())
    context.instance.add_dynamic_partitions("season", seasons)
    yield from (dg.RunRequest(run_key=season, partition_key=season) for season in seasons)
    if not seasons:
        yield dg.SkipReason("No season is built here and still active.")


def nightly_audit() -> dg.ScheduleDefinition:
    cron = os.environ.get(CRON_VARIABLE, "").strip() or DEFAULT_CRON
    try:
        return dg.ScheduleDefinition(
            name="nightly_audit",
            job=audit_job,
            cron_schedule=cron,
            execution_timezone="UTC",
            execution_fn=_each_active_season,
            default_status=dg.DefaultScheduleStatus.RUNNING,
            description=_each_active_season.__doc__,
        )
    except dg.DagsterInvalidDefinitionError:
        raise BadInput(f"{CRON_VARIABLE}: expected five cron fields, such as '{DEFAULT_CRON}', not {cron!r}") from None
