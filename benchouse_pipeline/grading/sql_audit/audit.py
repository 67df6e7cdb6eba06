"""Auditing a run's SQL, and storing what was found."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.gateway import Gateway
from benchouse_pipeline.grading.records import SqlAudit, SqlAudits
from benchouse_pipeline.grading.sql_audit.episode import audit_episode, queries_in
from benchouse_pipeline.grading.sql_audit.replay import Replay
from benchouse_pipeline.grading.store import audits_file, stored_audits
from benchouse_pipeline.interrupts import heed_ctrl_c
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.runs.records import Episode
from benchouse_pipeline.runs.store import RunFolder

# Raise it whenever a stored episode could get another finding, so that runs are audited again.
AUDITOR_VERSION = "2"
# Episodes read ahead of the one being waited for.
READ_AHEAD = 64
# Repeats of one question wait for the same query, so it takes more threads than workers to fill them.
THREADS_FOR_EACH_WORKER = 4


def is_audited(folder: RunFolder) -> bool:
    """Whether this version has audited every episode so far. A damaged audit is simply made again."""
    try:
        stored = stored_audits(folder)
    except CheckFailed:
        return False
    if stored is None or stored.auditor_version != AUDITOR_VERSION:
        return False
    return len(stored.audits) == folder.episode_count()


def audit_run(proved: ProvedSeason, folder: RunFolder, progress: Progress = unwatched) -> SqlAudits:
    """Replays the SQL of the finished episodes on the warehouse and the twin, and stores the audits."""
    run, bank = folder.run(), proved.bank
    if (run.receipt.bank_version, run.receipt.warehouse_fingerprint) != (bank.version, bank.warehouse_fingerprint):
        raise CheckFailed(f"run {run.run_id} was made on another build of {bank.season}, so it cannot be audited")
    total = folder.episode_count()
    progress(0, total)
    audits = []
    for audit in _audits(proved, folder):
        audits.append(audit)
        progress(len(audits), max(total, len(audits)))
    stored = SqlAudits(auditor_version=AUDITOR_VERSION, audits=audits)
    stored.save(audits_file(folder))
    return stored


def _audits(proved: ProvedSeason, folder: RunFolder) -> Iterator[SqlAudit]:
    warehouse, twin = Gateway(proved.warehouse), Gateway(proved.twin)
    threads = ThreadPoolExecutor(THREADS_FOR_EACH_WORKER * warehouse.limits.workers)
    # The gateways close first, so that an interruption does not wait for a slow query.
    with threads, warehouse, twin:
        yield from audit_episodes(proved, folder, Replay(warehouse), Replay(twin), threads)


def audit_episodes(
    proved: ProvedSeason, folder: RunFolder, warehouse: Replay, twin: Replay, threads: ThreadPoolExecutor
) -> Iterator[SqlAudit]:
    """In the episodes' order. It stores nothing."""
    questions = {question.id: question for question in proved.bank.questions}

    def audit(episode: Episode) -> SqlAudit:
        if episode.question_id not in questions:
            raise CheckFailed(f"{folder.episodes_file} has a question, {episode.question_id}, that the bank has not")
        question, all_known = questions[episode.question_id], "sql" not in episode.unreported
        verified, reason = audit_episode(question, queries_in(episode.trace), warehouse, twin, all_known=all_known)
        return SqlAudit(question_id=episode.question_id, repeat=episode.repeat, verified=verified, reason=reason)

    heed_ctrl_c()
    pending: deque[Future[SqlAudit]] = deque()
    for episode in folder.episodes():
        pending.append(threads.submit(audit, episode))
        if len(pending) > READ_AHEAD:
            yield pending.popleft().result()
    yield from (future.result() for future in pending)
