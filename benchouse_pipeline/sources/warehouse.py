"""Landing every source in one DuckDB file."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import duckdb
import polars as pl

from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.sources.landing import Connector, Landing, Rows
from benchouse_pipeline.storage import READABLE_DUCKDB

SCHEMAS = Path(__file__).parent / "schemas"
# Each has a file in `schemas`, and a module or package of the same name with a `land` function.
SOURCES = ("shopify", "stripe", "finance", "zendesk", "facebook_ads", "google_ads", "klaviyo", "ga4")


def _insert(database: duckdb.DuckDBPyConnection, source: str, rows: Rows) -> None:
    database.register("incoming", rows.frame.to_arrow(compat_level=pl.CompatLevel.newest()))
    database.execute(f'insert into {source}."{rows.table}" by name select {rows.select} from incoming')
    database.unregister("incoming")


def write_warehouse(
    path: Path, landing: Landing, progress: Progress = unwatched, sources: tuple[str, ...] = SOURCES
) -> dict[str, float]:
    """Returns the seconds that each source took. The next rows are made while the last are written."""
    seconds = {}
    config = READABLE_DUCKDB | {"memory_limit": "2GB"}
    with duckdb.connect(path, config=config) as database, ThreadPoolExecutor(1) as writer:
        database.execute("".join((SCHEMAS / f"{source}.sql").read_text("utf-8") for source in SOURCES))
        for done, source in enumerate(sources):
            progress(done, len(sources))
            started = time.perf_counter()
            land: Connector = import_module(f"{__package__}.{source}").land
            database.begin()
            writing: Future[None] = writer.submit(lambda: None)
            for rows in land(landing):
                frame = landing.distorted(f"{source}.{rows.table}", rows.frame)
                writing.result()
                writing = writer.submit(_insert, database, source, rows._replace(frame=frame))
            writing.result()
            database.commit()
            seconds[source] = time.perf_counter() - started
    progress(len(sources), len(sources))
    return seconds
