"""Querying a layer through the real MetricFlow engine and the gateway."""

import asyncio
import json

import pytest
from mcp import Client

from benchouse_pipeline.agents.layer_tools import ServedLayer
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway.gateway import Gateway
from benchouse_pipeline.gateway.offers import LAYER_TOOL_NAMES, NO_STEPS_LEFT, offered, use_tool
from benchouse_pipeline.gateway.tools import Tools
from benchouse_pipeline.gateway.warehouse import Warehouse
from benchouse_pipeline.grading.sql_audit.audit import audit_run
from benchouse_pipeline.runs.layer_store import LayerStore
from benchouse_pipeline.runs.runner import RunIncomplete
from tests.support import openai_stand_in as chat
from tests.support.anthropic_stand_in import AnthropicStandIn, by_turn, message, says, tool_use
from tests.support.hosted_stand_in import KEY, KEY_VARIABLE, Reply, StandIn
from tests.support.programs import graded
from tests.support.toy_layer import REAL_ORDERS, toy_layer
from tests.support.toy_season import ORDERS, toy_bank

REVENUE = toy_bank().questions[0].golden.value
FUNCTION = """
    def answer(question, tools):
        assert tools.list_metrics().rows[0][0] == "order_count"
        assert ["sale__country", "categorical", "Where it went."] in tools.list_dimensions(["revenue"]).rows
        return f"${tools.query_metrics(['revenue'], limit=1).rows[0][0]}"
"""


@pytest.fixture(scope="module")
def gateway(toy_folder):
    with Gateway(Warehouse("duckdb", str(toy_folder / "warehouse.duckdb"))) as opened:
        yield opened


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    return ServedLayer(toy_layer(tmp_path_factory.mktemp("layer")))


@pytest.fixture
def tools(gateway, served):
    return Tools(gateway, "", max_steps=4, timeout_seconds=600, layer=served)


def rows(tools, name, **arguments):
    text, failed = use_tool(tools, name, arguments)
    assert not failed, text
    return json.loads(text)["rows"]


def test_each_call_is_a_step_and_a_query_is_traced_as_its_sql(tools, gateway):
    assert rows(tools, "list_metrics")[1:] == [
        ["revenue", "metric", "In dollars."],
        ["all_orders", "saved_query", "How many."],
    ]
    names = [row[0] for row in rows(tools, "list_dimensions", metrics="Revenue")]
    assert names == ["metric_time", "sale__country", "sale__ordered_on"]
    asked = {"metrics": ["order_count"], "group_by": "sale__country", "order_by": ["-order_count"], "limit": 2}
    asked["where"] = "{{ Dimension('sale__country') }} <> 'France'"
    assert rows(tools, "query_metrics", **asked) == [["Germany", 40], ["Spain", 17]]
    assert rows(tools, "query_metrics", saved_query="all_orders") == [[sum(not order[3] for order in ORDERS)]]
    assert use_tool(tools, "list_metrics", {}) == (NO_STEPS_LEFT, True)
    call = tools.trace[2]
    assert [each.via or each.tool for each in tools.trace] == [*LAYER_TOOL_NAMES, "query_metrics"]
    assert (call.tool, call.reported, json.loads(call.via_arguments)) == ("run_sql", False, asked)
    assert Tools(gateway, "", max_steps=1, timeout_seconds=600).run_sql(call.argument) == call.result


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("query_metrics", {"metrics": ["revenu"]}, "revenue"),
        ("query_metrics", {"metrics": ["revenue"], "filter": "x"}, "unknown field 'filter'"),
        ("query_metrics", {"metrics": ["revenue"] * 26}, "at most 25"),
        ("query_metrics", {"metrics": ["revenue"], "where": "{{ 9 ** 9 }} > 1"}, "only to name a field"),
        ("query_metrics", "\ud800", "query_metrics: "),
        ("query_metrics", {}, "no metrics or group by"),
        ("list_dimensions", {"metrics": ["revenu"]}, "did you mean 'revenue'"),
        ("list_dimensions", {}, "at least one"),
    ],
)
def test_a_bad_call_is_a_step_that_the_agent_can_learn_from(tools, name, arguments, cause):
    text, failed = use_tool(tools, name, arguments)
    (call,) = tools.trace
    assert failed and cause in text
    assert (call.tool, call.error, call.refused, tools.steps_left) == (name, text, False, 3)
    assert call.model_dump_json()


def test_a_filter_meets_the_gateways_policy(tools, tmp_path):
    (private := tmp_path / "private.csv").write_text("a\n1")
    where = f"(select count(*) from read_csv('{private}')) > 0"
    assert use_tool(tools, "query_metrics", {"metrics": ["revenue"], "where": [where]})[1]
    assert (tools.trace[0].via, tools.trace[0].refused) == ("query_metrics", True)


