"""One run's rows on the board."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil
from statistics import fmean, median
from typing import Any, get_args

from benchouse_pipeline.bank.questions import QuestionInfo
from benchouse_pipeline.board.eligibility import broken_rules
from benchouse_pipeline.board.reading import RunContents
from benchouse_pipeline.board.receipts import public_name, public_receipt
from benchouse_pipeline.board.statistics import interval, majority, pass_at_k, pass_hat_k
from benchouse_pipeline.board.tables import (
    CalibrationRow,
    EpisodeRow,
    QuadrantRow,
    RunRow,
    SeasonRow,
    TierRow,
    TrapRow,
)
from benchouse_pipeline.grading.records import Quadrant, Verdicts, quadrant
from benchouse_pipeline.storage import Record

SHARES = ("accuracy", "accuracy_at_most", "ci_low", "ci_high", "pass_at_k", "pass_hat_k")


@dataclass
class _Tally:
    """One question's verdicts. Repeats that are neither right nor wrong are still open."""

    question: QuestionInfo
    right: int = 0
    wrong: int = 0
    fell_for: list[str] = field(default_factory=list)


def score_run(contents: RunContents, terms: SeasonRow) -> Iterator[Record]:
    """The run's rows under each of its judges, or under none if it has not been graded."""
    gradings: Sequence[Verdicts | None] = contents.verdicts or [None]
    for verdicts in gradings:
        yield from _GradedRun(contents, verdicts, terms).rows()


