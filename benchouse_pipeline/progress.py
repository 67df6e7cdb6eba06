"""How a long stage tells its caller where it is, without knowing who is watching."""

import time
from collections.abc import Callable
from datetime import timedelta

# Called with the units done so far and the total.
Progress = Callable[[int, int], None]


def unwatched(done: int, total: int) -> None:
    """The progress of a stage that nobody is watching."""


def no_cost() -> str:
    return ""


class Pace:
    """A stage's progress in words. `cost` gives what has been spent so far, or nothing."""

    def __init__(self, cost: Callable[[], str] = no_cost) -> None:
        self._cost = cost
        # When the count was first heard, and what it was: what a resumed stage did earlier took no time now.
        self._start: tuple[float, int] | None = None

    def note(self, done: int, total: int) -> str:
        if self._start is None or done < self._start[1]:
            self._start = time.monotonic(), done
        since, first = self._start
        left = ""
        if first < done < total:
            seconds = (time.monotonic() - since) / (done - first) * (total - done)
            left = f"{timedelta(seconds=round(seconds))} left"
        return ", ".join(filter(None, (self._cost(), left)))
