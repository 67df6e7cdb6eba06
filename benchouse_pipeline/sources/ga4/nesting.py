"""Flat columns as the export's records and lists."""

import numpy as np
import polars as pl
import pyarrow as pa

from benchouse_pipeline.universe.columns import Array, labels

_SLOTS: dict[str, type[pl.DataType]] = {"string_value": pl.String, "int_value": pl.Int64, "double_value": pl.Float64}


def record(**fields: pl.Expr | pl.Series | str) -> pl.Expr:
    """`pl.struct`, typed so that a dictionary of fields can be spread into it."""
    return pl.struct((pl.col(field) if isinstance(field, str) else field).alias(name) for name, field in fields.items())


def lists(entries: pl.DataFrame, counts: Array) -> pl.Series:
    """A list for each of `counts`, which takes that many of the entries in turn."""
    offsets = np.concatenate([[0], counts.cumsum()])
    structs = entries.to_struct().rechunk().to_arrow(compat_level=pl.CompatLevel.newest())
    return pl.Series(pa.LargeListArray.from_arrays(offsets, structs))


def _slot(column: pl.Series) -> str:
    return "int_value" if column.dtype.is_integer() else "double_value" if column.dtype.is_float() else "string_value"


def _scattered(parts: list[tuple[Array, pl.Series]], total: int, kind: type[pl.DataType]) -> pl.Series:
    """`total` values, NULL but for each part's values at its places."""
    is_text, filled, done = kind == pl.String, np.zeros(total, dtype=bool), 0
    # Text cannot be put in place, so its row in one long column is.
    numbers: Array = np.zeros(total, dtype=np.uint32 if is_text else kind.to_python())
    for places, values in parts:
        filled[places] = True
        numbers[places] = np.arange(done, done + len(values)) if is_text else values.to_numpy()
        done += len(values)
    validity = pa.py_buffer(np.packbits(filled, bitorder="little"))
    column = pl.Series(
        pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), total, [validity, pa.py_buffer(numbers)])
    )
    return pl.concat([values.cast(kind) for _, values in parts], rechunk=True).gather(column) if is_text else column


def key_values(parameters: pl.DataFrame) -> pl.Series:
    """Each row's values that are not NULL, in the slot for their type. A key is its column's name up to any space."""
    present = [column.is_not_null().to_numpy() for column in parameters]
    counts = np.asarray(np.sum(present, axis=0, dtype=np.uint8), dtype=np.int64)
    cursor, total = counts.cumsum() - counts, int(counts.sum())
    key = np.empty(total, dtype=np.uint32)
    parts: dict[str, list[tuple[Array, pl.Series]]] = {slot: [] for slot in _SLOTS}
    for index, (column, has_value) in enumerate(zip(parameters, present, strict=True)):
        places = cursor[has_value]
        key[places] = index
        parts[_slot(column)].append((places, column.drop_nulls()))
        cursor += has_value
    value = pl.DataFrame({slot: _scattered(parts[slot], total, kind) for slot, kind in _SLOTS.items()})
    keys = labels((name.split()[0] for name in parameters.columns), key)
    return lists(pl.DataFrame({"key": keys, "value": value.to_struct()}), counts)
