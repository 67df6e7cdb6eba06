"""Landing every source in one DuckDB file."""

import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa

from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.sources.landing import Connector, Landing, Rows
from benchouse_pipeline.storage import READABLE_DUCKDB

SCHEMAS = Path(__file__).parent / "schemas"
# Each has a file in `schemas`, and a module or package of the same name with a `land` function.
SOURCES = ("shopify", "stripe", "finance", "zendesk", "facebook_ads", "google_ads", "klaviyo", "ga4")

# DuckDB's default. It gives each Arrow batch to one thread, and writes a batch of just this size straight to the file.
# Other sizes are copied again to be merged, and leave dead space behind.
ROW_GROUP = 122_880
_ROWS_PER_INSERT = 2 * ROW_GROUP
# Room for two of the widest row groups. DuckDB fills whatever else it is given with blocks already written.
_MEMORY = "1GB"
# Every compression method on offer reads each value once more to make its bid, and these seldom win by much.
_SLOW_COMPRESSION = "fsst,zstd,alprd"


def whole_row_groups(chunks: Iterable[Rows]) -> Iterator[Rows]:
    """Each table's rows in the same order, cut anew so that only its last insert is short."""
    waiting: dict[str, Rows] = {}
    for rows in chunks:
        if earlier := waiting.pop(rows.table, None):
            if (earlier.select, earlier.frame.schema) == (rows.select, rows.frame.schema):
                rows = rows._replace(frame=earlier.frame.vstack(rows.frame))
            else:
                yield earlier
        for frame in rows.frame.iter_slices(_ROWS_PER_INSERT):
            if len(frame) == _ROWS_PER_INSERT:
                yield rows._replace(frame=frame)
            else:
                waiting[rows.table] = rows._replace(frame=frame)
    yield from waiting.values()


def _as_batches(frame: pl.DataFrame) -> pa.Table:
    groups = frame.iter_slices(ROW_GROUP)
    return pa.concat_tables(group.rechunk().to_arrow(compat_level=pl.CompatLevel.newest()) for group in groups)


def insert(database: duckdb.DuckDBPyConnection, statement: str, batches: pa.Table) -> None:
    # A transaction keeps all that was ever registered in it alive. A reader that has been read through holds no rows.
    unread = (batch for batch in batches.to_batches())
    database.register("incoming", pa.RecordBatchReader.from_batches(batches.schema, unread))
    database.execute(statement)
    database.unregister("incoming")


def _distorted_rows(landing: Landing, source: str) -> Iterator[Rows]:
    land: Connector = import_module(f"{__package__}.{source}").land
    return (rows._replace(frame=landing.distorted(f"{source}.{rows.table}", rows.frame)) for rows in land(landing))


def write_warehouse(
    path: Path, landing: Landing, progress: Progress = unwatched, sources: tuple[str, ...] = SOURCES
) -> dict[str, float]:
    """Returns the seconds that each source took. The next rows are made while the last are written."""
    seconds = {}
    config = READABLE_DUCKDB | {"memory_limit": _MEMORY}
    with duckdb.connect(path, config=config) as database, ThreadPoolExecutor(1) as writer:
        # DuckDB accepts this in `config` too, but there it has no effect.
        database.execute(f"set disabled_compression_methods = '{_SLOW_COMPRESSION}'")
        database.execute("".join((SCHEMAS / f"{source}.sql").read_text("utf-8") for source in SOURCES))
        for done, source in enumerate(sources):
            progress(done, len(sources))
            started = time.perf_counter()
            database.begin()
            writing: Future[None] = writer.submit(lambda: None)
            for rows in whole_row_groups(_distorted_rows(landing, source)):
                statement = f'insert into {source}."{rows.table}" by name select {rows.select} from incoming'
                batches = _as_batches(rows.frame)
                writing.result()
                writing = writer.submit(insert, database, statement, batches)
            writing.result()
            database.commit()
            seconds[source] = time.perf_counter() - started
    progress(len(sources), len(sources))
    return seconds
