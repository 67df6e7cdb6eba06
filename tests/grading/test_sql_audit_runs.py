"""Whole runs of the toy season, from the controls to their quadrants on the board."""

from collections import Counter

import pytest

from benchouse_pipeline.agents.registry import find_agent
from benchouse_pipeline.board.printing import board_rows
from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.gateway import Gateway
from benchouse_pipeline.grading.grade import grade_run
from benchouse_pipeline.grading.sql_audit.audit import audit_run, is_audited
from benchouse_pipeline.grading.store import audits_file, stored_audits
from tests.support.toy_runs import Bench

HOME_QUADRANTS = {
    "oracle": "correct",
    "lucky": "lucky",
    "misreader": "interpretation_failure",
    "naive": "wrong",
    "silent": "wrong",
}


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path, repeats=2)


def run_control(bench, name):
    return bench.run(find_agent(name, bench.proved.season))


def test_each_control_lands_wholly_in_its_own_quadrant(bench):
    for name in HOME_QUADRANTS:
        folder = run_control(bench, name)
        grade_run(bench.home, bench.proved, folder, "offline")
        audit_run(bench.proved, folder)
    publish(bench.home)
    rows = board_rows(bench.home, "toy")
    assert {row["agent"]: row["quadrants"][HOME_QUADRANTS[row["agent"]]] for row in rows} == dict.fromkeys(
        HOME_QUADRANTS, 1
    )
    assert {row["audit_coverage"] for row in rows} == {1}


def test_each_distinct_query_runs_once_on_each_database(bench, monkeypatch):
    folder, asked, run_sql = run_control(bench, "oracle"), Counter(), Gateway.run_sql
    monkeypatch.setattr(Gateway, "run_sql", lambda self, sql: asked.update([sql]) or run_sql(self, sql))
    audit_run(bench.proved, folder)
    assert asked == {question.reference_sql: 2 for question in bench.proved.bank.questions}


def test_an_incomplete_run_is_audited_as_far_as_it_goes(bench):
    folder = run_control(bench, "oracle")
    lines = folder.episodes_file.read_text().splitlines(keepends=True)
    folder.episodes_file.write_text("".join(lines[:5]))
    assert not is_audited(folder)
    steps = []
    audits = audit_run(bench.proved, folder, lambda done, total: steps.append((done, total)))
    assert steps == [(done, 5) for done in range(6)]
    assert stored_audits(folder) == audits
    assert is_audited(folder)
    folder.episodes_file.write_text("".join(lines))
    assert not is_audited(folder)


def test_an_outdated_or_damaged_audit_is_made_again(bench):
    folder = run_control(bench, "silent")
    audit_run(bench.proved, folder).model_copy(update={"auditor_version": "0"}).save(audits_file(folder))
    assert not is_audited(folder)
    audits_file(folder).write_text("{")
    assert not is_audited(folder)


def test_a_run_is_not_audited_against_another_bank(bench):
    folder = run_control(bench, "silent")
    with pytest.raises(CheckFailed, match="another build"):
        audit_run(bench.bank(version="toy-2").proved, folder)


def test_a_broken_twin_is_our_failure_and_not_the_agents(bench):
    folder = run_control(bench, "oracle")
    bench.proved.twin.write_text("not a database")
    with pytest.raises(CheckFailed, match=r"twin\.duckdb"):
        audit_run(bench.proved, folder)
    assert stored_audits(folder) is None
