"""What the Dagster UI loads: the assets, their jobs, and the sensor that notices seasons."""

import dagster as dg

from benchouse_pipeline.agents.registry import listed_agents
from benchouse_pipeline.builds.layout import Build
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.home import Home
from benchouse_pipeline.orchestration.audit_assets import audit_job, audits, nightly_audit
from benchouse_pipeline.orchestration.dbt_assets import BANK_ASSETS
from benchouse_pipeline.orchestration.eval_assets import suite_definitions
from benchouse_pipeline.orchestration.partitions import AGENTS, SEASONS, run_key
from benchouse_pipeline.orchestration.request import Request
from benchouse_pipeline.orchestration.run_assets import FREE_TAG, RUN_ASSETS, board_resource, leaderboard
from benchouse_pipeline.orchestration.source_assets import SOURCE_ASSETS
from benchouse_pipeline.runs.runner import finished_run
from benchouse_pipeline.seasons import read_season, season_files

# One job cannot mix season partitions with season × agent ones.
build_season = dg.define_asset_job(
    "build_season",
    selection=[*SOURCE_ASSETS, *BANK_ASSETS],
    description="From a season's file to its proved bank. Calls no model.",
)
run_agent = dg.define_asset_job(
    "run_agent",
    selection=[*RUN_ASSETS, leaderboard],
    description="Asks one of a season's controls or entries, grades it, audits its SQL and updates the board.",
)


@dg.sensor(job=run_agent, minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING)
def watch_seasons(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Makes a partition of each season file and each agent that one lists, and runs a proved season's controls.

    It starts nothing that costs money: no entry, and no judge but the offline one.
    """
    home, seasons, agents, requests, faults = Home.from_env(), set[str](), set[str](), [], []
    for path in season_files().values():
        try:
            season = read_season(path)
            seasons.add(season.id)
            listed = listed_agents(season)
            agents.update(agent.name for agent in listed)
            if (build := Build.of(home, season)).is_current:
                proved = build.proved()
                requests += [
                    dg.RunRequest(
                        f"{season.id} {agent.name} {build.bank_key}",
                        partition_key=run_key(season.id, agent.name),
                        tags={FREE_TAG: "true"},
                    )
                    for agent in listed
                    if agent.is_control and not finished_run(home, proved, agent, None)
                ]
        except (BadInput, CheckFailed) as error:
            context.log.error(str(error))
            faults.append(str(error))
    additions = [
        partitions.build_add_request(sorted(new))
        for partitions, names in ((SEASONS, seasons), (AGENTS, agents))
        if (new := names - set(partitions.get_partition_keys(dynamic_partitions_store=context.instance)))
    ]
    skipped = None if requests else " ".join(faults) or "No control is waiting to run."
    return dg.SensorResult(run_requests=requests, dynamic_partitions_requests=additions, skip_reason=skipped)


defs = dg.Definitions(
    assets=[*SOURCE_ASSETS, *BANK_ASSETS, *RUN_ASSETS, leaderboard, audits],
    jobs=[build_season, run_agent, audit_job],
    schedules=[nightly_audit()],
    sensors=[watch_seasons],
    resources={"request": Request(), "board": board_resource(Home.from_env())},
    # A process for each step would spend longer loading these definitions than working.
    executor=dg.in_process_executor,
)
defs = dg.Definitions.merge(defs, suite_definitions())
