"""Running one query through Snowflake's statements API."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

from pydantic import Field, JsonValue

from benchouse_pipeline.agents.cortex_rows import decoded
from benchouse_pipeline.agents.interface import AgentError, Task
from benchouse_pipeline.agents.outages import Outage, with_retries
from benchouse_pipeline.agents.remote_account import reported_result
from benchouse_pipeline.agents.remote_service import Lenient, Reply, Service, polls
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.tools import OutOfTime
from benchouse_pipeline.gateway.trace import QueryResult

PATH = "/api/v2/statements"
CANCEL_SECONDS = 5
# No query would run: there is no active warehouse, or its resource monitor has stopped it.
SETUP_CODES = {"000606", "090073"}
# Snowflake runs one statement a request, so its first word says what it is.
_QUERY = re.compile(r"(?:[\s(]|(?:--|//)[^\n]*|/\*.*?\*/)*+(?:select|with)\b", re.IGNORECASE | re.DOTALL)


class _Status(Lenient):
    handle: UUID = Field(alias="statementHandle")


class _Failure(Lenient):
    code: str = ""
    message: str = "it ran out of time"


class _Column(Lenient):
    name: str
    type: str


class _Layout(Lenient):
    rows: int = Field(alias="numRows")
    columns: list[_Column] = Field(alias="rowType")
    partitions: list[object] = Field([], alias="partitionInfo")


class _Partition(Lenient):
    data: list[list[str | None]]


class _ResultSet(_Partition):
    layout: _Layout = Field(alias="resultSetMetaData")


@dataclass(frozen=True)
class Statements:
    service: Service
    # The warehouse, database and role, where they are set.
    context: dict[str, str]
    retries: int

    def run(self, sql: str, task: Task) -> QueryResult:
        """Raises AgentError if the SQL fails. A query that we stop waiting for is cancelled."""
        if not _QUERY.match(sql):
            raise AgentError("its SQL is not a query, so it was not run")
        # Snowflake's own limit ends the query even if this process is killed. UTC is the gateway's zone too.
        seconds = math.ceil(max(task.tools.clock.left, 0)) + 1
        request = {"statement": sql, "timeout": seconds, "parameters": {"timezone": "UTC"}, **self.context}
        # Asynchronous, or the handle that cancels it would come only after 45 seconds.
        reply = self._send(task, "POST", f"{PATH}?async=true", request)
        path = f"{PATH}/{reply.read(_Status).handle}"
        try:
            waits = polls()
            while reply.status == 202:
                next(waits)
                reply = self._send(task, "GET", path)
        except (OutOfTime, CheckFailed):
            with suppress(OutOfTime, Outage, AgentError):
                self.service.send("POST", f"{path}/cancel", {}, seconds=CANCEL_SECONDS)
            raise
        return self._result(task, path, reply.read(_ResultSet))

    def _result(self, task: Task, path: str, first: _ResultSet) -> QueryResult:
        layout = first.layout

        def rows() -> Iterator[list[JsonValue]]:
            """A partition is fetched only while the result is within its limits."""
            for number in range(max(len(layout.partitions), 1)):
                part = self._send(task, "GET", f"{path}?partition={number}").read(_Partition) if number else first
                for row in part.data:
                    yield [decoded(cell, column.type) for cell, column in zip(row, layout.columns, strict=False)]

        result = reported_result([column.name for column in layout.columns], rows(), layout.rows)
        if result is None:
            raise AgentError("its result has too many columns, or rows that do not fit them")
        return result

    def _send(self, task: Task, method: str, path: str, body: object = None) -> Reply:
        def attempt() -> Reply:
            reply = self.service.send(method, path, body, seconds=task.tools.clock.left)
            if reply.status in (408, 422) and isinstance(reply.json, dict):
                failure = reply.read(_Failure)
                if failure.code in SETUP_CODES:
                    raise CheckFailed(f"Snowflake can run no query: {reply.described}")
                raise AgentError(f"its SQL failed: {failure.message}")
            return reply.ok(outages=(500,), stops=(400,))

        return with_retries(attempt, task, self.retries)
