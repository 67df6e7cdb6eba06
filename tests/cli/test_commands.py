"""Commands that need no bank: bad input, new seasons, and the sources alone."""

import hashlib
import json
import os
import signal
import time

import duckdb
import pytest
import yaml

from tests.support.command import Shell


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run practise", "did you mean 'practice'?"),
        ("run practice --agent orcale", "did you mean 'oracle'?"),
        ("run practice --judge ofline", "did you mean 'offline'?"),
        ("run practice --agent model.yml", "ANTHROPIC_API_KEY"),
        ("run practice --agent broken.yml", "broken.yml: model: is missing"),
        ("run practice --agent absent.yml", "absent.yml"),
        ("run 2026-S2", "ANTHROPIC_API_KEY"),
        ("season build broken", "broken.yml: scale:"),
        ("season build lost", "its seed is not at"),
        ("run large", "questions need a scale of at most"),
        ("season new big --scale 5000", "scale:"),
        ("season new a,b", "id:"),
        ("season new Practice", "exists already"),
        ("season new x --sealed --seed 1", "exclude each other"),
        ("board nowhere", "unknown season"),
        ("undecided some-run", "unknown run"),
        ("calibrate --cases absent.jsonl", "absent.jsonl"),
    ],
)
def test_bad_input_gets_one_line_and_status_2_before_any_work(shell, line, cause):
    shell.write("model.yml", "{name: sonnet, kind: anthropic, model: claude-sonnet-4-6}")
    shell.write("broken.yml", "{name: sonnet, kind: anthropic}")
    shell.write("seasons/broken.yml", "seed: 1\nscale: large")
    shell.write("seasons/large.yml", "seed: 1\nscale: 50")
    shell.write("seasons/lost.yml", f"commitment: {'a' * 64}")
    done = shell(line, status=2)
    assert cause in done.stderr
    assert (done.stdout, len(done.stderr.splitlines())) == ("", 1)
    assert not shell.home.exists()


def test_calibrate_reports_its_shares_and_counts(shell):
    measured = shell.json("calibrate")
    assert measured["n"] >= 500
    assert min(measured[share] for share in ("agreement", "precision", "recall")) >= 0.97
    assert {"false_accepts", "false_rejects", "undecided"} <= measured.keys()


def test_the_blind_answers_are_a_calibration_set_of_their_own(shell):
    measured = shell.json("calibrate --blind")
    assert measured["n"] >= 100
    assert (measured["false_rejects"], measured["by_kind"]["label"]["undecided"]) == (0, 0)


@pytest.mark.integration
def test_a_sealed_seed_is_kept_from_the_file_the_warehouse_and_dagster(shell):
    shell("season new cup --sealed --scale 0.05")
    (kept,) = (shell.home / "sealed").iterdir()
    seed, settings = (
        json.loads(kept.read_text())["seed"],
        yaml.safe_load((shell.folder / "seasons/cup.yml").read_text()),
    )
    assert int(seed) > 2**100
    assert "seed" not in settings
    assert settings["commitment"] == hashlib.sha256(f"benchouse:{seed}".encode()).hexdigest()
    assert kept.stat().st_mode & 0o077 == 0

    shown = shell.json("season show cup")
    assert shown["seed"] is None
    files = {path: path.read_bytes() for path in shell.folder.rglob("*") if path.is_file()}
    assert [path for path, content in files.items() if seed.encode() in content] == [kept]
    logged = b"".join(content for path, content in files.items() if "dagster" in path.parts)
    assert settings["commitment"].encode() in logged
    assert [name for name in shown["traps"] + shown["incidents"] if name.encode() in logged] == []


@pytest.mark.integration
def test_a_build_killed_midway_leaves_the_last_one_and_is_finished_later(shell):
    shell("season new small --seed 1 --scale 0.05")
    before = shell.json("season show small")
    shell.write("seasons/small.yml", "seed: 2\nscale: 0.05")
    building = shell.start("season build small --sources-only")
    while not list(shell.home.glob("seasons/small/*/.building-*/warehouse.duckdb")):
        assert building.poll() is None
        time.sleep(0.02)
    os.killpg(building.pid, signal.SIGKILL)
    building.communicate()
    with duckdb.connect(before["warehouse"], read_only=True) as warehouse:
        assert warehouse.execute('select count(*) from shopify."order"').fetchone()[0] > 1000

    assert shell.json("season show small")["fingerprint"] != before["fingerprint"]
    assert list(shell.home.rglob(".building-*")) == []
