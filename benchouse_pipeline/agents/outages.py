"""Waiting out a provider's trouble, at no cost to the agent's time or score."""

import random
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

from benchouse_pipeline.agents.interface import Task
from benchouse_pipeline.errors import CheckFailed

FIRST_WAIT_SECONDS = 1.0
# A provider that asks for a longer wait than this is down for now: stop, and let the user resume.
LONGEST_WAIT_SECONDS = 120

T = TypeVar("T")


class Outage(Exception):
    """A failure that is not the agent's, and may pass. With `seen`, a vendor may have read the question."""

    def __init__(self, cause: str, retry_after: str | None = None, *, seen: bool = False) -> None:
        super().__init__(cause)
        self.seen = seen
        self.retry_after = _seconds_in(retry_after.strip()) if retry_after else None


def _seconds_in(retry_after: str) -> float | None:
    """The header holds a number of seconds, or an HTTP date."""
    if retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    try:
        moment = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return None
    seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    # A date gone by says only that the two clocks differ.
    return seconds if seconds > 0 else None


def with_retries(call: Callable[[], T], task: Task, retries: int) -> T:
    """The time of a try that meets an outage is given back. Raises CheckFailed when it gives up."""
    clock, tries = task.tools.clock, 0
    while True:
        task.showing.begin()
        before = clock.used
        tries += 1
        try:
            result = call()
        except Outage as outage:
            clock.charge(before - clock.used)
            task.showing.failed(str(outage), seen=outage.seen)
            with clock.paused():
                _wait(outage, task, tries, retries)
        else:
            task.showing.seen()
            return result


def _wait(outage: Outage, task: Task, tries: int, retries: int) -> None:
    wait = outage.retry_after
    if wait is None:
        wait = min(FIRST_WAIT_SECONDS * 2 ** (tries - 1), 60) * random.uniform(0.75, 1)
    if wait > LONGEST_WAIT_SECONDS:
        raise CheckFailed(f"{outage} (it asks for a wait of {wait:,.0f} seconds)") from None
    if tries > retries or task.stopping.wait(wait):
        raise CheckFailed(f"{outage} (try {tries} of {retries + 1})") from None
