"""The `http` kind: any service that answers a POST."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BeforeValidator, Field

from benchouse_pipeline.agents.interface import Answer, Task, Venue
from benchouse_pipeline.agents.outages import with_retries
from benchouse_pipeline.agents.remote import Address, RemoteSpec, is_this_machine
from benchouse_pipeline.agents.remote_reply import request_for, take_reply
from benchouse_pipeline.agents.remote_service import Reply, Service
from benchouse_pipeline.errors import BadInput

if TYPE_CHECKING:
    from benchouse_pipeline.gateway.mcp_http import McpHost


class HttpSpec(RemoteSpec):
    # Whether it queries through the gateway, or a copy of the warehouse that it was given.
    data: Annotated[Literal["gateway", "own"], BeforeValidator(lambda v: str(v).strip().lower())] = "gateway"
    # Where the gateway listens, and the address by which the service reaches that.
    mcp_host: str = "127.0.0.1"
    mcp_port: int = Field(default=0, ge=0, le=65535)
    mcp_url: Address | None = None

    # The way to the gateway shapes no answer, and a tunnel's address may change before a run is resumed.
    not_fingerprinted = (*RemoteSpec.not_fingerprinted, "mcp_host", "mcp_port", "mcp_url")

    @property
    def queries_layer(self) -> bool:
        return self.layer is not None and self.data == "gateway" and self.format_of_layer == "metricflow"

    def check(self) -> None:
        super().check()
        if self.mcp_url and not self.mcp_port:
            raise BadInput(f"agent {self.name}: mcp_port: is missing; give the port here that mcp_url leads to")
        if self.data == "gateway" and not self.mcp_url and not is_this_machine(self.url):
            raise BadInput(
                f"agent {self.name}: mcp_url: is missing; a service on another machine needs an address that "
                "leads to the gateway, or 'data: own'"
            )

    @contextmanager
    def start(self, venue: Venue) -> Iterator[Answer]:
        service = Service(f"agent {self.name}", self.url, key=self.key())
        with ExitStack() as stack:
            mcp = None
            if self.data == "gateway" and venue.warehouse:
                # The MCP library takes a second to import.
                from benchouse_pipeline.gateway.mcp_http import McpHost

                mcp = stack.enter_context(McpHost(self.mcp_host, self.mcp_port, self.mcp_url))
            yield partial(_answer, self, service, mcp)


def _answer(spec: HttpSpec, service: Service, mcp: "McpHost | None", task: Task) -> str:
    if mcp is None:
        task.account.unreported.update(("sql", "trace"))

    def attempt() -> Reply:
        # An address for each attempt, so that work which was given up on cannot spend the next one's steps.
        with mcp.episode(task.tools) if mcp else nullcontext() as address:
            request = request_for(task, address.url if address else None)
            return service.send("POST", "", request, seconds=task.tools.clock.left, asks=True).ok()

    return take_reply(with_retries(attempt, task, spec.retries).text, task, spec)
