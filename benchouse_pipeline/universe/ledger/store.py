"""The ledger on disk: a folder of Parquet parts for each table."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl


@dataclass(frozen=True)
class Ledger:
    folder: Path

    def names(self) -> list[str]:
        return sorted(path.name for path in self.folder.iterdir() if path.is_dir())

    def files(self, table: str) -> list[Path]:
        return sorted((self.folder / table).glob("*.parquet"))

    def scan(self, table: str) -> pl.LazyFrame:
        return pl.scan_parquet(self.files(table), glob=False, hive_partitioning=False)

    def read(self, table: str) -> pl.DataFrame:
        return self.scan(table).collect().rechunk()

    def parts(self, table: str) -> Iterator[pl.DataFrame]:
        """A large table a run of whole days at a time, in order."""
        return (pl.read_parquet(path, glob=False, hive_partitioning=False).rechunk() for path in self.files(table))

    def rows(self, table: str) -> int:
        return int(self.scan(table).select(pl.len()).collect().item())

    def append(self, table: str, frame: pl.DataFrame) -> None:
        (self.folder / table).mkdir(parents=True, exist_ok=True)
        path = self.folder / table / f"{len(self.files(table)):06}.parquet"
        frame.write_parquet(path, compression="lz4", statistics=False)
