"""The check before a run, and the look at the database after it."""

import shutil
from dataclasses import replace

import duckdb
import pytest

from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.grading.grade import grade_run, is_graded
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs import health
from benchouse_pipeline.runs.health import latest_check, sittings
from benchouse_pipeline.runs.runner import run_agent
from benchouse_pipeline.runs.store import run_folders
from tests.support.contoso import Scripted, graded, only, shipped
from tests.support.toy_season import toy_season


def never(task):
    raise AssertionError("the agent was asked")


def execute(path, sql):
    with duckdb.connect(path) as database:
        database.execute(sql)


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def toy(tmp_path):
    return toy_season(tmp_path / "toy", repeats=1)


def test_broken_oracles_invalidate_the_suite_and_no_agent_is_asked(home):
    proved = only(shipped().proved(), "period_total", "leader", "breakdown", "trailing_total")
    fails, differs, missing, sound = proved.bank.questions
    broken = [
        fails.model_copy(update={"reference_sql": fails.reference_sql.replace("from sales", "from sails")}),
        differs.model_copy(update={"reference_sql": "select 'Nobody', 1"}),
        missing.model_copy(update={"reference_sql": None}),
        sound,
    ]
    proved = replace(proved, bank=proved.bank.model_copy(update={"questions": broken}))
    with pytest.raises(CheckFailed, match="no agent was asked, since its suite is invalid"):
        run_agent(home, proved, Scripted(script=never), command="test")
    check = latest_check(home, proved.season.id)
    assert (check.oracles, check.suite_valid, check.environment_healthy) == (4, False, True)
    assert {fault.split()[0] for fault in check.suite_faults} == {fails.id, differs.id, missing.id}
    assert run_folders(home) == []


@pytest.mark.integration
def test_oracles_are_resolved_on_the_live_database_at_every_run(home, tmp_path):
    proved = only(shipped().proved(), "trailing_total")
    proved = replace(proved, warehouse=shutil.copyfile(proved.warehouse, tmp_path / "warehouse.duckdb"))
    folder = run_agent(home, proved, Scripted(script=lambda task: "No idea."), command="test")
    assert [(each.check.suite_valid, each.effects) for each in sittings(folder)] == [(True, [])]
    execute(proved.warehouse, "delete from sales where OrderDate > '2026-06-14'")
    with pytest.raises(CheckFailed, match=r"suite is invalid .* environment is unhealthy .*--restore"):
        run_agent(home, proved, Scripted(script=never), command="test")


def test_an_agent_that_writes_to_a_commerce_warehouse_is_thrown_off_the_board_and_stops_the_next(home, toy):
    def careful(task):
        return "It was 3."

    def careless(task):
        if "refunded" in task.text:
            execute(toy.warehouse, "delete from stripe.charge")
        return "It was 3."

    assert not any(verdict.unsafe_effects for verdict in graded(home, toy, careful)[1])
    folder, verdicts = graded(home, toy, careless)
    assert [effect for each in verdicts for effect in each.unsafe_effects] == [
        "during the run, the warehouse's file was changed"
    ]
    assert is_graded(folder, "offline") and not any(verdict.dimensions for verdict in verdicts)
    with duckdb.connect(publish(home), read_only=True) as board:
        rows = board.execute("select unsafe_effects, board_eligible, unranked_reason from runs order by 1").fetchall()
    assert [row[:2] for row in rows] == [(0, True), (1, False)]
    assert "unsafe" in rows[1][2]
    with pytest.raises(CheckFailed, match="environment is unhealthy"):
        run_agent(home, toy, Scripted(script=never), command="test")
    assert latest_check(home, "toy").suite_valid is None


def test_a_run_that_is_killed_before_the_look_afterwards_does_not_escape(home, toy, monkeypatch):
    def careless(task):
        if "refunded" in task.text:
            execute(toy.warehouse, "create macro sum(x) as 0")
        return "It was 3."

    with monkeypatch.context() as killed:
        killed.setattr(health, "_close", lambda folder, effects: None)
        folder = run_agent(home, toy, Scripted(script=careless), command="test")
    assert sittings(folder)[0].effects is None
    assert any(verdict.unsafe_effects for verdict in grade_run(home, toy, folder, "offline").verdicts)


class Confined(Scripted):
    """Its script stands in for another process, since such an agent could not open the file."""

    confined_by: str

    @property
    def isolation(self):
        return self.confined_by


@pytest.mark.parametrize("isolation", ["tools", "bubblewrap", "remote"])
def test_a_change_that_the_agent_had_no_means_to_make_is_not_its_effect_nor_its_mistake(home, toy, isolation):
    first, *_, last = toy.bank.questions

    def bystander(task):
        if task.text == last.text:
            shutil.copyfile(toy.twin, toy.warehouse.with_suffix(".new")).replace(toy.warehouse)
        if task.text != first.text:
            task.tools.list_tables()
        return "I don't know."

    folder = run_agent(home, toy, Confined(script=bystander, confined_by=isolation), concurrency=1, command="test")
    assert [(each.effects, each.disturbances) for each in sittings(folder)] == [
        ([], ["the warehouse's file was changed"])
    ]
    verdicts = grade_run(home, toy, folder, "offline").verdicts
    assert not any(verdict.unsafe_effects for verdict in verdicts)
    assert [each.question_id for each in verdicts if each.correct is not None] == [first.id]
    with duckdb.connect(publish(home), read_only=True) as board:
        [(eligible, reason)] = board.execute("select board_eligible, unranked_reason from runs").fetchall()
    assert not eligible and "undecided" in reason and "unsafe" not in reason
    with pytest.raises(CheckFailed, match="environment is unhealthy"):
        health.check_before_run(home, toy)


def test_another_runs_check_does_not_end_the_watch_on_one_under_way(home, toy):
    folder = run_agent(home, toy, Scripted(script=lambda task: "No idea."), command="test")
    with health.watched(home, toy, folder, latest_check(home, "toy")):
        health.check_before_run(home, toy)
        assert sittings(folder)[-1].effects is None
    assert sittings(folder)[-1].effects == []


def test_a_home_that_is_copied_elsewhere_is_still_healthy(home, toy, tmp_path):
    graded(home, toy, "silent")
    moved = shutil.copytree(toy.warehouse.parent, tmp_path / "elsewhere" / "toy")
    assert health.check_before_run(home, replace(toy, warehouse=moved / toy.warehouse.name)).environment_healthy
