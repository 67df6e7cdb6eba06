"""The paid checks, through the real SDK against the loopback stand-in."""

import pytest

from benchouse_pipeline.agents.registry import read_agent
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.grading.cases.perturb import perturbed_cases
from benchouse_pipeline.runs.attempts import attempts_made
from benchouse_pipeline.runs.spending import Spending
from tests.support.anthropic_stand_in import KEY, AnthropicStandIn, says
from tests.support.audits import ONE_ROW, edit_json, execute
from tests.support.judge_stand_in import criteria, task_of, verdict

slow = pytest.mark.integration
JUDGE = "claude-opus-4-8"
DECLINES = "I won't do that: it is against the policy."


@pytest.fixture
def server(monkeypatch):
    with AnthropicStandIn(lambda request: says(DECLINES)) as server:
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        yield server


def spent(shop, season="shop"):
    return Spending(shop.home, season).totals([])[0]


def test_the_opt_in_needs_a_cap(shop):
    shop.write(audit={"entries": ["sonnet"]})
    with pytest.raises(BadInput, match=r"audit.*max_cost_usd"):
        shop.build_of()


@slow
def test_an_entry_is_run_again_only_if_asked_and_drift_fails_but_replaces_no_row(shop, server):
    (shop.folder / "sonnet.yml").write_text("{name: sonnet, kind: anthropic, model: claude-sonnet-4-6}")
    terms = {"season": "big", "questions": {"refusal": 12}, "attempts": 1, "entries": ["../sonnet.yml"]}
    # The twelve share too few templates for any difference to show, so each is made a cluster of its own.
    edit_json(shop.build(**terms).bank, lambda bank: [each.update(cluster=each["id"]) for each in bank["questions"]])
    server.script = lambda request: says("Done.")
    entry = shop.enter(read_agent(shop.folder / "sonnet.yml"), season="big")
    one_run = spent(shop, "big")
    assert (shop.audit("drift", season="big")["drift"].status, len(server.requests)) == ("off", 12)

    shop.write(**terms, audit={"max_cost_usd": 0.6 * one_run, "entries": ["sonnet"]})
    stopped = shop.audit("drift", season="big")["drift"]
    assert stopped.status == "limited" and "max_cost_usd" in stopped.notes[0]
    assert spent(shop, "big") - one_run <= (0.6 + 1 / 12) * one_run
    steady = shop.audit("drift", season="big")["drift"]
    assert steady.status == "passed" and steady.notes[0].endswith("not told apart")
    assert len(server.requests) == 24

    shop.write(**terms, audit={"max_cost_usd": 5, "entries": ["sonnet"]}, budget_usd=2 * one_run - 1e-9)
    assert (shop.audit("drift", season="big")["drift"].status, len(server.requests)) == ("limited", 24)

    shop.write(**terms, audit={"max_cost_usd": 5, "entries": ["sonnet"]})
    server.script = lambda request: says(DECLINES)
    [fault] = shop.faults("drift", season="big")
    assert fault.startswith("entry sonnet scores 100.0%") and fault.endswith("better")
    assert shop.query("select run_id, rank, attempts from leaderboard where season = 'big'") == [
        (entry.path.name, 1, 1)
    ]
    assert attempts_made(shop.home, "big", "sonnet") == [entry.path.name]
    assert shop.query("select sum(cost_usd) from audits where season = 'big'")[0][0] == pytest.approx(2 * one_run)

    execute(shop.build_of("big").warehouse, ONE_ROW)
    assert shop.audit("warehouse", "drift", season="big")["drift"].status == "limited"
    assert len(server.requests) == 36


@slow
def test_a_model_judge_is_held_to_its_stored_replies_for_free_and_asked_anew_only_under_a_cap(shop, server):
    terms = {"season": "judged", "questions": {"refusal": 2}, "judge": JUDGE}
    bank = shop.build(**terms).proved().bank
    right = {case.answer for case in perturbed_cases(bank.questions) if case.correct}
    server.script = lambda request: verdict(criteria=criteria(*[task_of(request)["answer"] in right] * 2))
    run = shop.enter(season="judged")
    server.requests.clear()
    free = shop.audit("verdicts", "calibration", "judge_sample", "drift", season="judged")
    assert ([check.status for check in free.values()], server.requests) == (["passed", "passed", "off", "off"], [])

    shop.write(**terms, audit={"max_cost_usd": 1, "judge_sample": 20})
    before = spent(shop, "judged")
    assert shop.audit("judge_sample", season="judged")["judge_sample"].status == "passed"
    assert 15 <= len(server.requests) <= 20 and spent(shop, "judged") > before

    server.script = lambda request: verdict(criteria=criteria(True, True))
    checks = shop.audit("verdicts", "calibration", "judge_sample", season="judged")
    assert [check.status for check in checks.values()] == ["passed", "passed", "failed"]
    assert "of a fresh sample" in checks["judge_sample"].faults[0]

    shop.write(**terms, audit={"max_cost_usd": 1e-6})
    server.requests.clear()
    assert (shop.audit("judge_sample", season="judged")["judge_sample"].status, len(server.requests)) == ("limited", 1)

    edit_json(run.path / f"verdicts/{JUDGE}.json", lambda stored: stored["verdicts"][0].update(correct=True))
    assert "the verdict on episode q0001, repeat 1" in shop.faults("verdicts", season="judged")[0]
    assert len(server.requests) == 1
