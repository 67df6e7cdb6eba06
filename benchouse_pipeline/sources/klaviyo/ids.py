"""Klaviyo's forms of id."""

import binascii

import numpy as np
import polars as pl
import pyarrow as pa

from benchouse_pipeline.sources.values import BASE62, tokens
from benchouse_pipeline.universe.columns import Array
from benchouse_pipeline.universe.draws import Draws

_PERSON_IDS = len(BASE62) ** 6
# A version 1 UUID counts tenths of a microsecond from October 1582.
_UUID_EPOCH_SECONDS = 12_219_292_800
_UUID_GROUPS = ((0, 8), (8, 12), (12, 16), (16, 20), (20, 32))


def _text(letters: Array) -> pl.Series:
    """Each row of a table of ASCII codes as one string."""
    count, width = letters.shape
    offsets = np.arange(count + 1, dtype=np.int64) * width
    return pl.Series(pa.LargeStringArray.from_buffers(count, pa.py_buffer(offsets), pa.py_buffer(letters)))


def person_ids(draws: Draws, customer_id: Array) -> pl.Series:
    """Six characters are too few to draw at random, so a stride that shares no factor with their number walks them."""
    stride = 62 * draws.integer("person stride", _PERSON_IDS // 200, _PERSON_IDS // 100) + 37
    number = (customer_id.astype(np.int64) * stride + draws.integer("first person", 0, _PERSON_IDS)) % _PERSON_IDS
    return _text(np.frombuffer(BASE62.encode(), np.uint8)[number[:, None] // 62 ** np.arange(5, -1, -1) % 62])


def event_ids(draws: Draws, key: Array, load: Array | int = 0) -> pl.Series:
    """An event gets a new id each time that it is loaded."""
    return tokens(draws, "event", key * 2 + load, 11)


def event_uuids(draws: Draws, key: Array, second: Array) -> pl.Series:
    ticks = (second + _UUID_EPOCH_SECONDS).astype(np.uint64) * 10**7
    words = np.empty((len(key), 2), dtype=">u8")
    words[:, 0] = ticks << 32 | (ticks >> 16 & 0xFFFF0000) | 0x1000 | ticks >> 48
    words[:, 1] = draws.bits("event uuid", key) >> 16 | 0x8001 << 48
    digits = np.frombuffer(binascii.hexlify(words.tobytes()), np.uint8).reshape(-1, 32)
    letters = np.full((len(key), 36), ord("-"), dtype=np.uint8)
    for dashes, (start, stop) in enumerate(_UUID_GROUPS):
        letters[:, start + dashes : stop + dashes] = digits[:, start:stop]
    return _text(letters)
