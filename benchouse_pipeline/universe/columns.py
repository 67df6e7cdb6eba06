"""Small bridges between NumPy arrays and Polars columns."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from benchouse_pipeline.universe.draws import Ints

Array = NDArray[Any]


def labels(names: Iterable[str | None], index: ArrayLike) -> pl.Series:
    """`names[index]` as an Enum, which keeps each text once however many rows repeat it."""
    options = list(names)
    kinds = pl.Enum(list(dict.fromkeys(name for name in options if name is not None)))
    return pl.Series(options, dtype=kinds).gather(np.asarray(index))


def arrays(frame: pl.DataFrame, *names: str) -> tuple[Array, ...]:
    return tuple(frame[name].to_numpy() for name in names)


def totals(groups: Array, values: ArrayLike, size: int) -> Ints:
    """The sum of whole `values` for each group from 0 to `size`. Exact below 2**53."""
    return np.bincount(groups, np.asarray(values), size).astype(np.int64)


def portion(amount: Array, numerator: Array | int, denominator: Array | int) -> Ints:
    """amount × numerator / denominator in whole numbers, halves rounded up."""
    return np.asarray((2 * amount.astype(np.int64) * numerator + denominator) // (2 * denominator))
