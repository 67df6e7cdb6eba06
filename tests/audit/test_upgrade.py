"""A commerce season in play, audited by its own release and by one that adds a trap and a template."""

import json
import shutil

import pytest

from tests.support.audits import edit_json
from tests.support.command import ROOT, Shell

pytestmark = pytest.mark.integration

TRAP = """
import polars as pl

from benchouse_pipeline.sources.trap import Trap

SHOUTED_EMAILS = Trap(
    "shouted_emails",
    "shopify",
    "Addresses are in capitals.",
    evidence="select count(*) as n from shopify.customer where email = upper(email) having n > 0",
    edits={"shopify.customer": lambda rows, *_: rows.with_columns(pl.col("email").str.to_uppercase())},
    has_rule=False,
)
"""


def next_release(folder):
    for part in ("benchouse_pipeline", "dbt_project", "seasons"):
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("target", "logs"))
    (folder / "benchouse_pipeline/sources/traps/shouting.py").write_text(TRAP)
    templates = folder / "dbt_project/models/goldens/customers"
    (templates / "second_orders.sql").write_text((templates / "new_customers.sql").read_text().replace("= 1", "= 2"))
    return {"PYTHONPATH": str(folder)}


def checks_of(done):
    [audit] = json.loads(done.stdout)
    return {check["name"]: check for check in audit["checks"]}


def test_a_season_in_play_keeps_its_rank_and_passes_across_an_upgrade(tmp_path, dbt_home, project):
    shell = Shell(tmp_path / "project").sharing_dbt_cache(dbt_home)
    shell.write("seasons/spring.yml", "{seed: 52, scale: 0.05, questions: 6, answers: [number, label], repeats: 1}")
    shell.write("mine.py", "def answer(question, tools):\n    return str(tools.run_sql('select 1').rows)")
    shell.write("mine.yml", "{name: mine, kind: python, entry: 'mine.py:answer'}")
    shell("run spring --agent mine.yml")
    [(generator,)] = shell.query("select generator_version from leaderboard where rank = 1")
    assert {check["status"] for check in checks_of(shell("audit --json")).values()} == {"passed", "off"}

    upgraded = next_release(tmp_path / "next")
    checks = checks_of(shell("audit --json", **upgraded))
    assert [name for name, check in checks.items() if check["status"] == "limited"] == ["rebuild", "goldens"]
    assert generator in checks["rebuild"]["notes"][0]
    assert shell.query("select agent, generator_version from leaderboard where rank = 1") == [("mine", generator)]

    [bank] = shell.home.glob("seasons/spring/private/*/*/bank.json")
    edit_json(bank, lambda stored: stored.update(handbook="Guess."))
    assert "the handbook changed" in shell("audit spring", status=1, **upgraded).stderr
    shutil.rmtree(tmp_path)
