"""Whole audits of a small Contoso season."""

import json
import shutil
from dataclasses import replace

import pytest

from benchouse_pipeline.agents import controls
from benchouse_pipeline.audit import nightly
from benchouse_pipeline.audit.choosing import active_seasons, check_is_active
from benchouse_pipeline.audit.controls import NEVER
from benchouse_pipeline.builds import layout
from benchouse_pipeline.builds.contoso import Contoso
from benchouse_pipeline.builds.lifecycle import close_season
from benchouse_pipeline.builds.sealing import seal_new_seed, seed_of
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.grading.claims import Judgement
from benchouse_pipeline.grading.offline.judge import OfflineJudge
from benchouse_pipeline.pages.site.build import build_site
from tests.support.audits import ONE_ROW, change_answer, edit_json, execute

slow = pytest.mark.integration


def change_golden(bank_file):
    def change(bank):
        question = next(q for q in bank["questions"] if q["golden"]["kind"] == "number")
        question["golden"]["value"] += 1
        changed.append(question["id"])

    changed = []
    edit_json(bank_file, change)
    return changed[0]


def test_something_is_known_of_every_control():
    assert NEVER.keys() == controls.CONTROLS.keys()


def test_only_built_and_active_seasons_are_audited(shop):
    assert active_seasons(shop.home) == ["shop"]
    for name, cause in (("practice", "is not built here"), ("shpo", "did you mean 'shop'")):
        with pytest.raises(BadInput, match=cause):
            check_is_active(shop.home, name)
    close_season(shop.build_of())
    assert active_seasons(shop.home) == []
    with pytest.raises(BadInput, match="is closed"):
        check_is_active(shop.home, "shop")


def test_a_season_in_play_cannot_slip_out_of_its_audit(shop):
    shop.write(seed=2)
    assert "changed after agents were asked" in shop.faults("goldens")[0]
    shop.write()
    shutil.rmtree(shop.home.season("shop"))
    assert active_seasons(shop.home) == ["shop"]
    assert shop.faults("goldens") == ["the season's state.json is gone"]


def test_an_error_in_one_check_hides_no_other_and_its_words_stay_private(shop, monkeypatch):
    def breaks(subject, found):
        raise ValueError("the golden is 4217")

    monkeypatch.setitem(nightly.CHECKS, "goldens", nightly.Check(breaks, ""))
    change_answer(shop.run, "q0001")
    first, second = shop.faults("goldens", "hashes")
    assert "ValueError" in first and "4217" not in first and "q0001" in second
    assert "4217" in (shop.home.season("shop") / "private/audit_errors.log").read_text()


@slow
def test_an_untouched_home_passes_twice_and_nothing_piles_up(shop, tmp_path):
    def files():
        return {path for path in shop.home.root.rglob("*") if path.is_file()}

    first, after_one = shop.audit(), files()
    second = shop.audit()
    for checks in (first, second):
        assert {name: check.status for name, check in checks.items() if check.status != "passed"} == {
            "judge_sample": "off",
            "drift": "off",
        }
        assert all(check.checked for check in checks.values() if check.status == "passed")
    assert second["board"].notes == []
    assert [path.parent.name for path in files() - after_one] == ["shop"]
    assert shop.query("select count(*) from runs") == [(1,)]
    assert shop.query("select is_latest, count(*), bool_and(audit_passed) from audits group by 1 order by 1") == [
        (False, 11, True),
        (True, 11, True),
    ]
    change_answer(shop.run, "q0001")
    build_site(shop.home, tmp_path / "site")
    assert "The season passed its last audit" in (tmp_path / "site/index.html").read_text()
    shop.audit("hashes")
    build_site(shop.home, tmp_path / "site")
    assert "The season failed its last audit" in (tmp_path / "site/index.html").read_text()
    assert "q0001" not in (tmp_path / "site/data/audits.json").read_text()


@slow
def test_a_changed_row_is_named_in_warehouse_and_twin(shop):
    proved = shop.build_of().proved()
    for database in (proved.warehouse, proved.twin):
        execute(database, ONE_ROW)
    checks = shop.audit("rebuild", "warehouse")
    assert checks["rebuild"].status == "passed"
    assert {f"in the {which}, table main.sales has changed rows" for which in ("warehouse", "twin")} <= set(
        checks["warehouse"].faults
    )


@slow
def test_a_changed_row_on_another_engine_is_found(shop):
    import sqlite3

    build = shop.build("lite", engine="sqlite")
    assert shop.faults(season="lite") == []
    with sqlite3.connect(build.warehouse.with_suffix(".sqlite")) as database:
        database.execute(ONE_ROW.replace("= 0", "= (select min(rowid) from sales)"))
    assert shop.faults("warehouse", season="lite") == [
        "the database that agents query: the warehouse's file was changed"
    ]


