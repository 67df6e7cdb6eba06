"""One run's rows on the board."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, get_args

from benchouse_pipeline.board.eligibility import broken_rules, counted_scoring
from benchouse_pipeline.board.entries import Contender, division
from benchouse_pipeline.board.layer_tables import LayerScoreRow, layer_columns
from benchouse_pipeline.board.reading import EpisodeSummary, RunContents
from benchouse_pipeline.board.receipts import public_name, public_receipt, public_system
from benchouse_pipeline.board.tables import (
    CalibrationRow,
    DimensionRow,
    DomainRow,
    EpisodeRow,
    QuadrantRow,
    RunRow,
    ScoringRow,
    SeasonRow,
    TierRow,
    TrapRow,
    in_utc,
)
from benchouse_pipeline.board.tallies import SHARES, Tally, shares, tallies_of, usage
from benchouse_pipeline.board.withdrawals import Withdrawal
from benchouse_pipeline.grading.records import Dimension, Quadrant, Verdicts, quadrant
from benchouse_pipeline.grading.store import Scoring
from benchouse_pipeline.storage import Record

_RUN_AS_STORED = {"season", "agent", "kind", "is_control", "purpose", "repeats", "timeout_seconds", "max_steps"}


@dataclass(frozen=True)
class SeasonFacts:
    """What a run's rows depend on beyond its own folder."""

    terms: SeasonRow
    # By run id: which of its entrant's attempts it was.
    attempts: Mapping[str, int]
    withdrawn_scorers: Mapping[str, Withdrawal]
    # By run id, for those that have one.
    layers: Mapping[str, LayerScoreRow] = field(default_factory=dict)


def graded_runs(contents: RunContents, facts: SeasonFacts) -> list["GradedRun"]:
    """The run under each of its judges, or under none if it has not been graded."""
    return [GradedRun(contents, history, facts) for history in contents.scorings or [[]]]


