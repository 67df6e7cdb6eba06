"""The caps on what a season and a run may spend."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from benchouse_pipeline.agents.prices import Tokens
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.journal import append_line
from benchouse_pipeline.runs.records import EpisodeKey
from benchouse_pipeline.runs.spending import Spend, Spending
from benchouse_pipeline.seasons import Season


class BudgetSpent(CheckFailed):
    """A cap has been reached. The work can be resumed under a higher one."""


def check_cap(season: Season, max_cost: float | None, spender: str, *, priced: bool, remedy: str = "") -> None:
    """Refuse a cap that makes no sense, or that could not be kept because the price is unknown."""
    if max_cost is not None and not 0 <= max_cost < math.inf:
        raise BadInput(f"--max-cost: must be an amount of 0 or more, not {max_cost}")
    if not priced and (max_cost is not None or season.budget_usd is not None):
        cap = "--max-cost" if max_cost is not None else f"the budget_usd of season {season.id}"
        raise BadInput(f"{spender}: its price is unknown, so {cap} cannot be kept{remedy}")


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
        self._spending = Spending(home, season.id)
        self._spending.file.parent.mkdir(parents=True, exist_ok=True)
        self._season, self._spender, self._run_id, self._max_cost = season, spender, run_id, max_cost
        self._changed = threading.Condition()
        self._reserved: dict[Tab, float] = {}

    @property
    def capped(self) -> bool:
        return self._max_cost is not None or self._season.budget_usd is not None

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
        return self._spending.totals([self._run_id])

    def room(self) -> float:
        """The dollars left under the nearer cap. Raises BudgetSpent when there are none."""
        (season_usd, run_usd), budget_usd = self.spent(), self._season.budget_usd
        room = math.inf
        for cap, spent, words in (
            (budget_usd, season_usd, f"is spent and the budget_usd of season {self._season.id} is"),
            (self._max_cost, run_usd, "is spent on this run, and --max-cost leaves it"),
        ):
            if cap is not None:
                if spent >= cap:
                    raise BudgetSpent(f"${spent:,.4f} {words} ${cap:g}; raise it to go on")
                room = min(room, cap - spent)
        return room

    def reserve(self, tab: "Tab", usd: float | None) -> None:
        if not self.capped:
            return
        with self._changed:
            # A tab keeps its reservation between calls, so the last of the money finishes a few episodes
            # rather than starting many. It lets go before waiting, or two tabs could wait for each other.
            while self.room() <= sum(held for other, held in self._reserved.items() if other is not tab):
                self._release(tab)
                self._changed.wait()
            if usd is not None:
                if usd < self._reserved.get(tab, 0):
                    self._changed.notify_all()
                self._reserved[tab] = usd

    def pay(
        self,
        usd: float | None,
        tokens: Tokens | None = None,
        episode: EpisodeKey | None = None,
        *,
        guessed: bool = False,
    ) -> Spend:
        spend = Spend(
            at=datetime.now(UTC),
            run_id=self._run_id,
            spender=self._spender,
            cost_usd=usd,
            guessed=guessed,
            tokens=tokens,
            episode=episode,
        )
        append_line(self._spending.file, spend.model_dump_json())
        return spend

    def _release(self, tab: "Tab") -> None:
        if self._reserved.pop(tab, None) is not None:
            self._changed.notify_all()


class Tab:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._most_usd: float | None = None
        self.calls: list[Spend] = []

    def hold(self, usd: float | None) -> None:
        """Waits while calls in flight could use up what is left; raises BudgetSpent."""
        self._budget.reserve(self, usd)

    def reserve(self, most_usd: float | None) -> None:
        """Before a call. It holds that much, which is also the charge if the call reports no cost."""
        self.hold(most_usd)
        self._most_usd = most_usd

    def pay(self, usd: float | None, tokens: Tokens | None = None, episode: EpisodeKey | None = None) -> None:
        """After a call. One that reports no usage must not be free, or no cap would ever be reached."""
        guessed = usd is None and self._most_usd is not None
        self.calls.append(self._budget.pay(self._most_usd if guessed else usd, tokens, episode, guessed=guessed))
