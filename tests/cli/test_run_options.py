"""Trials and caps through the command and the real Dagster assets, on the toy season."""

import json

import dagster as dg
import pytest
from typer.testing import CliRunner

from benchouse_pipeline.builds.layout import Build
from benchouse_pipeline.cli.main import app
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.orchestration.partitions import run_key
from benchouse_pipeline.orchestration.request import Request
from benchouse_pipeline.orchestration.run_assets import runs
from benchouse_pipeline.runs.store import run_folders
from tests.support.anthropic_stand_in import KEY, AnthropicStandIn, by_turn, fails, says
from tests.support.toy_runs import Bench

pytestmark = pytest.mark.integration

# $0.03 at $15 a million.
DEAR = {"input_tokens": 0, "output_tokens": 2000}


@pytest.fixture
def bench(tmp_path, monkeypatch):
    bench = Bench(tmp_path)
    bench.write("seasons/toy.yml", "{seed: 7, repeats: 1, entries: [../mine.yml]}")
    bench.python_agent("def answer(question, tools): return str(tools.run_sql('select 5').rows)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BENCHOUSE_HOME", str(bench.home.root))
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setattr(Build, "is_current", True)
    monkeypatch.setattr(Build, "proved", lambda build: bench.proved)
    return bench


def run(line):
    return CliRunner().invoke(app, f"run toy {line}")


def test_a_trial_is_graded_audited_and_never_ranked(bench):
    [row] = json.loads(run("--agent mine --trial 2 --json").stdout)
    assert (row["questions"], row["accuracy"], row["rank"]) == (2, 0, None)
    assert "trial" in row["unranked_reason"]
    assert (run_folders(bench.home)[0].path / "sql_audits.json").exists()
    assert "on 6 questions" in run("--agent mine --tier Descriptive").stdout
    assert isinstance(run("--agent mine --tier easy").exception, BadInput)


def test_max_cost_covers_every_agent_named_and_holds_when_called_again(bench):
    with AnthropicStandIn(by_turn(says("Five.", usage=DEAR))) as server:
        for name in "ab":
            bench.anthropic_agent(server, name=name)
            (bench.folder / "sonnet.yml").rename(f"{name}.yml")
        for _ in range(2):
            stopped = run("--agent a.yml --agent b.yml --max-cost 0.25").exception
            assert isinstance(stopped, CheckFailed) and "after 3 of 6 episodes" in str(stopped)
            assert len(server.requests) == 9
        finished = run("--agent a.yml --agent b.yml --max-cost 1")
    assert (finished.exit_code, len(server.requests)) == (0, 12)
    assert "Asking b: 6 of 6, $0.36 so far" in finished.stderr


def test_a_key_that_a_server_echoes_reaches_no_file_of_dagsters(bench):
    with AnthropicStandIn(by_turn(fails(403, f"{KEY} is not allowed"))) as server:
        bench.anthropic_agent(server)
        assert isinstance(run("--agent sonnet.yml").exception, CheckFailed)
    stored = b"".join(path.read_bytes() for path in bench.home.root.rglob("*") if path.is_file())
    assert b"[key] is not allowed" in stored and KEY.encode() not in stored


def test_dagster_runs_an_entry_whose_cost_is_unseen_only_if_its_file_caps_the_episodes(bench):
    def materialize():
        with dg.DagsterInstance.ephemeral() as instance:
            instance.add_dynamic_partitions("season", ["toy"])
            instance.add_dynamic_partitions("agent", ["mine"])
            key = run_key("toy", "mine")
            return dg.materialize([runs], instance=instance, partition_key=key, resources={"request": Request()})

    bench.season(budget_usd=5)
    with pytest.raises(BadInput, match="max_episodes in its file"):
        materialize()
    bench.write("mine.yml", "{name: mine, kind: python, entry: 'my_agent.py:answer', max_episodes: 6}")
    assert materialize().success


def test_the_summary_says_why_episodes_had_no_answer(bench):
    bench.python_agent("def answer(question, tools): import not_installed")
    assert "no answer (2): ModuleNotFoundError: No module named 'not_installed'" in run("--agent mine --trial 2").stderr


def test_a_folder_given_as_the_agent_leads_to_its_file(bench):
    bench.write("vendor/agent.yml", "")
    assert "such as vendor/agent.yml" in str(run("--agent vendor").exception)