@slow
def test_a_changed_golden_or_handbook_is_named(shop):
    build = shop.build_of()
    question = change_golden(build.bank)
    edit_json(build.bank, lambda bank: bank.update(handbook=bank["handbook"] + "Round up."))
    assert {
        f"the golden of {question} is not what its reference SQL gives on the warehouse",
        f"question {question} differs from the rebuild in its golden",
        "the bank's handbook differs from the rebuild's",
        "the handbook in handbook.md is not the bank's",
    } <= set(shop.faults("rebuild", "goldens"))


@slow
def test_a_changed_verdict_or_sql_audit_is_named_on_the_first_night(shop):
    run = shop.run
    edit_json(run.path / "verdicts/offline.json", lambda stored: stored["verdicts"][1].update(correct=True))
    assert shop.faults("verdicts") == [
        f"run {run.path.name}: the verdict on episode q0002, repeat 1 is not the one that offline gives"
    ]
    first = json.loads((run.path / "sql_audits.json").read_text())["audits"][0]["question_id"]
    edit_json(run.path / "sql_audits.json", lambda stored: stored["audits"][0].update(verified=True))
    assert shop.faults("sql") == [
        f"run {run.path.name}: the SQL of episode {first}, repeat 1 does not replay as its audit says"
    ]


@slow
def test_a_judge_that_passes_everything_fails_calibration_and_the_controls(shop, monkeypatch):
    monkeypatch.setattr(OfflineJudge, "judge", lambda _, cases, *rest: [Judgement(True, "Fine.")] * len(cases))
    checks = shop.audit("controls", "calibration")
    assert "judge offline is refused" in checks["calibration"].faults[0]
    assert {fault.split()[1] for fault in checks["controls"].faults} == {"naive", "silent"}


def draw_other_rows(monkeypatch):
    write = Contoso.write_ledger

    def from_another_seed(suite, build, folder, **options):
        return write(suite, replace(build, season=build.season.model_copy(update={"seed": 99})), folder, **options)

    monkeypatch.setattr(Contoso, "write_ledger", from_another_seed)


@slow
def test_a_generator_that_gives_other_rows_under_the_same_version_fails(shop, monkeypatch):
    draw_other_rows(monkeypatch)
    assert "the seed gives the fingerprint" in shop.faults("rebuild")[0]


@slow
def test_after_an_upgrade_it_passes_names_its_release_and_still_catches_tampering(shop, monkeypatch):
    build = shop.build_of()
    release = build.proved().bank.generator_version
    draw_other_rows(monkeypatch)
    monkeypatch.setattr(layout, "generator_version", lambda suite: "9.0+other")
    checks = shop.audit()
    assert [name for name, check in checks.items() if check.status in ("limited", "failed")] == ["rebuild", "goldens"]
    assert all(release in checks[name].notes[0] and not checks[name].faults for name in ("rebuild", "goldens"))
    question = change_golden(build.bank)
    edit_json(build.bank, lambda bank: bank["questions"][-1].update(naive_sql="select 1"))
    for database in (build.warehouse, build.proved().twin):
        execute(database, ONE_ROW)
    faults = " ".join(shop.faults("rebuild", "warehouse", "goldens"))
    for words in ("warehouse's rows were", "twin's rows were", f"golden of {question}", "q0008 changed since"):
        assert words in faults


@slow
def test_the_command_audits_every_season_and_keeps_a_sealed_ones_secrets(shop):
    import dagster as dg

    from tests.support.command import Shell

    sealed = shop.build("hidden", seed=None, commitment=seal_new_seed(shop.home))
    question = change_golden(sealed.bank)
    done = Shell(shop.folder)("audit --json", status=1)
    assert [(audit["season"], audit["passed"]) for audit in json.loads(done.stdout)] == [
        ("hidden", False),
        ("shop", True),
    ]
    assert f"season hidden failed its audit. goldens: the golden of {question}" in done.stderr
    with dg.DagsterInstance.from_config(str(shop.home.dagster)) as instance:
        runs = {run.tags["dagster/partition"]: run for run in instance.get_runs()}
        logs = repr(instance.all_logs(runs["hidden"].run_id))
    assert (runs["hidden"].is_failure, runs["shop"].is_success) == (True, True)
    assert f"the golden of {question}" in logs
    questions = sealed.proved().bank.questions
    secrets = [str(seed_of(shop.home, sealed.season)), "my project"]
    secrets += [text for q in questions for text in (q.text, f"({q.template})", q.reference_sql) if text]
    shown = logs + repr(shop.query("from audits")) + done.stdout
    assert [secret for secret in secrets if secret in shown] == []
