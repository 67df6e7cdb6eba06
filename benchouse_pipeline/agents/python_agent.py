"""The `python` kind: a user's function, run in child processes.

In a process of its own an agent can print, hang, exit or crash and spoil only its episode. That is no
sandbox: it can read whatever the user can.
"""

import ast
import hashlib
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

from benchouse_pipeline.agents.interface import AgentError, AgentSpec, Answer, Task, Venue, fingerprint_of
from benchouse_pipeline.agents.outages import Outage, with_retries
from benchouse_pipeline.agents.secrets import Secrets, Variable
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.gateway.children import Child, Pool
from benchouse_pipeline.gateway.clock import Clock
from benchouse_pipeline.gateway.limits import QueryError
from benchouse_pipeline.gateway.offers import LAYER_TOOL_NAMES
from benchouse_pipeline.gateway.tools import OutOfTime, Tools

IMPORT_SECONDS = 300
RETRIES = 6


class PythonSpec(AgentSpec):
    # "file.py:function"
    entry: str
    # What else shapes its answers, such as prompts: a change to one makes a new run.
    files: tuple[Path, ...] = ()
    # Variables that hold its keys. It has the whole environment anyway; these are hidden in what is stored.
    env: tuple[Variable, ...] = ()

    @property
    def source(self) -> Path:
        return Path(self.entry.rpartition(":")[0])

    @property
    def function(self) -> str:
        return self.entry.rpartition(":")[2].strip()

    def located(self, file: Path) -> Self:
        if self.source.suffix != ".py" or not self.function.isidentifier():
            raise ValueError(f"entry: write it as 'my_agent.py:answer', not {self.entry!r}")
        source, *files = ((file.parent / path.expanduser()).resolve() for path in (self.source, *self.files))
        for path in (source, *files):
            if not path.is_file():
                raise ValueError(f"{'entry' if path == source else 'files'}: there is no file {path}")
        return self.model_copy(update={"entry": f"{source}:{self.function}", "files": tuple(files)})

    def retries_allowed(self) -> None:
        """Without isolation its run is self-reported, and a cap would protect nothing."""

    def check(self) -> None:
        _try_import(self, self.fingerprint())

    def paths(self) -> list[Path]:
        return [self.source, *sorted(_local_imports(self.source)), *self.files]

    def fingerprint(self) -> str:
        try:
            contents = [hashlib.sha256(path.read_bytes()).hexdigest() for path in self.paths()]
        except OSError as error:
            raise BadInput(f"agent {self.name}: {error.filename}: {error.strerror}") from None
        return fingerprint_of(self.settings("entry", "files", "env"), self.function, contents)

    @contextmanager
    def start(self, venue: Venue) -> Iterator[Answer]:
        with closing(_hosts(self, venue.concurrency)) as hosts:
            yield partial(_answer, hosts, _Version(self))


class _Version:
    """Any episode may import or read one of the agent's files anew, and a run must not mix two versions."""

    def __init__(self, spec: PythonSpec) -> None:
        self._name, self._paths = spec.name, spec.paths()
        self._contents = self._read()

    def require_unchanged(self) -> None:
        if self._read() != self._contents:
            raise CheckFailed(f"agent {self._name}: its code changed during the run")

    def _read(self) -> list[bytes]:
        return [_digest(path, (status := path.stat()).st_mtime_ns, status.st_size) for path in self._paths]


@cache
def _digest(path: Path, modified_ns: int, size: int) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def _hosts(spec: PythonSpec, size: int) -> Pool:
    def load(host: Child) -> None:
        try:
            host.send({"source": str(spec.source), "function": spec.function})
            problem = host.receive(IMPORT_SECONDS).get("error")
        except TimeoutError:
            problem = f"importing it took more than {IMPORT_SECONDS} seconds"
        except EOFError:
            problem = f"importing it ended the process with status {host.kill()}"
        if problem:
            raise CheckFailed(f"agent {spec.name}: entry: {spec.source}: {Secrets(spec.env).hide(problem)}")

    return Pool("benchouse_pipeline.agents.python_host", os.environ, size, load)


@cache
def _try_import(spec: PythonSpec, fingerprint: str) -> None:
    """Once for each version of the code."""
    try:
        with closing(_hosts(spec, 1)) as hosts, hosts.borrowed(Clock()):
            pass
    except CheckFailed as error:
        raise BadInput(str(error)) from None


def _answer(hosts: Pool, version: _Version, task: Task) -> str:
    return with_retries(partial(_attempt, hosts, version, task), task, RETRIES)


def _attempt(hosts: Pool, version: _Version, task: Task) -> str:
    steps = task.tools.steps_left
    with hosts.borrowed(task.tools.clock) as host:
        version.require_unchanged()
        try:
            host.send({"question": task.text, "handbook": task.tools.handbook})
            while "tool" in (message := host.receive(task.tools.clock.left)):
                host.send(_call(task.tools, message["tool"], message["argument"]))
        except TimeoutError:
            raise OutOfTime from None
        except EOFError:
            raise AgentError(f"its process ended with status {host.kill()}") from None
        if message["retire"]:
            host.kill()
    if message.get("trouble") == "key":
        raise CheckFailed(f"the agent's key was refused: {message['error']}")
    if message.get("trouble") == "outage":
        task.tools.give_back_steps(steps)
        raise Outage(message["error"], message["retry_after"], seen=True)
    if "error" in message:
        raise AgentError(message["error"])
    return str(message["answer"])


def _call(tools: Tools, tool: str, argument: Any) -> dict[str, Any]:
    try:
        if tool in LAYER_TOOL_NAMES:
            return {"result": dict(tools.use_layer(tool, argument))}
        if tool == "list_tables":
            return {"result": tools.list_tables()}
        return {"result": dict(tools.run_sql(argument) if tool == "run_sql" else tools.describe_table(argument))}
    except QueryError as error:
        return {"error": str(error)}


def _local_imports(source: Path) -> set[Path]:
    """The files beside or below `source` that it imports, at any remove. Found by reading, not running."""
    found, unread = {source}, [source]
    while unread:
        for module in _imported(unread.pop(), source.parent):
            for path in (module.with_name(f"{module.name}.py"), module / "__init__.py"):
                if path not in found and path.is_file():
                    found.add(path)
                    unread.append(path)
    return found - {source}


def _imported(file: Path, root: Path) -> Iterator[Path]:
    """Where each module and package that `file` names would be, if it were the agent's own."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return  # Importing it says what is wrong.
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            base, names = root, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level < len(file.parents):
            base = file.parents[node.level - 1] if node.level else root
            names = [f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names]
        else:
            continue
        for parts in (name.split(".") for name in names):
            yield from (base.joinpath(*parts[:length]) for length in range(1, len(parts) + 1))
