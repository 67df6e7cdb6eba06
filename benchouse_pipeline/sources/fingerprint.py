"""A digest of a warehouse's content that no file layout, library version or batch size affects."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchouse_pipeline.universe.columns import Array

_BATCH_ROWS = 30_000


@dataclass(frozen=True)
class Contents:
    fingerprint: str
    # By "schema.table". Values are those that are not NULL, and a nested column counts by its leaves.
    rows: dict[str, int]
    values: dict[str, int]


def _streams(name: str, column: pa.Array) -> Iterator[tuple[str, Array, int]]:
    """A column as named streams of plain little-endian numbers, each with the count of values that it holds."""
    yield f"{name} present", column.is_valid().to_numpy(zero_copy_only=False), 0
    if column.null_count == len(column):
        return
    column = column.drop_null() if column.null_count else column
    if pa.types.is_struct(column.type):
        for field, child in zip(column.type, column.flatten(), strict=True):
            yield from _streams(f"{name}.{field.name}", child)
    elif pa.types.is_list(column.type):
        yield f"{name} lengths", pc.list_value_length(column).to_numpy().astype("<i4", copy=False), 0
        yield from _streams(f"{name}[]", column.flatten())
    elif pa.types.is_string(column.type):
        _, offsets, text = column.buffers()
        ends = np.frombuffer(offsets, np.int32)[column.offset : column.offset + len(column) + 1]
        yield f"{name} lengths", np.diff(ends).astype("<i4", copy=False), 0
        yield name, np.frombuffer(text or b"", np.uint8)[ends[0] : ends[-1]], len(column)
    else:
        numbers = column.to_numpy(zero_copy_only=False)
        # Adding zero turns -0.0 into 0.0.
        plain = (numbers + 0.0).astype("<f8") if numbers.dtype.kind == "f" else numbers.astype("<i8")
        yield name, plain, len(column)


def _read_table(database: duckdb.DuckDBPyConnection, schema: str, table: str) -> tuple[str, int, int]:
    digests: defaultdict[str, hashlib._Hash] = defaultdict(hashlib.sha256)
    rows = values = 0
    with database.cursor() as cursor:
        for batch in cursor.sql(f'from "{schema}"."{table}"').to_arrow_reader(_BATCH_ROWS):
            rows += len(batch)
            for name, column in zip(batch.schema.names, batch.columns, strict=True):
                for stream, numbers, count in _streams(name, column):
                    if len(numbers):
                        digests[stream].update(np.ascontiguousarray(numbers).data)
                        values += count
    return "".join(f"{schema}.{table} {s} {digests[s].hexdigest()}\n" for s in sorted(digests)), rows, values


def table_rows(warehouse: Path) -> dict[str, int]:
    """From the catalogue, without reading a row."""
    with duckdb.connect(warehouse, read_only=True) as database:
        return dict(
            database.execute("select schema_name || '.' || table_name, estimated_size from duckdb_tables()").fetchall()
        )


def read_contents(warehouse: Path) -> Contents:
    with duckdb.connect(warehouse, read_only=True) as database, ThreadPoolExecutor(2) as pool:
        tables = database.execute("select schema_name, table_name from duckdb_tables() order by all").fetchall()
        read = dict(zip(map(".".join, tables), pool.map(lambda t: _read_table(database, *t), tables), strict=True))
    listing = "".join(f"{name}\n{digests}" for name, (digests, _, _) in read.items())
    return Contents(
        fingerprint=hashlib.sha256(listing.encode()).hexdigest(),
        rows={name: rows for name, (_, rows, _) in read.items()},
        values={name: values for name, (_, _, values) in read.items()},
    )
