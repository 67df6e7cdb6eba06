"""What one command's runs have cost together, their judging and their earlier sittings included."""

from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.identity import Series
from benchouse_pipeline.runs.spending import Spending
from benchouse_pipeline.runs.store import RunFolder


class Bill:
    def __init__(self, home: Home, season_id: str) -> None:
        self._spending = Spending(home, season_id)
        # Each series, with its latest run if the command will start another in its place.
        self._series: list[tuple[Series, RunFolder | None]] = []

    def add(self, series: Series, *, fresh: bool) -> None:
        """Before the series is run."""
        goes_on = not fresh and (series.finished() or series.resumable())
        self._series.append((series, None if goes_on else series.latest()))

    def left_for(self, series: Series, max_cost: float | None) -> float | None:
        """What the command's other runs leave of its cap."""
        if max_cost is None:
            return None
        _, others = self._spending.totals(self._run_ids(but=series))
        return max(max_cost - others, 0)

    def described(self) -> str:
        return self._spending.described(self._run_ids())

    def _run_ids(self, but: Series | None = None) -> list[str]:
        latest = ((series.latest(), earlier) for series, earlier in self._series if series is not but)
        return [folder.path.name for folder, earlier in latest if folder and folder != earlier]
