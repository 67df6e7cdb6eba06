"""How often each question has been shown to the agent, counted across stops and kills."""

from collections import Counter
from collections.abc import Callable, Container
from contextlib import AbstractContextManager, nullcontext
from threading import Lock

from benchouse_pipeline.agents.interface import AgentError
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.runs.journal import append_line
from benchouse_pipeline.runs.records import EpisodeKey, Shown
from benchouse_pipeline.runs.store import RunFolder


class LastTryLeft(Exception):
    """The episode should wait for its last try until the others have shown that the vendor is up."""


class Showings:
    """A run's count. A showing is written before it happens, and taken back if it is known to have failed unseen.

    `first` is held while the run's first showing is written, which is when the run becomes an attempt.
    """

    def __init__(
        self,
        folder: RunFolder,
        finished: Container[EpisodeKey],
        retries_allowed: int | None,
        first: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self._file, self._first, self.retries_allowed = folder.showings_file, first, retries_allowed
        self._lock = Lock()
        self._closed = False
        self._counts: Counter[EpisodeKey] = Counter()
        # The first release wrote episodes and no showings.
        self._total = folder.episode_count()
        for shown in folder.showings():
            self._total += shown.change
            if (key := (shown.question_id, shown.repeat)) not in finished:
                self._counts[key] += shown.change

    def count(self, key: EpisodeKey) -> int:
        return self._counts[key]

    def tries_left(self, key: EpisodeKey) -> int | None:
        return None if self.retries_allowed is None else 1 + self.retries_allowed - self.count(key)

    def change(self, key: EpisodeKey, by: int) -> None:
        with self._lock:
            if self._closed:
                raise CheckFailed("the run has stopped")
            with nullcontext() if self._total else self._first():
                append_line(self._file, Shown(question_id=key[0], repeat=key[1], change=by).model_dump_json())
            self._counts[key] += by
            self._total += by

    def forget(self, key: EpisodeKey) -> None:
        with self._lock:
            del self._counts[key]

    def close(self) -> None:
        """What fails after this was cut off by us, which says nothing of whether it was seen."""
        with self._lock:
            self._closed = True


class EpisodeShowing:
    """One episode's part of the count."""

    def __init__(self, showings: Showings, key: EpisodeKey) -> None:
        self._showings, self._key = showings, key
        self._under_way = self._seen = False

    @property
    def retries(self) -> int:
        return max(self._showings.count(self._key) - 1, 0)

    def begin(self) -> None:
        if not self._under_way:
            self._require_a_try("it was begun, and lost to a stop")
            self._showings.change(self._key, 1)
            self._under_way, self._seen = True, False

    def seen(self) -> None:
        self._seen = True

    def failed(self, cause: str, *, seen: bool) -> None:
        if not seen:
            self.take_back()
            return
        self._under_way = False
        self._require_a_try(cause)
        if self._showings.tries_left(self._key) == 1:
            raise LastTryLeft(cause)

    def take_back(self) -> None:
        if self._under_way and not self._seen:
            self._showings.change(self._key, -1)
            self._under_way = False

    def _require_a_try(self, cause: str) -> None:
        if (left := self._showings.tries_left(self._key)) is not None and left <= 0:
            raise AgentError(f"no answer after {self.retries} retries, which is the limit; the last time, {cause}")