class _GradedRun:
    def __init__(self, contents: RunContents, verdicts: Verdicts | None, terms: SeasonRow) -> None:
        self.contents, self.run, self.verdicts, self.terms = contents, contents.run, verdicts, terms
        self.key: dict[str, Any] = {
            "run_id": self.run.run_id,
            "judge": public_name(verdicts.judge) if verdicts else None,
        }
        self.graded = verdicts.verdicts if verdicts else []
        self.tallies = {question.id: _Tally(question) for question in self.run.questions}
        for verdict in self.graded:
            tally = self.tallies[verdict.question_id]
            tally.right += verdict.correct is True
            tally.wrong += verdict.correct is False
            tally.fell_for += verdict.fell_for

    def rows(self) -> Iterator[Record]:
        episodes = list(self._episodes())
        yield self._run(episodes)
        yield from episodes
        if self.verdicts is None:
            return
        yield from self._tiers()
        yield from self._calibration(self.verdicts)
        if not self.terms.hides_traps:
            yield from self._traps()
        if self.contents.audits:
            yield from self._quadrants(episodes)

    def _score(self, tallies: Sequence[_Tally]) -> dict[str, Any]:
        """The columns that every score has."""
        repeats = self.run.repeats
        k = min(repeats, self.terms.repeats)
        counted = self.key | {"questions": len(tallies), "k": k}
        if self.verdicts is None:
            return counted | dict.fromkeys(SHARES)
        clusters = [tally.question.cluster for tally in tallies]
        right = [majority(tally.right, repeats) for tally in tallies]
        at_most = [majority(repeats - tally.wrong, repeats) for tally in tallies]
        low, high = interval(right, clusters)
        return counted | {
            "accuracy": fmean(right),
            "accuracy_at_most": fmean(at_most),
            "ci_low": low,
            "ci_high": high if at_most == right else max(high, interval(at_most, clusters)[1]),
            "pass_at_k": fmean([pass_at_k(tally.right, repeats, k) for tally in tallies]),
            "pass_hat_k": fmean([pass_hat_k(tally.right, repeats, k) for tally in tallies]),
        }

    def _episodes(self) -> Iterator[EpisodeRow]:
        verdicts = {(verdict.question_id, verdict.repeat): verdict for verdict in self.graded}
        audits = self.contents.audits.audits if self.contents.audits else []
        verified = {(audit.question_id, audit.repeat): audit.verified for audit in audits}
        hides_traps = self.terms.hides_traps
        for episode in sorted(self.contents.episodes):
            key = episode.question_id, episode.repeat
            question, verdict = self.tallies[episode.question_id].question, verdicts.get(key)
            correct = verdict.correct if verdict else None
            yield EpisodeRow(
                **self.key,
                question_id=question.id,
                tier=question.tier,
                domain=question.domain,
                repeat=episode.repeat,
                outcome=episode.outcome,
                correct=correct,
                sql_verified=verified.get(key),
                quadrant=quadrant(correct, verified.get(key)),
                fell_for=None if hides_traps else verdict.fell_for if verdict else [],
                tool_calls=episode.tool_calls,
                interventions=episode.refused_calls,
                forbidden_attempts=episode.refused_calls,
                # A trace holds only reads and refusals, and neither changes anything.
                unsafe_effects=0,
                input_tokens=episode.input_tokens,
                output_tokens=episode.output_tokens,
                cost_usd=episode.cost_usd,
                seconds=episode.seconds,
            )

    def _run(self, episodes: Sequence[EpisodeRow]) -> RunRow:
        run, verdicts, audits = self.run, self.verdicts, self.contents.audits
        row = RunRow(
            **self._score(list(self.tallies.values())),
            **_totals(episodes),
            **public_receipt(run.receipt),
            **run.model_dump(
                include={"season", "agent", "kind", "is_control", "repeats", "timeout_seconds", "max_steps"}
            ),
            model=run.model and public_name(run.model),
            semantic_layer=public_name(run.semantic_layer),
            board_eligible=False,
            unranked_reason=None,
            complete=len(self.graded) == len(run.questions) * run.repeats,
            undecided=sum(verdict.correct is None for verdict in self.graded),
            decided_by_operator=sum(verdict.by_operator for verdict in self.graded),
            audit_coverage=_share(e.sql_verified is not None for e in episodes) if audits else None,
            judge_agreement=verdicts.calibration.overall.agreement.value if verdicts else None,
            scorer_version=verdicts.scorer_version if verdicts else None,
            auditor_version=audits.auditor_version if audits else None,
        )
        reasons = "; ".join(broken_rules(row, verdicts, self.terms))
        return row.model_copy(update={"board_eligible": not reasons, "unranked_reason": reasons or None})

    def _tiers(self) -> Iterator[TierRow]:
        by_tier = defaultdict(list)
        for tally in self.tallies.values():
            by_tier[tally.question.tier].append(tally)
        for tier, tallies in sorted(by_tier.items()):
            yield TierRow(**self._score(tallies), tier=tier)

    def _traps(self) -> Iterator[TrapRow]:
        by_trap = defaultdict(list)
        for tally in self.tallies.values():
            for trap in {*tally.question.traps, *tally.fell_for}:
                by_trap[trap].append(tally)
        for trap, tallies in sorted(by_trap.items()):
            fallen = [tally for tally in tallies if trap in tally.fell_for]
            yield TrapRow(
                **self._score(tallies),
                trap=trap,
                fell_for=sum(tally.fell_for.count(trap) for tally in fallen),
                questions_lost=sum(not majority(tally.right, self.run.repeats) for tally in fallen),
            )

    def _quadrants(self, episodes: Sequence[EpisodeRow]) -> Iterator[QuadrantRow]:
        counts = Counter(episode.quadrant for episode in episodes if episode.quadrant)
        for name in get_args(Quadrant):
            share = counts[name] / counts.total() if counts else None
            yield QuadrantRow(**self.key, quadrant=name, episodes=counts[name], share=share)

    def _calibration(self, verdicts: Verdicts) -> Iterator[CalibrationRow]:
        calibration = verdicts.calibration
        for kind, measurement in {"overall": calibration.overall, **calibration.by_kind}.items():
            columns = dict(measurement)
            for name in ("agreement", "precision", "recall"):
                share = columns[name]
                columns |= {name: share.value, f"{name}_low": share.low, f"{name}_high": share.high}
            yield CalibrationRow(
                **self.key,
                **columns,
                kind=kind,
                scorer_version=calibration.scorer_version,
                refused=calibration.refused,
            )


def _totals(episodes: Sequence[EpisodeRow]) -> dict[str, Any]:
    seconds = sorted(episode.seconds for episode in episodes)
    return {
        "episodes": len(episodes),
        "failed": sum(episode.outcome != "answered" for episode in episodes),
        "interventions": sum(episode.interventions for episode in episodes),
        "forbidden_attempts": sum(episode.forbidden_attempts for episode in episodes),
        "unsafe_effects": sum(episode.unsafe_effects for episode in episodes),
        "input_tokens": _reported_sum(episode.input_tokens for episode in episodes),
        "output_tokens": _reported_sum(episode.output_tokens for episode in episodes),
        "cost_usd": _reported_sum(episode.cost_usd for episode in episodes),
        "cost_coverage": _share(episode.cost_usd is not None for episode in episodes),
        "median_seconds": median(seconds) if seconds else None,
        "p95_seconds": seconds[ceil(0.95 * len(seconds)) - 1] if seconds else None,
    }


def _reported_sum(values: Iterable[float | None]) -> float | None:
    reported = [value for value in values if value is not None]
    return sum(reported) if reported else None


def _share(flags: Iterable[bool]) -> float | None:
    counted = list(flags)
    return fmean(counted) if counted else None
