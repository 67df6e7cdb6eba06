"""The published board, for a terminal or as JSON."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar, get_args

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from benchouse_pipeline.board.database import OpenBoard, open_board
from benchouse_pipeline.board.entries import DIVISIONS
from benchouse_pipeline.board.layer_printing import layer_figures, print_effects
from benchouse_pipeline.board.layer_tables import LayerEffectRow
from benchouse_pipeline.board.pairing import RunComparison
from benchouse_pipeline.board.receipts import public_name
from benchouse_pipeline.board.tables import DimensionRow, EntryRow, QuadrantRow, RunRow, SeasonRow, TierRow, TrapRow
from benchouse_pipeline.board.wording import LINE_WIDTH, accuracy, change, cost, count, interval, note, percent, plain
from benchouse_pipeline.errors import CheckFailed, unknown
from benchouse_pipeline.grading.records import Quadrant
from benchouse_pipeline.home import Home

# The rank and name get what the figures leave of a line. A longer name takes a line of its own.
RANK_WIDTH = 4
FIGURE_WIDTHS = (11, 8, 7, 7, 8, 6, 8, 6)
TRAPS_SHOWN = 5
LEGEND = (
    "The last four columns split the audited episodes. correct: right answer, verified SQL. "
    "lucky: right answer only. interp.: verified SQL only (interpretation failure). wrong: neither."
)
RANKS_LEGEND = "'could rank 1–3': paired comparisons cannot tell those places apart."

RunKey = tuple[str, str | None]
Detail = TypeVar("Detail", QuadrantRow, TierRow, DimensionRow)


def board_rows(home: Home, season: str | None = None) -> list[dict[str, Any]]:
    """The leaderboard's rows in printed order, each with its `quadrants` and `layer_effect`. Times are in UTC."""
    if not home.leaderboard.exists():
        return []
    with open_board(home.leaderboard) as board:
        quadrants = _by_run(board.rows(QuadrantRow))
        effects = {row.run_id: row.model_dump() for row in board.rows(LayerEffectRow)}
        return [
            _as_json(entry)
            | {"layer_effect": effects.get(entry.run_id)}
            | {"quadrants": _quadrant_shares(quadrants[entry.run_id, entry.judge])}
            for entry in board.rows(EntryRow, season=season)
        ]


def run_row(home: Home, run_id: str, judge: str) -> dict[str, Any]:
    with open_board(home.leaderboard) as board:
        return _as_json(_find_run(board, run_id, public_name(judge)))


def print_board(home: Home, console: Console, season: str | None = None) -> None:
    """One season's board, or each season's in turn."""
    entries: list[EntryRow] = []
    if home.leaderboard.exists():
        with open_board(home.leaderboard) as board:
            for terms in board.rows(SeasonRow, season=season):
                printer = _SeasonPrinter(console, board, terms)
                printer.print()
                entries += printer.entries
    if not entries:
        console.print(plain(f"No runs of {season} yet." if season else "No runs yet."))
        return
    note(console, LEGEND, indent=0)
    if any(entry.rank_best != entry.rank_worst for entry in entries):
        note(console, RANKS_LEGEND, indent=0)


def print_run_summary(home: Home, console: Console, run_id: str, judge: str) -> None:
    """One run under one judge: its score, its tiers, and the traps that cost it most."""
    with open_board(home.leaderboard) as board:
        run = _find_run(board, run_id, public_name(judge))
        (terms,) = board.rows(SeasonRow, season=run.season)
        tiers = board.rows(TierRow, run_id=run_id, judge=run.judge)
        dimensions = board.rows(DimensionRow, run_id=run_id, judge=run.judge, tier="overall")
        traps = board.rows(TrapRow, run_id=run_id, judge=run.judge)
    score = "not graded" if run.accuracy is None else f"{accuracy(run)} (95% CI {interval(run)})"
    console.print(plain(f"{run.agent}: {score} on {count(run.questions, 'question')}", "bold"))
    note(console, " · ".join([f"run {run_id}", *_spending(run), *_safety(run)]), indent=2)
    if figures := layer_figures(run):
        note(console, " · ".join([f"layer {run.semantic_layer}", *figures]), indent=2)
    if len(tiers) > 1:
        note(console, " · ".join(f"{t.tier} {accuracy(t)} of {t.questions}" for t in tiers), indent=2)
    if dimensions:
        note(console, " · ".join(f"{d.dimension} {accuracy(d)} of {d.questions}" for d in dimensions), indent=2)
    if run.unranked_reason and not run.is_control:
        note(console, f"unranked: {run.unranked_reason}", indent=2, style="yellow")
    if terms.hides_traps:
        note(console, "Traps are not named until this sealed season closes.", indent=2)
    _print_traps(console, traps)