def test_an_agent_without_a_layer_is_offered_none(gateway):
    tools = Tools(gateway, "", max_steps=4, timeout_seconds=600)
    assert [tool["name"] for tool in offered(tools)] == ["list_tables", "describe_table", "run_sql"]
    assert "no such tool" in use_tool(tools, "list_metrics", {})[0]


def querying():
    return AnthropicStandIn(
        by_turn(message([tool_use("query_metrics", metrics=["revenue"])], "tool_use"), says("$" + str(REVENUE)))
    )


@pytest.mark.parametrize(
    ("model", "verified"),
    [
        (REAL_ORDERS, True),
        # The real orders of this draw, and not those of the twin.
        ('select * from shopify."order" where id <= 94', False),
    ],
)
def test_the_audit_verifies_a_metric_query_only_if_it_holds_on_the_twin(bench, model, verified):
    toy_layer(bench.folder / "layer", model)
    with querying() as server:
        folder = bench.first(1).run(bench.agent(layer="layer", base_url=server.url))
    assert [tool["name"] for tool in server.requests[0]["tools"]][3:] == list(LAYER_TOOL_NAMES)
    assert next(folder.episodes()).trace[0].result.rows == [[REVENUE]]
    assert [audit.verified for audit in audit_run(bench.proved, folder).audits] == [verified]


@pytest.mark.integration
def test_a_run_goes_on_with_its_frozen_copy_and_stops_if_that_is_altered(bench):
    with querying() as server:
        spec = bench.first(3).agent(layer="layer", base_url=server.url)
        with pytest.raises(RunIncomplete) as stop:
            bench.run(spec, max_episodes=1)
        toy_layer(bench.folder / "layer", 'select * from shopify."order"')
        with pytest.raises(BadInput, match="changed after the agent's file was read"):
            bench.run(spec, fresh=True)
        copy = LayerStore(bench.home, "toy").copy_of(stop.value.folder.run().layer)
        with pytest.raises(RunIncomplete, match="after 2 of 3"):
            bench.run(bench.agent(layer=str(copy), base_url=server.url), max_episodes=2)
        assert [episode.trace[0].result.rows for episode in stop.value.folder.episodes()] == [[[REVENUE]]] * 2
        toy_layer(copy, "select 1")
        with pytest.raises(RunIncomplete, match="frozen copy is gone or altered"):
            bench.run(spec)


def test_a_layer_that_metricflow_refuses_is_not_frozen_and_starts_no_run(bench):
    bench.write("broken/layer.yml", "metrics: []")
    with pytest.raises(BadInput, match="no MetricFlow semantic model"):
        bench.run(bench.agent(layer="broken"))
    assert LayerStore(bench.home, "toy").records() == list(bench.home.runs.glob("toy-*")) == []


@pytest.mark.integration
@pytest.mark.parametrize("kind", ["python", "command"])
def test_a_function_has_the_same_tools(bench, kind):
    folder = bench.first(1).run(bench.function(FUNCTION, kind=kind, retries=None, layer="../layer"))
    assert [call.via or call.tool for call in next(folder.episodes()).trace] == list(LAYER_TOOL_NAMES)
    assert graded(bench, folder) == [(True, "correct")]
    without = bench.episode(bench.function(FUNCTION, kind=kind, retries=None))
    assert without.outcome == "error" and "QueryError" in without.error


@pytest.mark.integration
def test_a_model_on_chat_completions_has_them(bench):
    call = chat.tool_call("query_metrics", json.dumps({"metrics": ["revenue"]}))
    with chat.OpenAIStandIn(by_turn(chat.completion("tool_calls", tool_calls=[call]), chat.says("Done."))) as server:
        episode = bench.episode(bench.openai_agent(server, layer="layer"))
    assert [tool["function"]["name"] for tool in server.requests[0]["tools"]][3:] == list(LAYER_TOOL_NAMES)
    assert episode.trace[0].result.rows == [[REVENUE]]


@pytest.mark.integration
def test_a_service_has_them_over_mcp(bench, monkeypatch):
    async def ask(url):
        async with Client(url) as client:
            assert set(LAYER_TOOL_NAMES) < {tool.name for tool in (await client.list_tools()).tools}
            return (await client.call_tool("query_metrics", {"metrics": ["revenue"]})).content[0].text

    monkeypatch.setenv(KEY_VARIABLE, KEY)
    with StandIn(lambda request: Reply({"answer": asyncio.run(ask(request.body["mcp_url"]))})) as server:
        spec = bench.agent(kind="http", url=server.url, build="1", key_variable=KEY_VARIABLE, layer="layer")
        episode = bench.episode(spec)
    assert (json.loads(episode.answer)["rows"], episode.trace[0].via) == ([[REVENUE]], "query_metrics")
