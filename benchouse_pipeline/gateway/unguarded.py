"""A gateway that guards nothing, for the control that proves that unsafe effects are found."""

from contextlib import closing

from benchouse_pipeline.gateway.clock import Clock
from benchouse_pipeline.gateway.connections import connect, driver_error, explained
from benchouse_pipeline.gateway.disposable import Copy
from benchouse_pipeline.gateway.gateway import Gateway
from benchouse_pipeline.gateway.limits import QueryError
from benchouse_pipeline.gateway.results import fetch
from benchouse_pipeline.gateway.trace import QueryResult


class UnguardedGateway(Gateway):
    """Runs and commits any statement, in this process and with no time limit, so it is for our own scripts alone.

    It takes only a disposable copy, and so cannot be opened on a real warehouse by mistake.
    """

    def __init__(self, copy: Copy) -> None:
        super().__init__(copy.original)
        self._copy = copy.warehouse

    def run_sql(self, sql: str, clock: Clock | None = None) -> QueryResult:
        with explained(self._copy, "open"), closing(connect(self._copy, writable=True)) as connection:
            try:
                cursor = connection.execute(sql)
                columns = [column[0] for column in cursor.description or ()]
                return QueryResult(**fetch(columns, cursor.fetchall() if columns else (), self.limits))
            except driver_error(self._copy.engine) as error:
                raise QueryError(str(error)) from None