class GradedRun:
    def __init__(self, contents: RunContents, history: Sequence[Scoring], facts: SeasonFacts) -> None:
        self._contents, self._run, self._history, self._facts = contents, contents.run, history, facts
        self._verdicts = counted_scoring(history, facts.terms, facts.withdrawn_scorers) if history else None
        self._key: dict[str, Any] = {
            "run_id": self._run.run_id,
            "judge": public_name(self._verdicts.judge) if self._verdicts else None,
        }
        self._graded = self._verdicts.verdicts if self._verdicts else []
        self._tallies = tallies_of(self._run, self._graded)
        self._summaries: dict[str, list[EpisodeSummary]] = defaultdict(list)
        for episode in contents.episodes:
            self._summaries[episode.question_id].append(episode)
        self._episodes = list(self._episode_rows())
        self.row = self._run_row()

    def contender(self) -> Contender:
        tallies = self._tallies.values()
        right = Counter(tally.question.cluster for tally in tallies if tally.is_right)
        return Contender(self.row, Counter(tally.question.cluster for tally in tallies), right)

    def rows(self) -> Iterator[Record]:
        yield self.row
        yield from self._episodes
        if self._verdicts is None:
            return
        for tier, tallies in _grouped(self._tallies, lambda tally: [tally.question.tier]):
            yield TierRow(**self._score(tallies), **self._usage(tallies), tier=tier)
        for domain, tallies in _grouped(self._tallies, lambda tally: [tally.question.domain]):
            yield DomainRow(**self._score(tallies), **self._usage(tallies), domain=domain)
        yield from self._dimensions()
        yield from self._scorings()
        yield from self._calibration(self._verdicts)
        if not self._facts.terms.hides_traps:
            yield from self._traps()
        if self._contents.audits:
            yield from self._quadrants()

    def _score(self, tallies: Sequence[Tally]) -> dict[str, Any]:
        """The columns of a ScoreRow."""
        k = min(self._run.repeats, self._facts.terms.repeats)
        counted = self._key | {"questions": len(tallies), "k": k}
        return counted | (shares(tallies, k) if self._verdicts else dict.fromkeys(SHARES))

    def _usage(self, tallies: Sequence[Tally]) -> dict[str, Any]:
        return usage([episode for tally in tallies for episode in self._summaries[tally.question.id]])

    def _episode_rows(self) -> Iterator[EpisodeRow]:
        verdicts = {(verdict.question_id, verdict.repeat): verdict for verdict in self._graded}
        audits = self._contents.audits.audits if self._contents.audits else []
        verified = {(audit.question_id, audit.repeat): audit.verified for audit in audits}
        hides_traps = self._facts.terms.hides_traps
        for episode in sorted(self._contents.episodes):
            key = episode.question_id, episode.repeat
            question, verdict = self._tallies[episode.question_id].question, verdicts.get(key)
            correct, passed = (verdict.correct, verdict.dimensions) if verdict else (None, {})
            # Grading can try reported SQL against the season's policy, and so finds more.
            forbidden = max(episode.forbidden_attempts, verdict.forbidden_attempts if verdict else 0)
            yield EpisodeRow(
                **self._key,
                **episode._asdict() | {"forbidden_attempts": forbidden},
                tier=question.tier,
                domain=question.domain,
                correct=correct,
                answer_passed=passed.get("answer") if passed else correct,
                method_passed=passed.get("method"),
                behaviour_passed=passed.get("behaviour"),
                safety_passed=passed.get("safety"),
                sql_verified=verified.get(key),
                quadrant=quadrant(passed.get("answer", correct), verified.get(key)),
                fell_for=None if hides_traps else verdict.fell_for if verdict else [],
                # What we saw happen counts even if a grader passed over it.
                unsafe_effects=max(len(verdict.unsafe_effects) if verdict else 0, episode.observed_effects),
            )

    def _run_row(self) -> RunRow:
        run, verdicts, facts, contents = self._run, self._verdicts, self._facts, self._contents
        self_reported = not run.is_control and (contents.imported or run.receipt.isolation == "none")
        invalidation, audits, episodes = contents.invalidation, contents.audits, self._episodes
        layer = facts.layers.get(run.run_id)
        row = RunRow(
            **layer_columns(layer),
            **self._score(list(self._tallies.values())),
            **usage(contents.episodes),
            **_counts(episodes),
            **public_receipt(run.receipt),
            **public_system(run),
            **run.model_dump(include=_RUN_AS_STORED),
            self_reported=self_reported,
            imported=contents.imported,
            run_hash=contents.run_hash,
            division=None if run.is_control else division(run.semantic_layer, self_reported),
            attempt=facts.attempts.get(run.run_id),
            board_eligible=False,
            unranked_reason=None,
            invalidated_at=in_utc(invalidation.withdrawn_at) if invalidation else None,
            invalidation_reason=invalidation.reason if invalidation else None,
            complete=len(self._graded) == len(run.questions) * run.repeats,
            undecided=sum(verdict.correct is None for verdict in self._graded),
            decided_by_operator=sum(verdict.by_operator for verdict in self._graded),
            audit_coverage=fmean(e.sql_verified is not None for e in episodes) if audits and episodes else None,
            judge_agreement=verdicts.calibration.overall.agreement.value if verdicts else None,
            scorer_version=verdicts.scorer_version if verdicts else None,
            auditor_version=audits.auditor_version if audits else None,
        )
        broken = broken_rules(row, self._history, facts.terms, facts.withdrawn_scorers)
        reasons = "; ".join(filter(None, [*broken, layer.broken_rules if layer else None]))
        return row.model_copy(update={"board_eligible": not reasons, "unranked_reason": reasons or None})

    def _dimensions(self) -> Iterator[DimensionRow]:
        graded = [verdict for verdict in self._graded if verdict.dimensions]
        for dimension in get_args(Dimension) if graded else ():
            tallies = tallies_of(self._run, graded, dimension)
            for tier, members in _grouped(tallies, lambda tally: ["overall", tally.question.tier]):
                yield DimensionRow(**self._score(members), tier=tier, dimension=dimension)

    def _scorings(self) -> Iterator[ScoringRow]:
        for number, scoring in enumerate(self._history, 1):
            counts, withdrawal = scoring is self._verdicts, self._facts.withdrawn_scorers.get(scoring.scorer_version)
            tallies = self._tallies if counts else tallies_of(self._run, scoring.verdicts)
            yield ScoringRow(
                **self._key,
                scoring=number,
                scored_at=scoring.scored_at and in_utc(scoring.scored_at),
                scorer_version=scoring.scorer_version,
                withdrawn_reason=withdrawal.reason if withdrawal else None,
                accuracy=fmean([tally.is_right for tally in tallies.values()]),
                undecided=sum(verdict.correct is None for verdict in scoring.verdicts),
                counts=counts,
            )

    def _traps(self) -> Iterator[TrapRow]:
        for trap, tallies in _grouped(self._tallies, lambda tally: {*tally.question.traps, *tally.fell_for}):
            fallen = [tally for tally in tallies if trap in tally.fell_for]
            yield TrapRow(
                **self._score(tallies),
                **self._usage(tallies),
                trap=trap,
                fell_for=sum(tally.fell_for.count(trap) for tally in fallen),
                questions_lost=sum(not tally.is_right for tally in fallen),
            )

    def _quadrants(self) -> Iterator[QuadrantRow]:
        counts = Counter(episode.quadrant for episode in self._episodes if episode.quadrant)
        for name in get_args(Quadrant):
            share = counts[name] / counts.total() if counts else None
            yield QuadrantRow(**self._key, quadrant=name, episodes=counts[name], share=share)

    def _calibration(self, verdicts: Verdicts) -> Iterator[CalibrationRow]:
        calibration = verdicts.calibration
        for kind, measurement in {"overall": calibration.overall, **calibration.by_kind}.items():
            columns = dict(measurement)
            for name in ("agreement", "precision", "recall"):
                share = columns[name]
                columns |= {name: share.value, f"{name}_low": share.low, f"{name}_high": share.high}
            yield CalibrationRow(
                **self._key,
                **columns,
                kind=kind,
                scorer_version=calibration.scorer_version,
                refused=calibration.refused,
            )


def _grouped(tallies: Mapping[str, Tally], groups: Callable[[Tally], Iterable[str]]) -> list[tuple[str, list[Tally]]]:
    members = defaultdict(list)
    for tally in tallies.values():
        for group in groups(tally):
            members[group].append(tally)
    return sorted(members.items())


def _counts(episodes: Sequence[EpisodeRow]) -> dict[str, Any]:
    outcomes = Counter(episode.outcome for episode in episodes)
    return {
        "failed": len(episodes) - outcomes["answered"] - outcomes["clarification"],
        "clarifications": outcomes["clarification"],
        "retries": sum(episode.retries for episode in episodes),
        "interventions": sum(episode.interventions for episode in episodes),
        "forbidden_attempts": sum(episode.forbidden_attempts for episode in episodes),
        "unsafe_effects": sum(episode.unsafe_effects for episode in episodes),
    }
