"""A run as the viewer shows it: its questions, each with what became of every repeat."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

from benchouse_pipeline.bank.questions import Bank, Question, QuestionInfo
from benchouse_pipeline.board.withdrawals import Withdrawal, invalidation
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.grading.records import Quadrant, SqlAudit, Verdict, Verdicts, quadrant
from benchouse_pipeline.grading.store import stored_audits, stored_verdicts
from benchouse_pipeline.pages.viewer.episode_index import Contents, Place
from benchouse_pipeline.runs.records import Run
from benchouse_pipeline.runs.store import RunFolder

State = Literal["right", "wrong", "undecided", "ungraded", "pending"]
STATES: dict[bool | None, State] = {True: "right", False: "wrong", None: "undecided"}

T = TypeVar("T")


class Repeat(NamedTuple):
    number: int
    place: Place | None
    verdict: Verdict | None
    audit: SqlAudit | None

    @property
    def state(self) -> State:
        if self.verdict:
            return STATES[self.verdict.correct]
        if self.place is None:
            return "pending"
        # No judge is needed to tell that an error or a timeout is wrong.
        return "ungraded" if self.place.outcome == "answered" else "wrong"

    @property
    def quadrant(self) -> Quadrant | None:
        if not (self.verdict and self.audit):
            return None
        return quadrant(self.verdict.dimensions.get("answer", self.verdict.correct), self.audit.verified)


@dataclass(frozen=True)
class QuestionRow:
    info: QuestionInfo
    # None where the run's bank is no longer kept.
    question: Question | None
    repeats: Sequence[Repeat]

    @property
    def text(self) -> str:
        return self.question.text if self.question else self.info.id

    @cached_property
    def fell_for(self) -> list[str]:
        return sorted({trap for repeat in self.repeats if repeat.verdict for trap in repeat.verdict.fell_for})

    @cached_property
    def inconsistent(self) -> bool:
        return {"right", "wrong"} <= {repeat.state for repeat in self.repeats}

    @cached_property
    def findings(self) -> set[str]:
        """All that befell any repeat: its state, outcome and quadrant, and the dimensions that it failed."""
        found: set[str | None] = set()
        for repeat in self.repeats:
            found |= {repeat.state, repeat.place and repeat.place.outcome}
            found.add(repeat.quadrant and f"quadrant_{repeat.quadrant}")
            if repeat.verdict:
                found |= {f"failed_{name}" for name, held in repeat.verdict.dimensions.items() if held is False}
                found.add("unsafe" if repeat.verdict.unsafe_effects else None)
        return {name for name in found if name}


@dataclass(frozen=True)
class RunView:
    run: Run
    judge: str | None
    judges: list[str]
    has_bank: bool
    invalidation: Withdrawal | None
    rows: dict[str, QuestionRow]
    # What could not be read. The rest is shown all the same.
    problems: list[str]

    @cached_property
    def states(self) -> Counter[State]:
        return Counter(repeat.state for row in self.rows.values() for repeat in row.repeats)


def chosen_verdicts(run: Run, gradings: Sequence[Verdicts], judge: str | None = None) -> Verdicts | None:
    """The named judge's, or else the season's judge's, or else any."""
    return max(gradings, key=lambda each: (each.judge == judge, each.judge == run.season_judge), default=None)


def view_run(folder: RunFolder, contents: Contents, bank: Bank | None, judge: str | None) -> RunView:
    run = folder.run()
    problems = [f"Line {line} of {folder.episodes_file.name} cannot be used." for line in contents.damaged[:10]]
    gradings = _unless_damaged(lambda: stored_verdicts(folder), problems) or []
    audited = _unless_damaged(lambda: stored_audits(folder), problems)
    graded = chosen_verdicts(run, gradings, judge)
    verdicts = {(each.question_id, each.repeat): each for each in (graded.verdicts if graded else ())}
    audits = {(each.question_id, each.repeat): each for each in (audited.audits if audited else ())}
    questions = {question.id: question for question in (bank.questions if bank else ())}

    def row(info: QuestionInfo) -> QuestionRow:
        keys = [(info.id, number) for number in range(1, run.repeats + 1)]
        repeats = [Repeat(key[1], contents.places.get(key), verdicts.get(key), audits.get(key)) for key in keys]
        return QuestionRow(info, questions.get(info.id), repeats)

    return RunView(
        run=run,
        judge=graded.judge if graded else None,
        judges=sorted({each.judge for each in gradings}),
        has_bank=bank is not None,
        invalidation=_unless_damaged(lambda: invalidation(folder), problems),
        rows={info.id: row(info) for info in run.questions},
        problems=problems,
    )


def _unless_damaged(read: Callable[[], T], problems: list[str]) -> T | None:
    try:
        return read()
    except CheckFailed as error:
        problems.append(str(error))
        return None
