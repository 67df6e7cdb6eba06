import re

import pytest

from benchouse_pipeline.agents.registry import read_agent
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.home import SHIPPED
from benchouse_pipeline.runs.runner import RunIncomplete
from tests.support.toy_runs import Bench


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path).first(2)


def test_the_example_in_the_docs_runs(bench):
    page = (SHIPPED / "docs" / "agents.md").read_text()
    bench.write("my_agent.py", re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    spec = read_agent(bench.write("mine.yml", re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1]))
    assert [episode.answer for episode in bench.episodes(spec)] == ["I don't know.", "There were 103 orders."]


@pytest.mark.parametrize("prefix", ["", "async "])
def test_an_agent_gets_the_question_the_handbook_and_three_tools(bench, prefix):
    spec = bench.python_agent(f"""
        {prefix}def answer(question, tools):
            table = tools.list_tables()[-1]
            column = tools.describe_table(table).rows[0][0]
            try:
                tools.run_sql("select nope")
            except Exception as error:
                result = tools.run_sql(f"select count({{column}}) as n from {{table}}")
                return repr([question, tools.handbook[:8], result.columns, result.rows, "nope" in str(error)])
    """)
    episode = bench.episodes(spec, concurrency=1)[0]
    assert episode.answer == repr([bench.proved.bank.questions[0].text, "Today is", ["n"], [[94]], True])
    assert [call.tool for call in episode.trace] == ["list_tables", "describe_table", "run_sql", "run_sql"]
    assert episode.usage.cost_usd is None


def test_an_async_agent_may_make_calls_together(bench):
    spec = bench.python_agent("""
        import asyncio
        async def answer(question, tools):
            calls = [asyncio.to_thread(tools.run_sql, f"select {n}") for n in range(4)]
            results = await asyncio.gather(*calls)
            return str([result.rows[0][0] for result in results])
    """)
    assert [episode.answer for episode in bench.episodes(spec, concurrency=1)] == ["[0, 1, 2, 3]"] * 2


@pytest.mark.parametrize(
    ("body", "outcome", "error"),
    [
        ("1 / 0", "error", "ZeroDivisionError: division by zero (my_agent.py, line 6)"),
        ("sys.exit(3)", "error", "SystemExit: 3"),
        ("raise KeyboardInterrupt", "error", "KeyboardInterrupt"),
        ("os._exit(4)", "error", "its process ended with status 4"),
        ("os._exit(0)", "error", "its process ended with status 0"),
        ("os.kill(os.getpid(), 15)", "error", "its process ended with status -15"),
        ("input()", "error", "EOFError"),
        ("return 42", "error", "it returned int"),
        ("return 'x' * 100_001", "error", "longer than the limit"),
        ("tools.run_sql(None)", "error", "run_sql takes a str"),
        ("tools.run_sql('drop table stripe.charge')", "error", "Only a SELECT"),
        ("while True: pass", "timeout", "within 1.5 seconds"),
        ("while True: tools.list_tables()", "step_limit", "within 5 tool calls"),
    ],
)
def test_a_failure_spoils_only_its_own_episode(bench, body, outcome, error):
    spec = bench.python_agent(f"""
        import os, sys
        def answer(question, tools):
            if "revenue" not in question:
                return "Fine \\ud83d."
            {body}
    """)
    bench.season(timeout_seconds=1.5 if outcome == "timeout" else 60, max_steps=5)
    failed, fine = bench.episodes(spec, concurrency=1)
    assert (failed.outcome, failed.answer) == (outcome, "")
    assert error in failed.error
    assert (fine.outcome, fine.answer) == ("answered", "Fine ?.")


def test_what_it_prints_goes_to_standard_error(bench, capfd):
    spec = bench.python_agent("""
        import os
        print("importing")
        def answer(question, tools):
            os.write(1, b"thinking")
            return "Done."
    """)
    bench.run(spec)
    out, err = capfd.readouterr()
    assert out == ""
    assert "importing" in err
    assert "thinking" in err


