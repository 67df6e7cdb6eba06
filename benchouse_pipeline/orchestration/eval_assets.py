"""An asset, a job and perhaps a schedule for each suite of a user's evals that has a suite.yml."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import get_args

import dagster as dg

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals.files import read_settings
from benchouse_pipeline.evals.scheduled import suite_folders
from benchouse_pipeline.home import Home
from benchouse_pipeline.orchestration.partitions import progress_of
from benchouse_pipeline.orchestration.request import Request

CHECK = "passes"


def suite_definitions() -> dg.Definitions:
    """A broken suite.yml stops no other definition from loading. Its asset fails with the cause."""
    assets, jobs, schedules = [], [], []
    for name, folder in _named(suite_folders(os.environ)).items():
        assets.append(asset := _asset(name, folder))
        jobs.append(job := dg.define_asset_job(f"evals_{name}", [asset], description=f"Runs the evals in {folder}."))
        with suppress(BadInput):
            if cron := _cron(folder):
                # Stopped until somebody turns it on, since its runs may cost money.
                stopped = dg.DefaultScheduleStatus.STOPPED
                schedules.append(
                    dg.ScheduleDefinition(job=job, cron_schedule=cron, execution_timezone="UTC", default_status=stopped)
                )
    return dg.Definitions(assets=assets, jobs=jobs, schedules=schedules)


def _named(folders: list[Path]) -> dict[str, Path]:
    """By names that Dagster takes, and that differ."""
    named: dict[str, Path] = {}
    for folder in folders:
        name = re.sub(r"\W", "_", folder.name, flags=re.ASCII)
        while name in named:
            name += "_"
        named[name] = folder
    return named


def _cron(folder: Path) -> str | None:
    cron = read_settings(folder).cron
    try:
        if cron:
            dg.ScheduleDefinition(name="trial", job_name="trial", cron_schedule=cron)
    except dg.DagsterInvalidDefinitionError:
        raise BadInput(f"{folder / 'suite.yml'}: cron: {cron!r} is not a valid schedule") from None
    return cron


def _asset(name: str, folder: Path) -> dg.AssetsDefinition:
    key = dg.AssetKey(["evals", f"suite_{name}"])

    @dg.asset(
        key=key,
        group_name="evals",
        kinds={"python"},
        description=f"The evals in {folder}, asked afresh of the agent that its suite.yml names.",
        check_specs=[dg.AssetCheckSpec(CHECK, asset=key, blocking=True, description="As the command's exit status.")],
    )
    def suite(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult[None]]:
        yield _run(context, folder)

    return suite


def _run(context: dg.AssetExecutionContext, folder: Path) -> dg.MaterializeResult[None]:
    """Dagster stores all that it is told, so it is told no row, and no error that could quote one."""
    from benchouse_pipeline.evals.checking import Refused
    from benchouse_pipeline.evals.printing import summary_lines
    from benchouse_pipeline.evals.running import run_evals
    from benchouse_pipeline.evals.scheduled import order_of
    from benchouse_pipeline.evals.scores import Status, tally_of

    try:
        _cron(folder)
        order = order_of(folder, os.environ)
        report = run_evals(Home.from_env(), order, lambda label: progress_of(context, Request(), label))
    except BadInput as error:
        refusal = "\n".join(error.reportable) if isinstance(error, Refused) else str(error)
    else:
        tally, failures = tally_of(report.results), report.failures()
        failures += ["an outage or a cap stopped the run"] * bool(report.stop)
        return dg.MaterializeResult(
            metadata={
                "run_id": report.run_id,
                "share_passed": tally.share,
                **dict(zip(("ci_low", "ci_high"), tally.interval, strict=True)),
                **{status: len(report.having(status)) for status in get_args(Status)},
                "inconsistent": sum(result.inconsistent for result in report.results),
                "report": dg.MetadataValue.md("\n".join(f"    {line}" for line in summary_lines(report))),
            },
            check_results=[dg.AssetCheckResult(check_name=CHECK, passed=not failures, description="; ".join(failures))],
        )
    # Out here it has no context, which Dagster would log too.
    raise dg.Failure(refusal, allow_retries=False)
