import json
import time
from types import SimpleNamespace

import pytest

from benchouse_pipeline.agents import outages
from benchouse_pipeline.gateway.offers import NO_STEPS_LEFT
from benchouse_pipeline.runs.runner import RunIncomplete
from tests.support.anthropic_stand_in import (
    KEY,
    AnthropicStandIn,
    Reply,
    asks_sql,
    by_turn,
    fails,
    hangs_up,
    in_order,
    message,
    says,
    tool_use,
)
from tests.support.toy_runs import Bench


@pytest.fixture
def model(tmp_path, monkeypatch):
    """One question, and `ask(script)` to put it to the agent."""
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setattr(outages, "FIRST_WAIT_SECONDS", 0.001)
    bench = Bench(tmp_path).first(1)
    with AnthropicStandIn(None) as server:

        def ask(script, **fields):
            server.script = script
            return bench.episodes(bench.anthropic_agent(server, **fields), concurrency=1)[0]

        yield SimpleNamespace(ask=ask, bench=bench, server=server, requests=server.requests)


def test_a_whole_conversation(model):
    thinking = {"type": "thinking", "thinking": "Look first.", "signature": "signed"}
    looking = [thinking, tool_use("list_tables"), tool_use("describe_table", table="stripe.charge")]
    cached = {"input_tokens": 10, "output_tokens": 5, "cache_read_input_tokens": 3000}
    episode = model.ask(
        by_turn(
            message([{"type": "text", "text": "Let me look."}, *looking], "tool_use"),
            asks_sql("select nope", "select 7 as n", usage=cached | {"cache_creation_input_tokens": 400}),
            says("Seven."),
        )
    )
    assert (episode.outcome, episode.answer, len(episode.trace)) == ("answered", "Seven.", 4)
    assert (episode.usage.input_tokens, episode.usage.output_tokens) == (3610, 45)
    # List prices for a million tokens: $3 in, $15 out, $0.30 to read the cache and $3.75 to write it.
    assert episode.usage.cost_usd == pytest.approx((210 * 3 + 45 * 15 + 3000 * 0.3 + 400 * 3.75) / 1e6)

    first, _, last = model.requests
    assert first["messages"] == [{"role": "user", "content": model.bench.proved.bank.questions[0].text}]
    assert [tool["name"] for tool in first["tools"]] == ["list_tables", "describe_table", "run_sql"]
    assert model.bench.proved.bank.handbook in first["system"][0]["text"]
    assert first["cache_control"] == first["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert set(first) == {"model", "max_tokens", "tools", "system", "cache_control", "messages"}
    assert last["messages"][1]["content"][1:] == looking
    assert "stripe.charge" in json.loads(last["messages"][2]["content"][0]["content"])
    failed, worked = last["messages"][4]["content"]
    assert (failed["is_error"], worked["is_error"]) == (True, False)
    assert json.loads(worked["content"]) == {"columns": ["n"], "rows": [[7]]}


def test_options_are_sent_when_set(model):
    model.ask(by_turn(says("Yes.")), thinking="yes", effort="High", max_tokens=64_000)
    [sent] = model.requests
    assert (sent["thinking"], sent["output_config"]) == ({"type": "adaptive"}, {"effort": "high"})


@pytest.mark.parametrize(
    ("reply", "outcome", "text"),
    [
        (says("Now.", "stop_sequence"), "answered", "Now."),
        (says("So far. ", "pause_turn"), "answered", "So far. Later."),
        (message([tool_use("run_sql", sql="select 1")], "schema_enforcement_failed"), "answered", "Later."),
        (message([tool_use("drop_all"), tool_use("run_sql", query=1)], "tool_use"), "answered", "Later."),
        (message([tool_use("run_sql", sql="select")], "max_tokens"), "error", "cut off at max_tokens"),
        (says("It is", "model_context_window_exceeded"), "error", "context window"),
        (message([], "refusal"), "error", "declined"),
        (message([]), "error", "without an answer"),
        (fails(400, "Output blocked by content filtering policy"), "error", "content filter"),
    ],
)
def test_each_ending_that_is_the_agents_own(model, reply, outcome, text):
    episode = model.ask(in_order(reply, says("Later.")))
    assert (episode.outcome, episode.trace) == (outcome, [])
    assert text == episode.answer if outcome == "answered" else text in episode.error


@pytest.mark.parametrize("reply", [fails(400, "prompt is too long: 250000 tokens > 200000 maximum"), fails(413)])
def test_a_full_context_is_the_agents_error_only_once_it_has_had_a_turn(model, reply):
    with pytest.raises(RunIncomplete, match="do not fit the model"):
        model.ask(by_turn(reply))
    episode = model.ask(by_turn(message([tool_use("nope")], "tool_use"), reply))
    assert (episode.outcome, str(reply.status) in episode.error) == ("error", True)


OUTAGES = [
    *map(fails, (408, 409, 429, 500, 503, 529)),
    hangs_up(),
    Reply(b"<html>Bad gateway</html>", headers={"Content-Type": "text/html"}),
    Reply(b'{"content": [{"ty'),
    Reply({}),
    message([{"type": "tool_use"}], "tool_use"),
    message([{"type": "text"}]),
]


def test_outages_are_waited_out(model, monkeypatch):
    monkeypatch.setattr(outages, "FIRST_WAIT_SECONDS", 0)
    assert model.ask(in_order(*OUTAGES, says("At last.")), retries=len(OUTAGES)).answer == "At last."


@pytest.mark.parametrize(
    ("reply", "calls", "cause"),
    [
        (fails(529, "Overloaded"), 3, "529: Overloaded"),
        (hangs_up(), 3, "cannot reach 127.0.0.1"),
        (fails(429, headers={"Retry-After": "3600"}), 1, "wait of 3,600 seconds"),
        (fails(400, "Your credit balance\nis too low"), 1, "credit balance is too low"),
        (fails(402), 1, "402"),
        (fails(403), 1, "403"),
        (fails(404, "model: claude-nope"), 1, "claude-nope"),
        (says("?", "new_reason"), 1, "unknown stop reason"),
    ],
)
def test_what_is_not_the_agents_fault_stops_the_run_and_scores_nothing(model, reply, calls, cause):
    with pytest.raises(RunIncomplete, match=cause) as caught:
        model.ask(in_order(reply), retries=2)
    assert (len(model.requests), caught.value.folder.episode_count()) == (calls, 0)
    assert model.ask(in_order(says("Back."))).answer == "Back."
    assert caught.value.folder.episode_count() == 1


def test_a_bad_key_stops_the_run_at_once_and_is_repeated_nowhere(model, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-wrong")
    model.bench.season(repeats=5)
    with pytest.raises(RunIncomplete, match="ANTHROPIC_API_KEY was rejected") as caught:
        model.ask(in_order(says("Never.")))
    assert len(model.requests) == 1
    assert "sk-wrong" not in str(caught.value) + model.bench.stored_text()


def test_retry_after_is_obeyed_off_the_episodes_clock(model):
    model.bench.season(timeout_seconds=1)
    script, arrivals = in_order(fails(429, headers={"Retry-After": "1.1"}), says("In time.")), []
    episode = model.ask(lambda request: arrivals.append(time.monotonic()) or script(request))
    assert arrivals[1] - arrivals[0] >= 1.1
    assert episode.answer == "In time."


def test_a_late_answer_is_a_timeout_but_silence_is_an_outage(model):
    def slow(request):
        time.sleep(0.3)
        return says("Late.")

    model.bench.season(timeout_seconds=0.1)
    with pytest.raises(RunIncomplete, match="did not reply in time"):
        model.ask(slow, request_seconds=0.05, retries=0)
    episode = model.ask(slow)
    assert (episode.outcome, episode.usage.output_tokens) == ("timeout", 20)


def test_the_model_is_told_when_its_steps_are_used_and_may_still_answer(model):
    model.bench.season(max_steps=3)
    twice = asks_sql("select 1", "select 2")
    episode = model.ask(by_turn(twice, twice, says("Enough.")))
    assert (episode.answer, len(episode.trace)) == ("Enough.", 3)
    assert model.requests[-1]["messages"][-1]["content"][-1] == {"type": "text", "text": NO_STEPS_LEFT}


@pytest.mark.parametrize(
    "reply", [asks_sql("select 1"), says("Hm.", "pause_turn"), message([tool_use("nope")], "tool_use")]
)
def test_a_model_that_never_stops_is_stopped(model, reply):
    model.bench.season(max_steps=2)
    assert model.ask(by_turn(reply)).outcome == "step_limit"
