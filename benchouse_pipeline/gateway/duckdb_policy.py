"""Which SQL may run on DuckDB: one SELECT that changes nothing and looks at nothing but the warehouse."""

import re

import duckdb

from benchouse_pipeline.gateway.intent import ONLY_SELECT, not_allowed, require_one
from benchouse_pipeline.gateway.limits import QueryError

# Table functions are refused unless listed: on a locked, read-only database they can still turn on
# logging, which would show one episode the queries of another, or run SQL hidden in a string.
ALLOWED_TABLE_FUNCTIONS = {
    *("range", "generate_series", "unnest", "repeat", "repeat_row", "json_each", "json_tree"),
    *("histogram", "histogram_values", "summary", "pg_timezone_names", "pragma_table_info", "pragma_show"),
    *("duckdb_columns", "duckdb_constraints", "duckdb_functions", "duckdb_indexes", "duckdb_keywords"),
    *("duckdb_schemas", "duckdb_tables", "duckdb_types", "duckdb_views", "pragma_version"),
}
# These bind SQL from a string, write to the log, or count the queries that came before.
REFUSED_SCALAR_FUNCTIONS = {
    *("json_serialize_plan", "write_log", "nextval", "setval"),
    *("current_connection_id", "current_query_id", "current_transaction_id", "txid_current"),
}
# Refused like the rest, but calling one is only a look around.
HARMLESS_FUNCTIONS = re.compile(r"(duckdb_(?!secret|log)|pragma_|current_|txid_|test_|icu_)\w+|query_table")
WRITING_WORDS = {"insert", "update", "delete", "merge", "copy", "truncate"}

# Both match DuckDB's syntax tree as JSON. Quotes within its strings are escaped, so no literal can match.
CALLED_FUNCTION = re.compile(r'"function_name":"(\w+)"')
WRITING_NODE = re.compile(r'"type":"(?:INSERT|UPDATE|DELETE|MERGE|COPY)\w*_NODE"')


class Policy:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection
        table_functions = connection.execute(
            "select function_name, internal from duckdb_functions() where function_type in ('table', 'table_macro')"
        ).fetchall()
        self._refused = {name.lower() for name, _ in table_functions} - ALLOWED_TABLE_FUNCTIONS
        self._own_macros = {name.lower() for name, is_built_in in table_functions if not is_built_in}
        self._refused |= REFUSED_SCALAR_FUNCTIONS
        self._suspect_words = self._refused | WRITING_WORDS

    def admit(self, sql: str) -> duckdb.Statement:
        """The one statement in `sql`, or a QueryError."""
        statements = self._connection.extract_statements(sql)
        words = set(re.findall(r"[a-z_][a-z0-9_]*", sql.lower()))
        kinds = {statement.type for statement in statements}
        if kinds == {duckdb.StatementType.MULTI} and words & {"pivot", "pivot_wider"}:
            raise QueryError("A PIVOT must list its values here, as in: ON year IN (2025, 2026).")
        if kinds - {duckdb.StatementType.SELECT}:
            raise QueryError(ONLY_SELECT, refused=True)
        require_one(len(statements))
        # A second parse costs as much as many queries do, so it is kept for SQL that could need it.
        # Standard SQL can spell a name in escapes, as U&"...". DuckDB 2.0 cannot, but a later one may.
        if words & self._suspect_words or "u&" in sql.lower():
            self._check_tree(sql)
        return statements[0]

    def _check_tree(self, sql: str) -> None:
        [(tree,)] = self._connection.execute("select json_serialize_sql(?)", [sql]).fetchall()
        if not tree.startswith('{"error":false') or WRITING_NODE.search(tree):
            raise QueryError(ONLY_SELECT, refused=True)
        if called := self._refused & {name.lower() for name in CALLED_FUNCTION.findall(tree)}:
            harmless = all(map(HARMLESS_FUNCTIONS.fullmatch, called - self._own_macros))
            raise not_allowed(f"{min(called)}()", forbidden=not harmless)
