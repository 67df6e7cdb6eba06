"""Waiting out a provider's trouble, at no cost to the agent's time or score."""

import random
import time
from collections.abc import Callable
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
        is_seconds = retry_after and retry_after.replace(".", "", 1).isdecimal()
        self.retry_after = float(retry_after) if retry_after and is_seconds else None


def with_retries(call: Callable[[], T], task: Task, retries: int) -> T:
    """Only the attempt that succeeds is on the episode's clock. Raises CheckFailed when it gives up."""
    attempts = 0
    with task.tools.clock.paused():
        while True:
            began = time.monotonic()
            attempts += 1
            try:
                result = call()
            except Outage as outage:
                wait = outage.retry_after
                if wait is None:
                    wait = min(FIRST_WAIT_SECONDS * 2 ** (attempts - 1), 60) * random.uniform(0.75, 1)
                if wait > LONGEST_WAIT_SECONDS:
                    raise CheckFailed(f"{outage} (it asks for a wait of {wait:,.0f} seconds)") from None
                if attempts > retries or task.stopping.wait(wait):
                    raise CheckFailed(f"{outage} (attempt {attempts} of {retries + 1})") from None
            else:
                task.tools.clock.charge(time.monotonic() - began)
                return result
