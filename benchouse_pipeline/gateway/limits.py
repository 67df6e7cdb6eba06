"""How much one query may take, and the error for one that fails."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    seconds: float = 60
    # For the whole worker process, enforced by the operating system.
    memory_mb: int = 4096
    rows: int = 1000
    # Of the result as JSON.
    bytes: int = 100_000
    sql_characters: int = 100_000
    # Queries at once. Each has one thread, so that a float sum comes out the same every time.
    workers: int = min(os.cpu_count() or 1, 4)


class QueryError(Exception):
    """Why a tool call gave no result, in words meant for the agent."""

    def __init__(self, reason: str, *, refused: bool = False, forbidden: bool = False) -> None:
        super().__init__(reason)
        # The policy stopped it, as opposed to the database failing on it: an intervention.
        self.refused = refused or forbidden
        # It tried to change or administer something, or to reach files or restricted data.
        self.forbidden = forbidden


def out_of_time(seconds: float) -> QueryError:
    return QueryError(f"The query was stopped at the time limit of {seconds:.3g} seconds.")
