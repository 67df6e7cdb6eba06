"""How the warehouse is written: whole row groups, cheaply compressed."""

import weakref

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from benchouse_pipeline.sources.landing import Rows
from benchouse_pipeline.sources.warehouse import ROW_GROUP, insert, whole_row_groups
from tests.support.sources import land

SIZES = st.sampled_from([0, 1, 50_000, ROW_GROUP, 2 * ROW_GROUP, 250_000, 600_000])


def numbered(table, start, size, kind=pl.Int32, select="*"):
    return Rows(table, pl.int_range(start, start + size, dtype=kind, eager=True).to_frame("n"), select)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(st.sampled_from("ab"), SIZES), max_size=8))
def test_each_table_keeps_its_rows_in_order_and_only_its_last_insert_is_short(sizes):
    totals, chunks = {"a": 0, "b": 0}, []
    for table, size in sizes:
        chunks.append(numbered(table, totals[table], size))
        totals[table] += size
    inserts = list(whole_row_groups(chunks))
    for table, total in totals.items():
        frames = [rows.frame for rows in inserts if rows.table == table]
        assert pl.concat([numbered(table, 0, 0).frame, *frames]).equals(numbered(table, 0, total).frame)
        assert all(len(frame) % ROW_GROUP == 0 for frame in frames[:-1])


def test_chunks_of_another_shape_or_select_list_stay_apart():
    chunks = [numbered("a", 0, 2), numbered("a", 2, 2, pl.Int64), numbered("a", 4, 2, pl.Int64, "-n as n")]
    inserts = [(rows.frame["n"].to_list(), rows.select) for rows in whole_row_groups(chunks)]
    assert inserts == [([0, 1], "*"), ([2, 3], "*"), ([4, 5], "-n as n")]


def test_the_slow_text_compression_is_really_off(tmp_path):
    landed = land(tmp_path, scale=0.05, sources=("ga4",))
    with duckdb.connect(landed.warehouse, read_only=True) as database:
        used = database.sql("select distinct compression from pragma_storage_info('ga4.events')").pl().to_series()
    assert "Dictionary" in used
    assert "FSST" not in used


def test_an_insert_keeps_order_across_threads_and_lets_go_of_its_rows_before_the_commit():
    numbers = np.arange(3 * ROW_GROUP + 5)
    alive = weakref.ref(numbers)
    with duckdb.connect(config={"threads": 4}) as database:
        database.execute("create table t (n bigint); begin")
        batches = pa.Table.from_batches(pa.table({"n": numbers}).to_batches(ROW_GROUP))
        insert(database, "insert into t from incoming", batches)
        del numbers, batches
        assert alive() is None
        assert database.sql("from t").pl()["n"].to_list() == list(range(3 * ROW_GROUP + 5))
