"""Grading a run's stored episodes. No agent is asked anything."""

from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.grading.calibration import calibrate_on_bank
from benchouse_pipeline.grading.claims import SCORER_VERSION, Case, Judgement
from benchouse_pipeline.grading.decisions import read_decisions
from benchouse_pipeline.grading.judges import find_judge
from benchouse_pipeline.grading.records import Decision, Verdict, Verdicts
from benchouse_pipeline.grading.store import verdicts_file
from benchouse_pipeline.grading.wrong_answers import fell_for, golden_to_judge
from benchouse_pipeline.home import Home
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.runs.records import Episode
from benchouse_pipeline.runs.store import RunFolder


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
    questions = {question.id: question for question in proved.bank.questions}
    # Traces can be large, and no judge reads them.
    episodes = [episode.model_copy(update={"trace": []}) for episode in folder.episodes()]
    answers = list(dict.fromkeys((each.question_id, each.answer) for each in episodes if each.outcome == "answered"))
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
    for episode in sorted(episodes, key=lambda each: (each.question_id, each.repeat)):
        judgement = _judgement(episode, judged)
        decision = latest.get((episode.question_id, episode.repeat))
        verdicts.append(_verdict(episode, questions[episode.question_id], judgement, decision))
        failures += judgement.failed and decision is None
    graded = Verdicts(
        judge=judge_name,
        scorer_version=SCORER_VERSION,
        calibration=calibration,
        verdicts=verdicts,
        decisions=len(decisions),
        failures=failures,
    )
    graded.save(verdicts_file(folder, judge_name))
    return graded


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
    )


def _judgement(episode: Episode, judged: dict[tuple[str, str], Judgement]) -> Judgement:
    if episode.outcome == "answered":
        return judged[episode.question_id, episode.answer]
    return Judgement(False, f"no answer: {episode.outcome}")


def _verdict(episode: Episode, question: Question, judgement: Judgement, decision: Decision | None) -> Verdict:
    standing = decision if decision and judgement.correct is None else judgement
    return Verdict(
        question_id=episode.question_id,
        repeat=episode.repeat,
        correct=standing.correct,
        reason=standing.reason,
        fell_for=fell_for(question, judgement),
        by_operator=standing is decision,
    )
