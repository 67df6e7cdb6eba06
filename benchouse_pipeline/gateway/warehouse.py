"""Which database a gateway opens."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from benchouse_pipeline.errors import BadInput

# Also sqlglot's names for their dialects.
Engine = Literal["duckdb", "sqlite", "postgres"]
ENGINE_NAMES: dict[Engine, str] = {"duckdb": "DuckDB", "sqlite": "SQLite", "postgres": "PostgreSQL"}

URL_FORM = "postgresql://USER@HOST:PORT/DATABASE"
# SQLAlchemy's URLs name a driver too.
_POSTGRES_SCHEME = re.compile(r"postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
_MAY_HOLD_PASSWORD = re.compile(r"://|:.*@|password\s*=", re.IGNORECASE)


@dataclass(frozen=True)
class Warehouse:
    engine: Engine
    # A file's path, or a connection URL, which may hold a password.
    address: str = field(repr=False)
    # Columns whose values must not leave the database, as `table.column`.
    restricted: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        """The address as it may be shown and stored: without a password."""
        if self.engine != "postgres":
            return self.address
        parts = url_parts(self.address)
        user = f"{parts['user']}@" if "user" in parts else ""
        port = f":{parts['port']}" if "port" in parts else ""
        return f"postgresql://{user}{parts.get('host', '')}{port}/{parts.get('dbname', '')}"


def url_parts(url: str) -> dict[str, str]:
    """A PostgreSQL URL by libpq's names. No error quotes it, since any part of a broken one may be the password."""
    try:
        import psycopg
    except ImportError:
        raise BadInput("PostgreSQL needs psycopg: pip install 'benchouse-pipeline[postgres]'") from None
    try:
        parts = {name: str(value) for name, value in psycopg.conninfo.conninfo_to_dict(url).items()}
    except (psycopg.Error, UnicodeError):
        parts = None
    # An unescaped @, / or ? moves a piece of the password into one of these.
    if (
        parts is None
        or "@" in parts.get("host", "") + parts.get("dbname", "")
        or "?" in parts.get("user", "")
        or not re.fullmatch(r"[\d,]*", parts.get("port", ""))
    ):
        raise BadInput(
            f"the PostgreSQL URL cannot be read; write it as {URL_FORM}, "
            "and put the password in PGPASSWORD or percent-encode it"
        )
    return parts


def postgres_at(url: str, restricted: tuple[str, ...] = ()) -> Warehouse:
    """The database at a URL as a user typed it, without connecting to it."""
    scheme = _POSTGRES_SCHEME.match(url.strip())
    if not scheme:
        raise BadInput(f"the only kind of URL that is supported is {URL_FORM}; give DuckDB and SQLite as a file's path")
    address = f"postgresql://{url.strip()[scheme.end() :]}"
    url_parts(address)
    return Warehouse("postgres", address, restricted)


def find_warehouse(file_or_url: str, restricted: tuple[str, ...] = ()) -> Warehouse:
    """What a user means by `FILE|URL`, once it is known to open. A file's engine is told by its content."""
    from benchouse_pipeline.gateway.connections import reading

    path = Path(file_or_url).expanduser()
    if _MAY_HOLD_PASSWORD.search(file_or_url) and not path.is_file():
        warehouse = postgres_at(file_or_url, restricted)
    else:
        warehouse = Warehouse(_engine_of(path), str(path.resolve()), restricted)
    with reading(warehouse, BadInput):
        return warehouse


def _engine_of(path: Path) -> Engine:
    try:
        if path.exists() and not path.is_file():
            raise BadInput(f"{path}: not a file; give a DuckDB or SQLite file, or a PostgreSQL URL")
        with path.open("rb") as file:
            header = file.read(16)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    if header == b"SQLite format 3\0":
        return "sqlite"
    if header[8:12] == b"DUCK":
        return "duckdb"
    raise BadInput(f"{path}: neither a DuckDB nor a SQLite database")
