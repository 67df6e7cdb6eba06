"""From verdicts to the columns that every score has, and from episodes to what they took."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import ceil
from statistics import fmean, median
from typing import Any

from benchouse_pipeline.bank.questions import QuestionInfo
from benchouse_pipeline.board.comparison import Result
from benchouse_pipeline.board.reading import EpisodeSummary
from benchouse_pipeline.board.statistics import interval, majority, pass_at_k, pass_hat_k
from benchouse_pipeline.grading.records import Dimension, Verdict
from benchouse_pipeline.runs.records import Run

SHARES = ("accuracy", "accuracy_at_most", "ci_low", "ci_high", "pass_at_k", "pass_hat_k")


@dataclass
class Tally:
    """One question's verdicts. Repeats that are neither right nor wrong are still open."""

    question: QuestionInfo
    repeats: int
    right: int = 0
    wrong: int = 0
    fell_for: list[str] = field(default_factory=list)

    @property
    def is_right(self) -> bool:
        return majority(self.right, self.repeats)

    @property
    def could_be_right(self) -> bool:
        return majority(self.repeats - self.wrong, self.repeats)

    def result(self) -> Result:
        return Result(self.question.cluster, self.is_right or (None if self.could_be_right else False))


def tallies_of(run: Run, verdicts: Iterable[Verdict], dimension: Dimension | None = None) -> dict[str, Tally]:
    """By question id. For a dimension, only the questions that are graded on it."""
    tallies = {question.id: Tally(question, run.repeats) for question in run.questions}
    graded = set()
    for verdict in verdicts:
        if dimension is None or dimension in verdict.dimensions:
            passed, tally = (
                verdict.dimensions[dimension] if dimension else verdict.correct,
                tallies[verdict.question_id],
            )
            tally.right += passed is True
            tally.wrong += passed is False
            tally.fell_for += verdict.fell_for
            graded.add(verdict.question_id)
    return {name: tally for name, tally in tallies.items() if dimension is None or name in graded}


def shares(tallies: Sequence[Tally], k: int) -> dict[str, float]:
    clusters = [tally.question.cluster for tally in tallies]
    right, at_most = [tally.is_right for tally in tallies], [tally.could_be_right for tally in tallies]
    low, high = interval(right, clusters)
    return {
        "accuracy": fmean(right),
        "accuracy_at_most": fmean(at_most),
        "ci_low": low,
        "ci_high": high if at_most == right else max(high, interval(at_most, clusters)[1]),
        "pass_at_k": fmean([pass_at_k(tally.right, tally.repeats, k) for tally in tallies]),
        "pass_hat_k": fmean([pass_hat_k(tally.right, tally.repeats, k) for tally in tallies]),
    }


def usage(episodes: Sequence[EpisodeSummary]) -> dict[str, Any]:
    """The columns of a UsageRow."""
    known: dict[str, list[Any]] = {name: [] for name in EpisodeSummary._fields}
    for name, column in zip(EpisodeSummary._fields, zip(*episodes, strict=True), strict=False):
        known[name] = [value for value in column if value is not None]
    summed = ("input_tokens", "output_tokens", "total_tokens", "cost_usd", "rows_read", "bytes_read")
    seconds = sorted(known["seconds"])
    return {name: sum(known[name]) if known[name] else None for name in summed} | {
        "episodes": len(episodes),
        "cost_coverage": len(known["cost_usd"]) / len(episodes) if episodes else None,
        "mean_steps": fmean(known["steps"]) if known["steps"] else None,
        "median_seconds": median(seconds) if seconds else None,
        "p95_seconds": seconds[ceil(0.95 * len(seconds)) - 1] if seconds else None,
    }
