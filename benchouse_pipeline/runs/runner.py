"""Running an agent on a season: starting, resuming or reusing its run."""

import traceback
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

from filelock import FileLock, Timeout

from benchouse_pipeline.agents.interface import AgentSpec, Venue
from benchouse_pipeline.agents.registry import check_agent
from benchouse_pipeline.agents.secrets import Secrets
from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.gateway.gateway import Gateway
from benchouse_pipeline.gateway.tools import storable
from benchouse_pipeline.home import Home
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.runs.attempts import check_attempt, new_attempt
from benchouse_pipeline.runs.budget import Budget, check_cap
from benchouse_pipeline.runs.episodes import Examiner
from benchouse_pipeline.runs.exam import Exam, Sample
from benchouse_pipeline.runs.hashes import RunHashes
from benchouse_pipeline.runs.health import check_before_run, watched
from benchouse_pipeline.runs.identity import Series
from benchouse_pipeline.runs.layer_entry import served_layer
from benchouse_pipeline.runs.records import Purpose
from benchouse_pipeline.runs.showings import Showings
from benchouse_pipeline.runs.sitting import Sitting
from benchouse_pipeline.runs.spending import calls_of
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.season_state import record_terms
from benchouse_pipeline.seasons import Season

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


def finished_run(
    home: Home, proved: Exam, spec: AgentSpec, repeats: int | None, sample: Sample | None = None
) -> RunFolder | None:
    """The run that `run_agent` would reuse as it is. It needs no key and starts no process."""
    return Series.of(home, proved, spec, repeats, sample).finished()


def check_start(season: Season, spec: AgentSpec, max_cost: float | None, max_episodes: int | None) -> None:
    """Raises BadInput unless the agent could start now, under these caps. The season need not be built."""
    if max_episodes is not None and max_episodes < 1:
        raise BadInput(f"--max-episodes: must be 1 or more, not {max_episodes}")
    check_agent(spec, season)
    remedy = "; also cap its episodes, with --max-episodes or max_episodes in its file"
    bounded = bool(max_episodes or spec.max_episodes) or spec.priced()
    check_cap(season, max_cost, f"agent {spec.name}", priced=bounded, remedy=remedy)


def check_series(series: Series, *, fresh: bool) -> None:
    """Raises BadInput unless the season can take this run."""
    exam, spec = series.exam, series.spec
    if spec.is_control and not all(isinstance(question, Question) for question in series.questions):
        raise BadInput(f"agent {spec.name}: a control needs the goldens, and this bank has none")
    if exam.asked is None and (spec.is_control or spec.isolation == "tools"):
        raise BadInput(f"agent {spec.name}: kind: it has no connection of its own, so it needs a warehouse")
    resumed = None if fresh else series.resumable()
    if series.is_attempt and not (resumed and resumed.was_asked()):
        check_attempt(series.home, exam.season, series.entrant, is_trial=series.purpose == "trial")


def run_agent(
    home: Home,
    proved: Exam,
    spec: AgentSpec,
    *,
    repeats: int | None = None,
    sample: Sample | None = None,
    purpose: Purpose = "entry",
    concurrency: int | None = None,
    max_cost: float | None = None,
    max_episodes: int | None = None,
    fresh: bool = False,
    command: str,
    progress: Progress = unwatched,
) -> RunFolder:
    """A finished run, or RunIncomplete. `progress` is called on the caller's thread.

    An entry on a `sample` is a trial. Both caps count what the run did before it was resumed.
    """
    series = Series.of(home, proved, spec, repeats, sample, purpose)
    concurrency = DEFAULT_CONCURRENCY if concurrency is None else concurrency
    if not 1 <= concurrency <= MAX_CONCURRENCY:
        raise BadInput(f"--concurrency: must be from 1 to {MAX_CONCURRENCY}, not {concurrency}")
    if not fresh and (folder := series.finished()):
        record_terms(home, proved.season)
        progress(series.episodes, series.episodes)
        return folder
    check_start(proved.season, spec, max_cost, max_episodes)
    secrets = Secrets(spec.variables(), [proved.asked.address] if proved.asked else [])
    with _sole_writer(series):
        check_series(series, fresh=fresh)
        record_terms(home, proved.season)
        check = check_before_run(home, proved)
        folder = (None if fresh else series.resumable()) or series.begin(secrets.hide(storable(command)))
        try:
            budget = Budget(home, proved.season, f"agent {spec.name}", folder.path.name, max_cost)
            hashes = RunHashes(home, proved.season.id, folder)
            with watched(home, proved, folder, check), hashes.writing(progress) as hashing:
                _sit(series, folder, budget, secrets, concurrency, max_episodes or spec.max_episodes, hashing)
            return folder
        except (KeyboardInterrupt, Exception) as error:
            stop = _explained(error, folder, series.episodes, secrets)
    # Out here it has no context: Dagster logs the whole chain of an error, and that could hold a key.
    raise stop


def _explained(error: BaseException, folder: RunFolder, total: int, secrets: Secrets) -> Exception:
    if isinstance(error, KeyboardInterrupt):
        return RunInterrupted(folder, "interrupted", total)
    if isinstance(error, CheckFailed | OSError):
        return RunIncomplete(folder, secrets.hide(str(error)), total)
    if isinstance(error, BadInput):
        return BadInput(secrets.hide(str(error)))
    return RuntimeError(secrets.hide("".join(traceback.format_exception(error))))


def _sit(
    series: Series,
    folder: RunFolder,
    budget: Budget,
    secrets: Secrets,
    concurrency: int,
    max_episodes: int | None,
    progress: Progress,
) -> None:
    home, exam, spec = series.home, series.exam, series.spec
    finished = {(episode.question_id, episode.repeat) for episode in folder.episodes()}
    unasked = [(q, n) for n in range(1, series.repeats + 1) for q in series.questions if (q.id, n) not in finished]
    allowed = unasked if max_episodes is None else unasked[: max(max_episodes - len(finished), 0)]
    retries_allowed = None if spec.is_control else spec.retries_allowed()
    showings = Showings(folder, finished, retries_allowed, lambda: _first_question(series))
    begun = {key for question, repeat in allowed if showings.count(key := (question.id, repeat))}
    lost_calls = calls_of(home, exam.season.id, folder.path.name, begun) if begun else {}
    needs_costs = budget.capped and spec.can_spend and not spec.reserves and max_episodes is None
    if allowed:
        layer = served_layer(home, exam.season.id, spec, folder.run().layer)
        with ExitStack() as opened:
            gateway = opened.enter_context(Gateway(exam.asked)) if exam.asked else None
            answer = opened.enter_context(spec.start(Venue(home, exam.asked, concurrency, layer)))
            examiner = Examiner(exam, spec, answer, gateway, budget, secrets, showings, lost_calls, layer)
            sitting = Sitting(folder.episodes_file, examiner, len(finished), series.episodes, needs_costs=needs_costs)
            sitting.finish(allowed, concurrency, progress)
    if len(allowed) < len(unasked):
        raise CheckFailed(f"the cap on episodes is {max_episodes:,}; raise --max-episodes to go on")


def _first_question(series: Series) -> AbstractContextManager[None]:
    return new_attempt(series.home, series.exam.season, series.entrant) if series.is_attempt else nullcontext()


@contextmanager
def _sole_writer(series: Series) -> Iterator[None]:
    """The operating system frees the lock of a process that dies."""
    lock = FileLock(series.home.runs / ".locks" / series.name, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        where = f"agent {series.spec.name} on season {series.exam.season.id}"
        raise CheckFailed(f"another process is already running {where}; wait for it to end") from None
    try:
        yield
    finally:
        lock.release()
