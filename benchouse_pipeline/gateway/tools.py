"""What an agent holds for one episode."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

from benchouse_pipeline.errors import unknown
from benchouse_pipeline.gateway.clock import Clock
from benchouse_pipeline.gateway.gateway import DEFAULT_LIMITS, Gateway
from benchouse_pipeline.gateway.limits import QueryError
from benchouse_pipeline.gateway.metrics import MetricQuery, Metrics
from benchouse_pipeline.gateway.trace import QueryResult, ToolCall
from benchouse_pipeline.gateway.warehouse import Engine

MAX_NAME_CHARACTERS = 500


class OutOfTime(Exception):
    """The episode has used the season's `timeout_seconds`."""


class OutOfSteps(Exception):
    """The agent asked for a tool call beyond the season's `max_steps`."""


def storable(text: str) -> str:
    """Half a surrogate pair is a legal `str` but no legal UTF-8, and would stop an episode being stored."""
    return text.encode(errors="replace").decode()


class Tools:
    """The handbook and the tools. Each call is a step, and is kept in `trace`, failed or not.

    A QueryError is for the agent to read. OutOfTime and OutOfSteps end the episode.
    """

    def __init__(
        self,
        gateway: Gateway | None,
        handbook: str,
        *,
        max_steps: int,
        timeout_seconds: float,
        layer: Metrics | None = None,
    ) -> None:
        """There is no gateway where the agent has a connection of its own to a warehouse that we cannot reach."""
        self.handbook = handbook
        self.max_steps = max_steps
        self.clock = Clock(timeout_seconds)
        self.trace: list[ToolCall] = []
        self._gateway, self._layer = gateway, layer
        self._steps = 0
        self._lock = Lock()

    @property
    def engine(self) -> Engine:
        return self._gateway.warehouse.engine if self._gateway else "duckdb"

    @property
    def has_layer(self) -> bool:
        return self._layer is not None

    @property
    def steps_left(self) -> int:
        return self.max_steps - self._steps

    def list_tables(self) -> list[str]:
        """Every table, as `schema.table`."""
        return [str(name) for (name,) in self._step("list_tables", "", self._list).rows]

    def describe_table(self, table: str) -> QueryResult:
        """A row for each column: its name, type and comment, and its keys if the warehouse declares any."""
        return self._step("describe_table", table, self._describe)

    def run_sql(self, sql: str) -> QueryResult:
        return self._step("run_sql", sql, self._run)

    def use_layer(self, tool: str, arguments: object) -> QueryResult:
        """`list_metrics`, `list_dimensions` or `query_metrics`. A query is traced as the SQL that it became."""
        self._take_step()
        given, before = json.dumps(arguments, default=repr), self.clock.used
        try:
            with self._planning() as layer:
                query = MetricQuery.read(tool, {} if tool == "list_metrics" else arguments)
                if tool == "query_metrics":
                    planned: str | QueryResult = layer.sql(query)
                else:
                    planned = layer.listed() if tool == "list_metrics" else layer.dimensions(query.metrics)
        except QueryError as error:
            self._record(tool, self._kept(given), before, error=storable(str(error)), forbidden=False)
            raise
        if isinstance(planned, str):
            return self._traced("run_sql", planned, self._run, before, via=tool, via_arguments=self._kept(given))
        self._record(tool, self._kept(given), before, result=planned, forbidden=False)
        return planned

    def give_back_steps(self, steps_left: int) -> None:
        """For an agent that will start again from nothing."""
        self.max_steps += steps_left - self.steps_left

    def require_time(self) -> None:
        if self.clock.left <= 0:
            raise OutOfTime

    def _step(self, tool: str, argument: str, work: Callable[[str], QueryResult]) -> QueryResult:
        self._take_step()
        return self._traced(tool, argument, work, self.clock.used)

    def _take_step(self) -> None:
        self.require_time()
        with self._lock:
            if not self.steps_left:
                raise OutOfSteps
            self._steps += 1

    def _kept(self, argument: str) -> str:
        """One character past the limit is enough to be refused, now and on replay."""
        limits = self._gateway.limits if self._gateway else DEFAULT_LIMITS
        return storable(argument[: limits.sql_characters + 1])

    def _traced(
        self, tool: str, argument: str, work: Callable[[str], QueryResult], before: float, **origin: str
    ) -> QueryResult:
        argument = self._kept(argument)
        try:
            result = work(argument)
        except QueryError as error:
            failure = {"error": str(error), "refused": error.refused, "forbidden": error.forbidden}
            self._record(tool, argument, before, **failure, **origin)
            raise
        self._record(tool, argument, before, result=result, forbidden=False, **origin)
        return result

    def _record(self, tool: str, argument: str, before: float, **outcome: Any) -> None:
        dialect = None if self.engine == "duckdb" else self.engine
        seconds = self.clock.used - before
        self.trace.append(ToolCall(tool=tool, argument=argument, dialect=dialect, seconds=seconds, **outcome))

    @contextmanager
    def _planning(self) -> Iterator[Metrics]:
        """Episodes take turns at the engine, so each is charged for its own work and not for the wait."""
        if self._layer is None:
            raise QueryError("This agent was not entered with a MetricFlow layer.")
        began = time.thread_time()
        with self.clock.paused():
            try:
                yield self._layer
            finally:
                self.clock.charge(time.thread_time() - began)

    def _run(self, sql: str) -> QueryResult:
        return self._open().run_sql(sql, self.clock)

    def _open(self) -> Gateway:
        if self._gateway is None:
            raise QueryError("There is no warehouse here: use your own connection.")
        return self._gateway

    def _list(self, _: str) -> QueryResult:
        return QueryResult(columns=["table"], rows=[[name] for name in self._open().catalog(self.clock)])

    def _describe(self, table: str) -> QueryResult:
        """Takes a name as SQL would: in any case, quoted or not, and without its schema if that is clear."""
        catalog = self._open().catalog(self.clock)
        if table in catalog:
            return catalog[table]
        wanted = table[:MAX_NAME_CHARACTERS].strip().replace('"', "").lower()
        # It may come with the name of the catalog too.
        endings = (wanted, wanted.partition(".")[2]) if wanted.count(".") > 1 else (wanted,)
        matches = [name for name in catalog if f".{name.lower()}".endswith(tuple(f".{end}" for end in endings))]
        if not matches:
            raise QueryError(str(unknown("table", wanted, catalog)))
        if len(matches) > 1:
            raise QueryError(f"{wanted!r} could be {' or '.join(matches)}; give its schema too")
        return catalog[matches[0]]
