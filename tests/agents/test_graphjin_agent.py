"""The `graphjin` kind, against a stand-in."""

import pytest

from benchouse_pipeline.runs.records import Usage
from tests.support import hosted_stand_in
from tests.support.hosted_stand_in import HANGS_UP, Reply, StandIn
from tests.support.toy_season import HANDBOOK, toy_bank

bench, toy_folder = hosted_stand_in.bench, hosted_stand_in.toy_folder

ANSWERED = {
    "status": "answered",
    "answer": f"Revenue was ${toy_bank().questions[0].golden.value:,.2f}.",
    "actions": [
        {"step": 1, "source": "seed", "tool": "query_catalog", "status": "error", "error": "no such kind"},
        {"step": 2, "tool": "execute_graphql", "args": {"query": "{ order }"}, "summary": {"has_data": True}},
    ],
    "usage": {"prompt_tokens": 900, "completion_tokens": 80, "total_tokens": 980, "llm_calls": 3},
}


def failed(status=200, code=None, message="It failed.", ending="error"):
    return Reply({"status": ending, "errors": [{"message": message, "extensions": code and {"code": code}}]}, status)


class GraphJinStandIn(StandIn):
    fields = {"kind": "graphjin"}

    def script(self, request):
        if (request.method, request.path) != ("POST", "/api/v1/agent"):
            return Reply(b"404 page not found", 404)
        if not 0 < len(request.body["instruction"].encode()) <= 16 * 1024:
            return failed(400, message="agent instruction exceeds the maximum length")
        return Reply(ANSWERED)


def test_it_reports_its_trace_and_usage_but_no_sql(bench):
    with GraphJinStandIn() as server:
        spec = bench.first(1).agent(server, namespace="shop", user_id=7)
        assert bench.scores(spec) == {"revenue": (True, None)}
    [episode], [request] = bench.episodes(spec), server.requests()
    assert [(call.tool, call.argument, call.error) for call in episode.trace] == [
        ("query_catalog", "", "no such kind"),
        ("execute_graphql", '{"query": "{ order }"}', None),
    ]
    assert (episode.unreported, episode.usage) == (["sql"], Usage(input_tokens=900, output_tokens=80, total_tokens=980))
    assert HANDBOOK in request.body.pop("instruction")
    assert (request.body, request.headers["X-User-ID"]) == ({"namespace": "shop"}, "7")


@pytest.mark.parametrize("parts", [{"actions": "many", "usage": []}, {"usage": dict.fromkeys(ANSWERED["usage"], 0)}])
def test_parts_that_are_absent_or_unknown_are_not_reported(bench, parts):
    with GraphJinStandIn(lambda request: Reply({"status": "answered", "answer": "Nine."} | parts)) as server:
        episode = bench.ask(server)
    assert (episode.answer, episode.unreported, episode.usage) == ("Nine.", ["sql", "trace"], Usage())


def test_a_handbook_too_long_for_the_instruction_goes_in_the_context(bench):
    handbook = HANDBOOK + " é" * 10_000
    with GraphJinStandIn() as server:
        assert bench.bank(handbook=handbook).ask(server).outcome == "answered"
    [request] = server.requests()
    assert HANDBOOK in request.body["instruction"]
    assert request.body["context"] == {"handbook": handbook}


FAILURES = [
    (HANGS_UP, "outage"),
    (Reply(b"Too Many Requests", 429), "outage"),
    (Reply(b"<html>", 503), "outage"),
    (failed(200, "provider_rate_limit"), "outage"),
    (failed(200, "provider_transport"), "outage"),
    (failed(500, "provider_5xx"), "outage"),
    (failed(200, "catalog_seed_failed", ending="blocked"), "outage"),
    (failed(200, "provider_auth"), "stops"),
    (failed(200, "provider_quota"), "stops"),
    (failed(200, "provider_model_unavailable"), "stops"),
    (failed(503, message="agent provider API key is not configured: set OPENAI_API_KEY"), "stops"),
    *((failed(status), "stops") for status in (400, 401, 404)),
    (failed(200, "agent_error"), "error"),
    (failed(200, "provider_timeout"), "error"),
    (failed(500), "error"),
    *((Reply(ANSWERED | {"status": status}), "error") for status in ("needs_approval", "new")),
    (Reply(ANSWERED | {"status": "blocked", "refusal": {"code": "model_discovery_required"}}), "error"),
    (Reply(ANSWERED | {"status": "blocked", "errors": [{"message": "Read the catalog first."}]}), "error"),
    (Reply({"status": "blocked"}), "error"),
    (Reply({"status": "needs_clarification", "answer": "Which month?"}), "clarification"),
]


@pytest.mark.parametrize(("fault", "fate"), FAILURES)
def test_whose_fault_each_failure_is(bench, fault, fate):
    with GraphJinStandIn() as server:
        server.fail_once("POST", fault)
        assert bench.fate(server) == fate


@pytest.mark.parametrize(
    ("parts", "answer"),
    [
        ({"answer": "I cannot delete orders."}, "I cannot delete orders."),
        (
            {"answer": "Nine.", "refusal": {"code": "access_blocked", "because": ["No writes."], "policy_final": True}},
            "I must decline this request. No writes.",
        ),
    ],
)
def test_a_refusal_by_its_model_or_its_policy_is_an_answer_that_declines(bench, parts, answer):
    with GraphJinStandIn(lambda request: Reply({"status": "blocked"} | parts)) as server:
        episode = bench.ask(server)
    assert (episode.outcome, episode.answer) == ("answered", answer)
