"""What a judge is given and gives back, and the arithmetic that both judges leave to code."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from benchouse_pipeline.bank.goldens import (
    CauseGolden,
    Golden,
    LabelGolden,
    NumberGolden,
    RankingGolden,
    TableGolden,
)
from benchouse_pipeline.grading.spellings import name_key
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.storage import Record

# Raise it with any change that can alter a verdict or a calibration case: stored ones are then made again.
SCORER_VERSION = "7"
MAX_ANSWER_CHARACTERS = 50_000

# What an answer commits to, shaped like its golden's value and in its unit. For a cause, the size.
Claim = float | str | list[str] | dict[str, float]


class Case(Record):
    question: str
    golden: Golden
    answer: str


@dataclass(frozen=True)
class Judgement:
    # None is undecided.
    correct: bool | None
    reason: str
    # Set when the answer commits to exactly one thing.
    claim: Claim | None = None
    # Undecided because the judge broke down, so that asking again may help.
    failed: bool = False


class Judge(Protocol):
    @property
    def name(self) -> str: ...

    def judge(self, cases: Sequence[Case], progress: Progress = unwatched) -> list[Judgement]:
        """One judgement for each case, in order."""


def without_reading(case: Case) -> Judgement | None:
    """The judgement that every judge gives an empty or oversized answer."""
    if not case.answer.strip():
        return Judgement(False, "the answer is empty")
    if len(case.answer) > MAX_ANSWER_CHARACTERS:
        return Judgement(None, f"the answer is longer than the limit of {MAX_ANSWER_CHARACTERS:,} characters")
    return None


def within(figure: float, value: float, tolerance: float) -> bool:
    """The bound itself is inside; the sliver on top absorbs binary rounding."""
    return math.isfinite(figure) and abs(figure - value) <= abs(value) * (tolerance + 1e-12)


def matches(claim: Claim, golden: Golden) -> bool:
    # A trap can leave a question with no rows, which is not what every answer says.
    if golden.value in ([], {}):
        return False
    match golden, claim:
        case NumberGolden(), float(figure):
            return within(figure, golden.value, golden.tolerance)
        case CauseGolden(size=size), float(figure):
            # The direction of an effect is part of its cause, so only the magnitude is compared.
            return size.low <= figure <= size.high or size.low <= -figure <= size.high
        case LabelGolden(), str(name):
            return name_key(name) == name_key(golden.value)
        case RankingGolden(), list(names):
            return [name_key(name) for name in names[: len(golden.value)]] == list(map(name_key, golden.value))
        case TableGolden(), dict(figures):
            by_key = {name_key(name): figure for name, figure in figures.items()}
            return all(
                within(by_key.get(name_key(name), math.nan), value, golden.tolerance)
                for name, value in golden.value.items()
            )
    return False


def judge_claim(claim: Claim, golden: NumberGolden | LabelGolden | RankingGolden | TableGolden) -> Judgement:
    if matches(claim, golden):
        return Judgement(True, f"commits to {shown(claim)}", claim)
    return Judgement(False, f"commits to {shown(claim)}, not {shown(golden.value)}", claim)


def shown(claim: Claim) -> str:
    if isinstance(claim, dict):
        return "; ".join(f"{name}: {shown(figure)}" for name, figure in claim.items())
    if isinstance(claim, list):
        return " > ".join(claim)
    return claim if isinstance(claim, str) else f"{claim:,.10g}"
