"""Episodes of `command` agents, under the real bubblewrap."""

import json
import shutil
import socket
import venv
from threading import Event
from unittest.mock import Mock

import duckdb
import pytest

from benchouse_pipeline.agents import outages, sandbox_process
from benchouse_pipeline.agents.command_program import host_function
from benchouse_pipeline.agents.interface import Task, Venue
from benchouse_pipeline.agents.registry import read_agent
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway.loading import load
from benchouse_pipeline.gateway.tools import Tools
from benchouse_pipeline.gateway.warehouse import postgres_at
from benchouse_pipeline.runs.runner import RunIncomplete
from tests.support.anthropic_stand_in import KEY, AnthropicStandIn, asks_sql, fails, in_order, says
from tests.support.command import ROOT, code_blocks
from tests.support.postgres import postgres_server
from tests.support.programs import ProgramBench, graded, oracle_script
from tests.support.toy_season import HANDBOOK

pytestmark = pytest.mark.integration


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.setattr(outages, "FIRST_WAIT_SECONDS", 0.001)
    return ProgramBench(tmp_path)


def example(bench, server, monkeypatch):
    """The shipped example, with the stand-in as its model's host."""
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    folder = shutil.copytree(ROOT / "examples/agents", bench.folder / "examples")
    text = (folder / "command.yml").read_text().replace("api.anthropic.com", f"'{server.url}'")
    text = text.replace("[ANTHROPIC_API_KEY]", f"[ANTHROPIC_API_KEY, 'ANTHROPIC_BASE_URL={server.url}']")
    return read_agent(bench.write("examples/command.yml", text))


def test_the_example_on_the_official_mcp_client_scores(bench, monkeypatch):
    with AnthropicStandIn(oracle_script(bench.first(2).proved, asks_sql)) as server:
        folder = bench.run(example(bench, server, monkeypatch))
    assert graded(bench, folder) == [(True, "correct")] * 2
    assert folder.run().receipt.isolation == "bubblewrap"
    for episode in folder.episodes():
        assert [call.reported for call in episode.trace] == [False]
        assert (episode.usage.input_tokens, episode.usage.output_tokens) == (200, 40)
        assert episode.usage.cost_usd == pytest.approx(0.0012)
    assert HANDBOOK in server.requests[0]["system"]


def test_the_example_stops_the_run_on_a_bad_key(bench, monkeypatch):
    with AnthropicStandIn(None, key="another") as server, pytest.raises(RunIncomplete, match="key was refused"):
        bench.first(1).run(example(bench, server, monkeypatch))


def test_the_program_in_the_docs_runs_as_it_is_written(bench):
    bench.write("vendor/agent.py", code_blocks("docs/programs.md", "python")[0])
    episode = bench.episode(read_agent(bench.write("vendor/agent.yml", code_blocks("docs/programs.md", "yaml")[0])))
    assert episode.outcome == "answered" and episode.trace[0].result.rows == [[103]]


def test_the_request_comes_as_input_and_in_the_environment_and_stays_text(bench):
    question = bench.proved.bank.questions[0].model_copy(update={"text": 'Café "$(exit 3)"; `id`?'})
    spec = bench.shell('cat; echo "$BENCHOUSE_QUESTION"; echo "$BENCHOUSE_MCP_URL"; echo chatter >&2')
    given, text, url = bench.bank(questions=[question]).episode(spec).answer.splitlines()
    request = json.loads(given)
    assert (request["question"], request["handbook"], request["mcp_url"]) == (text, HANDBOOK, url)
    assert text == question.text


@pytest.mark.parametrize(
    ("script", "outcome", "words"),
    [
        ("echo 42", "answered", "42"),
        ("""echo '{"clarification": "Gross or net?"}'""", "clarification", "Gross or net?"),
        ("""echo '{"error": "I am lost"}'""", "error", "I am lost"),
        ("true", "error", "no answer"),
        ("echo 42; echo it broke >&2; exit 3", "error", "status 3: it broke"),
        ("kill -SEGV $$", "error", "status 139"),
        ("yes", "error", "printed more than"),
        ("yes | head -c 3000000 >&2; echo 42", "answered", "42"),
        ("sleep 600 & echo 42", "answered", "42"),
        ("echo overloaded >&2; exit 75", "outage", "overloaded"),
        ("echo bad key >&2; exit 77", "stop", "bad key"),
        ("exit 78", "stop", "status 78"),
        ("no-such-tool", "stop", "not found"),
    ],
)
def test_what_is_an_outage_and_what_is_its_own_error(bench, monkeypatch, script, outcome, words):
    monkeypatch.setattr(sandbox_process, "MAX_OUTPUT_BYTES", 2**20)
    spec = bench.first(1).shell(script, retries=1)
    if outcome in ("outage", "stop"):
        with pytest.raises(RunIncomplete, match=words) as stopped:
            bench.run(spec)
        assert ("2 of 2" in str(stopped.value)) == (outcome == "outage")
        assert stopped.value.folder.episode_count() == 0
    else:
        episode = bench.episode(spec)
        assert episode.outcome == outcome and words in (episode.error or episode.answer)


def test_failing_after_a_listed_host_was_down_is_an_outage(bench):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unheard.getsockname()[1]}"
        spec = bench.program(f"import urllib.request; urllib.request.urlopen('http://{host}')", hosts=host)
        with pytest.raises(RunIncomplete, match=f"cannot reach {host}"):
            bench.first(1).run(spec)


