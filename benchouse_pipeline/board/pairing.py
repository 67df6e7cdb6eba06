"""A paired comparison of two stored runs, and the refusal of two that cannot be compared."""

from benchouse_pipeline.board.comparison import Comparison, Results, compare
from benchouse_pipeline.board.eligibility import counted_scoring
from benchouse_pipeline.board.reading import RunContents, read_run
from benchouse_pipeline.board.receipts import public_name
from benchouse_pipeline.board.tallies import tallies_of
from benchouse_pipeline.board.terms import season_row
from benchouse_pipeline.board.withdrawals import withdrawn_scorers
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.grading.store import Scoring
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.records import Run
from benchouse_pipeline.runs.store import RunFolder


class RunComparison(Comparison):
    season: str
    judge: str
    before_run: str
    after_run: str
    # What a reader should know before trusting it.
    cautions: list[str]


def compare_runs(home: Home, before: RunFolder, after: RunFolder, judge: str | None = None) -> RunComparison:
    """By `judge`; by default the season's, or the only one that graded both."""
    sides = read_run(home, before), read_run(home, after)
    old, new = (side.run for side in sides)
    _check_pair(old, new)
    terms, withdrawn = season_row(home, [old, new]), withdrawn_scorers(home)
    histories = [{public_name(history[-1].judge): history for history in side.scorings} for side in sides]
    shared = sorted(histories[0].keys() & histories[1].keys())
    judge = public_name(judge) if judge else shared[0] if len(shared) == 1 else terms.judge
    if judge not in shared:
        raise _refusal(old, new, f"{judge} has not graded both (those that have: {', '.join(shared) or 'none'})")
    scorings = [counted_scoring(history[judge], terms, withdrawn) for history in histories]
    if len(versions := [*dict.fromkeys(scoring.scorer_version for scoring in scorings)]) > 1:
        raise _refusal(old, new, f"their scorer versions differ ({' and '.join(versions)}); grade the older again")
    if versions[0] in withdrawn:
        raise _refusal(old, new, f"scorer version {versions[0]} has been withdrawn")
    for run, scoring in zip((old, new), scorings, strict=True):
        if len(scoring.verdicts) < (planned := len(run.questions) * run.repeats):
            raise _refusal(old, new, f"{run.run_id} is incomplete ({len(scoring.verdicts)} of {planned} graded)")
    return RunComparison(
        **dict(compare(_results(old, scorings[0]), _results(new, scorings[1]))),
        season=old.season,
        judge=judge,
        before_run=old.run_id,
        after_run=new.run_id,
        cautions=[caution for pair in zip(sides, scorings, strict=True) for caution in _cautions(*pair)],
    )


def _check_pair(old: Run, new: Run) -> None:
    if old.run_id == new.run_id:
        raise _refusal(old, new, "they are the same run")
    for what, first, second in (
        ("seasons", old.season, new.season),
        ("bank versions", old.receipt.bank_version, new.receipt.bank_version),
        # A majority of three and a single try estimate different things.
        ("repeats", old.repeats, new.repeats),
    ):
        if first != second:
            raise _refusal(old, new, f"their {what} differ ({first} and {second})")
    if {question.id for question in old.questions} != {question.id for question in new.questions}:
        raise _refusal(old, new, "they were asked different questions")


def _refusal(old: Run, new: Run, cause: str) -> BadInput:
    return BadInput(f"{old.run_id} and {new.run_id} cannot be compared: {cause}")


def _results(run: Run, scoring: Scoring) -> Results:
    return {name: tally.result() for name, tally in tallies_of(run, scoring.verdicts).items()}


def _cautions(side: RunContents, scoring: Scoring) -> list[str]:
    cautions = [
        (side.invalidation, "was invalidated"),
        (scoring.calibration.refused, "was graded by a judge that calibration refused"),
        (any(verdict.unsafe_effects for verdict in scoring.verdicts), "had unsafe effects"),
    ]
    return [f"{side.run.run_id} {caution}" for applies, caution in cautions if applies]
