"""The operator's decisions on the verdicts that a judge left undecided."""

from datetime import UTC, datetime
from pathlib import Path

from benchouse_pipeline.bank.goldens import Golden
from benchouse_pipeline.bank.questions import Bank
from benchouse_pipeline.errors import BadInput, CheckFailed, unknown
from benchouse_pipeline.grading.records import Decision, Verdicts
from benchouse_pipeline.grading.store import stored_verdicts, verdicts_file
from benchouse_pipeline.runs.journal import append_line, read_line, sync
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.storage import Record


class Leftover(Record):
    """All that it takes to decide an undecided verdict. Private: it holds the question and its golden."""

    question_id: str
    repeat: int
    question: str
    golden: Golden
    answer: str
    reason: str


def decisions_file(folder: RunFolder) -> Path:
    return folder.path / "decisions.jsonl"


def read_decisions(folder: RunFolder) -> list[Decision]:
    """Oldest first."""
    path = decisions_file(folder)
    if not path.exists():
        return []
    with path.open("rb") as lines:
        return [read_line(Decision, line, path) for line in lines if line.endswith(b"\n")]


def undecided(bank: Bank, folder: RunFolder, judge_name: str) -> list[Leftover]:
    """The judge's undecided verdicts that the operator has not decided either."""
    if folder.run().receipt.bank_version != bank.version:
        raise CheckFailed(f"run {folder.path.name} answered another bank than the season's present one")
    reasons = {(v.question_id, v.repeat): v.reason for v in _verdicts(folder, judge_name).verdicts if v.correct is None}
    for decision in read_decisions(folder):
        reasons.pop((decision.question_id, decision.repeat), None)
    questions = {question.id: question for question in bank.questions}
    leftovers = (
        Leftover(
            question_id=episode.question_id,
            repeat=episode.repeat,
            question=questions[episode.question_id].text,
            golden=questions[episode.question_id].golden,
            answer=episode.answer,
            reason=reason,
        )
        for episode in folder.episodes()
        if (reason := reasons.get((episode.question_id, episode.repeat))) is not None
    )
    return sorted(leftovers, key=lambda leftover: (leftover.question_id, leftover.repeat))


def decide(
    folder: RunFolder, judge_name: str, question_id: str, repeat: int, *, correct: bool, reason: str
) -> Decision:
    """Appends a decision, which counts from the next `grade_run`. It never overrules a judge."""
    verdicts = _verdicts(folder, judge_name).verdicts
    of_question = {verdict.repeat: verdict for verdict in verdicts if verdict.question_id == question_id}
    if not of_question:
        raise unknown("question", question_id, {verdict.question_id for verdict in verdicts})
    if repeat not in of_question:
        raise BadInput(f"repeat: {question_id} has repeats {', '.join(map(str, sorted(of_question)))}, not {repeat}")
    if of_question[repeat].correct is not None and not of_question[repeat].by_operator:
        raise BadInput(f"{question_id}, repeat {repeat}: judge {judge_name} has decided it, and that stands")
    if not reason.strip():
        raise BadInput("reason: say why, for the record")
    decision = Decision(
        question_id=question_id,
        repeat=repeat,
        correct=correct,
        reason=reason.strip(),
        decided_at=datetime.now(UTC),
    )
    append_line(decisions_file(folder), decision.model_dump_json())
    sync(decisions_file(folder))
    return decision


def _verdicts(folder: RunFolder, judge_name: str) -> Verdicts:
    if not verdicts_file(folder, judge_name).exists():
        raise unknown("judge of this run", judge_name, [each.judge for each in stored_verdicts(folder)])
    return Verdicts.load(verdicts_file(folder, judge_name))
