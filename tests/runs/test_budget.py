import pytest

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.runs.budget import Budget, BudgetSpent
from benchouse_pipeline.runs.runner import RunIncomplete
from benchouse_pipeline.runs.spending import spend_file
from tests.support.anthropic_stand_in import KEY, AnthropicStandIn, asks_sql, by_turn, says
from tests.support.toy_runs import Bench

# 2,000 tokens out at $15 a million.
CALL_USD = 0.03
DEAR = {"input_tokens": 0, "output_tokens": 2000}


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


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


def test_an_unknown_price_is_null_and_cannot_be_capped(bench, server):
    spec = bench.anthropic_agent(server, model="home-made")
    with pytest.raises(BadInput, match=r"price is unknown.*--max-cost"):
        bench.run(spec, max_cost=5)
    with pytest.raises(BadInput, match=r"price is unknown.*budget_usd"):
        bench.season(budget_usd=5).run(spec)
    assert server.requests == []
    usage = bench.season(budget_usd=None).episodes(spec)[0].usage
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
