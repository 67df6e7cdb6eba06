import json
from types import SimpleNamespace

import pytest
from openai.types.chat import ChatCompletion

from benchouse_pipeline.agents import outages
from benchouse_pipeline.agents.openai_agent import OpenAISpec
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway.offers import NO_STEPS_LEFT
from benchouse_pipeline.runs.runner import RunIncomplete
from tests.support.anthropic_stand_in import Reply, by_turn, hangs_up, in_order
from tests.support.openai_stand_in import USAGE, OpenAIStandIn, asks_sql, completion, fails, says, tool_call
from tests.support.toy_runs import Bench
from tests.support.toy_season import toy_season

KEY = "openai-0123456789abcdef"
NO_SUCH_TOOL = completion("tool_calls", tool_calls=[tool_call("nope", "{}")])


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return toy_season(tmp_path_factory.mktemp("toy")).warehouse.parent


@pytest.fixture
def model(tmp_path, toy, monkeypatch):
    """One question, and `ask(script)` to put it to the agent."""
    monkeypatch.setattr(outages, "FIRST_WAIT_SECONDS", 0)
    (tmp_path / "toy").symlink_to(toy)
    bench = Bench(tmp_path).first(1)
    with OpenAIStandIn(None) as server:

        def ask(script, **fields):
            server.script = script
            return bench.episodes(bench.openai_agent(server, **fields), concurrency=1, fresh=True)[0]

        yield SimpleNamespace(ask=ask, bench=bench, server=server, requests=server.requests)


def test_the_stand_in_replies_as_the_sdks_own_model_says():
    for reply in (says("One."), asks_sql("select 1")):
        assert ChatCompletion.model_validate(reply.body | {"model": "gpt-5"}, strict=True).usage.total_tokens == 120


def test_a_whole_conversation(model):
    signed = tool_call("list_tables", "") | {"extra_content": {"signature": "signed"}}
    cached = {"prompt_tokens": 3000, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 2000}}
    script = by_turn(
        completion("tool_calls", content="Let me look.", reasoning_content="Look first.", tool_calls=[signed]),
        asks_sql("select nope", "select 7 as n", usage=cached),
        says("Seven.", reasoning_content="Or eight?"),
    )
    episode = model.ask(script, provider="openai", effort="High")
    assert (episode.outcome, episode.answer, len(episode.trace)) == ("answered", "Seven.", 3)
    assert (episode.usage.input_tokens, episode.usage.output_tokens) == (3200, 45)
    assert (episode.rows_read, episode.bytes_read) == (1, len("[[7]]"))
    # List prices for a million tokens: $1.25 in, $10 out and $0.125 from the cache.
    assert episode.usage.cost_usd == pytest.approx((1200 * 1.25 + 45 * 10 + 2000 * 0.125) / 1e6)

    first, _, last = model.requests
    system, question = first.pop("messages")
    assert model.bench.proved.bank.handbook in system["content"]
    assert question == {"role": "user", "content": model.bench.proved.bank.questions[0].text}
    assert [tool["function"]["name"] for tool in first.pop("tools")] == ["list_tables", "describe_table", "run_sql"]
    assert first == {"model": "gpt-5", "max_completion_tokens": 16_000, "reasoning_effort": "high", "store": False}
    looked, listed, _, failed, worked = last["messages"][2:]
    assert looked["reasoning_content"] == "Look first."
    assert looked["tool_calls"][0]["extra_content"] == signed["extra_content"]
    assert "stripe.charge" in json.loads(listed["content"])
    assert failed["content"].startswith("Error: ")
    assert json.loads(worked["content"]) == {"columns": ["n"], "rows": [[7]]}


