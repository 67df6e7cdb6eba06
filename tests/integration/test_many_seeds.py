"""What must hold whatever the seed, on seeds that nothing was tuned on.

Set SEEDS, as in SEEDS=0-19, to sweep others. With -s, each seed's figures are printed.
"""

import os
from collections import Counter

import pytest

from benchouse_pipeline.agents.registry import find_agent
from benchouse_pipeline.bank.assembly import assemble
from benchouse_pipeline.bank.handbook import handbook
from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.bank.questions import Bank
from benchouse_pipeline.bank.signals import STANDS_OUT, prominence
from benchouse_pipeline.bank.templates import EXACT_ANSWERS
from benchouse_pipeline.grading.grade import grade_run
from benchouse_pipeline.grading.sql_audit.audit import audit_run
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.runner import run_agent
from benchouse_pipeline.seasons import Season
from benchouse_pipeline.sources.catalogue import all_traps
from benchouse_pipeline.sources.evidence import evidence_faults
from tests.support.banks import workbench
from tests.support.identities import broken_identities, open_ledger
from tests.support.sources import land

pytestmark = pytest.mark.integration


def seeds(default):
    first, last = map(int, os.environ.get("SEEDS", default).split("-"))
    return pytest.mark.parametrize("seed", range(first, last + 1))


@seeds("7001-7020")
def test_a_full_size_season_adds_up_and_shows_its_traps_and_incidents(seed, project, scratch):
    season = land(scratch, seed=seed, scale=1)
    plan = season.plan
    assert broken_identities(open_ledger(season.ledger)) == []
    assert evidence_faults(season.warehouse, plan.traps) == {}
    with season.reference(project) as facts:
        shown = {i.kind.name: prominence(facts, plan.company.calendar, i) for i in plan.story.incidents}
    print(f"\nseed {seed}: {len(shown)} incidents, faintest {min(shown.values()):.1f}")
    assert {name for name, value in shown.items() if value < STANDS_OUT} == set()


def share(ids, of):
    return len(set(ids) & set(of)) / len(of)


@seeds("9001-9001")
def test_a_season_has_300_proved_questions_that_tell_the_controls_apart(seed, project, scratch):
    season, home = Season(id="sweep", seed=seed, scale=0.2), Home(scratch / "home")
    bench = workbench(scratch, project, seed=seed, scale=season.scale)
    questions, proofs = assemble(season, bench)
    assert {proof.name: proof.faults for proof in proofs if proof.faults} == {}
    assert len({question.text for question in questions}) == len(questions) == 300

    stamps = dict.fromkeys(("version", "generator_version", "warehouse_fingerprint"), "sweep")
    bank = Bank(season=season.id, handbook=handbook(bench.plan.company), questions=questions, **stamps)
    proved = ProvedSeason(season, bank, bench.main.warehouse, bench.twin.warehouse)
    runs, verdicts = {}, {}
    for name in ("oracle", "naive", "stale", "silent"):
        runs[name] = run_agent(home, proved, find_agent(name, season), repeats=1, command="sweep")
        graded = grade_run(home, proved, runs[name], "offline")
        verdicts[name] = {verdict.question_id: verdict.correct for verdict in graded.verdicts}
    right = {name: [id_ for id_, correct in by.items() if correct] for name, by in verdicts.items()}

    exact = [question.id for question in questions if question.golden.kind in EXACT_ANSWERS]
    moved = [question.id for question in questions if question.traps]
    rotated = [q.id for q in questions if any(all_traps()[trap].parameters for trap in q.traps)]
    numeric = [question.id for question in questions if question.golden.kind == "number"]
    figures = {
        "oracle": share(right["oracle"], exact),
        "silent": len(right["silent"]) / 300,
        "moved": len(moved) / 300,
        "naive misses": 1 - share(right["naive"], moved),
        "stale misses": 1 - share(right["stale"], rotated),
    }
    if "SEEDS" not in os.environ:
        audits = audit_run(proved, runs["oracle"]).audits
        assert [audit.question_id for audit in audits if audit.verified is False] == []
        figures["audited"] = share((audit.question_id for audit in audits if audit.verified), numeric)
        assert figures["audited"] >= 0.9
    print(
        f"\nseed {seed}:",
        dict(Counter(q.tier for q in questions)),
        {name: round(value, 3) for name, value in figures.items()},
    )
    assert graded.calibration.refused is None
    assert [
        id_ for id_, correct in verdicts["oracle"].items() if correct is False or (id_ in exact and not correct)
    ] == []
    assert figures["silent"] < 0.05
    assert figures["moved"] >= 0.5
    assert figures["naive misses"] >= 0.8
    assert figures["stale misses"] >= 0.5
