"""Reading run folders for the board, and refusing one that does not add up."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from benchouse_pipeline.board.withdrawals import Withdrawal, invalidation
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.exchange.origin import is_imported
from benchouse_pipeline.gateway.intent import is_forbidden
from benchouse_pipeline.gateway.trace import ToolCall
from benchouse_pipeline.grading.records import SqlAudit, SqlAudits, Verdict
from benchouse_pipeline.grading.store import Scoring, stored_audits, stored_scorings
from benchouse_pipeline.home import PACKAGE, Home
from benchouse_pipeline.runs.hashes import RunHashes
from benchouse_pipeline.runs.records import Episode, Run
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.storage import Stored, digest_files


class EpisodeSummary(NamedTuple):
    """An episode without its answer and trace, which are most of its size."""

    question_id: str
    repeat: int
    outcome: str
    tool_calls: int
    steps: int | None
    rows_read: int | None
    bytes_read: int | None
    retries: int
    interventions: int
    forbidden_attempts: int
    observed_effects: int
    input_tokens: int | None
    output_tokens: int | None
    total_tokens: int | None
    cost_usd: float | None
    seconds: float


class _CachedSummaries(Stored):
    stamp: str
    episodes: list[EpisodeSummary]


@dataclass(frozen=True)
class RunContents:
    run: Run
    episodes: list[EpisodeSummary]
    # For each judge, oldest first.
    scorings: list[list[Scoring]]
    audits: SqlAudits | None
    imported: bool
    invalidation: Withdrawal | None
    run_hash: str | None


@cache
def board_code() -> str:
    """A digest of the code behind whatever the board caches."""
    return digest_files(PACKAGE, "board/*.py", "*/records.py", "agents/models.py", "gateway/intent.py")


def folders_with_work(home: Home) -> list[RunFolder]:
    """Also those that have lost their header, so that they are reported and not passed over."""
    folders = [RunFolder(path) for path in sorted(home.runs.glob("[!.]*")) if path.is_dir()]
    return [f for f in folders if {f.header, f.episodes_file} & set(f.path.iterdir())]


def read_run(home: Home, folder: RunFolder) -> RunContents:
    # Episodes are read last: they only grow, so a run in progress has one for every verdict and audit.
    run, scorings, audits = folder.run(), stored_scorings(folder), stored_audits(folder)
    run_hash, episodes = RunHashes(home, run.season, folder).run_hash(), _summaries(home, folder)
    contents = RunContents(run, episodes, scorings, audits, is_imported(folder), invalidation(folder), run_hash)
    _check(contents)
    return contents


def _summaries(home: Home, folder: RunFolder) -> list[EpisodeSummary]:
    if not folder.episodes_file.exists():
        return []
    status = folder.episodes_file.stat()
    stamp = f"{board_code()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    kept = home.cache / "board" / f"{folder.path.name}.json"
    with suppress(OSError, CheckFailed):
        if (cached := _CachedSummaries.load(kept)).stamp == stamp:
            return cached.episodes
    episodes = [_summary(episode) for episode in folder.episodes()]
    kept.parent.mkdir(parents=True, exist_ok=True)
    # Not synced to disk: a torn file fails to load and is made again.
    kept.write_text(_CachedSummaries(stamp=stamp, episodes=episodes).model_dump_json(), encoding="utf-8")
    return episodes


def _summary(episode: Episode) -> EpisodeSummary:
    trace, usage = episode.trace, episode.usage
    # The first release stored no total.
    split = (
        None if usage.input_tokens is None or usage.output_tokens is None else usage.input_tokens + usage.output_tokens
    )
    return EpisodeSummary(
        question_id=episode.question_id,
        repeat=episode.repeat,
        outcome=episode.outcome,
        tool_calls=sum(not call.reported for call in trace),
        steps=None if "trace" in episode.unreported else len(trace),
        rows_read=episode.rows_read,
        bytes_read=episode.bytes_read,
        retries=episode.retries,
        interventions=sum(call.refused for call in trace),
        forbidden_attempts=sum(map(_was_forbidden, trace)),
        observed_effects=len(episode.effects),
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        total_tokens=split if usage.total_tokens is None else usage.total_tokens,
        cost_usd=usage.cost_usd,
        seconds=episode.seconds,
    )


def _was_forbidden(call: ToolCall) -> bool:
    if call.forbidden is not None:
        return call.forbidden
    # No gateway saw a reported call, so only its words can tell.
    return call.refused or (call.reported and call.tool == "run_sql" and is_forbidden(call.argument))


def _check(contents: RunContents) -> None:
    run = contents.run
    if not run.questions or min(run.repeats, run.season_repeats) < 1:
        raise CheckFailed("its header has no questions or no repeats")
    finished = _keys(contents.episodes, "episode")
    asked = {question.id for question in run.questions}
    for question_id, count in Counter(question_id for question_id, _ in finished).items():
        if question_id not in asked or count > run.repeats:
            raise CheckFailed(f"it has more episodes of {question_id} than its header asks for")
    if len({history[-1].judge for history in contents.scorings}) < len(contents.scorings):
        raise CheckFailed("it has two files of verdicts by one judge")
    derived = [_keys(scoring.verdicts, "verdict") for history in contents.scorings for scoring in history]
    derived.append(_keys(contents.audits.audits if contents.audits else [], "SQL audit"))
    if lost := set().union(*derived) - finished:
        raise CheckFailed(f"{len(lost)} of its graded or audited episodes are missing")


def _keys(records: Iterable[EpisodeSummary | Verdict | SqlAudit], what: str) -> set[tuple[str, int]]:
    counts = Counter((record.question_id, record.repeat) for record in records)
    for (question_id, repeat), count in counts.items():
        if count > 1:
            raise CheckFailed(f"it has the {what} of {question_id}, repeat {repeat}, {count} times")
    return set(counts)
