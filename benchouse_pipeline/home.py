"""Where things are: what Benchouse writes, and what ships with it."""

import os
from dataclasses import dataclass
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries the dbt project, seasons and workspace inside the package; a checkout has them beside it.
SHIPPED = PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parent
DBT_PROJECT = SHIPPED / "dbt_project"
DBT_FILES = ("dbt_project.yml", "profiles.yml", "macros/**/*.sql", "models/**/*.sql", "models/**/*.yml")


@dataclass(frozen=True)
class Home:
    """The folder that holds everything Benchouse writes."""

    root: Path

    @classmethod
    def from_env(cls) -> "Home":
        return cls(Path(os.environ.get("BENCHOUSE_HOME") or ".benchouse").expanduser().resolve())

    def season(self, season_id: str) -> Path:
        return self.root / "seasons" / season_id

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    @property
    def leaderboard(self) -> Path:
        return self.root / "leaderboard.duckdb"

    @property
    def cache(self) -> Path:
        """Safe to delete: everything in it can be made again for free."""
        return self.root / "cache"

    @property
    def dagster(self) -> Path:
        return self.root / "dagster"
