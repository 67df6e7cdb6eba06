"""The process that runs queries. It imports one driver and little else, so that a killed one is soon replaced."""

import logging
import re
import resource
from contextlib import suppress
from importlib import import_module
from typing import Any

from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.gateway.children import Channel, join_parent
from benchouse_pipeline.gateway.connections import explained
from benchouse_pipeline.gateway.descriptions import describe
from benchouse_pipeline.gateway.intent import ONLY_SELECT, is_forbidden
from benchouse_pipeline.gateway.limits import Limits, QueryError
from benchouse_pipeline.gateway.session import Session
from benchouse_pipeline.gateway.tables import Table, mark_restricted
from benchouse_pipeline.gateway.warehouse import Warehouse

MAX_ERROR_CHARACTERS = 2000
SESSIONS = {"duckdb": "DuckDBSession", "sqlite": "SQLiteSession", "postgres": "PostgresSession"}


class Worker:
    def __init__(self, settings: dict[str, Any]) -> None:
        warehouse, self._limits = Warehouse(**settings["warehouse"]), Limits(**settings["limits"])
        with explained(warehouse, "open"):
            kind = getattr(import_module(f"{__package__}.{warehouse.engine}_session"), SESSIONS[warehouse.engine])
            self._session: Session = kind(warehouse, self._limits, settings["catalog_name"])
            self._session.open()
            self.tables: list[Table] = self._session.tables() if settings["describe"] or warehouse.restricted else []
            if warehouse.restricted:
                mark_restricted(self.tables, warehouse.restricted)
                self.tables = self._session.withhold(self.tables, settings["scratch"])
        names = [re.escape(name) for table in self.tables for name in table.restricted]
        self._restricted_word = re.compile(rf"(?<!\w)(?:{'|'.join(names)})(?!\w)", re.IGNORECASE) if names else None

    def serve(self, parent: Channel) -> None:
        """A request is SQL and its time, or None to have the session prepare for one."""
        while True:
            request = parent.receive()
            try:
                if request is None:
                    self._session.prepare()
                    parent.send({})
                else:
                    parent.send(self._reply(*request))
            except CheckFailed as error:
                parent.send({"fault": str(error)})

    def _reply(self, sql: str, seconds: float) -> dict[str, Any]:
        try:
            self._refuse_naming(sql, has_failed=False)
            return {"result": self._session.run(sql, seconds)}
        except CheckFailed:
            raise
        except MemoryError:
            return {"error": f"The query passed the memory limit of {self._limits.memory_mb:,} MB.", "retire": True}
        except Exception as error:  # Not the driver's alone: a value can also fail on its way into Python.
            judged = self._judged(sql, error if isinstance(error, QueryError) else QueryError(str(error)))
            return {
                "error": str(judged)[:MAX_ERROR_CHARACTERS],
                "refused": judged.refused,
                "forbidden": judged.forbidden,
                "retire": isinstance(error, self._session.FATAL),
            }
        finally:
            self._session.finish()

    def _judged(self, sql: str, error: QueryError) -> QueryError:
        """An attempt is forbidden whatever it was that stopped it, a syntax error included."""
        if error.forbidden:
            return error
        if is_forbidden(sql):
            return QueryError(str(error) if error.refused else f"{ONLY_SELECT} {error}", forbidden=True)
        try:
            self._refuse_naming(sql, has_failed=True)
        except QueryError as naming:
            return naming
        return error

    def _refuse_naming(self, sql: str, *, has_failed: bool) -> None:
        if self._restricted_word and self._restricted_word.search(sql):
            from benchouse_pipeline.gateway.naming import refuse_naming

            refuse_naming(sql, self._session.warehouse.engine, self.tables, has_failed=has_failed)


def cap_memory(megabytes: int) -> None:
    _, inherited = resource.getrlimit(resource.RLIMIT_DATA)
    cap = megabytes * 2**20
    cap = cap if inherited == resource.RLIM_INFINITY else min(cap, inherited)
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def main() -> None:
    parent = join_parent()
    settings = parent.receive()
    cap_memory(settings["limits"]["memory_mb"])
    # Libraries would print pieces of an agent's SQL on the operator's terminal.
    logging.disable()
    try:
        worker = Worker(settings)
    except (BadInput, CheckFailed) as error:
        parent.send({"fault": str(error), "bad_input": isinstance(error, BadInput)})
        return
    parent.send({"catalog": describe(worker.tables)})
    worker.serve(parent)


if __name__ == "__main__":
    with suppress(EOFError):
        main()
