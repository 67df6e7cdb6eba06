"""An oracle is written once, in the SQL that all four engines share, and three things that they do not."""

import re
from dataclasses import dataclass

_ADD_DAYS = re.compile(r"add_days\(([\w.]+), (-?\d+)\)")
_DAYS_BETWEEN = re.compile(r"days_between\(([\w.]+), ([\w.]+)\)")
_FIRST_ROWS = re.compile(r"first_rows\((\d+)\)")


@dataclass(frozen=True)
class Dialect:
    title: str
    # What replaces each of the three, with its arguments as groups.
    add_days: str = r"(\1 + (\2))"
    days_between: str = r"(\2 - \1)"
    first_rows: str = r"limit \1"

    def render(self, sql: str) -> str:
        sql = _DAYS_BETWEEN.sub(self.days_between, _ADD_DAYS.sub(self.add_days, sql))
        return _FIRST_ROWS.sub(self.first_rows, sql)


DIALECTS = {
    "duckdb": Dialect("DuckDB"),
    "postgres": Dialect("PostgreSQL"),
    "sqlite": Dialect("SQLite", r"date(\1, '\2 days')", r"cast(julianday(\2) - julianday(\1) as integer)"),
    "tsql": Dialect(
        "SQL Server", r"dateadd(day, \2, \1)", r"datediff(day, \1, \2)", r"offset 0 rows fetch next \1 rows only"
    ),
}
