"""Running an agent on a season: starting, resuming or reusing its run."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from threading import Event, Lock, Thread

from filelock import FileLock, Timeout

from benchouse_pipeline.agents.interface import AgentSpec, Venue
from benchouse_pipeline.agents.registry import check_agent
from benchouse_pipeline.agents.secrets import Secrets
from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.gateway.gateway import Gateway
from benchouse_pipeline.gateway.tools import storable
from benchouse_pipeline.home import Home
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.runs.budget import Budget, check_cap
from benchouse_pipeline.runs.episodes import Examiner
from benchouse_pipeline.runs.identity import Series
from benchouse_pipeline.runs.journal import append_line, sync
from benchouse_pipeline.runs.store import RunFolder

DEFAULT_CONCURRENCY = 8
MAX_CONCURRENCY = 256


class RunIncomplete(CheckFailed):
    """The run stopped for a cause that is not the agent's. The same call resumes it."""

    def __init__(self, folder: RunFolder, cause: str, total: int) -> None:
        done = f"{folder.episode_count():,} of {total:,} episodes"
        super().__init__(f"run {folder.path.name} stopped after {done}, and can be resumed: {cause}")
        self.folder = folder
        self.cause = cause


class RunInterrupted(RunIncomplete):
    """By Ctrl-C, so the caller should not go on to the next agent either."""


def finished_run(home: Home, proved: ProvedSeason, spec: AgentSpec, repeats: int | None) -> RunFolder | None:
    """The run that `run_agent` would reuse as it is. It needs no key and starts no process."""
    series = Series.of(home, proved, spec, repeats)
    folder = series.latest()
    return folder if folder and folder.episode_count() >= series.episodes else None


def run_agent(
    home: Home,
    proved: ProvedSeason,
    spec: AgentSpec,
    *,
    repeats: int | None = None,
    concurrency: int | None = None,
    max_cost: float | None = None,
    fresh: bool = False,
    command: str,
    progress: Progress = unwatched,
) -> RunFolder:
    """A finished run, or RunIncomplete. `progress` is called on the caller's thread."""
    series = Series.of(home, proved, spec, repeats)
    concurrency = DEFAULT_CONCURRENCY if concurrency is None else concurrency
    if not 1 <= concurrency <= MAX_CONCURRENCY:
        raise BadInput(f"--concurrency: must be from 1 to {MAX_CONCURRENCY}, not {concurrency}")
    if not fresh and (folder := finished_run(home, proved, spec, repeats)):
        progress(series.episodes, series.episodes)
        return folder
    check_agent(spec, proved.season)
    check_cap(proved.season, max_cost, f"agent {spec.name}", priced=spec.priced())
    secrets = Secrets()
    with _sole_writer(series):
        folder = (None if fresh else series.resumable()) or series.begin(secrets.hide(storable(command)))
        try:
            budget = Budget(home, proved.season, f"agent {spec.name}", folder.path.name, max_cost)
            with Gateway(proved.asked) as gateway, spec.start(Venue(home, proved.asked, concurrency)) as answer:
                examiner = Examiner(proved, spec, answer, gateway, budget, secrets, Event())
                _Sitting(series, folder, examiner).finish(concurrency, progress)
        except KeyboardInterrupt:
            raise RunInterrupted(folder, "interrupted", series.episodes) from None
        except (CheckFailed, OSError) as error:
            raise RunIncomplete(folder, secrets.hide(str(error)), series.episodes) from None
    return folder


@contextmanager
def _sole_writer(series: Series) -> Iterator[None]:
    """The operating system frees the lock of a process that dies."""
    lock = FileLock(series.home.runs / ".locks" / series.name, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        where = f"agent {series.spec.name} on season {series.proved.season.id}"
        raise CheckFailed(f"another process is already running {where}; wait for it to end") from None
    try:
        yield
    finally:
        lock.release()


class _Sitting:
    """One go at the episodes that a run still lacks."""

    def __init__(self, series: Series, folder: RunFolder, examiner: Examiner) -> None:
        self._file, self._examiner, self._total = folder.episodes_file, examiner, series.episodes
        finished = {(episode.question_id, episode.repeat) for episode in folder.episodes()}
        self._unasked: deque[tuple[Question, int]] = deque(
            (question, repeat)
            for repeat in range(1, series.repeats + 1)
            for question in series.proved.bank.questions
            if (question.id, repeat) not in finished
        )
        self._done = self._total - len(self._unasked)
        self._failures: list[BaseException] = []
        # True for an episode written, False for a thread that has ended.
        self._news: SimpleQueue[bool] = SimpleQueue()
        self._writing = Lock()
        self._abandoned = False

    def finish(self, concurrency: int, progress: Progress) -> None:
        """After a failure, episodes under way may still end and be kept. Ctrl-C waits for nothing."""
        threads = min(concurrency, len(self._unasked))
        progress(self._done, self._total)
        try:
            for _ in range(threads):
                # Daemons, so that a reply which never comes cannot hold up the process's exit.
                Thread(target=self._work, daemon=True).start()
            while threads:
                news = [self._news.get(), *(self._news.get() for _ in range(self._news.qsize()))]
                threads -= news.count(False)
                if any(news):
                    sync(self._file)
                    progress(self._done, self._total)
        finally:
            self._examiner.stopping.set()
            with self._writing:
                self._abandoned = True
        if self._failures:
            raise self._failures[0]

    def _work(self) -> None:
        try:
            while not self._examiner.stopping.is_set() and (pair := self._next()):
                line = self._examiner.secrets.safe_json(self._examiner.ask(*pair))
                with self._writing:
                    if self._abandoned:
                        return
                    append_line(self._file, line)
                    self._done += 1
                self._news.put(True)
        except BaseException as error:
            self._failures.append(error)
            self._examiner.stopping.set()
        finally:
            self._news.put(False)

    def _next(self) -> tuple[Question, int] | None:
        with suppress(IndexError):
            return self._unasked.popleft()
        return None
