"""What a home remembers of a season between commands."""

from datetime import datetime
from pathlib import Path

from benchouse_pipeline.home import Home
from benchouse_pipeline.storage import Stored


class SeasonState(Stored):
    # The last build whose proofs passed, and the digest of the season's settings that it came from.
    sources_key: str | None = None
    bank_key: str | None = None
    settings_key: str | None = None
    bank_version: str | None = None
    generator_version: str | None = None
    closed_at: datetime | None = None

    @staticmethod
    def path(home: Home, season_id: str) -> Path:
        return home.season(season_id) / "state.json"

    @classmethod
    def of(cls, home: Home, season_id: str) -> "SeasonState":
        path = cls.path(home, season_id)
        return cls.load(path) if path.exists() else cls()
