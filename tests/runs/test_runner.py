import os
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest

from benchouse_pipeline.agents.controls import ControlSpec
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.home import SHIPPED
from benchouse_pipeline.runs.runner import RunIncomplete, finished_run
from benchouse_pipeline.runs.store import run_folders
from tests.support.toy_runs import Bench

SILENT = ControlSpec(name="silent")


def asked(folder):
    return Counter((episode.question_id, episode.repeat) for episode in folder.episodes())


def each_once(bench, repeats):
    return {(q.id, repeat): 1 for q in bench.proved.bank.questions for repeat in range(1, repeats + 1)}


def test_a_run_has_each_episode_once_and_a_receipt(bench):
    seen = []
    folder = bench.run(ControlSpec(name="oracle"), repeats=3, progress=lambda *counts: seen.append(counts))
    assert asked(folder) == each_once(bench, 3)
    assert (seen[0], seen[-1], sorted(seen)) == ((0, 18), (18, 18), seen)
    run = folder.run()
    assert (run.run_id, run.is_control, run.repeats, run.season_repeats) == (folder.path.name, True, 3, 1)
    assert (run.receipt.seed, run.receipt.command) == ("7", "benchouse run toy")
    assert run.receipt.libraries["duckdb"][0].isdigit()
    assert "What was" not in folder.header.read_text()


@pytest.mark.parametrize("seed", [None, 123456789])
def test_a_sealed_seasons_receipt_has_no_seed(bench, seed):
    receipt = bench.season(seed=seed, commitment="c" * 64).run(SILENT).run().receipt
    assert (receipt.seed, receipt.commitment) == (None, "c" * 64)


def test_a_finished_run_is_reused_and_fresh_starts_another(bench):
    assert finished_run(bench.home, bench.proved, SILENT, None) is None
    first = bench.run(SILENT)
    stored = first.episodes_file.read_bytes()
    assert bench.season(budget_usd=5).run(SILENT, repeats=1, concurrency=2) == first
    others = [bench.run(SILENT, fresh=True) for _ in range(10)]
    assert len({first, *others}) == 11
    assert finished_run(bench.home, bench.proved, SILENT, None) == others[-1]
    assert first.episodes_file.read_bytes() == stored


def test_other_terms_make_another_run(bench):
    folders = [bench.run(SILENT), bench.run(SILENT, repeats=2)]
    folders += [bench.bank(**{field: "2"}).run(SILENT) for field in ("version", "warehouse_fingerprint")]
    for change in ({"max_steps": 9}, {"timeout_seconds": 9}, {"judge": "other"}, {"repeats": 2}):
        folders.append(bench.season(**change).run(SILENT))
    assert len(set(folders)) == 8


@pytest.mark.parametrize("torn", [b'{"question_id": "rev', b"x" * 200_000], ids=["short", "long"])
@pytest.mark.parametrize("whole", [0, 4])
def test_a_torn_last_line_is_dropped_and_its_episode_asked_again(bench, whole, torn):
    folder = bench.run(SILENT)
    kept = b"".join(folder.episodes_file.read_bytes().splitlines(keepends=True)[:whole])
    folder.episodes_file.write_bytes(kept + torn)
    assert finished_run(bench.home, bench.proved, SILENT, None) is None
    assert bench.run(SILENT) == folder
    assert asked(folder) == each_once(bench, 1)
    assert folder.episodes_file.read_bytes().startswith(kept)


def test_a_damaged_line_is_named_and_never_skipped(bench):
    folder = bench.run(SILENT)
    folder.episodes_file.write_text("{}\n")
    with pytest.raises(RunIncomplete, match="line 1 cannot be read"):
        bench.run(SILENT)


def test_a_broken_warehouse_is_not_scored_against_the_agent(tmp_path):
    bench = Bench(tmp_path)
    bench.proved.warehouse.write_text("not a database")
    spec = bench.python_agent("""
        def answer(question, tools):
            try:
                tools.run_sql("select 1")
            except BaseException:
                return "It failed, so I guess 5."
    """)
    with pytest.raises(RunIncomplete, match=r"after 0 of 6 episodes.*cannot open"):
        bench.run(spec, concurrency=1)


@pytest.mark.parametrize(
    "options",
    [
        {"repeats": 0},
        {"repeats": 21},
        {"concurrency": 0},
        {"max_episodes": 0},
        {"max_cost": -1},
        {"max_cost": float("nan")},
    ],
)
def test_bad_options_are_refused_before_any_work(bench, options):
    with pytest.raises(BadInput, match=f"--{next(iter(options)).replace('_', '-')}: must be"):
        bench.run(SILENT, **options)
    assert not bench.home.root.exists()


def in_another_process(bench, program, **options):
    opening = """
import signal, sys; from pathlib import Path
signal.signal(signal.SIGINT, signal.default_int_handler)
from benchouse_pipeline.agents.registry import read_agent
from benchouse_pipeline.runs.runner import RunInterrupted, finished_run
from tests.support.toy_runs import Bench
bench = Bench(Path(sys.argv[1])); spec = read_agent(bench.folder / "mine.yml")
"""
    arguments = [sys.executable, "-c", opening + program, bench.folder]
    return subprocess.Popen(arguments, cwd=SHIPPED, stdout=subprocess.PIPE, text=True, **options)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_run_has_one_writer_and_resumes_after_that_one_is_stopped(bench, ending):
    spec = bench.python_agent("""
        import os, pathlib, time
        def answer(question, tools):
            if "HANG" in os.environ and "country" in question:
                pathlib.Path(__file__).with_name("hanging").touch()
                time.sleep(600)
            return "first go" if "HANG" in os.environ else "second go"
    """)
    # Polars takes over SIGINT in a way that no longer wakes an endless wait.
    program = "import polars\ntry: bench.run(spec, concurrency=1)\nexcept RunInterrupted as stop: print(stop)"
    with in_another_process(bench, program, env=os.environ | {"HANG": "1"}) as other:
        try:
            while not (bench.folder / "hanging").exists():
                assert other.poll() is None
                time.sleep(0.02)
            with pytest.raises(CheckFailed, match="another process is already running"):
                bench.run(spec)
        finally:
            other.send_signal(ending)
        printed, _ = other.communicate(timeout=60)
    assert ("after 3 of 6 episodes" in printed) == (ending == signal.SIGINT)
    answers = [episode.answer for episode in bench.episodes(spec, concurrency=1)]
    assert answers == ["first go"] * 3 + ["second go"] * 3
    assert len(run_folders(bench.home)) == 1


def test_finding_a_finished_run_imports_nothing_heavy(bench):
    bench.write("mine.yml", "{name: mine, kind: anthropic, model: claude-sonnet-4-6}")
    program = "finished_run(bench.home, bench.proved, spec, None); print(*sys.modules)"
    with in_another_process(bench, program) as other:
        modules = set(other.communicate()[0].split())
    assert "benchouse_pipeline.runs.runner" in modules
    assert not modules & {"anthropic", "genai_prices", "dagster"}