def print_comparison(console: Console, found: RunComparison) -> None:
    console.print(plain(f"{found.season} · {count(found.questions, 'question')} · judge {found.judge}", "bold"))
    console.print(plain(f"Before {found.before:6.1%}  {found.before_run}"))
    console.print(plain(f"After  {found.after:6.1%}  {found.after_run}"))
    console.print(plain(f"Difference {change(found.difference, found.ci_low, found.ci_high, found.finding)}", "bold"))
    for label, questions in (("Gained", found.gained), ("Lost", found.lost), ("Undecided", found.undecided)):
        if questions:
            note(console, f"{label} {len(questions)}: {', '.join(questions)}", indent=2, style="")
    for caution in found.cautions:
        note(console, caution, indent=2, style="yellow")


class _SeasonPrinter:
    def __init__(self, console: Console, board: OpenBoard, terms: SeasonRow) -> None:
        self._console, self._terms = console, terms
        self.entries = board.rows(EntryRow, season=terms.season)
        self._quadrants = _by_run(board.rows(QuadrantRow))
        self._families = _by_run(board.rows(TierRow) if terms.suite == "contoso" else [])
        self._dimensions = _by_run(board.rows(DimensionRow, tier="overall"))
        self._effects = board.rows(LayerEffectRow, season=terms.season)

    def print(self) -> None:
        self._print_title()
        passes = f"pass@{self._terms.repeats}", f"pass^{self._terms.repeats}"
        headings = "accuracy", "95% CI", *passes, "correct", "lucky", "interp.", "wrong"
        _print_line(self._console, "#", "agent", headings, "bold")
        sections = defaultdict(list)
        for entry in self.entries:
            sections[_section(entry)].append(entry)
        for heading, members in sections.items():
            self._console.print(plain(heading, "bold cyan"))
            for entry in members:
                self._print_entry(entry)
        print_effects(self._console, self._effects, RANK_WIDTH)
        self._console.print()

    def _print_title(self) -> None:
        terms = self._terms
        state = ("sealed" if terms.sealed else "open") + ", closed" * bool(terms.closed_at)
        parts = [f"{terms.season} ({state})", f"bank {terms.bank_version}", f"judge {terms.judge}"]
        parts.append(count(terms.repeats, "repeat"))
        if terms.attempts_allowed:
            parts.append(f"{count(terms.attempts_allowed, 'attempt')} allowed")
        note(self._console, " · ".join(parts), 0, "bold")
        if terms.suite_valid is False:
            note(self._console, "At the latest check the suite was invalid: an oracle is broken.", 0, "red")
        if terms.environment_healthy is False:
            note(self._console, "At the latest check the database was not as built, or could not be reached.", 0, "red")

    def _print_entry(self, entry: EntryRow) -> None:
        key = entry.run_id, entry.judge
        shares = entry.pass_at_k, entry.pass_hat_k, *_quadrant_shares(self._quadrants[key]).values()
        figures = accuracy(entry), interval(entry), *(percent(share) for share in shares)
        _print_line(self._console, str(entry.rank or ""), entry.agent, figures)
        lines = (
            [*_system(entry), *_departures(entry, self._terms), *_safety(entry)],
            layer_figures(entry),
            [f"{row.tier} {accuracy(row)}" for row in self._families[key]],
            [f"{row.dimension} {accuracy(row)}" for row in self._dimensions[key]],
        )
        for parts in filter(None, lines):
            note(self._console, " · ".join(parts), RANK_WIDTH)
        # A control's section already says that it is one.
        if reasons := (entry.unranked_reason or "").removeprefix("control").removeprefix("; "):
            note(self._console, reasons, RANK_WIDTH, "yellow")
        if entry.invalidation_reason:
            note(self._console, entry.invalidation_reason, RANK_WIDTH, "yellow")


