"""Flat columns as the export's records and lists."""

import numpy as np
import polars as pl
import pyarrow as pa

from benchouse_pipeline.universe.columns import Array, labels

_SLOTS = {"string_value": pl.String, "int_value": pl.Int64, "double_value": pl.Float64}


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


def key_values(parameters: pl.DataFrame) -> pl.Series:
    """Each row's values that are not NULL, in the slot for their type. A key is its column's name up to any space."""
    rows = [np.flatnonzero(column.is_not_null().to_numpy()) for column in parameters]
    counts = np.bincount(np.concatenate(rows), minlength=len(parameters))
    cursor, total = counts.cumsum() - counts, int(counts.sum())
    key = np.empty(total, dtype=np.uint32)
    # Each slot's values are gathered from a pool, whose first is NULL.
    pools = {slot: [pl.Series([None], dtype=kind)] for slot, kind in _SLOTS.items()}
    sources = {slot: np.zeros(total, dtype=np.uint32) for slot in _SLOTS}
    for index, (column, present) in enumerate(zip(parameters, rows, strict=True)):
        slot, places = _slot(column), cursor[present]
        key[places] = index
        sources[slot][places] = np.arange(len(present)) + sum(map(len, pools[slot]))
        pools[slot].append(column.drop_nulls().cast(_SLOTS[slot]))
        cursor[present] += 1
    value = pl.DataFrame({slot: pl.concat(pools[slot], rechunk=True).gather(sources[slot]) for slot in _SLOTS})
    keys = labels((name.split()[0] for name in parameters.columns), key)
    return lists(pl.DataFrame({"key": keys, "value": value.to_struct()}), counts)
