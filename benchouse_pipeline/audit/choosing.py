"""Which seasons are audited."""

from benchouse_pipeline.board.audits import audited_seasons
from benchouse_pipeline.errors import BadInput, CheckFailed, unknown
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.hashes import hashed_runs
from benchouse_pipeline.season_state import SeasonState
from benchouse_pipeline.seasons import season_files


def active_seasons(home: Home) -> list[str]:
    """Built here and not closed. One that has lost its state, or cannot read it, stays in, so that it fails."""
    built = {path.parent.name for path in home.root.glob("seasons/*/state.json")}
    lost = {
        name for name in audited_seasons(home) if any((home.runs / run).exists() for run in hashed_runs(home, name))
    }
    return [name for name in sorted(built | lost) if not _is_closed(home, name)]


def check_is_active(home: Home, season_id: str) -> None:
    if season_id in (active := active_seasons(home)):
        return
    if season_id not in (known := {*active, *season_files()}):
        raise unknown("season", season_id, known)
    if _is_closed(home, season_id):
        raise BadInput(f"season {season_id} is closed, and only active seasons are audited")
    raise BadInput(f"season {season_id} is not built here; build it with 'benchouse season build {season_id}'")


def _is_closed(home: Home, season_id: str) -> bool:
    try:
        return SeasonState.of(home, season_id).closed_at is not None
    except CheckFailed:
        return False
