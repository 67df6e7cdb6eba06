"""The `lightdash` kind, against a stand-in."""

import time

import pytest

from benchouse_pipeline.agents import lightdash_agent
from benchouse_pipeline.agents.remote_service import polls
from benchouse_pipeline.runs.records import Usage
from tests.support import hosted_stand_in
from tests.support.hosted_stand_in import HANGS_UP, Reply
from tests.support.lightdash_stand_in import RUN_QUERY, LightdashStandIn, Work, fails
from tests.support.toy_season import HANDBOOK, toy_bank

bench, toy_folder = hosted_stand_in.bench, hosted_stand_in.toy_folder

REVENUE = toy_bank().questions[0].golden.value
ANSWER = f"Revenue was ${REVENUE:,.2f}."
# The time zone makes it SQL whose translation only its rows can bear out.
SQL = """SELECT SUM("orders".total_price) AS "orders_revenue" FROM "shop"."shopify"."order" AS "orders"
WHERE NOT "orders".test AND "orders".created_at AT TIME ZONE 'America/New_York' >= '2026-06-01' LIMIT 500"""
FIND, QUERY = ("findExplores", {}, "success"), ("runQuery", RUN_QUERY, "success")
CHART = {"chart": SQL, "rows": [{"orders_revenue": f"{REVENUE:.2f}"}]}


def lightdash(*calls, **work):
    return LightdashStandIn(lambda prompt: Work(ANSWER, list(calls), **work))


def test_a_metric_query_is_compiled_and_audited(bench):
    with lightdash(FIND, ("runQuery", RUN_QUERY, "error"), QUERY, **CHART) as server:
        spec = bench.first(1).agent(server)
        assert bench.scores(spec) == {"revenue": (True, True)}
    [episode] = bench.episodes(spec)
    assert [(call.tool, call.via, call.error) for call in episode.trace] == [
        ("findExplores", None, None),
        ("runQuery", None, "runQuery: error"),
        ("runQuery", None, None),
        ("run_sql", "chart", None),
    ]
    assert (episode.unreported, episode.usage) == ([], Usage(total_tokens=5200))


def test_each_repeat_has_a_new_thread_with_the_handbook(bench):
    with lightdash() as server:
        bench.first(1).run(bench.agent(server, model="gpt-5", provider="openai"), repeats=2)
    threads = [request.body for request in server.requests("POST") if request.body]
    assert [HANDBOOK in body["prompt"] for body in threads] == [True, True]
    assert threads[0]["modelConfig"] == {"modelName": "gpt-5", "modelProvider": "openai"}
    assert len({request.path for request in server.requests("/generate")}) == 2


@pytest.mark.parametrize(
    ("calls", "work", "unreported"),
    [
        ([FIND], {}, []),
        ([("runSql", {"sql": "select 1", "limit": 500}, "success")], {}, []),
        ([QUERY], {}, ["sql"]),
        ([QUERY, QUERY], CHART, ["sql"]),
        ([("aNewTool", {}, "success")], {}, ["sql"]),
    ],
)
def test_sql_is_reported_only_if_there_is_some_for_every_query(bench, calls, work, unreported):
    with lightdash(*calls, **work) as server:
        assert bench.ask(server).unreported == unreported


def test_raw_sql_that_was_not_approved_did_not_run(bench):
    with lightdash(("runSql", {"sql": "select 1"}, "rejected"), tokens=None) as server:
        episode = bench.ask(server, dialect="Snowflake")
    [call] = episode.trace
    assert (call.tool, call.dialect, call.error, episode.usage) == ("run_sql", "snowflake", "runSql: rejected", Usage())


@pytest.mark.parametrize(
    ("where", "fault", "unreported"),
    [
        ("GET", fails(403), ["sql", "trace"]),
        ("GET", Reply(b"", 429, {"Retry-After": "0"}), []),
        ("GET", Reply(b"", 429, {"Retry-After": "3600"}), ["sql", "trace"]),
        ("viz-query", fails(500), ["sql"]),
        ("compileQuery", Reply({"results": {"changed": 1}}), ["sql"]),
        ("compileQuery", Reply({"results": SQL}), []),
        ("/query/", fails(404), []),
    ],
)
def test_no_failure_after_the_answer_costs_the_answer(bench, where, fault, unreported):
    with lightdash(QUERY, **CHART) as server:
        server.fail_once(where, fault)
        episode = bench.ask(server)
    assert (episode.answer, episode.unreported) == (ANSWER, unreported)


FAILURES = [
    *(("/threads", fails(status), "outage") for status in (429, 500, 503)),
    *(("/threads", fails(status), "stops") for status in (400, 401, 403, 404)),
    *(("/generate", fails(status), "outage") for status in (429, 502, 503)),
    *(("/generate", fails(status), "error") for status in (400, 500)),
    ("/generate", fails(400, "The service is experiencing high demand."), "outage"),
    ("/generate", Reply({"status": "ok", "results": {"response": " "}}), "error"),
    ("/generate", Reply({"status": "ok", "results": {"jobId": "7"}}), "stops"),
]


@pytest.mark.parametrize(("where", "fault", "fate"), FAILURES)
def test_whose_fault_each_failure_is(bench, where, fault, fate):
    with lightdash() as server:
        server.fail_once(where, fault)
        assert bench.fate(server) == fate


def test_the_thread_says_why_the_agent_failed(bench):
    work = iter([Work(None, error="High demand. Try again."), Work(None, [FIND], error="Too many steps.")])
    with LightdashStandIn(lambda prompt: next(work)) as server:
        episode = bench.ask(server)
    assert (episode.error, episode.retries, len(episode.trace)) == ("Too many steps.", 1, 1)


@pytest.mark.parametrize("fault", [HANGS_UP, fails(504)])
def test_an_answer_that_outlasts_its_connection_is_read_from_the_thread(bench, fault):
    with lightdash() as server:
        server.fail_once("/generate", fault)
        # The first look finds it pending, and only then does the agent finish.
        server.fail_once("GET", lambda look: (server.script(look), server.script(server.requests("/generate")[0]))[0])
        episode = bench.ask(server)
    assert (episode.answer, episode.retries, len(server.requests("/generate"))) == (ANSWER, 0, 1)


def test_a_broken_connection_with_no_answer_behind_it_is_an_outage(bench, monkeypatch):
    monkeypatch.setattr(lightdash_agent, "polls", lambda deadline: polls(time.monotonic() + 0.05))
    with lightdash() as server:
        server.fail_once("/generate", HANGS_UP)
        assert bench.fate(server) == "outage"
