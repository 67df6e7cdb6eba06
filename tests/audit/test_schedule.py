"""The schedule, by itself and under the real Dagster daemon."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from benchouse_pipeline.board.audits import audit_files
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.orchestration.instance import dagster_home
from tests.support.audits import change_answer
from tests.support.command import ROOT, Shell

pytestmark = pytest.mark.integration


def test_it_is_on_nightly_by_default_and_refuses_a_bad_cron(monkeypatch):
    from benchouse_pipeline.orchestration.audit_assets import nightly_audit

    assert (nightly_audit().cron_schedule, nightly_audit().default_status.value) == ("0 3 * * *", "RUNNING")
    monkeypatch.setenv("BENCHOUSE_AUDIT_CRON", "every night")
    with pytest.raises(BadInput, match="BENCHOUSE_AUDIT_CRON"):
        nightly_audit()


def test_the_daemon_fires_it_and_tampering_fails_the_dagster_run(shop, dbt_home, project):
    import dagster as dg

    change_answer(shop.run, "q0003")
    (shop.home.cache / "dbt").symlink_to(dbt_home.cache / "dbt")
    daemon = Shell(shop.folder, Path(sys.executable).with_name("dagster-daemon"))
    (shop.folder / "workspace.yaml").symlink_to(ROOT / "workspace.yaml")
    settings = {"DAGSTER_HOME": str(dagster_home(shop.home)), "BENCHOUSE_AUDIT_CRON": "* * * * *"}
    with (
        (shop.folder / "daemon.log").open("w") as log,
        dg.DagsterInstance.from_config(settings["DAGSTER_HOME"]) as instance,
    ):
        process = daemon.start("run -w workspace.yaml", output=log, BENCHOUSE_HOME=str(shop.home.root), **settings)
        try:
            deadline = time.monotonic() + 600
            while not (ended := [run for run in instance.get_runs() if run.is_finished]):
                assert process.poll() is None and time.monotonic() < deadline, Path(log.name).read_text()
                time.sleep(1)
        finally:
            os.killpg(process.pid, signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        run, logs = ended[-1], repr(instance.all_logs(ended[-1].run_id))
    assert (run.tags["dagster/schedule_name"], run.tags["dagster/partition"]) == ("nightly_audit", "shop")
    assert run.is_failure and "episode q0003, repeat 1 was changed" in logs
    assert audit_files(shop.home, "shop")
    assert ("hashes",) in shop.query("select check_name from audits where status = 'failed'")
