"""Which database a gateway opens."""

from dataclasses import dataclass, field
from typing import Literal

# Also sqlglot's names for their dialects.
Engine = Literal["duckdb", "sqlite", "postgres"]


@dataclass(frozen=True)
class Warehouse:
    engine: Engine
    # A file's path, or a connection URL, which may hold a password.
    address: str = field(repr=False)
    # Columns whose values must not leave the database, as `table.column`.
    restricted: tuple[str, ...] = ()
