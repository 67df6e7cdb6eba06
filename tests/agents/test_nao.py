"""The real nao, on a scripted model."""

import json
import re

import duckdb
import pytest

from benchouse_pipeline.agents import nao_install, outages, sandbox
from benchouse_pipeline.agents.registry import read_agent
from benchouse_pipeline.agents.sandbox_network import Exits
from benchouse_pipeline.runs.runner import RunIncomplete
from benchouse_pipeline.storage import READABLE_DUCKDB
from tests.support import openai_stand_in as chat
from tests.support.anthropic_stand_in import KEY, AnthropicStandIn, by_turn, fails, message, says, tool_use
from tests.support.outside_packages import CACHE
from tests.support.programs import ProgramBench, graded, oracle_script
from tests.support.toy_layer import toy_layer
from tests.support.toy_season import HANDBOOK

pytestmark = pytest.mark.integration

SCRATCH = {"database_id": "duckdb_local"}
CHARGES = {
    "name": "charge",
    "node_relation": {"alias": "charge", "schema_name": "stripe"},
    "defaults": {"agg_time_dimension": "day"},
    "entities": [{"name": "charge", "type": "primary", "expr": "id"}],
    "dimensions": [
        {"name": "day", "type": "time", "expr": "date '2026-06-01'", "type_params": {"time_granularity": "day"}}
    ],
    "measures": [{"name": "charges", "agg": "sum", "expr": "1"}],
}
SPINE = {
    "node_relation": {"alias": "order", "schema_name": "shopify"},
    "primary_column": {"name": "created_at", "time_granularity": "day"},
}
MANIFEST = {
    "semantic_models": [CHARGES],
    "metrics": [{"name": "charges", "type": "simple", "type_params": {"measure": {"name": "charges"}}}],
    "project_configuration": {"time_spines": [SPINE]},
}


class Provider(AnthropicStandIn):
    """nao sends its key the older way."""

    def reply_to(self, path, headers, request):
        assert "Authorization" not in headers and headers["anthropic-version"] == "2023-06-01"
        headers["Authorization"] = f"Bearer {headers['x-api-key']}"
        return super().reply_to(path, headers, request)


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """Its home's cache is kept between test runs, so Benchouse installs nao only once."""
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setattr(outages, "FIRST_WAIT_SECONDS", 0.001)
    bench = ProgramBench(tmp_path)
    # In the format of a season's warehouse, which nao's older DuckDB can read.
    newer = bench.proved.warehouse.rename(tmp_path / "newer.duckdb")
    with duckdb.connect(bench.proved.warehouse, config=READABLE_DUCKDB) as connection:
        connection.execute(f"attach '{newer}' as newer; copy from database newer to warehouse")
    (CACHE / "nao").mkdir(parents=True, exist_ok=True)
    bench.home.cache.mkdir(parents=True)
    (bench.home.cache / "nao").symlink_to(CACHE / "nao")
    return bench


def nao(bench, server, **fields):
    fields = {"name": "nao", "kind": "nao", "model": "claude-sonnet-4-6", "base_url": server.url} | fields
    return read_agent(bench.write("nao.yml", json.dumps(fields)))


def uses(tool, **arguments):
    return message([tool_use(tool, **arguments)], "tool_use")


def runs(sql):
    return uses("execute_sql", sql_query=sql)


def test_a_run_is_completed_and_its_sql_is_audited(bench, monkeypatch):
    exits = []
    monkeypatch.setattr(sandbox, "Exits", lambda hosts: exits.append(Exits(hosts)) or exits[-1])
    with Provider(oracle_script(bench.first(2).proved, runs)) as server:
        folder = bench.run(nao(bench, server))
    assert graded(bench, folder) == [(True, "correct")] * 2
    receipt = folder.run().receipt
    assert (receipt.isolation, receipt.agent_version) == ("bubblewrap", f"nao {nao_install.TESTED_RELEASE}")
    for episode in folder.episodes():
        assert [(call.tool, call.via, call.reported) for call in episode.trace] == [("run_sql", "execute_sql", True)]
        assert (episode.usage.input_tokens, episode.usage.output_tokens, episode.rows_read) == (200, 40, 1)
        assert episode.usage.cost_usd == pytest.approx(0.0012)
        assert episode.unreported == episode.effects == []
    assert HANDBOOK in json.dumps(server.requests[0]["messages"])
    # One sandbox for the sync and one for each episode, and none tried to report home.
    assert [each.refused for each in exits] == [[]] * 3


