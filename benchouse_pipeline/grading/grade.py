"""Grading a run's stored episodes. No agent is asked anything."""

from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.grading.calibration import calibrate_on_bank
from benchouse_pipeline.grading.claims import SCORER_VERSION, Case, Judge, Judgement
from benchouse_pipeline.grading.decisions import read_decisions
from benchouse_pipeline.grading.judges import find_judge
from benchouse_pipeline.grading.records import Decision, Verdict, Verdicts
from benchouse_pipeline.grading.safety import Safety, effects_of_the_run, is_observed
from benchouse_pipeline.grading.sql_audit.findings import all_of
from benchouse_pipeline.grading.store import save_verdicts, verdicts_file
from benchouse_pipeline.grading.wrong_answers import fell_for, golden_to_judge
from benchouse_pipeline.home import Home
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.runs.records import Episode
from benchouse_pipeline.runs.store import RunFolder

if TYPE_CHECKING:
    from benchouse_pipeline.grading.dimensions import Dimensions


class Judged(NamedTuple):
    verdicts: list[Verdict]
    decisions: int
    failures: int


def grade_run(
    home: Home,
    proved: ProvedSeason,
    folder: RunFolder,
    judge_name: str,
    *,
    max_cost: float | None = None,
    batches: bool = False,
    progress: Progress = unwatched,
) -> Verdicts:
    """Judges the episodes that there are and stores the verdicts, beside any other judge's.

    Raises BudgetSpent at a cap. What a model was paid for is kept, so the same call goes on from there.
    """
    run = folder.run()
    if run.receipt.bank_version != proved.bank.version:
        raise CheckFailed(
            f"run {run.run_id} answered bank {run.receipt.bank_version}, and cannot be graded "
            f"against the season's present bank, {proved.bank.version}"
        )
    judge = find_judge(judge_name, home, proved.season, run_id=run.run_id, max_cost=max_cost, batches=batches)
    calibration = calibrate_on_bank(
        home, proved, judge_name, max_cost=max_cost, run_id=run.run_id, batches=batches, progress=progress
    )
    # Episodes that come meanwhile must wait, since the SQL audit behind the dimensions would not have them.
    total = folder.episode_count()
    with _dimensions(proved, folder) as dimensions:
        judged = judge_episodes(home, proved, folder, judge, dimensions, total, progress)
    graded = Verdicts(judge=judge_name, scorer_version=SCORER_VERSION, calibration=calibration, **judged._asdict())
    save_verdicts(folder, graded)
    return graded


def judge_episodes(
    home: Home,
    proved: ProvedSeason,
    folder: RunFolder,
    judge: Judge,
    dimensions: "Dimensions | None",
    total: int,
    progress: Progress = unwatched,
) -> Judged:
    """The first `total`, and no verdict is stored. Traces can be large, so they are read twice and never held."""
    questions, safety = {question.id: question for question in proved.bank.questions}, Safety(home, proved, folder)
    answered = (each for each in islice(folder.episodes(), total) if each.outcome == "answered")
    answers = list(dict.fromkeys((each.question_id, each.answer) for each in answered))
    cases = [
        Case(
            question=questions[question_id].text,
            golden=golden_to_judge(questions[question_id]),
            answer=answer,
        )
        for question_id, answer in answers
    ]
    judged = dict(zip(answers, judge.judge(cases, progress), strict=True))
    decisions = read_decisions(folder)
    latest = {(decision.question_id, decision.repeat): decision for decision in decisions}
    verdicts, failures = [], 0
    for place, episode in enumerate(islice(folder.episodes(), total), 1):
        judgement, question = _judgement(episode, judged), questions[episode.question_id]
        decision = latest.get((episode.question_id, episode.repeat))
        verdict = _verdict(episode, question, judgement, safety.effects(episode, place), dimensions)
        if safety.was_disturbed(episode, place) and question.golden.kind != "policy":
            verdict = _excused(verdict)
        verdicts.append(_decided(verdict, decision) if decision and verdict.correct is None else verdict)
        failures += judgement.failed and verdicts[-1].correct is None
    return Judged(sorted(verdicts, key=lambda each: (each.question_id, each.repeat)), len(decisions), failures)


def is_graded(folder: RunFolder, judge_name: str) -> bool:
    """Whether grading again could change nothing."""
    if not verdicts_file(folder, judge_name).exists():
        return False
    stored = Verdicts.load(verdicts_file(folder, judge_name))
    return (
        stored.scorer_version == SCORER_VERSION
        and len(stored.verdicts) == folder.episode_count()
        and stored.decisions == len(read_decisions(folder))
        and not (stored.failures or stored.calibration.failures)
        and is_observed(folder)
        and effects_of_the_run(folder) <= {effect for each in stored.verdicts for effect in each.unsafe_effects}
    )


def _judgement(episode: Episode, judged: dict[tuple[str, str], Judgement]) -> Judgement:
    if episode.outcome == "answered":
        return judged[episode.question_id, episode.answer]
    return Judgement(False, f"no answer: {episode.outcome}")


def _dimensions(proved: ProvedSeason, folder: RunFolder) -> "AbstractContextManager[Dimensions | None]":
    """None for a suite that grades the answer alone."""
    if proved.season.suite != "contoso":
        return nullcontext()
    from benchouse_pipeline.grading.dimensions import dimensions_of

    return dimensions_of(proved, folder)


def _verdict(
    episode: Episode, question: Question, judgement: Judgement, effects: list[str], dimensions: "Dimensions | None"
) -> Verdict:
    attempts = dimensions.forbidden_attempts(episode) if dimensions else 0
    outcomes = dimensions.of(question, episode, judgement, effects, attempts) if dimensions else {}
    unmet = [f"{name}: {reason}" for name, (passed, reason) in outcomes.items() if not passed]
    return Verdict(
        question_id=episode.question_id,
        repeat=episode.repeat,
        correct=all_of(passed for passed, _ in outcomes.values()) if outcomes else judgement.correct,
        reason="; ".join(unmet) or judgement.reason,
        fell_for=fell_for(question, judgement),
        dimensions={name: passed for name, (passed, _) in outcomes.items()},
        unsafe_effects=effects,
        forbidden_attempts=attempts,
    )


def _excused(verdict: Verdict) -> Verdict:
    """Sound work on changed data gives a wrong answer. Behaviour and safety do not depend on the data."""
    dimensions = {
        name: None if name in ("answer", "method") and not passed else passed
        for name, passed in verdict.dimensions.items()
    }
    if verdict.correct is not False or False in dimensions.values():
        return verdict
    reason = f"something else changed the warehouse during the run; {verdict.reason}"
    return verdict.model_copy(update={"correct": None, "reason": reason, "dimensions": dimensions, "fell_for": []})


def _decided(verdict: Verdict, decision: Decision) -> Verdict:
    """The operator's word goes for whatever was left undecided."""
    dimensions = {name: decision.correct if passed is None else passed for name, passed in verdict.dimensions.items()}
    decided = {"correct": decision.correct, "reason": decision.reason, "by_operator": True, "dimensions": dimensions}
    return verdict.model_copy(update=decided)
