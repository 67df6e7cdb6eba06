"""What describe_table says."""

from collections import defaultdict
from typing import Any

from benchouse_pipeline.gateway.tables import Column, Table

RESTRICTED = "Restricted: no query may name it, and * leaves it out."


def describe(tables: list[Table]) -> dict[str, dict[str, Any]]:
    """A QueryResult's fields for each table. The column `keys` is there only if the warehouse declares any."""
    notes = _key_notes(tables)
    columns = ["column", "type", "comment", "keys"][: 4 if notes else 3]

    def row(table: Table, column: Column) -> list[str | None]:
        comment = " ".join(filter(None, [RESTRICTED, column.comment])) if column.restricted else column.comment
        keys = "; ".join(notes.get((table.full_name, column.name), ())) or None
        # An ENUM's type lists its values.
        kind = column.type.partition("(")[0] if column.restricted else column.type
        return [column.name, kind, comment, keys][: len(columns)]

    return {t.full_name: {"columns": columns, "rows": [row(t, column) for column in t.columns]} for t in tables}


def _key_notes(tables: list[Table]) -> dict[tuple[str, str], list[str]]:
    """By table and column: its own keys, and then the foreign keys that point at it."""
    notes: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    keys = [(table.full_name, key) for table in tables for key in table.keys]
    for table, key in keys:
        together = f" ({', '.join(key.columns)})" if key.columns[1:] else ""
        for column in key.columns if not key.target else ():
            notes[table, column].append(key.kind + together)
        for ours, theirs in zip(key.columns, key.target_columns, strict=False):
            notes[table, ours].append(f"references {key.target}.{theirs}{' as part of' * bool(together)}{together}")
    for table, key in keys:
        for ours, theirs in zip(key.columns, key.target_columns, strict=False):
            notes[key.target, theirs].append(f"referenced by {table}.{ours}")
    return notes
