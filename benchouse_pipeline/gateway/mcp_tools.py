"""An episode's tools as an MCP server, whichever transport carries it."""

import math
from collections.abc import Callable
from importlib.metadata import version
from typing import Any, Protocol

import anyio
import mcp_types as types
from mcp import MCPError
from mcp.server import Server, ServerRequestContext

from benchouse_pipeline.gateway import offers
from benchouse_pipeline.gateway.tools import OutOfSteps, OutOfTime, Tools

HANDBOOK_URI = "benchouse://handbook"
HANDBOOK_ABOUT = "The company's handbook: today's date, the time zone and its definitions."
# Also a tool, since many clients give their model no resources.
HANDBOOK_TOOL = types.Tool(
    name="read_handbook",
    description=f"{HANDBOOK_ABOUT} Reading it uses up no tool call.",
    input_schema={"type": "object", "properties": {}},
)
INSTRUCTIONS = "Read-only access to a company's warehouse. Read the handbook first, and take today's date from it."
NO_TIME_LEFT = "The time for this question has run out."
GATEWAY_FAILED = "The gateway failed, through no fault of this call."

Context = ServerRequestContext[Any]


class Desk(Protocol):
    """What a client's requests reach."""

    @property
    def tools(self) -> Tools: ...

    async def use(self, name: str, arguments: object) -> tuple[str, bool]:
        """As `offers.use_tool`."""


class EpisodeDesk:
    """One episode's tools. A failure of ours is kept in `failure`, for the episode's thread to raise."""

    def __init__(self, tools: Tools) -> None:
        self.tools = tools
        self.failure: Exception | None = None
        self.closed = False
        # One call at a time: the clock stands still in the queue for a worker, so an agent that
        # filled the queue with its own queries would gain time.
        self._turn = anyio.Lock()

    async def use(self, name: str, arguments: object) -> tuple[str, bool]:
        async with self._turn:
            # A thread to itself, or the wait for one would be on the episode's clock.
            return await anyio.to_thread.run_sync(self._use, name, arguments, limiter=anyio.CapacityLimiter(1))

    def _use(self, name: str, arguments: object) -> tuple[str, bool]:
        if self.closed:
            return NO_TIME_LEFT, True
        try:
            return offers.use_tool(self.tools, name, arguments)
        except OutOfSteps:
            return offers.NO_STEPS_LEFT, True
        except OutOfTime:
            return NO_TIME_LEFT, True
        except Exception as error:
            self.failure = error
            return GATEWAY_FAILED, True


class OpenDesk:
    """Tools outside any episode: no call is counted or kept, and only a query's own limits hold."""

    def __init__(self, new_tools: Callable[..., Tools]) -> None:
        self._new_tools = new_tools

    @property
    def tools(self) -> Tools:
        return self._new_tools(max_steps=1, timeout_seconds=math.inf)

    async def use(self, name: str, arguments: object) -> tuple[str, bool]:
        desk = EpisodeDesk(self.tools)
        text, failed = await desk.use(name, arguments)
        return f"{text} {desk.failure}" if desk.failure else text, failed


def mcp_server(desk_of: Callable[[Context], Desk]) -> Server[Any]:
    async def list_tools(context: Context, _: object) -> types.ListToolsResult:
        offered = [types.Tool(**tool) for tool in offers.offered(desk_of(context).tools)]
        return types.ListToolsResult(tools=[*offered, HANDBOOK_TOOL])

    async def call_tool(context: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
        desk = desk_of(context)
        if call.name == HANDBOOK_TOOL.name:
            text, failed = desk.tools.handbook, False
        else:
            text, failed = await desk.use(call.name, call.arguments or {})
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    async def list_resources(context: Context, _: object) -> types.ListResourcesResult:
        handbook = types.Resource(
            uri=HANDBOOK_URI, name="handbook", description=HANDBOOK_ABOUT, mime_type="text/markdown"
        )
        return types.ListResourcesResult(resources=[handbook])

    async def read_resource(context: Context, read: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        if read.uri != HANDBOOK_URI:
            raise MCPError(types.INVALID_PARAMS, f"The only resource is {HANDBOOK_URI}.")
        text = desk_of(context).tools.handbook
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=HANDBOOK_URI, text=text, mime_type="text/markdown")]
        )

    return Server(
        "benchouse",
        version=version("benchouse-pipeline"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_read_resource=read_resource,
    )
