"""What a home remembers of a season between commands."""

from datetime import datetime
from pathlib import Path

from benchouse_pipeline.home import Home
from benchouse_pipeline.seasons import Season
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


class SeasonTerms(Stored):
    """What the operator's season file asks of a ranked run. The board takes no run's word for it."""

    suite: str
    sealed: bool
    judge: str
    repeats: int
    timeout_seconds: float
    max_steps: int
    # For each entrant. None is no cap.
    attempts: int | None
    # To freeze a layer in. None is no limit.
    onboarding_hours: float | None = None
    # The season's file sets that limit itself, so a layer that is only a label is not ranked.
    onboarding_required: bool = False

    @staticmethod
    def path(home: Home, season_id: str) -> Path:
        return home.season(season_id) / "terms.json"

    @classmethod
    def of(cls, home: Home, season_id: str) -> "SeasonTerms | None":
        path = cls.path(home, season_id)
        return cls.load(path) if path.exists() else None


def terms_of(season: Season) -> SeasonTerms:
    return SeasonTerms(
        suite=season.suite,
        sealed=season.commitment is not None,
        judge=season.judge,
        repeats=season.repeats,
        timeout_seconds=season.timeout_seconds,
        max_steps=season.max_steps,
        attempts=season.attempts_allowed,
        onboarding_hours=season.onboarding_limit,
        onboarding_required=season.onboarding_hours is not None,
    )


def record_terms(home: Home, season: Season) -> None:
    """Call it with the operator's season before a run, an import or closing. A closed season keeps its terms."""
    terms = terms_of(season)
    if SeasonState.of(home, season.id).closed_at is None and terms != SeasonTerms.of(home, season.id):
        terms.save(SeasonTerms.path(home, season.id))
