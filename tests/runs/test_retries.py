from collections import Counter
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from benchouse_pipeline.agents.outages import Outage, with_retries
from benchouse_pipeline.agents.prices import Tokens
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.runs.runner import RunIncomplete
from tests.support.toy_runs import scripted


class Vendor:
    """Fails each question that `fails(text, times_seen)` picks, after reading it."""

    def __init__(self, fails, retries=20):
        self.fails, self.seen = fails, Counter()
        self.spec = scripted(lambda task: with_retries(lambda: self.reply(task.text), task, retries))

    def reply(self, text):
        self.seen[text] += 1
        if self.fails(text, self.seen[text]):
            raise Outage("it answered 503", seen=True)
        return "Five."


def test_retry_after_is_seconds_or_a_date():
    soon = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert 3000 < Outage("", soon).retry_after <= 3600
    waits = {" 7 ": 7, "1.5": 1.5, "-1": None, "nan": None, "soon": None, "Sun Nov  6 08:49:37 1994": None}
    assert {header: Outage("", header).retry_after for header in waits} == waits


def test_retries_are_published_and_failing_on_a_hard_question_buys_no_more(bench):
    vendor = Vendor(lambda text, times: "refunded" in text or ("How many" in text and times <= 2))
    episodes = bench.episodes(vendor.spec, concurrency=1)
    assert [episode.retries for episode in episodes] == [0, 2, 5, 0, 0, 0]
    assert [episode.outcome for episode in episodes].count("answered") == 5
    assert "after 5 retries" in episodes[2].error and max(vendor.seen.values()) == 6


def test_the_count_holds_across_resumes(bench):
    vendor = Vendor(lambda text, times: True, retries=1)
    bench.first(1)
    for _ in range(3):
        with pytest.raises(RunIncomplete, match="503"):
            bench.run(vendor.spec)
    [episode] = bench.episodes(vendor.spec)
    assert (episode.outcome, episode.retries, vendor.seen.total()) == ("error", 5, 6)


@pytest.mark.parametrize("concurrency", [1, 8])
def test_a_vendor_that_is_down_stops_the_run_and_loses_no_score(bench, concurrency):
    vendor = Vendor(lambda text, times: True)
    with pytest.raises(RunIncomplete, match=r"after 0 of 12 episodes.*in a row"):
        bench.run(vendor.spec, repeats=2, concurrency=concurrency)
    vendor.fails = lambda text, times: False
    assert {episode.outcome for episode in bench.episodes(vendor.spec, repeats=2)} == {"answered"}


@pytest.mark.parametrize(("questions", "answered"), [(1, 0), (3, 0), (6, 4)])
def test_an_outage_in_a_short_trial_or_at_a_runs_end_is_no_wrong_answer(bench, questions, answered):
    vendor = Vendor(lambda text, times: len(vendor.seen) > answered)
    with pytest.raises(RunIncomplete, match=rf"after {answered} of {questions} episodes.*one try is left"):
        bench.first(questions).run(vendor.spec, concurrency=1)
    vendor.fails = lambda text, times: False
    assert [episode.outcome for episode in bench.episodes(vendor.spec)] == ["answered"] * questions


def test_an_episode_lost_to_a_stop_counts_as_a_retry_and_keeps_its_calls(bench):
    asked = []

    def stops(task):
        asked.append(task.text)
        task.meter.record(Tokens(100, 10), 0.5)
        raise CheckFailed("out of credit")

    bench.first(1)
    for _ in range(6):
        with pytest.raises(RunIncomplete, match="out of credit"):
            bench.run(scripted(stops))
    [episode] = bench.episodes(scripted(stops))
    assert (episode.outcome, episode.retries, len(asked)) == ("error", 5, 6)
    assert (episode.usage.total_tokens, episode.lost_usage.total_tokens, episode.lost_usage.cost_usd) == (None, 660, 3)


def test_an_outage_that_hid_the_question_is_free(bench):
    def reply():
        if outages:
            raise outages.pop()
        return "Five."

    outages = [Outage("no connection")] * 10
    [episode] = bench.first(1).episodes(scripted(lambda task: with_retries(reply, task, 10)))
    assert (episode.answer, episode.retries) == ("Five.", 0)