def test_failed_calls_its_scratch_database_its_layer_and_a_clarification_are_recorded(bench):
    def script(request):
        results = json.dumps(request["messages"])
        earlier = re.findall(r"query_[0-9a-f]{8}", results)
        return by_turn(
            fails(529) if len(server.requests) == 1 else runs("delete from stripe.charge"),
            uses("execute_semantic_query", metrics=["charges"]),
            uses("execute_sql", sql_query=f"select charges + 1 as n from {earlier[-1:] and earlier[-1]}", **SCRATCH),
            uses("clarification", question="Gross or net?", options=["Gross", "Net"]),
        )(request)

    bench.write("layer.json", json.dumps(MANIFEST))
    with Provider(script) as server:
        episode = bench.episode(nao(bench, server, layer="layer.json"))
    assert (episode.outcome, episode.answer) == ("clarification", "Gross or net? (Gross; Net)")
    assert [(call.via or call.tool, call.result and call.result.rows, bool(call.error)) for call in episode.trace] == [
        ("execute_sql", None, True),
        ("execute_semantic_query", [[94]], False),
        ("execute_sql", [[95]], False),
        ("clarification", None, False),
    ]
    assert '"stripe"."charge"' in episode.trace[1].argument
    assert (episode.effects, episode.usage.input_tokens, len(server.requests)) == ([], 400, 5)


def test_a_query_through_a_layer_with_models_of_its_own_is_verified_on_the_raw_tables(bench):
    toy_layer(bench.folder / "layer")
    revenue = bench.first(1).proved.bank.questions[0].golden.value
    with Provider(by_turn(uses("execute_semantic_query", metrics=["revenue"]), says(f"${revenue}."))) as server:
        folder = bench.run(nao(bench, server, layer="layer"))
    (episode,) = folder.episodes()
    (call,) = episode.trace
    assert (call.tool, call.via, episode.effects) == ("run_sql", "execute_semantic_query", [])
    assert float(call.result.rows[0][0]) == revenue
    assert graded(bench, folder) == [(True, "correct")]
    assert folder.run().layer.format == folder.run().semantic_layer == "metricflow"


def test_the_providers_trouble_is_told_from_its_own(bench):
    too_long = fails(400, "prompt is too long", "invalid_request_error")
    with Provider(by_turn(runs("select 1"), too_long), key="another") as server:
        spec = nao(bench.first(1), server)
        with pytest.raises(RunIncomplete, match=r"after 0 of 1 .* ANTHROPIC_API_KEY was rejected"):
            bench.run(spec)
        server.key = KEY
        episode = bench.episode(spec)
    assert (episode.outcome, episode.unreported, episode.usage.input_tokens) == ("error", ["sql", "trace"], 100)
    assert "prompt is too long" in episode.error


def test_it_runs_from_a_given_environment_on_chat_completions(bench):
    environment = nao_install.installed(CACHE / "nao", nao_install.TESTED_RELEASE)
    call = chat.tool_call("execute_sql", json.dumps({"sql_query": "select 42 as n"}))
    with chat.OpenAIStandIn(by_turn(chat.completion("tool_calls", tool_calls=[call]), chat.says("42."))) as server:
        episode = bench.episode(nao(bench, server, api="openai", model="local", environment=str(environment)))
    assert (episode.answer, episode.trace[0].result.rows) == ("42.", [[42]])
    assert (episode.usage.total_tokens, episode.usage.cost_usd) == (240, None)
