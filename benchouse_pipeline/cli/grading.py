"""`benchouse calibrate`, and the operator's say on verdicts that a judge left undecided."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from benchouse_pipeline.cli.terminal import AsJson, Batches, MaxCost, print_json, printable, progress_bars
from benchouse_pipeline.errors import BadInput, unknown
from benchouse_pipeline.home import Home

if TYPE_CHECKING:
    from benchouse_pipeline.bank.proved import ProvedSeason
    from benchouse_pipeline.grading.records import Share
    from benchouse_pipeline.runs.store import RunFolder

RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run id, as the board shows it.")]
RunJudge = Annotated[str | None, typer.Option(metavar="NAME", help="By default, the season's judge.")]


def _share(share: "Share") -> str:
    return "-" if share.value is None else f"{share.value:.1%} ({share.low:.1%} to {share.high:.1%})"


def calibrate(
    judge: Annotated[str, typer.Option(metavar="NAME", help="'offline' or a model id.")] = "offline",
    cases: Annotated[
        Path | None, typer.Option(metavar="FILE", help="JSON Lines of question, golden, answer and correct.")
    ] = None,
    blind: Annotated[
        bool, typer.Option("--blind", help="Use the answers from the blind trial of every template.")
    ] = False,
    max_cost: MaxCost = None,
    batches: Batches = False,
    as_json: AsJson = False,
) -> None:
    """Measure a judge on answers whose verdict is known: perturbed goldens, or your own labelled cases."""
    from benchouse_pipeline.grading.calibration import calibrate_on_cases, summary
    from benchouse_pipeline.grading.cases.labelled import BLIND_ANSWERS

    if blind and cases:
        raise BadInput("calibrate: give --blind or --cases, not both")
    cases = BLIND_ANSWERS if blind else cases
    with progress_bars() as watcher:
        progress = watcher("Measuring the judge")
        measured = calibrate_on_cases(
            Home.from_env(), judge, cases, max_cost=max_cost, batches=batches, progress=progress
        )
    if as_json:
        return print_json(summary(measured))
    print(f"{'':9}{'Cases':>7}{'Undecided':>11}{'False yes':>11}{'False no':>10}  Agreement")
    for name, row in (measured.by_kind | {"all": measured.overall}).items():
        print(
            f"{name:9}{row.n:7}{row.undecided:11}{row.false_accepts:11}{row.false_rejects:10}  {_share(row.agreement)}"
        )
    print(f"\nPrecision {_share(measured.overall.precision)}, recall {_share(measured.overall.recall)}.")
    if measured.refused:
        print(f"On these cases, {judge} would rank nothing: {measured.refused}.")
    return None


def _find_run(home: Home, run_id: str) -> "tuple[RunFolder, ProvedSeason]":
    from benchouse_pipeline.builds.layout import Build
    from benchouse_pipeline.runs.store import run_folders
    from benchouse_pipeline.seasons import find_season

    folders = {folder.path.name: folder for folder in run_folders(home)}
    if run_id not in folders:
        raise unknown("run", run_id, folders)
    return folders[run_id], Build.of(home, find_season(folders[run_id].run().season)).proved()


def undecided(run_id: RunId, judge: RunJudge = None, as_json: AsJson = False) -> None:
    """For the operator: a run's undecided answers, each with its question and golden."""
    from benchouse_pipeline.grading import decisions

    folder, proved = _find_run(Home.from_env(), run_id)
    leftovers = decisions.undecided(proved.bank, folder, judge or proved.season.judge)
    if as_json:
        return print_json([leftover.model_dump(mode="json") for leftover in leftovers])
    for left in leftovers:
        print(f"{left.question_id} repeat {left.repeat}: {left.question}")
        print(f"  Golden: {left.golden.model_dump_json()}\n  Answer: {printable(left.answer)}")
        print(f"  Undecided: {printable(left.reason)}\n")
    print(f"{len(leftovers)} undecided.")
    return None


def decide(
    run_id: RunId,
    question_id: Annotated[str, typer.Argument(metavar="QUESTION")],
    repeat: Annotated[int, typer.Argument(metavar="REPEAT")],
    right: Annotated[bool, typer.Option("--right/--wrong")],
    reason: Annotated[str, typer.Option(metavar="TEXT")],
    judge: RunJudge = None,
) -> None:
    """Decide one undecided verdict. The decision is appended to the run, and the board counts it."""
    from benchouse_pipeline.board.publish import publish
    from benchouse_pipeline.grading import decisions
    from benchouse_pipeline.grading.grade import grade_run
    from benchouse_pipeline.season_state import SeasonState

    home = Home.from_env()
    folder, proved = _find_run(home, run_id)
    if SeasonState.of(home, proved.season.id).closed_at:
        raise BadInput(f"season {proved.season.id} is closed, so its verdicts can no longer change")
    judge = judge or proved.season.judge
    decisions.decide(folder, judge, question_id, repeat, correct=right, reason=reason)
    verdicts = grade_run(home, proved, folder, judge).verdicts
    publish(home)
    print(f"Recorded. {sum(verdict.correct is None for verdict in verdicts)} still undecided.")
