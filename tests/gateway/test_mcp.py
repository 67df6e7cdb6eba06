import json

import anyio
import httpx2
import pytest
from mcp import Client

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway import offers
from benchouse_pipeline.gateway.gateway import Gateway
from benchouse_pipeline.gateway.mcp_http import McpHost
from benchouse_pipeline.gateway.mcp_tools import GATEWAY_FAILED, HANDBOOK_URI, NO_TIME_LEFT
from benchouse_pipeline.gateway.tools import Tools
from tests.support.toy_season import HANDBOOK, toy_season


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    return toy_season(tmp_path_factory.mktemp("toy")).warehouse


@pytest.fixture(scope="module")
def new_tools(warehouse):
    with Gateway(warehouse) as gateway:
        yield lambda steps=5, seconds=60: Tools(gateway, HANDBOOK, max_steps=steps, timeout_seconds=seconds)


@pytest.fixture(scope="module")
def host():
    with McpHost() as host:
        yield host


@pytest.fixture(scope="module")
def post():
    """A bare request, as a client of the 2025 protocol sends it."""
    with httpx2.Client(trust_env=False, verify=False) as client:

        def post(url, sql="select 1", **headers):
            call = {"name": "run_sql", "arguments": {"sql": sql}}
            body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
            return client.post(url, json=body, headers={"Accept": "application/json"} | headers)

        yield post


def said(response):
    result = response.json()["result"]
    return result["content"][0]["text"], result["isError"]


def test_the_official_client_gets_every_offered_tool_and_the_handbook(host, new_tools):
    async def session(url):
        async with Client(url) as client:
            return (
                [tool.name for tool in (await client.list_tools()).tools],
                (await client.call_tool("read_handbook")).content[0].text,
                (await client.read_resource(HANDBOOK_URI)).contents[0].text,
                await client.call_tool("run_sql", {"sql": "select 42 as n"}),
                await client.call_tool("run_sql", {"sql": "select nothing"}),
            )

    tools = new_tools()
    with host.episode(tools) as address:
        names, by_tool, by_resource, rows, mistake = anyio.run(session, address.url)
    assert names == [*(tool["name"] for tool in offers.offered(tools)), "read_handbook"]
    assert by_tool == by_resource == HANDBOOK
    assert json.loads(rows.content[0].text)["rows"] == [[42]] and not rows.is_error
    assert mistake.is_error and "nothing" in mistake.content[0].text
    assert [call.argument for call in tools.trace] == ["select 42 as n", "select nothing"]


def test_a_token_reaches_its_own_episode_alone_and_dies_with_it(host, new_tools, post):
    first, second = new_tools(), new_tools()
    with host.episode(first) as one:
        with host.episode(second) as other:
            post(one.url, "select 1")
            post(other.endpoint, "select 2", Authorization=f"Bearer {other.token}")
        refused = [post(other.url), post(one.endpoint), post(one.url + "x"), post(one.endpoint + "/")]
    assert [response.status_code for response in refused] == [401] * 4
    assert [[call.argument for call in tools.trace] for tools in (first, second)] == [["select 1"], ["select 2"]]


def test_step_time_and_size_limits_hold(host, new_tools, post):
    brief, late = new_tools(steps=1), new_tools(seconds=0)
    with host.episode(brief) as one, host.episode(late) as other:
        assert post(one.url, " " * 2**21).status_code == 413
        assert not said(post(one.url))[1]
        assert said(post(one.url)) == (offers.NO_STEPS_LEFT, True)
        assert said(post(other.url)) == (NO_TIME_LEFT, True)
    assert (len(brief.trace), len(late.trace)) == (1, 0)


def test_a_failure_of_the_gateway_is_ours_whatever_the_agent_does_next(host, warehouse, post):
    gateway = Gateway(warehouse)
    gateway.close()
    tools = Tools(gateway, HANDBOOK, max_steps=5, timeout_seconds=60)
    with pytest.raises(CheckFailed, match="shut down"), host.episode(tools) as address:
        reply = said(post(address.url))
        raise RuntimeError("the agent gave up")
    assert reply == (GATEWAY_FAILED, True)


def test_clients_can_be_told_another_origin_and_a_taken_port_is_named(host, new_tools, post):
    with McpHost(advertised="https://tunnel.example/") as behind, behind.episode(new_tools()) as address:
        assert address.url == f"https://tunnel.example/mcp/{address.token}"
        assert not said(post(f"http://127.0.0.1:{behind.port}/mcp/{address.token}"))[1]
    with pytest.raises(CheckFailed, match=f"port {host.port}"):
        McpHost(port=host.port)