def test_a_program_that_cannot_be_started_scores_nothing(bench):
    spec = bench.first(1).program("#!/no/such/interpreter", "tool", command="./tool")
    (spec.folder / "tool").chmod(0o755)
    with pytest.raises(RunIncomplete, match=r"after 0 of 1 .* cannot start"):
        bench.run(spec)


def test_what_it_reports_is_kept_even_when_it_fails_and_its_key_is_not(bench, monkeypatch):
    monkeypatch.setenv("VENDOR_PASS", "hunter2-hunter2")
    told = '"sql": "select 1", "usage": {"total_tokens": 9, "cost_usd": 0.5}'
    episode = bench.episode(bench.shell(f"""echo '{{"error": "'$VENDOR_PASS'", {told}}}'; exit 1""", env="VENDOR_PASS"))
    assert (episode.outcome, episode.usage.total_tokens, episode.usage.cost_usd) == ("error", 9, 0.5)
    assert [(call.argument, call.reported) for call in episode.trace] == [("select 1", True)]
    assert "[key]" in episode.error and "hunter2" not in bench.stored_text()


def test_each_episode_has_its_own_copy_of_the_database_and_its_changes_are_seen(bench):
    code = """
        import duckdb, os
        with duckdb.connect(os.environ["BENCHOUSE_DATABASE"]) as database:
            print(database.execute("delete from stripe.charge").fetchone()[0])
    """
    episodes = bench.first(2).episodes(bench.program(code, database=True), concurrency=1)
    assert [(e.answer, e.unreported) for e in episodes] == [("94", ["sql", "trace"])] * 2
    assert [e.effects for e in episodes] == [["table stripe.charge lost 94 rows"]] * 2
    with duckdb.connect(bench.proved.warehouse, read_only=True) as original:
        assert original.execute("select count(*) from stripe.charge").fetchone() == (94,)


def answered_at(venue, spec):
    task = Task("How many?", Tools(None, "", max_steps=1, timeout_seconds=60), Mock(), Event(), showing=Mock())
    with spec.start(venue) as answer:
        return answer(task), task.account.effects


def test_with_its_own_connection_it_has_no_mcp_address(bench):
    spec = bench.shell('echo "[$BENCHOUSE_MCP_URL]"')
    assert answered_at(Venue(bench.home, None, 1), spec) == ("[]", [])


def test_on_postgresql_it_reaches_a_copy(bench):
    code = """
        import os, psycopg
        with psycopg.connect(os.environ["BENCHOUSE_DATABASE"]) as database:
            print(database.execute("delete from stripe.charge").rowcount)
    """
    with postgres_server() as server:
        load(bench.proved.warehouse, warehouse := postgres_at(server.new_database()))
        answer, effects = answered_at(Venue(bench.home, warehouse, 1), bench.program(code, database=True))
    assert (answer, effects) == ("94", ["table stripe.charge lost 94 rows"])


def test_a_long_request_reaches_a_program_that_reads_it_and_holds_up_none_that_does_not(bench):
    bench.bank(handbook="word " * 200_000)
    assert int(bench.episode(bench.shell("wc -c")).answer) > 1_000_000
    assert bench.episode(bench.shell("echo 42")).answer == "42"


def test_a_function_sees_of_benchouse_only_what_hosts_it(bench):
    folder = host_function(bench.folder / "host").parent
    assert {path.name for path in folder.rglob("*") if path.is_dir()} == {"benchouse_pipeline", "agents", "gateway"}


def test_an_edit_during_the_run_does_not_reach_it(bench):
    spec = bench.first(2).shell("echo old")
    folder = bench.run(spec, concurrency=1, progress=lambda *_: bench.write("vendor/agent.sh", "echo new"))
    assert [episode.answer for episode in folder.episodes()] == ["old"] * 2
    assert bench.run(spec).path != folder.path


def test_a_python_function_enters_a_sealed_season_by_a_change_of_kind(bench):
    code = """
        async def answer(question, tools):
            print("chatter")
            try:
                tools.run_sql("drop table stripe.charge")
            except Exception as error:
                refusal = type(error).__name__
            columns = len(tools.describe_table(tools.list_tables()[-1]).rows)
            return f"{tools.run_sql('select 6 * 7').rows[0][0]} {columns} {refusal} {tools.handbook}"
    """
    bench.write("vendor/.venv/.keep", "")
    venv.create(bench.folder / "vendor/.venv", symlinks=True)
    episode = bench.season(seed=None, commitment="0" * 64).episode(bench.function(code))
    assert episode.answer == f"42 2 QueryError {HANDBOOK}"
    assert len(episode.trace) == 4


def test_a_function_that_cannot_be_loaded_is_bad_input_and_one_that_raises_is_wrong(bench):
    with pytest.raises(BadInput, match="entry: importing it failed: ModuleNotFoundError"):
        bench.run(bench.function("import absent"))
    episode = bench.episode(bench.function("def answer(question, tools): return 1 / 0"))
    assert episode.outcome == "error" and "ZeroDivisionError" in episode.error


def test_a_rate_limit_that_a_function_lets_through_is_retried_with_its_steps_back_and_counted(bench, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    with AnthropicStandIn(in_order(fails(429), says("One."))) as server:
        code = f"""
            import anthropic
            def answer(question, tools):
                tools.list_tables()
                client = anthropic.Anthropic(base_url="{server.url}", max_retries=0)
                asked = [dict(role="user", content=question)]
                return client.messages.create(model="m", max_tokens=9, messages=asked).content[0].text
        """
        episode = bench.season(max_steps=1).episode(
            bench.function(code, env="ANTHROPIC_API_KEY", hosts=server.url, retries=1)
        )
    assert (episode.answer, episode.retries) == ("One.", 1)