@pytest.mark.parametrize(
    ("at_import", "use", "imports"),
    [
        ("import random", "random.random()", 1),
        ("import random; draws = random.Random()", "draws.random()", 3),
        ("import os; own = open(__file__, 'rb', buffering=0)", "own.read()[0], os.getpid()", 3),
        ("import os, concurrent.futures as f; pool = f.ThreadPoolExecutor(1); pool.submit(int)",
         "pool.submit(os.getpid).result()", 3),
    ],
    ids=["forked", "generator", "open file", "thread"],
)  # fmt: skip
def test_no_repeat_sees_what_another_left_in_memory(bench, at_import, use, imports):
    spec = bench.python_agent(f"""
        {at_import}
        log = open(__file__ + ".log", "a", buffering=1)
        print("imported", file=log)
        answers = {{}}
        def answer(question, tools):
            return answers.setdefault(question, str(({use})))
    """)
    spec.check()
    (bench.folder / "my_agent.py.log").write_text("")
    episodes = bench.first(1).season(timeout_seconds=30).episodes(spec, repeats=3, concurrency=1)
    assert [episode.error for episode in episodes] == [None] * 3
    assert len({episode.answer for episode in episodes}) == 3
    assert (bench.folder / "my_agent.py.log").read_text().count("imported") == imports


def test_forks_draw_their_own_numbers_from_numpy(bench):
    spec = bench.python_agent("from numpy.random import rand\ndef answer(question, tools): return str(rand())")
    assert len({episode.answer for episode in bench.episodes(spec, concurrency=1)}) == 2


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("def answr(question, tools): ...", "did you mean 'answr'"),
        ("def answer(question): ...", "must take two arguments"),
        ("def answer(", "SyntaxError"),
        ("import not_installed", "No module named 'not_installed'"),
        ("raise SystemExit(1)", "SystemExit"),
        ("import os; os._exit(5)", "status 5"),
        ("import os; raise ValueError(os.environ['MY_API_KEY'])", r"ValueError: \[key\]"),
    ],
)
def test_code_that_cannot_start_is_bad_input_before_any_work(bench, code, cause, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "0123456789abcdef")
    with pytest.raises(BadInput, match=cause):
        bench.run(bench.python_agent(code))
    assert not bench.home.root.exists()


def test_a_change_to_anything_it_imports_or_lists_makes_a_new_run(bench):
    bench.write("lib/__init__.py", "from .words import WORD")
    bench.write("lib/words.py", "WORD = 'one'")
    bench.python_agent("def answer(question, tools):\n    import lib\n    return lib.WORD")
    bench.write("prompt.txt", "Be brief.")
    spec = read_agent(bench.write("a.yml", "{name: a, kind: python, entry: 'my_agent.py:answer', files: [prompt.txt]}"))
    first = bench.run(spec, concurrency=1)
    bench.write("unrelated.py", "")
    assert bench.run(spec) == first
    bench.write("lib/words.py", "WORD = 'two'")
    assert bench.episodes(spec, concurrency=1)[0].answer == "two"
    before = spec.fingerprint()
    bench.write("prompt.txt", "Be thorough.")
    assert spec.fingerprint() != before


def test_one_run_never_mixes_two_versions_of_the_code(bench):
    spec = bench.python_agent("""
        def answer(question, tools):
            with open(__file__, "a") as file:
                file.write("# edited")
            return "Edited."
    """)
    with pytest.raises(RunIncomplete, match="code changed"):
        bench.run(spec, concurrency=1)


def test_no_key_of_its_own_is_stored(bench, monkeypatch):
    monkeypatch.setenv("VENDOR_API_KEY", "vendor-0123456789")
    spec = bench.python_agent("""
        import os
        def answer(question, tools):
            tools.run_sql(f"select '{os.environ['VENDOR_API_KEY']}'")
            raise ValueError(os.environ["VENDOR_API_KEY"])
    """)
    episode = bench.episodes(spec, concurrency=1, command="run vendor-0123456789")[0]
    assert episode.trace[0].result.rows == [["[key]"]]
    assert "vendor-0123456789" not in bench.stored_text()


PROVIDER_FAILS = """
    import pathlib, types

    class APIStatusError(Exception):
        status_code = {status}
        response = types.SimpleNamespace(headers={{"retry-after": "{wait}"}})

    def answer(question, tools):
        tools.run_sql("select 1")
        if not (tried := pathlib.Path(__file__).with_name("tried")).exists():
            tried.touch()
            raise APIStatusError
        return "Five."
"""


def test_a_rate_limit_that_it_lets_through_is_waited_out_with_its_steps_back(bench):
    spec = bench.python_agent(PROVIDER_FAILS.format(status=429, wait=0))
    [episode] = bench.first(1).season(max_steps=1).episodes(spec)
    assert (episode.answer, episode.retries) == ("Five.", 1)


@pytest.mark.parametrize(("status", "cause"), [(401, "key was refused"), (503, "a wait of 900 seconds")])
def test_a_refused_key_or_a_long_outage_stops_the_run(bench, status, cause):
    with pytest.raises(RunIncomplete, match=f"after 0 of 1 episodes.*{cause}"):
        bench.first(1).run(bench.python_agent(PROVIDER_FAILS.format(status=status, wait=900)))
