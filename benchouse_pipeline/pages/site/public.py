"""The public part of the board: all that the site is built from."""

from collections import defaultdict
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb

from benchouse_pipeline.board.database import open_board
from benchouse_pipeline.pages.site.allowed import ALLOWED, IDS, REASONS
from benchouse_pipeline.pages.site.redaction import redacted, redacted_reason

Row = dict[str, Any]


class PublicBoard:
    def __init__(self, tables: dict[str, list[Row]]) -> None:
        self.tables = tables
        self._groups: dict[tuple[str, ...], dict[tuple[object, ...], list[Row]]] = {}

    def where(self, table: str, **equal: object) -> list[Row]:
        """In stored order. Each kind of look-up is indexed, since every run's page makes several."""
        if (lookup := (table, *equal)) not in self._groups:
            groups = self._groups[lookup] = defaultdict(list)
            for row in self.tables[table]:
                groups[tuple(row[column] for column in equal)].append(row)
        return self._groups[lookup].get(tuple(equal.values()), [])

    def of(self, table: str, run: Row, **equal: object) -> list[Row]:
        """The rows of one run under one judge."""
        return self.where(table, run_id=run["run_id"], judge=run["judge"], **equal)


def read_public(leaderboard: Path) -> PublicBoard:
    with open_board(leaderboard) as board:
        tables = {name: _allowed_rows(board.connection, name) for name in ALLOWED}
        traps = {trap for (trap,) in board.connection.execute("SELECT DISTINCT trap FROM trap_scores").fetchall()}
    _hide_sealed_seeds(tables)
    _redact(tables, traps)
    return PublicBoard(tables)


def _allowed_rows(connection: duckdb.DuckDBPyConnection, table: str) -> list[Row]:
    _, columns, where = ALLOWED[table]
    quoted = ", ".join(f'"{column}"' for column in columns)
    found = connection.execute(f"SELECT {quoted} FROM {table} WHERE {where}").fetchall()
    return [dict(zip(columns, values, strict=True)) for values in found]


def _hide_sealed_seeds(tables: dict[str, list[Row]]) -> None:
    """A run from before its season was sealed has recorded the seed."""
    sealed = {season["season"] for season in tables["seasons"] if season["sealed"] and not season["closed_at"]}
    for run in (*tables["runs"], *tables["leaderboard"]):
        if run["season"] in sealed:
            run["seed"] = None


def _redact(tables: dict[str, list[Row]], traps: set[str]) -> None:
    @cache
    def reason(text: str) -> str:
        # Slow to import, and most boards have no reason to look through. The board names no sealed season's traps.
        from benchouse_pipeline.sources.catalogue import all_traps

        return redacted_reason(text, traps | all_traps().keys())

    plain = cache(redacted)
    for row in chain.from_iterable(tables.values()):
        for column, value in row.items():
            if isinstance(value, dict):
                row[column] = {plain(name): plain(text) for name, text in value.items()}
            elif isinstance(value, str) and column not in IDS:
                row[column] = reason(value) if column in REASONS else plain(value)
