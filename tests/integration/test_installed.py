"""Installed from a git URL, away from the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.command import ROOT, Shell

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """With the newest versions that pyproject.toml allows, as a user would get, and not the locked ones."""
    environment = tmp_path_factory.mktemp("installed") / "venv"
    uv = Path(sys.executable).with_name("uv")
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, environment], check=True)
    install = [uv, "pip", "install", "-q", "--compile-bytecode", "--link-mode", "copy", "--python", environment]
    subprocess.run([*install, f"git+{ROOT.as_uri()}"], check=True)
    (package,) = environment.glob("lib/*/site-packages/benchouse_pipeline")
    return environment / "bin" / "benchouse", package


def files_in(folder):
    return {path for path in folder.rglob("*") if "__pycache__" not in path.parts}


def test_practice_runs_in_an_empty_folder_and_a_broken_rule_then_fails_the_build(installed, scratch):
    command, package = installed
    shell, shipped = Shell(scratch, command), files_in(package)
    assert "oracle" in shell("run practice").stdout
    assert shell.query("select accuracy from leaderboard where agent = 'oracle'") == [(1.0,)]
    assert files_in(package) == shipped
    moved = [
        question["id"] for question in shell.json("season questions practice") if "gift_card_lines" in question["traps"]
    ]
    good = (shell.home / "seasons/practice/state.json").read_text()

    model = package / "shipped/dbt_project/models/staging/shopify/stg_shopify__lines.sql"
    model.write_text(
        model.read_text().replace("without('gift_card_lines', 'gift_card')", "without('gift_card_lines', 'false')")
    )
    failure = shell("season build practice", status=1).stderr.splitlines()[-1]
    assert "ledger_equals_reference fails" in failure
    assert moved
    assert all(id_ in failure for id_ in moved)
    assert (shell.home / "seasons/practice/state.json").read_text() == good
