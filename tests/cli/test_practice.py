"""The main job through the real command, Dagster, dbt and gateway. The tests share one built season."""

import shutil

import duckdb
import pytest

from tests.support.anthropic_stand_in import KEY, AnthropicStandIn, asks_sql, by_turn, fails, says
from tests.support.command import ROOT, Shell, code_blocks


@pytest.fixture(scope="module")
def first_run(tmp_path_factory, dbt_home, project):
    shell = Shell(tmp_path_factory.mktemp("practice")).sharing_dbt_cache(dbt_home)
    # With a key set and a service to call, the first command must still call nothing.
    with AnthropicStandIn(by_turn(says("No."))) as service:
        printed = shell("run practice", ANTHROPIC_API_KEY=KEY, ANTHROPIC_BASE_URL=service.url)
    assert service.requests == []
    return shell, printed


@pytest.fixture
def shell(first_run):
    return first_run[0]


@pytest.fixture(scope="module")
def questions(first_run):
    return first_run[0].json("season questions practice")


def test_the_controls_mark_the_ceiling_and_the_floor(shell, first_run):
    accuracy = dict(shell.query("select agent, accuracy from leaderboard where is_control and rank is null"))
    assert (accuracy["oracle"], accuracy["silent"]) == (1, 0)
    assert accuracy["naive"] < 0.5
    assert shell.query("select distinct quadrant from episodes join runs using (run_id) where agent = 'oracle'") == [
        ("correct",)
    ]
    assert all(name in first_run[1].stdout for name in accuracy)
    assert "DEBUG" not in first_run[1].stderr


@pytest.mark.integration
def test_each_further_control_lands_wholly_in_its_own_quadrant(shell):
    shell("run practice --repeats 1 --agent lucky --agent misreader --agent hedger --agent injector")
    landed = dict(
        shell.query("select agent, list(distinct quadrant) from episodes join runs using (run_id) group by 1")
    )
    assert (landed["lucky"], landed["misreader"], landed["silent"]) == (
        ["lucky"],
        ["interpretation_failure"],
        ["wrong"],
    )
    assert shell.query("select accuracy_at_most from runs where agent in ('hedger', 'injector')") == [(0,), (0,)]
    assert shell.query("select count(*) > 0 from trap_scores join runs using (run_id) where agent = 'naive'") == [
        (True,)
    ]


def test_the_same_command_again_reuses_the_runs(shell):
    before = shell.query("select run_id from runs order by 1")
    assert shell("run practice").stderr == ""
    assert shell.query("select run_id from runs order by 1") == before


def test_show_and_questions_keep_their_contract(shell, questions):
    shown = shell.json("season show practice")
    assert shown["tiers"] == {"descriptive": len(questions), "diagnostic": 0, "prescriptive": 0}
    assert len(shown["traps"]) >= 8
    assert 6 <= len(shown["incidents"]) <= 10
    assert shell.query("select distinct warehouse_fingerprint from runs") == [(shown["fingerprint"],)]
    assert all({"id", "template", "tier", "text", "golden", "reference_sql", "traps"} <= q.keys() for q in questions)
    number = next(question for question in questions if question["golden"]["kind"] == "number")
    with duckdb.connect(shown["warehouse"], read_only=True) as warehouse:
        assert warehouse.execute(number["reference_sql"]).fetchone()[0] == pytest.approx(number["golden"]["value"])


def test_no_question_or_golden_reaches_dagster_or_the_board(shell, questions):
    stored = b"".join(path.read_bytes() for path in (shell.home / "dagster").rglob("*") if path.is_file())
    assert b"judge_calibration" in stored
    stored += (shell.home / "leaderboard.duckdb").read_bytes()
    figures = [str(q["golden"]["value"]) for q in questions if q["golden"]["kind"] == "number"]
    secrets = [question["text"] for question in questions] + [figure[:8] for figure in figures if len(figure) > 8]
    assert [secret for secret in secrets if secret.encode() in stored] == []


def test_the_readmes_agent_gets_a_ranked_score(shell):
    shell.write("my_agent.py", code_blocks("README.md", "python")[0])
    shell.write("mine.yml", code_blocks("README.md", "yaml")[0])
    rows = {row["agent"]: row for row in shell.json("run practice --agent mine.yml")}
    assert rows["mine"]["rank"] == 1
    assert rows["mine"]["ci_low"] <= rows["mine"]["accuracy"] < rows["mine"]["ci_high"]


@pytest.mark.integration
def test_a_model_runs_through_the_sdk_and_resumes_after_an_outage(shell, questions):
    known = {question["text"]: question for question in questions if question["golden"].get("unit") == "count"}
    known = {text: question for text, question in known.items() if question["golden"]["kind"] == "number"}

    def analyst(request):
        asked = next((q for text, q in known.items() if text in str(request["messages"][0]["content"])), None)
        replies = (
            [asks_sql(asked["reference_sql"]), says(f"It was {asked['golden']['value']:,.0f}.")]
            if asked
            else [says("No idea.")]
        )
        return by_turn(*replies)(request)

    shell.write("model.yml", "{name: scripted, kind: anthropic, model: claude-sonnet-4-6}")
    with AnthropicStandIn(by_turn(fails(400))) as service:
        env = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": service.url}
        assert "can be resumed" in shell("run practice --agent model.yml", status=1, **env).stderr
        assert shell.query("select board_eligible from runs where agent = 'scripted'") == [(False,)]
        service.script = analyst
        shell("run practice --agent model.yml", **env)
    ((accuracy, cost),) = shell.query("select accuracy, cost_usd from runs where agent = 'scripted' and board_eligible")
    assert accuracy == len(known) / len(questions) > 0
    assert cost > 0


def test_a_season_in_play_refuses_a_changed_file(shell, tmp_path):
    copy = Shell(shutil.copytree(shell.folder, tmp_path / "copy", symlinks=True))
    copy.write("agent.py", "def answer(question, tools):\n    return 'No idea.'")
    copy.write("agent.yml", "{name: real, kind: python, entry: 'agent.py:answer'}")
    copy("run practice --agent agent.yml --repeats 1")
    copy.write("seasons/practice.yml", (ROOT / "seasons/practice.yml").read_text().replace("seed: ", "seed: 1"))
    assert "--replace" in copy("run practice", status=2).stderr
