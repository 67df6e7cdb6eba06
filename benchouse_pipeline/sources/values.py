"""Values in the forms that connectors use: ids, tokens, money and sync stamps. All are vectorised."""

import string

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import ArrayLike

from benchouse_pipeline.universe.company.calendar import HOUR, MINUTE
from benchouse_pipeline.universe.draws import Draws, Ints

HEX = "0123456789abcdef"
BASE62 = string.digits + string.ascii_letters
_SYNC_EVERY = 6 * HOUR * 1_000_000


def rising_ids(draws: Draws, name: str, rank: ArrayLike, digits: int = 13, gap: int = 4096) -> Ints:
    """Large ids with uneven gaps that rise with `rank`, as a service shared with other shops hands them out."""
    first = draws.integer(f"first {name} id", 3 * 10 ** (digits - 1), 6 * 10 ** (digits - 1))
    return first + np.asarray(rank, dtype=np.int64) * gap + draws.integers(f"{name} id", rank, 0, gap)


def tokens(draws: Draws, name: str, ids: ArrayLike, length: int, alphabet: str = BASE62, prefix: str = "") -> pl.Series:
    """Random text that is the same wherever the same name and id are asked for."""
    words = np.column_stack([draws.bits(f"{name} token {word}", ids) for word in range(-(-length // 8))])
    letters = np.frombuffer(alphabet.encode(), dtype=np.uint8)[np.arange(256) % len(alphabet)]
    count, width = len(words), len(prefix) + length
    text = np.empty((count, width), dtype=np.uint8)
    text[:, : len(prefix)] = np.frombuffer(prefix.encode(), dtype=np.uint8)
    text[:, len(prefix) :] = letters.take(words.astype("<u8", copy=False).view(np.uint8)[:, :length])
    offsets = np.arange(count + 1, dtype=np.int64) * width
    return pl.Series(pa.LargeStringArray.from_buffers(count, pa.py_buffer(offsets), pa.py_buffer(text)))


def major_units(minor: pl.Expr | str, per_unit: pl.Expr | int = 100) -> pl.Expr:
    """Cents as dollars. Polars divides by a constant by multiplying, so 12.34 needs the rounding."""
    return ((pl.col(minor) if isinstance(minor, str) else minor) / per_unit).round(2)


def delays(draws: Draws, name: str, ids: ArrayLike, low: int, high: int) -> pl.Expr:
    """A duration for each id, from `low` up to `high` seconds."""
    return pl.duration(seconds=pl.lit(draws.integers(name, ids, low, high)))


def synced(changed_at: pl.Expr | str) -> pl.Expr:
    """`_fivetran_synced`: the six-hourly sync after a row last changed."""
    micros = (pl.col(changed_at) if isinstance(changed_at, str) else changed_at).dt.epoch("us")
    after = (micros // _SYNC_EVERY + 1) * _SYNC_EVERY + 4 * MINUTE * 1_000_000
    return after.cast(pl.Datetime("us")).alias("_fivetran_synced")


def text(value: str) -> pl.Expr:
    """A constant as an Enum, which reaches the database once and not once a row."""
    return pl.lit(value, dtype=pl.Enum([value]))
