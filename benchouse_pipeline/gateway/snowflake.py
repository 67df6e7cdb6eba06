"""Scripts that create a warehouse's tables in Snowflake and load its Parquet files. They have never met Snowflake."""

import re
from pathlib import Path

from benchouse_pipeline.gateway.column_types import types_of
from benchouse_pipeline.gateway.tables import Table, key_clause, literal, quoted

# From https://docs.snowflake.com/en/sql-reference/reserved-keywords, with those that are only limited.
_KEYWORDS = """
ACCOUNT ALL ALTER AND ANY AS ASOF BETWEEN BY CASE CAST CHECK COLUMN CONNECT CONNECTION CONSTRAINT CREATE CROSS CURRENT
CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER DATABASE DELETE DISTINCT DROP ELSE EXISTS FALSE FOLLOWING FOR
FROM FULL GRANT GROUP GSCLUSTER HAVING ILIKE IN INCREMENT INNER INSERT INTERSECT INTO IS ISSUE JOIN LATERAL LEFT LIKE
LOCALTIME LOCALTIMESTAMP MATCH_CONDITION MINUS NATURAL NOT NULL OF ON OR ORDER ORGANIZATION QUALIFY REGEXP REVOKE RIGHT
RLIKE ROW ROWS SAMPLE SCHEMA SELECT SET SOME START TABLE TABLESAMPLE THEN TO TRIGGER TRUE TRY_CAST UNION UNIQUE UPDATE
USING VALUES VIEW WHEN WHENEVER WHERE WINDOW WITH
"""
RESERVED = frozenset(_KEYWORDS.split())
UNTRIED = "-- Written from Snowflake's documentation. It has never been run on Snowflake."
STAGE = "PUBLIC.BENCHOUSE_STAGE"
# Logical types make timestamps and decimals of the stored numbers, and this scanner makes plain arrays of lists.
# By default, the text \N would become NULL.
FILE_FORMAT = "TYPE = PARQUET USE_LOGICAL_TYPE = TRUE USE_VECTORIZED_SCANNER = TRUE BINARY_AS_TEXT = FALSE NULL_IF = ()"


def identifier(name: str) -> str:
    """Snowflake reads an unquoted name as upper case, so only such a name can be typed without quotes."""
    upper = name.upper()
    return upper if re.fullmatch(r"[A-Z_][A-Z0-9_$]*", upper) and upper not in RESERVED else quoted(upper)


def parquet_path(table: Table) -> Path:
    """Within the export's folder."""
    return Path("data", table.schema, f"{table.name}.parquet")


def _schema(table: Table) -> str:
    return identifier("public" if table.schema == "main" else table.schema)


def _name(table: Table) -> str:
    return f"{_schema(table)}.{identifier(table.name)}"


def _text(text: str) -> str:
    return literal(text.replace("\\", "\\\\"))


def create_script(tables: list[Table]) -> str:
    """Nothing is replaced: a table that exists already is an error."""
    names = {table.full_name: _name(table) for table in tables}
    statements = [f"CREATE SCHEMA IF NOT EXISTS {schema}" for schema in dict.fromkeys(map(_schema, tables))]
    for table in tables:
        lines = [
            f"{identifier(column.name)} {types_of(column).snowflake}{' NOT NULL' * column.required}"
            + (f" COMMENT {_text(column.comment)}" if column.comment else "")
            for column in table.columns
        ]
        lines += [key_clause(key, identifier, names) for key in table.keys if not key.target]
        remark = f" COMMENT = {_text(table.comment)}" if table.comment else ""
        statements.append(f"CREATE TABLE {_name(table)} (\n  " + ",\n  ".join(lines) + f"\n){remark}")
    for table in tables:
        links = (key_clause(key, identifier, names) for key in table.keys if key.target)
        statements += [f"ALTER TABLE {_name(table)} ADD {link}" for link in links]
    return _script("Run it in a new database, and then load.sql.", statements)


def load_script(tables: list[Table], folder: Path) -> str:
    statements = [f"CREATE TEMPORARY STAGE {STAGE}"]
    for table in tables:
        file, place = folder / parquet_path(table), f"@{STAGE}/{table.schema}/{table.name}/"
        statements.append(f"PUT {_text(f'file://{file}')} {place} AUTO_COMPRESS = FALSE")
        statements.append(
            f"COPY INTO {_name(table)} FROM {place}\n  FILE_FORMAT = ({FILE_FORMAT})\n"
            "  MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE ON_ERROR = ABORT_STATEMENT"
        )
    return _script("PUT needs a client on this machine, and full paths: change them if the folder moves.", statements)


def _script(note: str, statements: list[str]) -> str:
    return f"{UNTRIED}\n-- {note}\n\n" + "".join(f"{statement};\n\n" for statement in statements).rstrip() + "\n"
