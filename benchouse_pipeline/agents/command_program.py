"""A `command` agent's episodes: what the program is given, and what its ending means."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from benchouse_pipeline.agents.interface import AgentError, Answer, Clarification, Task, Venue
from benchouse_pipeline.agents.outages import Outage, with_retries
from benchouse_pipeline.agents.remote_json import read_json
from benchouse_pipeline.agents.remote_reply import request_for, take_reply
from benchouse_pipeline.agents.sandbox import Sandbox, SandboxedSpec
from benchouse_pipeline.agents.sandbox_database import lent_database
from benchouse_pipeline.agents.sandbox_network import Host
from benchouse_pipeline.agents.sandbox_process import Running, last_words
from benchouse_pipeline.agents.secrets import Secrets
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.clock import Clock
from benchouse_pipeline.gateway.tools import OutOfTime
from benchouse_pipeline.gateway.warehouse import Warehouse
from benchouse_pipeline.home import PACKAGE

if TYPE_CHECKING:
    from benchouse_pipeline.gateway.mcp_http import McpHost

IMPORT_SECONDS = 300
# The shell's and the loader's word for a program, interpreter or library that is not there.
CANNOT_RUN = (126, 127)
OWN_IMPORT = re.compile(rf"^from ({PACKAGE.name}[\w.]*) import", re.MULTILINE)


def host_function(folder: Path) -> Path:
    """Writes the script that runs a Python function as a program, with the few modules that it imports."""
    folder.mkdir()
    unread = [script := shutil.copyfile(PACKAGE / "agents" / "command_host.py", folder / "benchouse_host.py")]
    while unread:
        for module in OWN_IMPORT.findall(unread.pop().read_text("utf-8")):
            name = f"{module.replace('.', '/')}.py"
            if not (target := folder / name).exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                unread.append(shutil.copyfile(PACKAGE.parent / name, target))
    (folder / PACKAGE.name / "__init__.py").touch()
    return script


@dataclass(frozen=True)
class Program:
    spec: SandboxedSpec
    sandbox: Sandbox
    command: Sequence[str]
    folder: Path
    env: Mapping[str, str]
    hosts: Sequence[Host]
    is_function: bool
    wants_database: bool

    def try_loading(self) -> None:
        if self.is_function:
            with self.sandbox.start(self.command, folder=self.folder, env=self.env, hosts=self.hosts) as running:
                self._await_import(running)

    @contextmanager
    def answering(self, venue: Venue) -> Iterator[Answer]:
        if venue.warehouse is None:
            yield partial(self._answer, None, None)
            return
        # The MCP library takes a second to import.
        from benchouse_pipeline.gateway.mcp_http import McpHost

        with McpHost() as mcp:
            yield partial(self._answer, mcp, venue.warehouse if self.wants_database else None)

    def _answer(self, mcp: "McpHost | None", lent: Warehouse | None, task: Task) -> str:
        if lent:
            task.account.unreported.update(("sql", "trace"))
        output = with_retries(partial(self._attempt, mcp, lent, task), task, self.spec.retries)
        return take_reply(output, task, self.spec, dialect=lent.engine if lent else None)

    def _attempt(self, mcp: "McpHost | None", lent: Warehouse | None, task: Task) -> str:
        clock, hosts, writable = task.tools.clock, list(self.hosts), list[Path]()
        steps = task.tools.steps_left
        with ExitStack() as stack:
            url = stack.enter_context(mcp.episode(task.tools)).url if mcp else None
            hosts += [Host("127.0.0.1", mcp.port)] if mcp else []
            request = request_for(task, url) | {"database": None}
            if lent:
                request["database"] = stack.enter_context(lent_database(lent, task, hosts, writable))
            given = {f"BENCHOUSE_{name.upper()}": request[name] for name in ("question", "mcp_url", "database")}
            env = {name: str(value).replace("\0", "") for name, value in given.items() if value} | dict(self.env)
            start = self.sandbox.start(self.command, folder=self.folder, env=env, hosts=hosts, writable=writable)
            with clock.paused():
                running = stack.enter_context(start)
                if self.is_function:
                    self._await_import(running)
            task.showing.seen()
            status = running.finish(clock, json.dumps(request).encode() + b"\n")
        if not status:
            return running.output
        failure = self._failure(status, running, task)
        if isinstance(failure, Outage):
            task.tools.give_back_steps(steps)
        raise failure

    def _await_import(self, running: Running) -> None:
        try:
            problem = running.first_line(Clock(IMPORT_SECONDS))
        except OutOfTime:
            problem = f"importing it took more than {IMPORT_SECONDS} seconds"
        except AgentError as excess:
            problem = f"importing it failed: {excess}"
        if problem != "":
            error = CheckFailed(f"entry: {problem}") if problem else running.failure("entry: importing it failed")
            raise CheckFailed(Secrets(self.spec.variables()).hide(str(error)))

    def _failure(self, status: int, running: Running, task: Task) -> Exception:
        reply = read_json(running.output)
        told, wait = None, ""
        if isinstance(reply, dict):
            told, wait = reply.get("error"), str(reply.get("retry_after") or "")
            # What it spent and ran counts, however it ended.
            with suppress(AgentError, Clarification):
                take_reply(running.output, task, self.spec)
        said = Secrets(self.spec.variables()).hide(str(told or running.log))
        cause = f"it exited with status {status}: {last_words(said)}".removesuffix(": ")
        if status in (os.EX_NOPERM, os.EX_CONFIG, *CANNOT_RUN):
            return CheckFailed(f"agent {self.spec.name} cannot work as it is set up: {cause}")
        for host, reason in running.exits.unreachable.items():
            return Outage(f"cannot reach {host}: {reason}", seen=True)
        refused = f" (hosts in its file lacks {', '.join(running.exits.refused)})" if running.exits.refused else ""
        return Outage(cause + refused, wait, seen=True) if status == os.EX_TEMPFAIL else AgentError(cause + refused)
