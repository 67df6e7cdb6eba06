"""A paid run, through the real SDK, in processes that are killed, interrupted or out of room."""

import os
import random
import signal
import time
from collections import Counter
from threading import Semaphore

import pytest

from benchouse_pipeline.runs.journal import read_lines
from benchouse_pipeline.runs.spending import Spend, spend_file
from benchouse_pipeline.runs.store import run_folders
from tests.support.anthropic_stand_in import AnthropicStandIn, asks_sql, by_turn, says
from tests.support.run_apart import DISK_FULL, INTERRUPTED, start_run

pytestmark = pytest.mark.integration

OPTIONS = {"repeats": 20, "concurrency": 3}
EPISODES, CALLS, CALL_TOKENS, CALL_USD = 120, 3, 120, (100 * 3 + 20 * 15) / 1e6


@pytest.fixture
def server(bench):
    script = by_turn(asks_sql("select 1"), asks_sql("select 2"), says("Two."))

    def reply(request):
        started.arrivals.release()
        time.sleep(0.01)
        return script(request)

    with AnthropicStandIn(reply) as started:
        started.arrivals = Semaphore(0)
        bench.anthropic_agent(started)
        yield started


def after_calls(server, count):
    while server.arrivals.acquire(blocking=False):
        pass
    for _ in range(count):
        assert server.arrivals.acquire(timeout=120)


def ended(process):
    process.join(120)
    return process.exitcode


def stored(bench):
    [folder] = run_folders(bench.home)
    whole_lines = folder.episodes_file.read_bytes().rpartition(b"\n")[0] if folder.episode_count() else b""
    return folder, whole_lines


def finish_and_check(bench, server, stops):
    _, kept = stored(bench)
    assert ended(start_run(bench.folder, **OPTIONS)) == 0
    folder, whole = stored(bench)
    episodes, paid = list(folder.episodes()), list(read_lines(Spend, spend_file(bench.home, "toy")))
    assert whole.startswith(kept)
    assert list(Counter((episode.question_id, episode.repeat) for episode in episodes).values()) == [1] * EPISODES
    assert {(episode.answer, episode.usage.total_tokens) for episode in episodes} == {("Two.", CALLS * CALL_TOKENS)}
    used = [usage for episode in episodes for usage in (episode.usage, episode.lost_usage) if usage]
    assert sum(usage.total_tokens for usage in used) == len(paid) * CALL_TOKENS
    assert sum(usage.cost_usd for usage in used) == pytest.approx(len(paid) * CALL_USD)
    # All that can go uncounted is a call in flight, and all that is asked twice is an episode under way.
    under_way = stops * OPTIONS["concurrency"]
    assert 0 <= len(server.requests) - len(paid) <= under_way
    asked = sum(len(request["messages"]) == 1 for request in server.requests)
    assert EPISODES <= asked <= EPISODES + sum(episode.retries for episode in episodes) <= EPISODES + under_way
    return episodes


def test_a_run_killed_at_twenty_random_moments_has_each_episode_once(bench, server):
    draws = random.Random(6)
    for _ in range(20):
        process = start_run(bench.folder, **OPTIONS)
        # With no call awaited, the kill falls while the run starts up.
        after_calls(server, draws.choice([0, *range(1, 25, 3)]))
        time.sleep(draws.uniform(0, 0.02))
        process.kill()
        assert ended(process) == -signal.SIGKILL
    assert any(episode.lost_usage for episode in finish_and_check(bench, server, stops=20))


def test_ctrl_c_ends_the_run_and_the_same_call_resumes_it(bench, server):
    process = start_run(bench.folder, **OPTIONS)
    after_calls(server, 30)
    os.kill(process.pid, signal.SIGINT)
    assert ended(process) == INTERRUPTED
    finish_and_check(bench, server, stops=1)


def test_a_write_that_the_system_cuts_short_loses_no_finished_episode(bench, server):
    for limit in (5000, 20_001):
        assert ended(start_run(bench.folder, limit, **OPTIONS)) == DISK_FULL
        assert limit in [path.stat().st_size for path in bench.home.root.rglob("*.jsonl")]
    finish_and_check(bench, server, stops=2)
