"""Makes the example's warehouse: python make_warehouse.py shop.duckdb"""

import sys
from pathlib import Path

import duckdb

if len(sys.argv) != 2 or Path(sys.argv[1]).exists():
    sys.exit("Name a file to make, which must not exist yet.")
with duckdb.connect(sys.argv[1]) as warehouse:
    warehouse.execute(Path(__file__).with_name("warehouse.sql").read_text())
