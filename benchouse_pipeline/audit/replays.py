"""Auditing SQL and judging answers again without storing anything. Many runs share the gateways and their results."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Self

from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.gateway.gateway import Gateway
from benchouse_pipeline.grading.claims import Judge
from benchouse_pipeline.grading.dimensions import Dimensions, policy_of
from benchouse_pipeline.grading.grade import judge_episodes
from benchouse_pipeline.grading.method import Method
from benchouse_pipeline.grading.records import SqlAudit, Verdict
from benchouse_pipeline.grading.sql_audit.audit import THREADS_FOR_EACH_WORKER, audit_episodes
from benchouse_pipeline.grading.sql_audit.replay import Replay
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.store import RunFolder

# Between runs, results are dropped once there are more than this, so memory does not grow with the runs.
MOST_RESULTS_KEPT = 2000


class Replays:
    def __init__(self, proved: ProvedSeason) -> None:
        self._proved, self._opened = proved, ExitStack()
        self._gateways = Gateway(proved.warehouse), Gateway(proved.twin), Gateway(policy_of(proved))
        self._threads = ThreadPoolExecutor(THREADS_FOR_EACH_WORKER * self._gateways[0].limits.workers)
        self.forget()

    def __enter__(self) -> Self:
        # The gateways close first, so that an interruption does not wait for a slow query.
        self._opened.enter_context(self._threads)
        for gateway in self._gateways:
            self._opened.enter_context(gateway)
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def forget(self) -> None:
        """Every query is run anew from here on."""
        self._warehouse, self._twin = map(Replay, self._gateways[:2])

    def audits(self, folder: RunFolder) -> list[SqlAudit]:
        self._make_room()
        return list(audit_episodes(self._proved, folder, self._warehouse, self._twin, self._threads))

    def verdicts(self, home: Home, folder: RunFolder, judge: Judge, audits: list[SqlAudit]) -> list[Verdict]:
        self._make_room()
        by_episode = {(audit.question_id, audit.repeat): audit for audit in audits}
        dimensions = Dimensions(Method(self._warehouse, self._twin), by_episode, self._gateways[2])
        graded_on = dimensions if self._proved.season.suite == "contoso" else None
        return judge_episodes(home, self._proved, folder, judge, graded_on, len(audits)).verdicts

    def _make_room(self) -> None:
        if self._warehouse.results_kept > MOST_RESULTS_KEPT:
            self.forget()
