"""What the stages after the bank need of a built season."""

from dataclasses import dataclass
from pathlib import Path

from benchouse_pipeline.bank.questions import Bank
from benchouse_pipeline.gateway.warehouse import Warehouse
from benchouse_pipeline.seasons import Season


@dataclass(frozen=True)
class ProvedSeason:
    season: Season
    bank: Bank
    warehouse: Path
    twin: Path

    @property
    def asked(self) -> Warehouse:
        """The database that agents query."""
        return Warehouse("duckdb", str(self.warehouse))
