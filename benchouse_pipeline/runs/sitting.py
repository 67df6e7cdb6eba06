"""One go at the episodes that a run still lacks, many at once."""

from collections import deque
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.progress import Progress
from benchouse_pipeline.runs.episodes import Examiner
from benchouse_pipeline.runs.exam import Posed
from benchouse_pipeline.runs.journal import append_line, sync
from benchouse_pipeline.runs.records import Episode
from benchouse_pipeline.runs.showings import LastTryLeft

# When this many episodes, or all those under way, come to their last try and none ends, the vendor is down.
DOWN_AFTER = 4

Unasked = tuple[Posed, int]


class Sitting:
    def __init__(self, file: Path, examiner: Examiner, done: int, total: int, *, needs_costs: bool) -> None:
        """With `needs_costs`, an episode whose cost is unknown stops the run, since nothing else would."""
        self._file, self._examiner, self._done, self._total = file, examiner, done, total
        self._needs_costs = needs_costs
        self._last_tries: deque[Unasked] = deque()
        self._put_off_in_a_row = 0
        self._outage = ""
        self._failures: list[BaseException] = []
        # True for an episode written, False for a thread that has ended.
        self._news: SimpleQueue[bool] = SimpleQueue()
        self._writing = Lock()
        self._abandoned = False

    def finish(self, unasked: list[Unasked], concurrency: int, progress: Progress) -> None:
        """After a failure, episodes under way may still end and be kept. Ctrl-C waits for nothing."""
        first: deque[Unasked] = deque()
        for question, repeat in unasked:
            is_last = self._examiner.showings.tries_left((question.id, repeat)) == 1
            (self._last_tries if is_last else first).append((question, repeat))
        progress(self._done, self._total)
        try:
            self._ask_all(first, concurrency, progress)
            if self._put_off_in_a_row:
                raise self._down()
            # One at a time, so that no rate limit of our own making takes a last try.
            self._ask_all(self._last_tries, 1, progress)
        finally:
            self._examiner.stopping.set()
            self._examiner.showings.close()
            with self._writing:
                self._abandoned = True

    def _ask_all(self, unasked: deque[Unasked], concurrency: int, progress: Progress) -> None:
        threads = min(concurrency, len(unasked))
        for _ in range(threads):
            # Daemons, so that a reply which never comes cannot hold up the process's exit.
            Thread(target=self._work, args=(unasked, max(threads, DOWN_AFTER)), daemon=True).start()
        while threads:
            news = self._wait_for_news()
            threads -= news.count(False)
            if any(news):
                sync(self._file)
                progress(self._done, self._total)
        if self._failures:
            raise self._failures[0]

    def _wait_for_news(self) -> list[bool]:
        """In short waits, since an episode's thread may yet import Polars: see `heed_ctrl_c`."""
        while True:
            with suppress(Empty):
                return [self._news.get(timeout=0.2), *(self._news.get() for _ in range(self._news.qsize()))]

    def _work(self, unasked: deque[Unasked], down_after: int) -> None:
        try:
            while not self._examiner.stopping.is_set() and (pair := _next(unasked)):
                try:
                    self._keep(self._examiner.ask(*pair))
                except LastTryLeft as outage:
                    self._put_off(pair, str(outage), down_after)
        except BaseException as error:
            self._failures.append(error)
            self._examiner.stopping.set()
        finally:
            self._news.put(False)

    def _keep(self, episode: Episode) -> None:
        line = self._examiner.secrets.safe_json(episode)
        with self._writing:
            if self._abandoned:
                return
            append_line(self._file, line)
            self._done += 1
            self._put_off_in_a_row = 0
        self._examiner.showings.forget((episode.question_id, episode.repeat))
        self._news.put(True)
        cost_unknown = episode.outcome == "answered" and episode.usage.cost_usd is None
        if self._needs_costs and cost_unknown and self._done < self._total:
            raise CheckFailed("the agent did not report its cost, so the cost cap also needs --max-episodes")

    def _put_off(self, pair: Unasked, cause: str, down_after: int) -> None:
        with self._writing:
            self._last_tries.append(pair)
            self._put_off_in_a_row += 1
            self._outage = cause
            if self._put_off_in_a_row >= down_after:
                raise self._down()

    def _down(self) -> CheckFailed:
        """No episode has ended since the outage, so nothing shows that a last try would be fair."""
        extent = f"for {self._put_off_in_a_row} episodes in a row" if self._put_off_in_a_row > 1 else "for 1 episode"
        return CheckFailed(f"{self._outage} ({extent}); one try is left, so resume only when the agent is well")


def _next(unasked: deque[Unasked]) -> Unasked | None:
    with suppress(IndexError):
        return unasked.popleft()
    return None
