"""What a season has spent, and the caps on it. Agents and judges pay through the same record."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.journal import append_line, read_line
from benchouse_pipeline.seasons import Season
from benchouse_pipeline.storage import Stored


class BudgetSpent(CheckFailed):
    """A cap has been reached. The work can be resumed under a higher one."""


class Spend(Stored):
    """One paid call."""

    at: datetime
    run_id: str | None
    # Such as "agent sonnet" or "judge claude-opus-4-8".
    spender: str
    # None where the price is unknown.
    cost_usd: float | None


def spend_file(home: Home, season_id: str) -> Path:
    """Outside the season's folder, so that rebuilding the season does not forget what it cost."""
    return home.root / "spend" / f"{season_id}.jsonl"


def check_cap(season: Season, max_cost: float | None, spender: str, *, priced: bool) -> None:
    """Refuse a cap that makes no sense, or that could not be kept because the price is unknown."""
    if max_cost is not None and not 0 <= max_cost < math.inf:
        raise BadInput(f"--max-cost: must be an amount of 0 or more, not {max_cost}")
    if not priced and (max_cost is not None or season.budget_usd is not None):
        cap = "--max-cost" if max_cost is not None else f"budget_usd of season {season.id}"
        raise BadInput(f"{spender}: model: its price is unknown, so the {cap} cannot be kept")


class Budget:
    """The season's `budget_usd` over everything, and `max_cost` over one run, its resumes and its judging.

        with budget.tab() as tab:
            tab.reserve(most_it_can_cost)
            reply = call_the_model()
            tab.pay(what_it_cost)

    Threads may share it, and together pass a cap by one call at most. Other processes' calls count once paid.
    """

    def __init__(
        self,
        home: Home,
        season: Season,
        spender: str,
        run_id: str | None = None,
        max_cost: float | None = None,
    ) -> None:
        self._file = spend_file(home, season.id)
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._file.touch()
        self._season, self._spender, self._run_id, self._max_cost = season, spender, run_id, max_cost
        self._changed = threading.Condition()
        self._reserved: dict[Tab, float] = {}
        self._bytes_read = 0
        self._season_usd = self._run_usd = 0.0

    @contextmanager
    def tab(self) -> Iterator["Tab"]:
        """For calls that are only worth anything together, such as an episode's."""
        tab = Tab(self)
        try:
            yield tab
        finally:
            with self._changed:
                self._release(tab)

    def spent(self) -> tuple[float, float]:
        """The known spending of the season, and of this run."""
        with self._changed, self._file.open("rb") as lines:
            lines.seek(self._bytes_read)
            for line in lines:
                if not line.endswith(b"\n"):
                    break
                spend = read_line(Spend, line, self._file)
                self._bytes_read += len(line)
                self._season_usd += spend.cost_usd or 0
                if spend.run_id == self._run_id:
                    self._run_usd += spend.cost_usd or 0
            return self._season_usd, self._run_usd

    def reserve(self, tab: "Tab", usd: float | None) -> None:
        check_cap(self._season, self._max_cost, self._spender, priced=usd is not None)
        if usd is None or (self._max_cost is None and self._season.budget_usd is None):
            return
        with self._changed:
            # A tab keeps its reservation between calls, so the last of the money finishes a few episodes
            # rather than starting many. It lets go before waiting, or two tabs could wait for each other.
            while self._room() <= sum(held for other, held in self._reserved.items() if other is not tab):
                self._release(tab)
                self._changed.wait()
            self._reserved[tab] = usd

    def pay(self, usd: float | None) -> None:
        spend = Spend(at=datetime.now(UTC), run_id=self._run_id, spender=self._spender, cost_usd=usd)
        append_line(self._file, spend.model_dump_json())

    def _release(self, tab: "Tab") -> None:
        if self._reserved.pop(tab, None) is not None:
            self._changed.notify_all()

    def _room(self) -> float:
        season_usd, run_usd = self.spent()
        room = math.inf
        for name, cap, spent in (
            (f"the budget_usd of season {self._season.id}", self._season.budget_usd, season_usd),
            ("--max-cost", self._max_cost, run_usd),
        ):
            if cap is not None:
                if spent >= cap:
                    raise BudgetSpent(f"${spent:,.4f} is spent and {name} is ${cap:g}; raise it to go on")
                room = min(room, cap - spent)
        return room


class Tab:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget

    def reserve(self, usd: float | None) -> None:
        """Before a call. Waits while calls in flight could use up what is left; raises BudgetSpent."""
        self._budget.reserve(self, usd)

    def pay(self, usd: float | None) -> None:
        """After a call. None is an unknown price."""
        self._budget.pay(usd)
