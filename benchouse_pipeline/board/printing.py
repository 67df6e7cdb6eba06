"""The published board, for a terminal or as JSON."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil, floor
from typing import Any, get_args

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from benchouse_pipeline.board.database import OpenBoard, open_board
from benchouse_pipeline.board.receipts import public_name
from benchouse_pipeline.board.tables import (
    EntryRow,
    QuadrantRow,
    RunRow,
    ScoreRow,
    SeasonRow,
    TierRow,
    TrapRow,
)
from benchouse_pipeline.errors import CheckFailed, unknown
from benchouse_pipeline.grading.records import Quadrant
from benchouse_pipeline.home import Home

# The rank and name get what the figures leave of a line. A longer name takes a line of its own.
RANK_WIDTH = 4
FIGURE_WIDTHS = (11, 8, 7, 7, 8, 6, 8, 6)
LINE_WIDTH = 80
TRAPS_SHOWN = 5
NO_FIGURE = "-"
LEGEND = (
    "The last four columns split the audited episodes. correct: right answer, verified SQL. "
    "lucky: right answer only. interp.: verified SQL only (interpretation failure). wrong: neither."
)

QuadrantShares = dict[str, float | None]


def board_rows(home: Home, season: str | None = None) -> list[dict[str, Any]]:
    """The leaderboard's rows in printed order, each with its `quadrants`. Times are in UTC."""
    if not home.leaderboard.exists():
        return []
    with open_board(home.leaderboard) as board:
        quadrants = _quadrant_shares(board)
        return [
            entry.model_dump(mode="json")
            | {"started_at": f"{entry.started_at.isoformat()}Z"}
            | {"quadrants": quadrants[entry.run_id, entry.judge]}
            for entry in board.rows(EntryRow, season=season)
        ]


def print_board(home: Home, console: Console, season: str | None = None) -> None:
    """One season's board, or each season's in turn."""
    seasons = []
    if home.leaderboard.exists():
        with open_board(home.leaderboard) as board:
            quadrants = _quadrant_shares(board)
            seasons = board.rows(SeasonRow, season=season)
            for terms in seasons:
                _print_season(console, terms, board.rows(EntryRow, season=terms.season), quadrants)
    if seasons:
        _note(console, LEGEND, indent=0)
    else:
        console.print(_text(f"No runs of {season} yet." if season else "No runs yet."))


def print_run_summary(home: Home, console: Console, run_id: str, judge: str) -> None:
    """One run under one judge: its score, its tiers, and the traps that cost it most."""
    with open_board(home.leaderboard) as board:
        run = _find_run(board, run_id, public_name(judge))
        (terms,) = board.rows(SeasonRow, season=run.season)
        tiers = board.rows(TierRow, run_id=run_id, judge=run.judge)
        traps = board.rows(TrapRow, run_id=run_id, judge=run.judge)
    score = "not graded" if run.accuracy is None else f"{_accuracy(run)} (95% CI {_interval(run)})"
    console.print(_text(f"{run.agent}: {score} on {_count(run.questions, 'question')}", "bold"))
    _note(console, " · ".join([f"run {run_id}", *_spending(run)]), indent=2)
    if len(tiers) > 1:
        _note(console, " · ".join(f"{t.tier} {_accuracy(t)} of {t.questions}" for t in tiers), indent=2)
    if run.unranked_reason and not run.is_control:
        _note(console, f"unranked: {run.unranked_reason}", indent=2, style="yellow")
    if terms.hides_traps:
        _note(console, "Traps are not named until this sealed season closes.", indent=2)
    _print_traps(console, traps)


def _find_run(board: OpenBoard, run_id: str, judge: str) -> RunRow:
    rows = board.rows(RunRow, run_id=run_id)
    if not rows:
        raise unknown("run", run_id, {run.run_id for run in board.rows(RunRow)})
    for row in rows:
        if row.judge in (judge, None):
            return row
    raise CheckFailed(f"run {run_id} has no verdicts by {judge} on the board")


def _print_traps(console: Console, traps: Sequence[TrapRow]) -> None:
    costly = sorted((t for t in traps if t.fell_for), key=lambda t: (-t.questions_lost, -t.fell_for))
    if costly:
        _note(console, "Traps that cost it most:", indent=2, style="")
    for trap in costly[:TRAPS_SHOWN]:
        cost = f"lost {trap.questions_lost} of {_count(trap.questions, 'question')}"
        _note(console, f"{trap.trap}: {cost}, fell for it in {_count(trap.fell_for, 'episode')}", 4, "")
    if len(costly) > TRAPS_SHOWN:
        _note(console, f"and {len(costly) - TRAPS_SHOWN} more, in the trap_scores table", indent=4)


def _quadrant_shares(board: OpenBoard) -> dict[tuple[str, str | None], QuadrantShares]:
    shares: dict[tuple[str, str | None], QuadrantShares]
    shares = defaultdict(lambda: dict.fromkeys(get_args(Quadrant)))
    for row in board.rows(QuadrantRow):
        shares[row.run_id, row.judge][row.quadrant] = row.share
    return shares


