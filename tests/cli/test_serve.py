import json
import signal
from contextlib import ExitStack

import anyio
import pytest
from mcp import Client, StdioServerParameters
from typer.testing import CliRunner

from benchouse_pipeline.cli.main import app
from benchouse_pipeline.errors import BadInput
from tests.support.command import BENCHOUSE, Shell

TOKEN = "a-token-of-my-own-choosing"


async def explore(server):
    async with Client(server) as client:
        listed = [tool.name for tool in (await client.list_tools()).tools]
        listed += [resource.uri for resource in (await client.list_resources()).resources]
        assert listed == ["list_tables", "describe_table", "run_sql", "read_handbook", "benchouse://handbook"]
        assert "15 July 2026" in (await client.call_tool("read_handbook")).content[0].text
        assert (await client.call_tool("run_sql", {"sql": 'drop table shopify."order"'})).is_error
        # More than an episode's steps.
        for _ in range(45):
            counted = await client.call_tool("run_sql", {"sql": 'select count(*) from shopify."order"'})
        return json.loads(counted.content[0].text)["rows"][0][0]


@pytest.mark.integration
def test_it_builds_only_the_sources_and_serves_by_stdio_and_by_http(tmp_path):
    shell = Shell(tmp_path)
    shell.write("seasons/tiny.yml", "{seed: 3, scale: 0.05}")
    orders = anyio.run(explore, StdioServerParameters(command=str(BENCHOUSE), args=["serve", "tiny"], cwd=tmp_path))
    assert orders > 1000 and not list(shell.home.rglob("bank.json"))
    with shell.start("serve tiny --http", BENCHOUSE_MCP_TOKEN=TOKEN) as process, ExitStack() as at_last:
        at_last.callback(process.kill)
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:") and url.endswith(f"/mcp/{TOKEN}")
            assert anyio.run(explore, url) == orders
            with pytest.raises(ExceptionGroup):
                anyio.run(explore, url.removesuffix(TOKEN))
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("line", "message"), [("serve practice --json", "needs --http"), ("serve practice --port 0", "at least 16")]
)
def test_bad_options_are_refused_before_anything_is_built(line, message):
    with pytest.raises(BadInput, match=message):
        CliRunner().invoke(app, line.split(), env={"BENCHOUSE_MCP_TOKEN": "short"}, catch_exceptions=False)
