"""The two commands on a season that was really built, before and after an upgrade."""

import json
import shutil

import duckdb
import pytest

from tests.support.command import ROOT, Shell

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def shell(tmp_path_factory, dbt_home, project):
    shell = Shell(tmp_path_factory.mktemp("layers")).sharing_dbt_cache(dbt_home)
    shell.write("seasons/small.yml", "seed: 41\nscale: 0.05\nquestions: 6\nanswers: [number, label]\n")
    shell("season build small")
    return shell


def test_an_export_scores_its_baseline_and_both_commands_warn_until_the_season_closes(shell):
    assert "private" in shell("layer export small --format Cube --out cube").stderr
    scored = shell("layer score small cube --format cube --json")
    score = json.loads(scored.stdout)
    assert (score["coverage"], score["enrichment"], score["extra"]) == (score["baseline"], 0, [])
    assert ("metric:revenue" in score["missing"], "private" in scored.stderr) == (True, True)
    shutil.copytree(ROOT / "tests/layers/by_hand/cube", shell.folder / "mine")
    shell("season close small")
    printed = shell("layer score small mine --format cube")
    for line in ("Baseline:   97.", "dimension:orders.country, by dimension:shop_orders.ship_to", "file:refunds.js: a"):
        assert line in printed.stdout
    assert printed.stderr == ""


def test_bad_input_is_one_line(shell):
    for line, cause in {
        "layer export small --format cubes --out x": "did you mean 'cube'",
        "layer export contoso-2026.1 --format cube --out x": "only a commerce season",
        "layer score small nowhere --format cube": "nowhere: no such file",
        "layer score small seasons --format lookml": "nothing in it defines a LookML layer",
    }.items():
        [message] = shell(line, status=2).stderr.splitlines()
        assert cause in message


def test_a_frozen_season_keeps_its_manifest_and_one_without_gets_it_only_if_the_facts_agree(shell):
    shell("season close small")
    # As after an upgrade: today's code would name the build otherwise.
    [built] = shell.home.glob("seasons/small/private/*/*/bank.json")
    state, frozen = shell.home / "seasons/small/state.json", built.parent.with_name("0" * 12)
    state.write_text(state.read_text().replace(built.parent.name, frozen.name))
    built.parent.rename(frozen)
    stored = (frozen / "atoms.json").read_text()
    (frozen / "atoms.json").write_text(stored.replace("Chargebacks opened.", "As it was frozen."))
    shell("layer export small --format lookml --out kept")
    assert "As it was frozen." in (shell.folder / "kept/views/disputes.view.lkml").read_text()

    (frozen / "atoms.json").unlink()
    shell("layer export small --format lookml --out derived")
    assert (frozen / "atoms.json").read_text() == stored

    (frozen / "atoms.json").unlink()
    with duckdb.connect(frozen / "reference.duckdb") as reference:
        reference.execute("update tickets set topic = 'Other'")
    assert "stored no manifest" in shell("layer export small --format lookml --out refused", status=1).stderr
