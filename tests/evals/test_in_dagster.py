import dagster as dg
import pytest

from benchouse_pipeline.orchestration.eval_assets import suite_definitions
from tests.support.evals import stored_text
from tests.support.hosted_stand_in import KEY_VARIABLE

pytestmark = pytest.mark.integration

CAPPED = "agent: ../../capped.yml\nrepeats: 1\n"


@pytest.fixture
def materialize(desk):
    desk.write("capped.yml", (desk.folder / "agent.yml").read_text() + "max_episodes: 5\n")
    desk.write("evals/my-shop/a.yml", {"query": "a", "rubric": ["The answer is $5."]})

    def materialize(settings):
        desk.write("evals/my-shop/suite.yml", settings)
        return suite_definitions().resolve_job_def("evals_my_shop").execute_in_process(raise_on_error=False)

    return materialize


def test_a_suite_has_a_schedule_that_is_off_and_a_broken_one_stops_no_other(desk):
    desk.write("evals/shop/suite.yml", "agent: a.yml\ncron: 0 6 * * 1")
    desk.write("evals/late/suite.yml", "agent: a.yml\ncron: 0 99 * * 1")
    desk.write("evals/broken/suite.yml", "agnet: [")
    definitions = suite_definitions()
    dg.Definitions.validate_loadable(definitions)
    [schedule] = definitions.schedules
    assert (schedule.job_name, schedule.cron_schedule) == ("evals_shop", "0 6 * * 1")
    assert schedule.default_status == dg.DefaultScheduleStatus.STOPPED
    assert (len(definitions.assets), definitions.sensors) == (3, None)


def test_its_check_passes_or_fails_as_the_command_would(desk, materialize):
    desk.script = lambda question: "$5"
    passing = materialize(CAPPED)
    desk.script = lambda question: "$7,391,864"
    failing = materialize(CAPPED)
    assert [(run.success, run.get_asset_check_evaluations()[0].passed) for run in (passing, failing)] == [
        (True, True),
        (False, False),
    ]
    assert failing.get_asset_materialization_events()[0].materialization.metadata["wrong"].value == 1
    assert "7,391,864" in stored_text(desk.home)
    assert "7,391,864" not in str(failing.all_events)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("agent: ../../agent.yml", "max_cost: is missing"),
        (CAPPED + "judge: claude-opus-4-8", "max_cost: is missing"),
        (CAPPED + f"warehouse_variable: NO_{KEY_VARIABLE}", "warehouse_variable: set NO_"),
        (CAPPED + "warehouse_variable: postgresql://me:hunter2@127.0.0.1/shop", "never the URL"),
    ],
)
def test_nothing_starts_without_a_cap_and_a_warehouse(desk, materialize, settings, cause):
    events = str(materialize(settings).all_events)
    assert (cause in events, "hunter2" in events, desk.asked) == (True, False, [])
