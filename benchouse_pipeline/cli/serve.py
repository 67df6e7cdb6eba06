"""`benchouse serve`."""

import os
import re
import signal
import sys
import time
from contextlib import redirect_stdout, suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from benchouse_pipeline.cli.terminal import AsJson, SeasonId, print_json
from benchouse_pipeline.errors import BadInput

if TYPE_CHECKING:
    from benchouse_pipeline.gateway.mcp_tools import Desk
    from benchouse_pipeline.gateway.warehouse import Warehouse

app = typer.Typer(rich_markup_mode=None)

TOKEN_VARIABLE = "BENCHOUSE_MCP_TOKEN"
MIN_TOKEN_CHARACTERS = 16


@app.command()
def serve(
    season_id: SeasonId,
    http: Annotated[bool, typer.Option("--http", help="Serve on 127.0.0.1 with a token, and not by stdio.")] = False,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Implies --http. By default, a free one.")] = None,
    as_json: AsJson = False,
) -> None:
    """Offer a season's warehouse and handbook over MCP. It serves no question or golden, and scores nothing."""
    by_http = http or port is not None
    if as_json and not by_http:
        raise BadInput("serve: --json needs --http, since by stdio standard output carries MCP")
    token = _token() if by_http else None

    from benchouse_pipeline.gateway.gateway import Gateway
    from benchouse_pipeline.gateway.mcp_tools import OpenDesk
    from benchouse_pipeline.gateway.tools import Tools

    with redirect_stdout(sys.stderr):
        warehouse, handbook = _public_parts(season_id)
    with Gateway(warehouse) as gateway, suppress(KeyboardInterrupt):
        # A warehouse that cannot be opened is for the user to hear of now, and not for a client later.
        gateway.catalog()
        desk = OpenDesk(partial(Tools, gateway, handbook))
        if by_http:
            _by_http(desk, port or 0, token, as_json)
        else:
            _by_stdio(desk)


def _token() -> str | None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if token and not re.fullmatch(rf"[\w.~-]{{{MIN_TOKEN_CHARACTERS},}}", token, re.ASCII):
        raise BadInput(f"{TOKEN_VARIABLE}: use at least {MIN_TOKEN_CHARACTERS} letters, digits, '-' or '_'")
    return token or None


def _public_parts(season_id: str) -> tuple["Warehouse", str]:
    """A commerce season needs only its sources built."""
    from benchouse_pipeline.cli.season import built_season

    build = built_season(season_id, sources_only=True)
    if not build.is_current and (build.season.suite, build.season.engine) == ("commerce", "duckdb"):
        from benchouse_pipeline.bank.handbook import handbook
        from benchouse_pipeline.builds.sources import season_plan
        from benchouse_pipeline.gateway.warehouse import Warehouse

        return Warehouse("duckdb", str(build.warehouse)), handbook(season_plan(build).company)
    proved = built_season(season_id).proved()
    return proved.asked, proved.bank.handbook


def _by_stdio(desk: "Desk") -> None:
    import anyio
    from mcp.server.stdio import stdio_server

    from benchouse_pipeline.gateway.mcp_tools import mcp_server

    async def talk() -> None:
        server = mcp_server(lambda _: desk)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    # It reads on a thread that cannot be interrupted, and there is nothing to save.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    anyio.run(talk)


def _by_http(desk: "Desk", port: int, token: str | None, as_json: bool) -> None:
    from benchouse_pipeline.gateway.mcp_http import McpHost

    with McpHost(port=port) as host, host.serving(desk, token) as address:
        if as_json:
            print_json({"url": address.url, "endpoint": address.endpoint, "token": address.token})
        else:
            print(address.url)
        sys.stdout.flush()
        print("Serving MCP until Ctrl-C. The address holds the token.", file=sys.stderr)
        while True:
            # Not one endless wait: once Polars is loaded, Ctrl-C would not interrupt it.
            time.sleep(1)
