"""An episode's time."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Clock:
    """Runs only while the wait is the agent's own, so that a busy machine or provider costs no score."""

    def __init__(self, allowed_seconds: float = math.inf) -> None:
        self.allowed_seconds = allowed_seconds
        self._lock = threading.Lock()
        self._banked = 0.0
        self._since = time.monotonic()
        self._pauses = 0

    @property
    def used(self) -> float:
        with self._lock:
            return self._banked + (0 if self._pauses else time.monotonic() - self._since)

    @property
    def left(self) -> float:
        return self.allowed_seconds - self.used

    def charge(self, seconds: float) -> None:
        """Count time that passed in a pause but turned out to be the agent's."""
        with self._lock:
            self._banked += seconds

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._lock:
            if not self._pauses:
                self._banked += time.monotonic() - self._since
            self._pauses += 1
        try:
            yield
        finally:
            with self._lock:
                self._pauses -= 1
                self._since = time.monotonic()
