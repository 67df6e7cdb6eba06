"""Materializing the assets from a command. The runs are recorded, so the UI shows them too."""

import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from io import StringIO

import dagster as dg

from benchouse_pipeline.builds.sealing import seed_of
from benchouse_pipeline.home import Home
from benchouse_pipeline.orchestration.instance import dagster_home
from benchouse_pipeline.orchestration.partitions import run_key
from benchouse_pipeline.orchestration.request import Request
from benchouse_pipeline.progress import Progress


def _materialize(assets: Sequence[dg.AssetsDefinition], request: Request, resources: Mapping[str, object] = {}) -> None:
    assert request.build is not None
    _materialize_in(request.build.home, request.build.season.id, assets, request, resources)


def _materialize_in(
    home: Home, season: str, assets: Sequence[dg.AssetsDefinition], request: Request, resources: Mapping[str, object]
) -> None:
    # Capturing each step's output would start two processes a step and take the terminal from the progress bars.
    uncaptured = {
        "compute_logs": {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"}
    }
    with dg.DagsterInstance.local_temp(str(dagster_home(home)), overrides=uncaptured) as instance:
        instance.add_dynamic_partitions("season", [season])
        if request.agent:
            instance.add_dynamic_partitions("agent", [request.agent.name])
        try:
            dg.materialize(
                assets,
                instance=instance,
                partition_key=run_key(season, request.agent.name) if request.agent else season,
                resources={"request": request, **resources},
                run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            )
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None


def materialize_sources(request: Request) -> None:
    from benchouse_pipeline.orchestration.source_assets import SOURCE_ASSETS

    assert request.build is not None
    seed_of(request.build.home, request.build.season)
    _materialize(SOURCE_ASSETS, request)


def materialize_season(request: Request) -> None:
    from benchouse_pipeline.bank.project import compiled_manifest
    from benchouse_pipeline.builds.proving import check_buildable

    assert request.build is not None
    check_buildable(request.build)
    if not request.build.suite.needs_dbt:
        from benchouse_pipeline.orchestration.bank_assets import bank_assets
        from benchouse_pipeline.orchestration.source_assets import SOURCE_ASSETS

        _materialize([*SOURCE_ASSETS, *bank_assets()], request)
        return
    with ThreadPoolExecutor(1) as beside:
        # The dbt assets cannot be defined until the project is compiled, which the sources need not wait for.
        compiling = beside.submit(compiled_manifest, request.build.home)
        if not request.build.has_sources:
            materialize_sources(request)
        compiling.result()
    from benchouse_pipeline.orchestration.dbt_assets import BANK_ASSETS

    # dagster-dbt copies dbt's log to standard output.
    with redirect_stdout(StringIO()):
        _materialize(BANK_ASSETS, request)


def materialize_run(request: Request) -> None:
    from benchouse_pipeline.orchestration.run_assets import RUN_ASSETS, board_resource, leaderboard

    assert request.build is not None
    with redirect_stdout(sys.stderr):
        _materialize([*RUN_ASSETS, leaderboard], request, {"board": board_resource(request.build.home)})


def materialize_audit(home: Home, season_id: str, watcher: Callable[[str], Progress]) -> None:
    """It takes no build, since a season whose files are damaged must be audited too."""
    from benchouse_pipeline.orchestration.audit_assets import audits

    with redirect_stdout(sys.stderr):
        _materialize_in(home, season_id, [audits], Request(watcher=watcher), {})
