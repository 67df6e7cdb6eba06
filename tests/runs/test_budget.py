import math

import pytest

from benchouse_pipeline import progress
from benchouse_pipeline.agents.interface import AgentError
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.runs.bill import Bill
from benchouse_pipeline.runs.budget import Budget, BudgetSpent
from benchouse_pipeline.runs.identity import Series
from benchouse_pipeline.runs.runner import RunIncomplete
from benchouse_pipeline.runs.spending import spend_file
from tests.support.anthropic_stand_in import KEY, AnthropicStandIn, asks_sql, by_turn, says
from tests.support.toy_runs import scripted

# 2,000 tokens out at $15 a million.
CALL_USD = 0.03
DEAR = {"input_tokens": 0, "output_tokens": 2000}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    with AnthropicStandIn(by_turn(asks_sql("select 1", usage=DEAR), says("One.", usage=DEAR))) as started:
        yield started


def test_max_cost_is_passed_by_one_call_at_most_and_holds_across_resumes(bench, server):
    spec = bench.anthropic_agent(server)
    for _ in range(2):
        with pytest.raises(
            RunIncomplete, match=r"\$0.1200 is spent on this run, and --max-cost leaves it \$0.1;"
        ) as caught:
            bench.run(spec, max_cost=0.1, concurrency=6)
        assert len(server.requests) == 4
    # The money went on whole episodes, not on the first call of many.
    assert caught.value.folder.episode_count() == 2
    episodes = bench.episodes(spec, max_cost=1)
    assert len(server.requests) == 12
    assert sum(episode.usage.cost_usd for episode in episodes) == pytest.approx(12 * CALL_USD)


def test_many_episodes_at_once_neither_overspend_nor_wait_for_each_other(bench, server):
    with pytest.raises(RunIncomplete, match="--max-cost"):
        bench.run(bench.anthropic_agent(server, max_tokens=2000), repeats=10, max_cost=1, concurrency=16)
    assert 1 <= len(server.requests) * CALL_USD <= 1 + CALL_USD


def test_the_seasons_budget_covers_every_run_and_the_judge(bench, server):
    bench.season(budget_usd=0.5)
    spec = bench.anthropic_agent(server)
    folder = bench.run(spec)
    judge = Budget(bench.home, bench.proved.season, "judge", folder.path.name)
    with judge.tab() as tab:
        tab.reserve(0.2)
        tab.pay(0.1)
    assert judge.spent() == pytest.approx((0.46, 0.46))
    with pytest.raises(RunIncomplete, match="budget_usd of season toy"):
        bench.run(spec, fresh=True)
    assert judge.spent() == pytest.approx((0.52, 0.46))
    with judge.tab() as tab, pytest.raises(BudgetSpent):
        tab.reserve(0.01)


def test_a_cap_of_nothing_makes_no_call(bench, server):
    with pytest.raises(RunIncomplete):
        bench.run(bench.anthropic_agent(server), max_cost=0)
    assert server.requests == []


def test_an_unknown_price_is_null_and_needs_a_cap_on_episodes(bench, server):
    spec = bench.anthropic_agent(server, model="home-made")
    with pytest.raises(BadInput, match=r"price is unknown.*--max-cost"):
        bench.run(spec, max_cost=5)
    with pytest.raises(BadInput, match=r"price is unknown.*budget_usd"):
        bench.season(budget_usd=5).run(spec)
    assert server.requests == []
    for _ in range(2):
        with pytest.raises(RunIncomplete, match=r"after 2 of 6 episodes.*raise --max-episodes"):
            bench.run(spec, max_episodes=2)
        assert len(server.requests) == 4
    # As Dagster runs an entry: with nothing but its file.
    usage = bench.episodes(bench.anthropic_agent(server, model="home-made", max_episodes=6))[0].usage
    assert len(server.requests) == 12
    assert (usage.output_tokens, usage.cost_usd) == (4000, None)


def test_a_call_that_reports_no_usage_still_counts_against_the_cap(bench, server):
    server.script = by_turn(says("One.", usage=None))
    with pytest.raises(RunIncomplete, match="--max-cost") as caught:
        bench.run(bench.anthropic_agent(server), max_cost=0.1)
    [episode] = caught.value.folder.episodes()
    assert episode.usage.input_tokens is None


def test_a_torn_spend_record_loses_only_the_torn_line(bench):
    budget = Budget(bench.home, bench.proved.season, "judge")
    budget.pay(1)
    with spend_file(bench.home, "toy").open("a") as file:
        file.write('{"cost_usd": 9')
    assert budget.spent()[0] == 1
    budget.pay(2)
    assert budget.spent()[0] == 3


def reports(cost_usd, **fields):
    return scripted(lambda task: task.meter.record(None, cost_usd) or "Five.", **fields)


def test_an_agent_whose_spending_is_unseen_needs_a_cap_on_episodes(bench):
    with pytest.raises(BadInput, match=r"--max-cost cannot be kept.*--max-episodes"):
        bench.run(scripted(str), max_cost=5)


def test_a_cost_reported_afterwards_counts_and_passes_the_cap_by_one_episode_at_most(bench):
    with pytest.raises(RunIncomplete, match="--max-cost") as caught:
        bench.run(reports(1), repeats=10, max_cost=7.5, max_episodes=60, concurrency=16)
    assert [episode.usage.cost_usd for episode in caught.value.folder.episodes()] == [1] * 8


@pytest.mark.parametrize("cost_usd", [None, -1, math.nan])
def test_an_agent_that_should_report_its_cost_and_does_not_is_stopped(bench, cost_usd):
    with pytest.raises(RunIncomplete, match=r"after 1 of 6 episodes.*did not report its cost"):
        bench.run(reports(cost_usd, priced=True), max_cost=5, concurrency=1)


@pytest.mark.parametrize(("fresh", "left", "words"), [(False, 4, "$6.00 so far"), (True, 10, "")])
def test_one_cap_covers_all_of_a_commands_runs(bench, fresh, left, words):
    specs = reports(1, name="first"), reports(None, name="second")
    bench.run(specs[0])
    bill = Bill(bench.home, "toy")
    first, second = (Series.of(bench.home, bench.proved, spec, None) for spec in specs)
    for series in (first, second):
        bill.add(series, fresh=fresh)
    assert (bill.left_for(first, 10), bill.left_for(second, 10), bill.described()) == (10, left, words)
    for spec in specs:
        bench.run(spec, fresh=fresh)
    assert (bill.left_for(second, 5), bill.described()) == (0, "at least $6.00 so far")


def test_progress_tells_the_cost_and_the_time_left_from_this_sittings_pace(monkeypatch):
    pace, moments = progress.Pace(lambda: "$1.00 so far"), iter([0, 60])
    monkeypatch.setattr(progress, "time", type("Time", (), {"monotonic": lambda: next(moments)}))
    assert (pace.note(500, 900), pace.note(600, 900)) == ("$1.00 so far", "$1.00 so far, 0:03:00 left")


def test_a_first_episode_that_fails_without_a_bill_does_not_open_the_cap(bench):
    begun = []

    def answer(task):
        begun.append(task.text)
        if len(begun) == 1:
            raise AgentError("it answered 500")
        # Long enough for any others that were let in to begin.
        task.stopping.wait(0.05)
        task.meter.record(None, 1)
        return "Five."

    with pytest.raises(RunIncomplete, match=r"\$1.0000 is spent"):
        bench.run(scripted(answer), max_cost=1, max_episodes=60, concurrency=6)
    assert len(begun) == 2
