"""What each of DuckDB's types becomes in another database."""

from typing import NamedTuple

from benchouse_pipeline.gateway.tables import Column


class Types(NamedTuple):
    # A declared type with TEXT in it keeps SQLite from taking '2026' for a number.
    sqlite: str
    postgres: str
    snowflake: str


JSON = Types("JSON TEXT", "jsonb", "VARIANT")
TEXT = Types("TEXT", "text", "VARCHAR")
_TYPES = {
    "BOOLEAN": Types("BOOLEAN", "boolean", "BOOLEAN"),
    **dict.fromkeys(("TINYINT", "UTINYINT", "SMALLINT"), Types("INTEGER", "smallint", "INTEGER")),
    **dict.fromkeys(("USMALLINT", "INTEGER"), Types("INTEGER", "integer", "INTEGER")),
    **dict.fromkeys(("UINTEGER", "BIGINT"), Types("INTEGER", "bigint", "BIGINT")),
    **dict.fromkeys(("UBIGINT", "HUGEINT", "UHUGEINT"), Types("NUMERIC", "numeric", "NUMBER(38,0)")),
    "FLOAT": Types("REAL", "real", "FLOAT"),
    "DOUBLE": Types("REAL", "double precision", "FLOAT"),
    "DATE": Types("DATE TEXT", "date", "DATE"),
    "TIME": Types("TIME TEXT", "time", "TIME"),
    **dict.fromkeys(
        ("TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"),
        Types("TIMESTAMP TEXT", "timestamp", "TIMESTAMP_NTZ"),
    ),
    "TIMESTAMP WITH TIME ZONE": Types("UTC TIMESTAMP TEXT", "timestamptz", "TIMESTAMP_LTZ"),
    "INTERVAL": Types("TEXT", "interval", "VARCHAR"),
    "UUID": Types("TEXT", "uuid", "VARCHAR"),
    "BLOB": Types("BLOB", "bytea", "BINARY"),
    "JSON": JSON,
}


def types_of(column: Column) -> Types:
    """Nested values become JSON, and whatever has no counterpart becomes text."""
    if column.type.endswith("]") or column.type.startswith(("STRUCT", "MAP", "UNION", "VARIANT")):
        return JSON
    if column.type.startswith("DECIMAL"):
        digits = column.type.removeprefix("DECIMAL")
        # As NUMERIC, SQLite would store 5.00 as the integer 5, and divide it as one.
        return Types("REAL", f"numeric{digits}", f"NUMBER{digits}")
    return _TYPES.get(column.type, TEXT)
