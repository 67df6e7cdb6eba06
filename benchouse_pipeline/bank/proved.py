"""What the stages after the bank need of a built season."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchouse_pipeline.bank.questions import Bank
from benchouse_pipeline.gateway.warehouse import Warehouse, postgres_at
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
        return asked_warehouse(self.season, self.warehouse, self.bank.restricted)


def asked_warehouse(season: Season, warehouse: Path, restricted: Sequence[str]) -> Warehouse:
    """The DuckDB file itself, or its copy on the season's engine."""
    if season.engine == "postgres":
        return postgres_at(season.postgres_url(), tuple(restricted))
    path = warehouse.with_suffix(".sqlite") if season.engine == "sqlite" else warehouse
    return Warehouse(season.engine, str(path), tuple(restricted))