def test_a_local_server_gets_no_key_and_has_no_price(model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    usage = model.ask(by_turn(says("Yes."))).usage
    assert (usage.total_tokens, usage.cost_usd, model.server.keys_given) == (120, None, ["none"])
    assert set(model.requests[0]) == {"model", "max_tokens", "tools", "messages"}
    model.ask(by_turn(says("Yes.")), max_tokens_field="max_completion_tokens")
    assert set(model.requests[1]) == {"model", "max_completion_tokens", "tools", "messages"}


def test_a_named_key_is_sent_and_repeated_nowhere(model, monkeypatch):
    model.server.key = KEY
    with pytest.raises(RunIncomplete, match="name one in key_variable"):
        model.ask(None)
    with pytest.raises(BadInput, match="environment variable ROUTER"):
        model.ask(None, key_variable="ROUTER")
    monkeypatch.setenv("ROUTER", "wrong")
    with pytest.raises(RunIncomplete, match=r"key in ROUTER was rejected.*provided: \[key\]"):
        model.ask(None, key_variable="ROUTER")
    monkeypatch.setenv("ROUTER", KEY)
    assert model.ask(by_turn(says(f"It is {KEY}.")), key_variable="ROUTER").answer == "It is [key]."
    assert len(model.requests) == 3


@pytest.mark.parametrize(
    ("typed", "url", "provider", "variable"),
    [
        (None, "https://api.openai.com/v1", "openai", "OPENAI_API_KEY"),
        ("http://localhost:11434/", "http://localhost:11434/v1", "local", None),
        ("https://api.groq.com/openai/v1/chat/completions", "https://api.groq.com/openai/v1", "groq", None),
        ("https://models.example.com/v1", "https://models.example.com/v1", None, None),
    ],
)
def test_what_an_address_implies(typed, url, provider, variable):
    spec = OpenAISpec(name="gpt", kind="openai", model="gpt-5", base_url=typed)
    assert (spec.url(), spec.model_provider(), spec.key_source()) == (url, provider, variable)


@pytest.mark.parametrize(
    ("reply", "outcome", "text"),
    [
        (says("Now.", "eos"), "answered", "Now."),
        (says("Now.", None), "answered", "Now."),
        (says("<think>Is it 5?</think>\nNow."), "answered", "Now."),
        (says([{"type": "thinking", "thinking": []}, {"type": "text", "text": "Now."}]), "answered", "Now."),
        (completion("stop", tool_calls=[tool_call("nope", "{}")]), "answered", "Later."),
        (completion("function_call", function_call={"name": "nope", "arguments": "{}"}), "answered", "Later."),
        (completion("length", tool_calls=[tool_call("run_sql", '{"sql": "select 1"}')]), "error", "cut off"),
        (says("It is", "model_length"), "error", "context window"),
        (says("It", "content_filter"), "error", "declined"),
        (completion(refusal="No."), "error", "declined"),
        (completion(reasoning_content="It is 5."), "error", "without an answer"),
        (says("<think>It is 5."), "error", "without an answer"),
        (fails(400, "Too many tokens.", "context_length_exceeded"), "error", "Too many"),
        (fails(400, "request (9000 tokens) exceeds the available context size"), "error", "context size"),
        (fails(400, "Flagged.", "content_filter"), "error", "Flagged"),
        (fails(500, "Failed to parse input at pos 7"), "error", "Failed to parse"),
    ],
)
def test_each_ending_that_is_the_agents_own(model, reply, outcome, text):
    episode = model.ask(in_order(NO_SUCH_TOOL, reply, says("Later.")))
    assert (episode.outcome, episode.trace) == (outcome, [])
    assert text == episode.answer if outcome == "answered" else text in episode.error


def test_malformed_calls_are_answered_and_sent_back_in_a_form_that_parses(model):
    broken = [tool_call("run_sql", each) for each in ('{"sql": "sel', "[1]", '{"sql": 5}', None, "[" * 5000)]
    loose = {"function": {"name": "run_sql", "arguments": {"sql": "select 1"}}}
    model.bench.season(max_steps=1)
    episode = model.ask(by_turn(completion("tool_calls", tool_calls=[*broken, loose]), says("One.")))
    assert (episode.answer, [call.argument for call in episode.trace]) == ("One.", ["select 1"])
    *refused, last = (message["content"] for message in model.requests[-1]["messages"][3:])
    assert len(refused) == 5 and all("needs the text argument sql" in text for text in refused)
    assert last.endswith(NO_STEPS_LEFT)


@pytest.mark.parametrize(
    ("usage", "counts"),
    [(None, (None, None)), ({"total_tokens": 9}, (None, 9)), (USAGE | {"total_tokens": 500}, (400, 500))],
)
def test_usage_as_other_servers_count_it(model, usage, counts):
    used = model.ask(by_turn(says("Yes.", usage=usage)), provider="openai").usage
    assert (used.output_tokens, used.total_tokens) == counts
    assert (used.cost_usd is None) == (used.output_tokens is None)


OUTAGES = [
    *map(fails, (408, 409, 429, 500, 503)),
    hangs_up(),
    Reply(b"<html>Bad gateway</html>", 502),
    Reply({"error": {"message": "Upstream failed."}}),
    Reply({"choices": []}),
    says("It is", "error"),
    says("It is", "insufficient_system_resource"),
]


def test_outages_are_waited_out(model):
    assert model.ask(in_order(*OUTAGES, says("At last.")), retries=len(OUTAGES)).answer == "At last."


@pytest.mark.parametrize(
    ("reply", "calls", "cause"),
    [
        (fails(429, "Slow down.", "rate_limit_exceeded"), 3, "429: Slow down"),
        (fails(429, "You exceeded your current quota", "insufficient_quota"), 1, "exceeded your current quota"),
        (fails(400, "Use 'max_completion_tokens' instead.", "unsupported_parameter"), 1, "max_completion_tokens"),
        (fails(400, "This model's maximum context length is 8192 tokens"), 1, "do not fit the model"),
        (fails(403), 1, "403"),
        (fails(404, "The model does not exist"), 1, "does not exist"),
        (says("?", "new_reason"), 1, "unknown stop reason"),
    ],
)
def test_what_is_not_the_agents_fault_stops_the_run_and_scores_nothing(model, reply, calls, cause):
    with pytest.raises(RunIncomplete, match=cause) as caught:
        model.ask(in_order(reply), retries=2)
    assert (len(model.requests), caught.value.folder.episode_count()) == (calls, 0)
