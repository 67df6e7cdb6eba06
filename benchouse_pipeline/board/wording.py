"""Figures and names as the terminal shows them."""

from math import ceil, floor

from rich.console import Console
from rich.text import Text

from benchouse_pipeline.board.tables import ScoreRow, UsageRow

LINE_WIDTH = 80
NO_FIGURE = "-"


def plain(words: str, style: str = "") -> Text:
    """Neither markup nor terminal codes: a name from an agent's file stays text."""
    return Text("".join(c if c.isprintable() else ascii(c)[1:-1] for c in words), style, overflow="fold")


def note(console: Console, words: str, indent: int, style: str = "dim") -> None:
    for line in plain(words, style).wrap(console, min(console.width, LINE_WIDTH) - indent):
        line.rstrip()
        console.print(Text(" " * indent) + line)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def accuracy(score: ScoreRow) -> str:
    if score.accuracy is None or score.accuracy_at_most is None:
        return NO_FIGURE
    low, high = (f"{100 * s:.{0 if s in (0, 1) else 1}f}" for s in (score.accuracy, score.accuracy_at_most))
    return f"{low}%" if low == high else f"{low}–{high}%"


def interval(score: ScoreRow) -> str:
    """Rounded outwards."""
    if score.ci_low is None or score.ci_high is None:
        return NO_FIGURE
    return f"{floor(100 * score.ci_low)}–{ceil(100 * score.ci_high)}%"


def percent(share: float | None) -> str:
    """0% and 100% are shown only when they are exact."""
    if share is None:
        return NO_FIGURE
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def change(difference: float, ci_low: float, ci_high: float, finding: str) -> str:
    return f"{100 * difference:+.1f} points (95% CI {100 * ci_low:+.1f} to {100 * ci_high:+.1f}): {finding}"


def cost(usage: UsageRow) -> str:
    return f"${usage.cost_usd:,.2f}" + ("" if usage.cost_coverage == 1 else " or more")
