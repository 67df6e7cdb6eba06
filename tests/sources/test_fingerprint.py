import os
import shutil
import subprocess
import sys

import duckdb
import pytest

from benchouse_pipeline.sources import fingerprint
from benchouse_pipeline.sources.fingerprint import read_contents

# Seed 42 at scale 0.05 with every trap. It changes only when the generator is meant to.
PINNED = "2b7cacbf86b9cc2c2a9f71b4a3196f441553b0195bf2c6696e62cc095991559d"

ELSEWHERE = """
import sys
from pathlib import Path
from benchouse_pipeline.sources import warehouse
from tests.support.sources import land
warehouse.READABLE_DUCKDB["threads"] = int(sys.argv[2])
land(Path(sys.argv[1]), seed=42, scale=0.05, traps="all", chunk_rows=int(sys.argv[3]))
"""


@pytest.mark.parametrize(
    ("threads", "chunk_rows", "zone", "hash_seed"), [(1, 250_000, "UTC", "1"), (4, 3_000, "Pacific/Auckland", "2")]
)
@pytest.mark.integration
def test_the_seed_decides_everything(tmp_path, threads, chunk_rows, zone, hash_seed):
    machine = {"POLARS_MAX_THREADS": str(threads), "TZ": zone, "PYTHONHASHSEED": hash_seed}
    subprocess.run(
        [sys.executable, "-c", ELSEWHERE, tmp_path, str(threads), str(chunk_rows)], env=os.environ | machine, check=True
    )
    assert read_contents(tmp_path / "warehouse.duckdb").fingerprint == PINNED


@pytest.fixture
def small(tmp_path):
    with duckdb.connect(tmp_path / "small.duckdb") as database:
        database.execute("""
            create table t as select range as n, 'ab' as a, 'c' as b, null::double as x,
                [{'key': 'k', 'value': nullif(range, 2)}] as nested from range(5)""")
    return tmp_path / "small.duckdb"


def test_values_are_counted_by_their_leaves_whatever_the_batch(small, monkeypatch):
    whole = read_contents(small)
    assert (whole.rows, whole.values) == ({"main.t": 5}, {"main.t": 15 + 5 + 4})
    monkeypatch.setattr(fingerprint, "_BATCH_ROWS", 2)
    assert read_contents(small) == whole


@pytest.mark.parametrize(
    "change",
    [
        "update t set n = 7 where n = 4",
        "update t set a = 'a', b = 'bc' where n = 1",
        "update t set x = 0 where n = 1",
        "update t set nested = [{'key': 'k', 'value': 2}] where n = 2",
        "delete from t where n = 0",
        "alter table t rename a to z",
    ],
)
def test_any_change_changes_the_fingerprint(small, change):
    changed = shutil.copy(small, small.with_name("changed.duckdb"))
    with duckdb.connect(changed) as database:
        database.execute(change)
    assert read_contents(changed).fingerprint != read_contents(small).fingerprint