def _print_season(
    console: Console,
    terms: SeasonRow,
    entries: Sequence[EntryRow],
    quadrants: dict[tuple[str, str | None], QuadrantShares],
) -> None:
    state = "closed" if terms.closed_at else "sealed" if terms.sealed else "open"
    title = f"{terms.season} ({state}) · bank {terms.bank_version} · judge {terms.judge}"
    console.print(_text(f"{title} · {_count(terms.repeats, 'repeat')}", "bold"))
    passes = f"pass@{terms.repeats}", f"pass^{terms.repeats}"
    headings = "accuracy", "95% CI", *passes, "correct", "lucky", "interp.", "wrong"
    _print_line(console, "#", "agent", headings, "bold")
    sections = {
        "Ranked": [e for e in entries if e.rank],
        "Unranked": [e for e in entries if not e.rank and not e.is_control],
        "Controls: the benchmark's ceiling and floor, never ranked": [e for e in entries if e.is_control],
    }
    for heading, members in sections.items():
        if members:
            console.print(_text(heading, "bold cyan"))
        for entry in members:
            _print_entry(console, entry, terms, quadrants[entry.run_id, entry.judge])
    console.print()


def _print_entry(console: Console, entry: EntryRow, terms: SeasonRow, quadrants: QuadrantShares) -> None:
    shares = entry.pass_at_k, entry.pass_hat_k, *quadrants.values()
    figures = _accuracy(entry), _interval(entry), *(_percent(share) for share in shares)
    _print_line(console, str(entry.rank or ""), entry.agent, figures)
    if details := " · ".join(_details(entry, terms)):
        _note(console, details)
    # A control's section already says that it is one.
    if reasons := (entry.unranked_reason or "").removeprefix("control").removeprefix("; "):
        _note(console, reasons, style="yellow")


def _details(entry: EntryRow, terms: SeasonRow) -> Iterator[str]:
    if not entry.is_control:
        yield entry.model or "no model"
        yield f"layer {entry.semantic_layer}"
        yield _count(entry.attempts, "attempt")
    if entry.judge not in (terms.judge, None):
        yield f"judge {entry.judge}"
    if entry.k != terms.repeats:
        yield f"k = {entry.k}"
    if entry.decided_by_operator:
        yield f"{entry.decided_by_operator} decided by the operator"
    if entry.audit_coverage is not None and entry.audit_coverage < 1:
        yield f"{_percent(entry.audit_coverage)} audited"
    if entry.cost_usd:
        yield _cost(entry)


def _spending(run: RunRow) -> Iterator[str]:
    if run.failed:
        yield f"{run.failed} of {run.episodes} episodes ended without an answer"
    if tokens := (run.input_tokens or 0) + (run.output_tokens or 0):
        yield f"{tokens:,} tokens"
    if run.cost_usd:
        yield _cost(run)
    if run.median_seconds is not None:
        yield f"median {run.median_seconds:.2f} s"


def _cost(run: RunRow) -> str:
    return f"${run.cost_usd:,.2f}" + ("" if run.cost_coverage == 1 else " or more")


def _print_line(console: Console, rank: str, name: str, figures: Sequence[str], style: str = "") -> None:
    label = _text(rank.ljust(RANK_WIDTH) + name).plain
    cells = "".join(f" {figure}".rjust(width) for figure, width in zip(figures, FIGURE_WIDTHS, strict=True))
    room = LINE_WIDTH - len(cells)
    if cell_len(label) > room:
        console.print(Text(label, style), overflow="fold")
        label = ""
    # Left to the terminal to wrap if it is narrower still, since rich would cut the line.
    console.print(Text(set_cell_size(label, room) + cells, style), soft_wrap=True)


def _note(console: Console, words: str, indent: int = RANK_WIDTH, style: str = "dim") -> None:
    for line in _text(words, style).wrap(console, min(console.width, LINE_WIDTH) - indent):
        line.rstrip()
        console.print(Text(" " * indent) + line)


def _text(words: str, style: str = "") -> Text:
    """Neither markup nor terminal codes: a name from an agent's file stays text."""
    return Text("".join(c if c.isprintable() else ascii(c)[1:-1] for c in words), style, overflow="fold")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _accuracy(score: ScoreRow) -> str:
    if score.accuracy is None or score.accuracy_at_most is None:
        return NO_FIGURE
    low, high = (f"{100 * s:.{0 if s in (0, 1) else 1}f}" for s in (score.accuracy, score.accuracy_at_most))
    return f"{low}%" if low == high else f"{low}–{high}%"


def _interval(score: ScoreRow) -> str:
    """Rounded outwards."""
    if score.ci_low is None or score.ci_high is None:
        return NO_FIGURE
    return f"{floor(100 * score.ci_low)}–{ceil(100 * score.ci_high)}%"


def _percent(share: float | None) -> str:
    """0% and 100% are shown only when they are exact."""
    if share is None:
        return NO_FIGURE
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
