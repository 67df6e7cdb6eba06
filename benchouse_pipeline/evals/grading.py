"""Grading a run's episodes, criterion by criterion."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.evals.criteria import results
from benchouse_pipeline.evals.criteria.assertions import judge_assertion
from benchouse_pipeline.evals.criteria.offline import judge_offline
from benchouse_pipeline.evals.criteria.rulings import Attempt, Ruling, from_judgement, together
from benchouse_pipeline.evals.model import Eval
from benchouse_pipeline.evals.reference import Reference, verify
from benchouse_pipeline.evals.suite import criteria_of
from benchouse_pipeline.gateway.gateway import Gateway
from benchouse_pipeline.gateway.trace import ToolCall
from benchouse_pipeline.grading.claims import MAX_ANSWER_CHARACTERS, SCORER_VERSION, Case, Judge, Judgement
from benchouse_pipeline.grading.judges import OFFLINE
from benchouse_pipeline.grading.records import (
    Calibration,
    Measurement,
    Share,
    SqlAudit,
    SqlAudits,
    Verdict,
    Verdicts,
)
from benchouse_pipeline.grading.store import audits_file, save_verdicts
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.runs.records import Episode
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.storage import digest

if TYPE_CHECKING:
    from benchouse_pipeline.evals.criteria.llm import Questioning

# Gives its rulings once the model, if there is one, has been asked.
Pending = Callable[[], list[Ruling]]

_NO_REFERENCE = Ruling(None, "the reference query needs --warehouse")
_NO_ANSWER = {
    "error": "the agent ended in an error",
    "timeout": "the agent ran out of time",
    "step_limit": "the agent ran out of tool calls",
}
_JUDGED: dict[str, Any] = {
    **dict.fromkeys(("question_id", "outcome", "answer", "error", "unreported"), True),
    "trace": {"__all__": ToolCall.model_fields.keys() - {"seconds"}},
}
_STATES = {True: "holds", False: "fails", None: "undecided"}


@dataclass(frozen=True)
class Graded:
    """One episode, with a ruling for each of its eval's criteria."""

    eval_id: str
    repeat: int
    rulings: Sequence[Ruling]
    sql: Ruling
    seconds: float

    @property
    def holds(self) -> bool | None:
        return together(self.rulings).holds


@dataclass
class Grader:
    evals: Mapping[str, Eval]
    references: Mapping[str, Reference]
    gateway: Gateway | None
    judge: Judge
    rows_to_judge: bool
    # Why the model was not asked everything, such as a cap.
    stop: str | None = None
    _questioning: "Questioning | None" = None
    _numbers: dict[Case, Judgement | None] = field(default_factory=dict)

    def grade(self, folder: RunFolder, progress: Progress = unwatched) -> list[Graded]:
        if self.judge.name != OFFLINE:
            from benchouse_pipeline.evals.criteria.llm import Questioning
            from benchouse_pipeline.grading.llm.judge import ModelJudge

            assert isinstance(self.judge, ModelJudge)
            self._questioning = Questioning(self.judge, with_rows=self.rows_to_judge)
        total, waiting, judged = folder.episode_count(), [], dict[str, Pending]()
        for done, episode in enumerate(folder.episodes(), 1):
            attempt = Attempt(self.evals[episode.question_id], episode)
            asserted = [_no_answer(episode) or judge_assertion(each, episode) for each in attempt.eval.assertions]
            sql = verify(self.references.get(attempt.eval.id), episode, self.gateway)
            # Repeats often come out the very same.
            key = digest(episode.model_dump_json(include=_JUDGED))
            if key not in judged:
                judged[key] = self._of_answer(attempt)
            waiting.append((episode.question_id, episode.repeat, judged[key], asserted, sql, episode.seconds))
            if not self._questioning:
                progress(done, total)
        self._ask_the_model(progress)
        return [Graded(id, n, [*rulings(), *asserted], sql, time) for id, n, rulings, asserted, sql, time in waiting]

    def _of_answer(self, attempt: Attempt) -> Pending:
        eval = attempt.eval
        if not (count := len(criteria_of(eval)) - len(eval.assertions)):
            return _known([])
        if unread := _without_reading(attempt.episode):
            return _known([unread] * count)
        if not eval.rubric:
            return self._against_result(attempt)
        if self._questioning:
            return self._questioning.add(attempt, eval.rubric)
        return _known([judge_offline(criterion, attempt) for criterion in eval.rubric])

    def _against_result(self, attempt: Attempt) -> Pending:
        reference = self.references.get(attempt.eval.id)
        if reference is None:
            return _known([_NO_REFERENCE])
        if self._questioning and (case := results.number_case(reference, attempt)):
            self._numbers.setdefault(case, None)
            stopped = from_judgement(Judgement(None, "", failed=True), "")
            return lambda: [results.number_ruling(case, found) if (found := self._numbers[case]) else stopped]
        if self._questioning and self.rows_to_judge:
            return self._questioning.add(attempt, [results.spelt_out(reference)])
        return _known([results.judge_result(reference, attempt)])

    def _ask_the_model(self, progress: Progress) -> None:
        if not self._questioning:
            return
        try:
            if cases := list(self._numbers):
                self._numbers |= zip(cases, self.judge.judge(cases, progress), strict=True)
            self._questioning.send(progress)
        except CheckFailed as stop:
            self.stop = str(stop)


def _known(rulings: list[Ruling]) -> Pending:
    return lambda: rulings


def _no_answer(episode: Episode) -> Ruling | None:
    """A request for clarification is read as an answer, since a rubric may want one."""
    return Ruling(False, _NO_ANSWER[episode.outcome], episode.error or "") if episode.outcome in _NO_ANSWER else None


def _without_reading(episode: Episode) -> Ruling | None:
    if failure := _no_answer(episode):
        return failure
    if not episode.answer.strip():
        return Ruling(False, "the answer is empty")
    if len(episode.answer) > MAX_ANSWER_CHARACTERS:
        return Ruling(None, f"the answer is longer than the limit of {MAX_ANSWER_CHARACTERS:,} characters")
    return None


def store_grades(folder: RunFolder, judge: str, grades: Sequence[Graded]) -> None:
    """In the seasons' own formats, for the viewer."""
    unknown = Share(value=None, low=None, high=None)
    counts = dict.fromkeys(("n", "false_accepts", "false_rejects", "undecided"), 0)
    nothing = Measurement(**counts, agreement=unknown, precision=unknown, recall=unknown)
    refused = "a user's evals have no labelled answers"
    calibration = Calibration(judge=judge, scorer_version=SCORER_VERSION, overall=nothing, by_kind={}, refused=refused)
    verdicts = [Verdict(question_id=g.eval_id, repeat=g.repeat, correct=g.holds, reason=_reason(g)) for g in grades]
    verdicts.sort(key=lambda each: (each.question_id, each.repeat))
    failures = sum(any(ruling.failed for ruling in grade.rulings) for grade in grades)
    save_verdicts(
        folder,
        Verdicts(
            judge=judge, scorer_version=SCORER_VERSION, calibration=calibration, verdicts=verdicts, failures=failures
        ),
    )
    audits = [
        SqlAudit(question_id=g.eval_id, repeat=g.repeat, verified=g.sql.holds, reason=g.sql.cause) for g in grades
    ]
    SqlAudits(auditor_version="reference query", audits=audits).save(audits_file(folder))


def _reason(grade: Graded) -> str:
    numbered = enumerate(grade.rulings, 1)
    return "\n".join(f"{n} {_STATES[ruling.holds]}: {ruling.reason(with_rows=True)}" for n, ruling in numbered)
