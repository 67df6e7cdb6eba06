"""Writing rows into leaderboard.duckdb, and reading them back."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import UnionType
from typing import Any, TypeVar, get_args

import duckdb

from benchouse_pipeline.board.tables import FORMAT_VERSION, TABLES
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.storage import READABLE_DUCKDB, Record, built_aside

SQL_TYPES: dict[Any, str] = {
    str: "VARCHAR",
    int: "BIGINT",
    float: "DOUBLE",
    bool: "BOOLEAN",
    date: "DATE",
    datetime: "TIMESTAMP",
    list[str]: "VARCHAR[]",
    dict[str, str]: "MAP(VARCHAR, VARCHAR)",
}

Row = TypeVar("Row", bound=Record)
# By table, its rows as JSON Lines.
Lines = dict[str, str]


def as_lines(rows: Iterable[Record]) -> Lines:
    """Each row goes to its class's table."""
    lines = defaultdict(list)
    for row in rows:
        lines[TABLES[type(row)]].append(row.__pydantic_serializer__.to_json(row, exclude_none=True) + b"\n")
    return {table: b"".join(each).decode() for table, each in lines.items()}


def write_board(target: Path, batches: Iterable[Lines]) -> None:
    """The rows pass through files, so memory does not grow with them."""
    with built_aside(target) as aside:
        spools = {table: aside.with_name(f"{table}.jsonl") for table in TABLES.values()}
        with ExitStack() as stack:
            files = {table: stack.enter_context(spool.open("wb")) for table, spool in spools.items()}
            for batch in batches:
                for table, lines in batch.items():
                    files[table].write(lines.encode())
        aside.write_bytes(_empty_board())
        with duckdb.connect(aside, config=READABLE_DUCKDB) as connection:
            connection.execute("SET enable_progress_bar = false; BEGIN")
            for table, spool in spools.items():
                if spool.stat().st_size:
                    connection.execute(f"COPY {table} FROM {_text(str(spool))} (FORMAT json)")
            connection.execute("COMMIT; CHECKPOINT")


def replace_table(target: Path, shape: type[Row], rows: Iterable[Row]) -> None:
    """In a copy of the board, which then takes its place."""
    table = TABLES[shape]
    with built_aside(target) as aside:
        spool = aside.with_name("rows.jsonl")
        spool.write_text(as_lines(rows).get(table, ""), "utf-8")
        try:
            shutil.copyfile(target, aside)
            with duckdb.connect(aside, config=READABLE_DUCKDB) as connection:
                connection.execute(f"DELETE FROM {table}; COPY {table} FROM {_text(str(spool))} (FORMAT json)")
        except (FileNotFoundError, duckdb.Error):
            raise CheckFailed(f"{target} has no table {table} to replace; publish it again") from None


@cache
def _empty_board() -> bytes:
    """Commenting on several hundred columns takes longer than filling a small board."""
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "empty.duckdb")
        with duckdb.connect(path, config=READABLE_DUCKDB) as connection:
            connection.execute("BEGIN")
            for shape in TABLES:
                _create(connection, shape)
            connection.execute("COMMIT")
        return path.read_bytes()


def _create(connection: duckdb.DuckDBPyConnection, shape: type[Record]) -> None:
    table, fields = TABLES[shape], shape.model_fields
    columns = ", ".join(f'"{name}" {_sql_type(field.annotation)}' for name, field in fields.items())
    statements = [
        f"CREATE TABLE {table} ({columns})",
        f"COMMENT ON TABLE {table} IS {_text(' '.join(str(shape.__doc__).split()))}",
        *(f'COMMENT ON COLUMN {table}."{name}" IS {_text(f.metadata[0])}' for name, f in fields.items()),
    ]
    connection.execute(";".join(statements))


def _sql_type(annotation: Any) -> str:
    if isinstance(annotation, UnionType):
        return SQL_TYPES[get_args(annotation)[0]]
    return f"{SQL_TYPES[annotation]} NOT NULL"


def _text(value: str) -> str:
    return str(duckdb.ConstantExpression(value))


@dataclass(frozen=True)
class OpenBoard:
    connection: duckdb.DuckDBPyConnection

    def rows(self, shape: type[Row], **equal: str | None) -> list[Row]:
        """A table's rows whose columns have the given values, in stored order. None matches anything."""
        wanted = {column: value for column, value in equal.items() if value is not None}
        where = " AND ".join(["true", *(f'"{column}" = ?' for column in wanted)])
        found = self.connection.execute(f"FROM {TABLES[shape]} WHERE {where}", list(wanted.values()))
        names = [column[0] for column in found.description]
        return [shape(**dict(zip(names, values, strict=True))) for values in found.fetchall()]


@contextmanager
def open_board(path: Path) -> Iterator[OpenBoard]:
    # Attached, not connected: a process that holds the last board open would be handed that one again.
    with duckdb.connect() as connection:
        try:
            connection.execute(f"ATTACH {_text(str(path))} AS board (READ_ONLY); USE board")
            version = connection.execute("SELECT format_version FROM about").fetchall()[0][0]
        except duckdb.Error as error:
            raise CheckFailed(f"{path} cannot be read: {str(error).splitlines()[0]}") from None
        if version != FORMAT_VERSION:
            raise CheckFailed(f"{path} has format {version}, not {FORMAT_VERSION}; publish it again")
        yield OpenBoard(connection)
