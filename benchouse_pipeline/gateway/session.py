"""What the worker needs of each engine."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from benchouse_pipeline.gateway.limits import Limits
from benchouse_pipeline.gateway.tables import Table
from benchouse_pipeline.gateway.warehouse import Warehouse


class Session(ABC):
    """Runs one SELECT at a time, which can change nothing, see only the warehouse, and leave nothing behind."""

    # After one of these the process is not fit for another query.
    FATAL: ClassVar[tuple[type[Exception], ...]] = ()

    def __init__(self, warehouse: Warehouse, limits: Limits, catalog_name: str | None) -> None:
        self.warehouse, self.limits, self.catalog_name = warehouse, limits, catalog_name

    @abstractmethod
    def open(self) -> None:
        """Raises the driver's error if the database cannot be opened."""

    @abstractmethod
    def tables(self) -> list[Table]: ...

    @abstractmethod
    def withhold(self, tables: list[Table], scratch: str) -> list[Table]:
        """Puts the restricted columns of `tables` out of reach, and gives the tables and views that remain.

        `scratch` is a folder that all workers of one gateway share.
        """

    def prepare(self) -> None:  # noqa: B027
        """Whatever must come before each query, and is not to be counted in its time."""

    def finish(self) -> None:  # noqa: B027
        """Undoes `prepare`, whether or not the query was run."""

    @abstractmethod
    def run(self, sql: str, seconds: float) -> dict[str, Any]:
        """A QueryResult's fields. CheckFailed is our fault, MemoryError the limit, and any other error the query's."""
