"""The reply of an `http` or `command` agent, as it ends up in the stored episode."""

import json

import pytest

from benchouse_pipeline.agents.prices import Tokens, price_usd
from benchouse_pipeline.runs.records import Usage
from tests.support import hosted_stand_in
from tests.support.hosted_stand_in import Reply, StandIn

bench, toy_folder = hosted_stand_in.bench, hosted_stand_in.toy_folder


@pytest.fixture
def stored(bench):
    def ask(reply, **fields):
        with StandIn(lambda request: Reply(reply)) as server:
            return bench.ask(server, **fields)

    return ask


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("\ufeffIt is €9.\r\n".encode(), "It is €9."),
        (b"42", "42"),
        (b'{"total": 5, "error": null}', '{"total": 5, "error": null}'),
        (b'{"Germany": 5}', '{"Germany": 5}'),
        (b'{"answer": "cut sho', '{"answer": "cut sho'),
        (b"[" * 50_000, "[" * 50_000),
        (b'{"answer": "half \\ud83d"}', "half ?"),
        ({"answer": 0, "confidence": 0.9}, "0"),
        ({"answer": ["Tents", "Boots"], "error": None, "sql": None}, '["Tents", "Boots"]'),
    ],
    ids=range(9),
)
def test_any_text_is_an_answer_and_what_it_leaves_out_is_not_reported(stored, reply, answer):
    episode = stored(reply)
    assert (episode.answer, episode.unreported, episode.usage) == (answer, ["sql", "trace"], Usage())


def test_nothing_is_not_the_same_as_not_reported(stored):
    episode = stored({"answer": "Nine.", "sql": [], "trace": [], "usage": {"input_tokens": 0, "output_tokens": 0}})
    assert (episode.unreported, episode.usage.total_tokens, episode.usage.cost_usd) == ([], 0, None)


def test_sql_and_trace_are_kept_even_with_a_clarification(stored):
    sql = [
        "select 1",
        {"sql": "select 2", "dialect": "DuckDB", "columns": ["n"], "rows": [[2]]},
        {"sql": "x", "error": "no"},
    ]
    trace = [{"tool": "search", "arguments": {"for": "é"}, "output": "none"}, {"tool": "run_sql", "arguments": {}}]
    episode = stored({"answer": "", "clarification": "Which year?", "sql": sql, "dialect": "snowflake", "trace": trace})
    assert (episode.outcome, episode.answer, episode.unreported) == ("clarification", "Which year?", [])
    assert [(c.tool, c.argument, c.dialect, c.result and c.result.rows, c.error) for c in episode.trace] == [
        ("search", '{"for": "é"}', None, None, None),
        ("own_run_sql", "{}", None, None, None),
        ("run_sql", "select 1", "snowflake", None, None),
        ("run_sql", "select 2", None, [[2]], None),
        ("run_sql", "x", "snowflake", None, "no"),
    ]
    assert all(call.reported for call in episode.trace)


SONNET = "claude-sonnet-4-6"


@pytest.mark.parametrize(
    ("usage", "model", "expected"),
    [
        ({"total_tokens": 70}, SONNET, (None, 70, None)),
        ({"input_tokens": 50}, SONNET, (None, None, None)),
        ({"cost_usd": 0.5}, None, (None, None, 0.5)),
        ({"prompt_tokens": 50, "completion_tokens": 20, "cost_usd": 0.5}, "unlisted", (50, 70, 0.5)),
        ({"input_tokens": 50, "output_tokens": 20, "cache_read_tokens": 90}, SONNET, (50, 70, None)),
        ({"input_tokens": 50, "output_tokens": 20, "cost_usd": 0}, SONNET, (50, 70, "listed")),
    ],
)
def test_usage_is_as_much_as_was_said(stored, usage, model, expected):
    used = stored({"answer": "Nine.", "usage": usage}, model=model).usage
    cost = "listed" if used.cost_usd == price_usd(SONNET, Tokens(50, 20)) else used.cost_usd
    assert (used.input_tokens, used.total_tokens, cost) == expected


def test_a_part_that_cannot_be_read_costs_no_answer_and_the_trace_says_why(stored):
    episode = stored({"answer": "Nine.", "sql": {"query": "select 1"}, "trace": "lots", "usage": {"cost_usd": -5}})
    assert (episode.answer, episode.unreported, episode.usage) == ("Nine.", ["sql", "trace"], Usage())
    assert [call.error.split(": ")[1] for call in episode.trace] == ["trace", "sql.0.sql", "usage.cost_usd"]


def test_what_is_reported_keeps_within_the_gateways_limits(stored):
    long = {"sql": "select 1", "columns": ["n"], "rows": [[n] for n in range(5000)]}
    ragged = {"sql": "select 2", "columns": ["n"], "rows": [[1, 2]]}
    odd = {"sql": "select 3", "columns": ["a", "b"], "rows": [[float("nan"), 10**400]]}
    episode = stored(json.dumps({"answer": "Nine.", "sql": [long, ragged, odd, *["select 4"] * 2000]}).encode())
    assert (len(episode.trace), "sql" in episode.unreported) == (1000, True)
    first, second, third = (call.result for call in episode.trace[:3])
    assert (len(first.rows), bool(first.cut), second, third.rows) == (1000, True, None, [["NaN", str(10**400)]])
