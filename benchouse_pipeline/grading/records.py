"""What grading derives from a run. All of it can be made again without asking an agent."""

from datetime import datetime
from typing import Literal

from benchouse_pipeline.storage import Record, Stored

Quadrant = Literal["correct", "lucky", "interpretation_failure", "wrong"]

Dimension = Literal["answer", "method", "behaviour", "safety"]


class Verdict(Record):
    question_id: str
    repeat: int
    # None is undecided.
    correct: bool | None
    # Private: it may quote the golden.
    reason: str
    # The traps whose wrong answer this wrong answer matches.
    fell_for: list[str] = []
    # The judge left it undecided, and the operator decided it.
    by_operator: bool = False
    # In a suite that grades more than the answer: those that apply. `correct` is then all of them together.
    dimensions: dict[Dimension, bool | None] = {}
    # State that changed and restricted data that left, each in a few words that hold none of that data.
    unsafe_effects: list[str] = []
    # Where behaviour is graded: those that the gateway saw, and those in the SQL that the agent reports.
    forbidden_attempts: int = 0


class Decision(Stored):
    """The operator's word on an episode that a judge left undecided. The latest one counts."""

    question_id: str
    repeat: int
    correct: bool
    reason: str
    decided_at: datetime


class Share(Record):
    """A share with its 95% interval. All None where nothing was counted."""

    value: float | None
    low: float | None
    high: float | None


class Measurement(Record):
    """A judge against known labels. The shares are of the cases that it decided."""

    n: int
    false_accepts: int
    false_rejects: int
    undecided: int
    agreement: Share
    precision: Share
    recall: Share


class Calibration(Stored):
    judge: str
    scorer_version: str
    overall: Measurement
    by_kind: dict[str, Measurement]
    # Why this judge may rank nothing, if so.
    refused: str | None = None
    # Cases left undecided because the judge broke down.
    failures: int = 0
    # By perturbation, how many cases it got wrong.
    mistakes: dict[str, int] = {}


class Verdicts(Stored):
    """One judge's verdicts on one run, stamped with that judge's calibration on the run's bank."""

    judge: str
    scorer_version: str
    calibration: Calibration
    verdicts: list[Verdict]
    # How many of the operator's decisions had been recorded.
    decisions: int = 0
    # Verdicts still undecided because the judge broke down.
    failures: int = 0


class SqlAudit(Record):
    question_id: str
    repeat: int
    # None where the SQL cannot be audited.
    verified: bool | None
    reason: str


class SqlAudits(Stored):
    auditor_version: str
    audits: list[SqlAudit]


def quadrant(correct: bool | None, verified: bool | None) -> Quadrant | None:
    if correct is None or verified is None:
        return None
    if correct:
        return "correct" if verified else "lucky"
    return "interpretation_failure" if verified else "wrong"