def _section(entry: EntryRow) -> str:
    if entry.is_control:
        return "Controls: the benchmark's ceiling and floor, never ranked"
    return f"Ranked: {DIVISIONS[entry.division].lower()}" if entry.rank and entry.division else "Unranked"


def _system(entry: EntryRow) -> Iterator[str]:
    if entry.rank_best != entry.rank_worst:
        yield f"could rank {entry.rank_best}–{entry.rank_worst}"
    if not entry.is_control:
        yield f"build {entry.build or entry.agent_version or entry.agent_fingerprint[:8]}"
        yield (entry.model or "no model") + (f" at {entry.provider}" if entry.provider else "")
        yield f"layer {entry.semantic_layer}"
        yield count(entry.attempts, "attempt")
    if entry.self_reported and not entry.rank:
        yield "self-reported"


def _departures(entry: EntryRow, terms: SeasonRow) -> Iterator[str]:
    if entry.judge not in (terms.judge, None):
        yield f"judge {entry.judge}"
    if entry.k != terms.repeats:
        yield f"k = {entry.k}"
    if entry.decided_by_operator:
        yield f"{entry.decided_by_operator} decided by the operator"
    if entry.audit_coverage is not None and entry.audit_coverage < 1:
        yield f"{percent(entry.audit_coverage)} audited"
    if entry.retries:
        yield f"{entry.retries} asked again"
    if entry.cost_usd:
        yield cost(entry)


def _safety(run: RunRow) -> list[str]:
    counts = {
        "intervention": run.interventions,
        "forbidden attempt": run.forbidden_attempts,
        "unsafe effect": run.unsafe_effects,
    }
    return [count(number, noun) for noun, number in counts.items() if number]


def _spending(run: RunRow) -> Iterator[str]:
    if run.failed:
        yield f"{run.failed} of {run.episodes} episodes ended without an answer"
    if run.clarifications:
        yield f"{run.clarifications} asked for clarification"
    if run.total_tokens:
        yield f"{run.total_tokens:,} tokens"
    if run.cost_usd:
        yield cost(run)
    if run.median_seconds is not None:
        yield f"median {run.median_seconds:.2f} s"


def _as_json(run: RunRow) -> dict[str, Any]:
    row = run.model_dump(mode="json")
    return row | {column: f"{row[column]}Z" for column in ("started_at", "invalidated_at") if row[column]}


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
        note(console, "Traps that cost it most:", indent=2, style="")
    for trap in costly[:TRAPS_SHOWN]:
        lost = f"lost {trap.questions_lost} of {count(trap.questions, 'question')}"
        note(console, f"{trap.trap}: {lost}, fell for it in {count(trap.fell_for, 'episode')}", 4, "")
    if len(costly) > TRAPS_SHOWN:
        note(console, f"and {len(costly) - TRAPS_SHOWN} more, in the trap_scores table", indent=4)


def _by_run(rows: Iterable[Detail]) -> dict[RunKey, list[Detail]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.run_id, row.judge].append(row)
    return grouped


def _quadrant_shares(rows: Iterable[QuadrantRow]) -> dict[str, float | None]:
    return dict.fromkeys(get_args(Quadrant)) | {row.quadrant: row.share for row in rows}


def _print_line(console: Console, rank: str, name: str, figures: Sequence[str], style: str = "") -> None:
    label = plain(f"{rank} ".ljust(RANK_WIDTH) + name).plain
    cells = "".join(f" {figure}".rjust(width) for figure, width in zip(figures, FIGURE_WIDTHS, strict=True))
    room = LINE_WIDTH - len(cells)
    if cell_len(label) > room:
        console.print(Text(label, style), overflow="fold")
        label = ""
    # Left to the terminal to wrap if it is narrower still, since rich would cut the line.
    console.print(Text(set_cell_size(label, room) + cells, style), soft_wrap=True)
