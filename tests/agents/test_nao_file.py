"""nao's file and replies, without nao."""

import json
from unittest.mock import Mock

import pytest

from benchouse_pipeline.agents.interface import Account, AgentError, Clarification
from benchouse_pipeline.agents.nao_reply import take_run
from benchouse_pipeline.agents.registry import read_agent
from benchouse_pipeline.agents.remote_service import Reply
from benchouse_pipeline.errors import BadInput, CheckFailed
from tests.support.command import ROOT


def nao(folder, **fields):
    (folder / "nao.yml").write_text(json.dumps({"name": "n", "kind": "nao", "model": "m", "sandbox": False} | fields))
    return read_agent(folder / "nao.yml")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "needs a key in the environment variable ANTHROPIC_API_KEY"),
        ({"api": "gemini"}, "api: "),
        ({"base_url": "localhost"}, "base_url: write an address"),
        ({"release": "1 --pre"}, "release: "),
        ({"environment": "."}, "environment: .* is no virtual environment with nao-core"),
        ({"environment": "env", "release": "0.2"}, "release: is 0.2, but the environment has 0.4.1"),
        ({"layer": "absent.json"}, "layer: .*no such file"),
    ],
)
def test_a_mistake_is_named(tmp_path, fields, message):
    (tmp_path / "env/lib/python3.11/site-packages/nao_core-0.4.1.dist-info").mkdir(parents=True)
    with pytest.raises(BadInput, match=message):
        nao(tmp_path, **fields).check()


def test_another_release_layer_or_host_is_another_run(tmp_path):
    def with_layer(text):
        (tmp_path / "layer.json").write_text(text)
        return nao(tmp_path, layer="layer.json").fingerprint()

    plain = nao(tmp_path).fingerprint()
    assert nao(tmp_path, servers=1, retries=0).fingerprint() == plain
    others = [nao(tmp_path, **fields).fingerprint() for fields in ({"release": "0.4"}, {"base_url": "http://a.test"})]
    assert len({plain, *others, with_layer("{}"), with_layer("[]")}) == 5
    assert nao(tmp_path, layer="layer.json").semantic_layer == "metricflow"


def test_rows_are_kept_in_the_order_of_their_columns_and_unreadable_ones_cost_no_answer():
    results = [{"columns": ["b", "a"], "data": [{"a": 1, "b": 2}], "row_count": 5}, {"data": "?"}]
    calls = [{"toolName": "execute_sql", "args": {"sql_query": "select"}, "result": result} for result in results]
    task = Mock(account=Account())
    assert take_run(Reply("nao", 200, json.dumps({"text": "Two.", "toolCalls": calls})), task) == "Two."
    kept, unread = (call.result for call in task.account.calls)
    assert kept.rows == [[2, 1]] and kept.cut and unread is None


def test_the_example_has_a_price_and_a_provider():
    spec = read_agent(ROOT / "examples/agents/nao.yml")
    assert spec.priced() and spec.model_provider() == "anthropic"


@pytest.mark.parametrize(
    ("status", "body", "error"),
    [
        (500, {"error": "Cannot read properties of undefined"}, AgentError),
        (200, {"text": " ", "toolCalls": []}, AgentError),
        (200, {"text": "", "toolCalls": [{"toolName": "clarification", "args": "?"}]}, Clarification),
        (400, {"code": "FST_ERR_VALIDATION"}, CheckFailed),
        (401, {"error": "Unauthorized"}, CheckFailed),
        (200, {"message": "a new shape"}, CheckFailed),
    ],
)
def test_what_is_its_own_error_and_what_is_ours(status, body, error):
    with pytest.raises(error):
        take_run(Reply("nao", status, json.dumps(body)), Mock(account=Account()))
