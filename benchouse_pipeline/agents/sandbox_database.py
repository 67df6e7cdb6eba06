"""Lending a sandboxed program a copy of the warehouse for one episode."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchouse_pipeline.agents.interface import Task
from benchouse_pipeline.agents.sandbox_network import LOOPBACK, Host
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.disposable import disposable_copy
from benchouse_pipeline.gateway.warehouse import Warehouse, url_parts

POSTGRES_PORT = 5432


@contextmanager
def lent_database(warehouse: Warehouse, task: Task, hosts: list[Host], writable: list[Path]) -> Iterator[str]:
    """The copy's path or URL. What a sandbox needs to reach it is added to `hosts` or `writable`.

    End the program within the block: then, however it ended, the changes in the copy go on the account.
    None of this is on the episode's clock.
    """
    with ExitStack() as stack:
        with task.tools.clock.paused():
            copy = stack.enter_context(disposable_copy(warehouse))
        address = copy.warehouse.address
        if warehouse.engine == "postgres":
            hosts.append(_server(address))
        else:
            writable.append(Path(address).parent)
        try:
            yield address
        finally:
            with task.tools.clock.paused():
                task.account.effects.extend(copy.changes())
                stack.close()


def _server(url: str) -> Host:
    parts = url_parts(url)
    if parts.get("host") not in LOOPBACK:
        raise CheckFailed("a sandboxed program can be lent a PostgreSQL database only on 127.0.0.1 or localhost")
    return Host(parts["host"], int(parts.get("port") or POSTGRES_PORT))
