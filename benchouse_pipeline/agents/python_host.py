"""The process that holds a `python` agent. It asks its parent for SQL.

No episode sees what another left in memory: each runs in a fork, or else is the only one of its process.
"""

import importlib.util
import inspect
import json
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchouse_pipeline.agents.python_forks import can_fork, in_a_fork, shared_things
from benchouse_pipeline.errors import unknown
from benchouse_pipeline.gateway.children import Channel, join_parent
from benchouse_pipeline.gateway.limits import QueryError

# As the Anthropic and OpenAI SDKs raise them.
NO_CONNECTION = "APIConnectionError"
KEY_REFUSED = (401, 403)
PASSING = (408, 429, *range(500, 600))


@dataclass(frozen=True)
class Result:
    """A QueryResult's fields, without the start-up time of pydantic."""

    columns: list[str]
    rows: list[list[Any]]
    cut: str | None = None


class RemoteTools:
    def __init__(self, parent: Channel, handbook: str) -> None:
        self.handbook = handbook
        self._parent: Channel | None = parent
        self._lock = threading.Lock()

    def list_tables(self) -> list[str]:
        return list(self._call("list_tables", ""))

    def describe_table(self, table: str) -> Result:
        return Result(**self._call("describe_table", table))

    def run_sql(self, sql: str) -> Result:
        return Result(**self._call("run_sql", sql))

    def list_metrics(self) -> Result:
        return self._use_layer("list_metrics")

    def list_dimensions(self, metrics: Sequence[str]) -> Result:
        return self._use_layer("list_dimensions", metrics=metrics)

    def query_metrics(self, metrics: Sequence[str] = (), **options: object) -> Result:
        """`options` are group_by, where, order_by, limit and saved_query."""
        return self._use_layer("query_metrics", metrics=metrics, **options)

    def close(self) -> None:
        """A thread that outlives its episode must not speak into the next one."""
        with self._lock:
            self._parent = None

    def _call(self, tool: str, argument: str) -> Any:
        if not isinstance(argument, str):
            raise TypeError(f"{tool} takes a str, not {type(argument).__name__}")
        return self._exchange(tool, argument)

    def _use_layer(self, tool: str, **arguments: object) -> Result:
        # What JSON cannot hold raises here, before half a message is sent.
        return Result(**self._exchange(tool, json.loads(json.dumps(arguments))))

    def _exchange(self, tool: str, argument: object) -> Any:
        with self._lock:
            if self._parent is None:
                raise QueryError("These tools belong to an episode that has ended.")
            self._parent.send({"tool": tool, "argument": argument})
            reply = self._parent.receive()
        if "error" in reply:
            raise QueryError(reply["error"])
        return reply["result"]


def explain(error: BaseException, folder: Path) -> str:
    """One line: the exception, and the last place in the agent's own code that it passed."""
    text = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        file = Path(frame.filename)
        if file.is_relative_to(folder) and not {"site-packages", "benchouse_pipeline"} & set(file.parts):
            return f"{text} ({file.name}, line {frame.lineno})"
    return text


def provider_trouble(error: BaseException | None) -> dict[str, str]:
    """A provider's trouble that the function let through is not its own error. Empty for any other."""
    seen = []
    while error is not None and error not in seen:
        status = getattr(error, "status_code", None)
        if status in KEY_REFUSED:
            return {"trouble": "key"}
        if status in PASSING or NO_CONNECTION in (kind.__name__ for kind in type(error).__mro__):
            headers = getattr(getattr(error, "response", None), "headers", None) or {}
            return {"trouble": "outage", "retry_after": str(headers.get("retry-after", ""))}
        seen.append(error)
        error = error.__cause__
    return {}


def load(source: Path, name: str) -> Callable[..., object] | str:
    """The agent's function, or what is wrong."""
    sys.path.insert(0, str(source.parent))
    # Bytecode is matched to its source by size and second, which can run old code under a new fingerprint.
    sys.dont_write_bytecode = True
    module_name = "benchouse_agent" if source.stem in sys.modules else source.stem
    spec = importlib.util.spec_from_file_location(module_name, source)
    assert spec and spec.loader
    module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException as error:
        return f"importing it failed: {explain(error, source.parent)}"
    functions: dict[str, Callable[..., object]] = {n: v for n, v in vars(module).items() if callable(v)}
    if name not in functions:
        return str(unknown("function", name, functions))
    try:
        inspect.signature(functions[name], follow_wrapped=False).bind("question", "tools")
    except TypeError:
        return f"{name} must take two arguments: (question, tools)"
    except ValueError:
        pass  # Compiled callables may have no signature.
    return functions[name]


def ask(function: Callable[..., object], question: str, tools: RemoteTools, folder: Path) -> dict[str, str]:
    try:
        answer = function(question, tools)
        if isinstance(answer, Awaitable):
            import asyncio

            answer = asyncio.new_event_loop().run_until_complete(answer)
    except BaseException as error:
        return {"error": explain(error, folder)} | provider_trouble(error)
    finally:
        tools.close()
    if not isinstance(answer, str):
        return {"error": f"it returned {type(answer).__name__}, and an answer must be a str"}
    return {"answer": answer}


def main() -> None:
    parent = join_parent()
    entry = parent.receive()
    source = Path(entry["source"])
    before_import = shared_things()
    function = load(source, entry["function"])
    if isinstance(function, str):
        parent.send({"error": function})
        return
    forks = can_fork(before_import, source.parent)

    def answer_one() -> None:
        task = parent.receive()
        reply = ask(function, task["question"], RemoteTools(parent, task["handbook"]), source.parent)
        parent.send(reply | {"retire": not forks})

    parent.send({})
    while forks:
        in_a_fork(answer_one)
    answer_one()


if __name__ == "__main__":
    with suppress(EOFError):
        main()
