"""What an agent holds for one episode."""

from collections.abc import Callable
from threading import Lock
from typing import Any, Literal

from benchouse_pipeline.errors import unknown
from benchouse_pipeline.gateway.clock import Clock
from benchouse_pipeline.gateway.gateway import DEFAULT_LIMITS, Gateway
from benchouse_pipeline.gateway.limits import QueryError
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
    """The handbook and the three tools. Each call is a step, and is kept in `trace`, failed or not.

    A QueryError is for the agent to read. OutOfTime and OutOfSteps end the episode.
    """

    def __init__(self, gateway: Gateway | None, handbook: str, *, max_steps: int, timeout_seconds: float) -> None:
        """There is no gateway where the agent has a connection of its own to a warehouse that we cannot reach."""
        self.handbook = handbook
        self.max_steps = max_steps
        self.clock = Clock(timeout_seconds)
        self.trace: list[ToolCall] = []
        self._gateway = gateway
        self._steps = 0
        self._lock = Lock()

    @property
    def engine(self) -> Engine:
        return self._gateway.warehouse.engine if self._gateway else "duckdb"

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
        return self._step("run_sql", sql, lambda text: self._open().run_sql(text, self.clock))

    def require_time(self) -> None:
        if self.clock.left <= 0:
            raise OutOfTime

    def _step(
        self,
        tool: Literal["list_tables", "describe_table", "run_sql"],
        argument: str,
        work: Callable[[str], QueryResult],
    ) -> QueryResult:
        self.require_time()
        with self._lock:
            if not self.steps_left:
                raise OutOfSteps
            self._steps += 1
        limits = self._gateway.limits if self._gateway else DEFAULT_LIMITS
        # One character past the limit is enough to be refused, now and on replay.
        argument = storable(argument[: limits.sql_characters + 1])
        before = self.clock.used

        def record(**outcome: Any) -> None:
            dialect = None if self.engine == "duckdb" else self.engine
            seconds = self.clock.used - before
            self.trace.append(ToolCall(tool=tool, argument=argument, dialect=dialect, seconds=seconds, **outcome))

        try:
            result = work(argument)
        except QueryError as error:
            record(error=str(error), refused=error.refused, forbidden=error.forbidden)
            raise
        record(result=result, forbidden=False)
        return result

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
