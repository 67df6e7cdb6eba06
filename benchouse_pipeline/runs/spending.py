"""The record of a season's paid calls. Agents and judges pay through the same one."""

import threading
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from datetime import datetime
from pathlib import Path

from benchouse_pipeline.agents.prices import Tokens
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.journal import read_line, read_lines
from benchouse_pipeline.runs.records import EpisodeKey, Usage
from benchouse_pipeline.storage import Stored


class Spend(Stored):
    """One paid call."""

    at: datetime
    run_id: str | None
    # Such as "agent sonnet" or "judge claude-opus-4-8".
    spender: str
    # What counts against the caps. None where the price is unknown.
    cost_usd: float | None
    # The call reported no usage, so `cost_usd` is the most that it could have cost.
    guessed: bool = False
    tokens: Tokens | None = None
    # None for a judge.
    episode: EpisodeKey | None = None


def spend_file(home: Home, season_id: str) -> Path:
    """Outside the season's folder, so that rebuilding the season does not forget what it cost."""
    return home.root / "spend" / f"{season_id}.jsonl"


def usage_of(calls: Sequence[Spend]) -> Usage:
    """A sum is known only if each call's part of it is."""
    tokens = [call.tokens for call in calls if call.tokens is not None]
    costs = [call.cost_usd for call in calls if call.cost_usd is not None and not call.guessed]
    counted = bool(calls) and len(tokens) == len(calls)
    split = counted and not any(used.unsplit for used in tokens)
    return Usage(
        input_tokens=sum(used.input for used in tokens) if split else None,
        output_tokens=sum(used.output for used in tokens) if split else None,
        total_tokens=sum(used.input + used.output + used.unsplit for used in tokens) if counted else None,
        cost_usd=sum(costs) if calls and len(costs) == len(calls) else None,
    )


def calls_of(home: Home, season_id: str, run_id: str, wanted: Container[EpisodeKey]) -> dict[EpisodeKey, list[Spend]]:
    calls = defaultdict(list)
    for spend in read_lines(Spend, spend_file(home, season_id)):
        if spend.run_id == run_id and spend.episode is not None and spend.episode in wanted:
            calls[spend.episode].append(spend)
    return dict(calls)


class Spending:
    """Running totals of the record, whichever process adds to it. Threads may share it."""

    def __init__(self, home: Home, season_id: str) -> None:
        self.file = spend_file(home, season_id)
        self._lock = threading.Lock()
        self._bytes_read = 0
        self._season_usd = 0.0
        self._run_usd: dict[str | None, float] = defaultdict(float)
        self._unpriced: set[str | None] = set()

    def totals(self, run_ids: Iterable[str | None]) -> tuple[float, float]:
        """The known spending of the season, and of these runs."""
        with self._lock:
            self._catch_up()
            return self._season_usd, sum(self._run_usd[run_id] for run_id in run_ids)

    def described(self, run_ids: Sequence[str]) -> str:
        """For a progress line. Empty while nothing has been paid for."""
        _, usd = self.totals(run_ids)
        if self._unpriced.isdisjoint(run_ids):
            return f"${usd:,.2f} so far" if usd else ""
        return f"at least ${usd:,.2f} so far" if usd else "cost unknown"

    def _catch_up(self) -> None:
        if not self.file.exists() or self.file.stat().st_size == self._bytes_read:
            return
        with self.file.open("rb") as lines:
            lines.seek(self._bytes_read)
            for line in lines:
                if not line.endswith(b"\n"):
                    break
                spend = read_line(Spend, line, self.file)
                self._bytes_read += len(line)
                self._season_usd += spend.cost_usd or 0
                self._run_usd[spend.run_id] += spend.cost_usd or 0
                if spend.cost_usd is None:
                    self._unpriced.add(spend.run_id)
