"""Progress on standard error, and results on standard output."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from benchouse_pipeline.progress import Pace, Progress, no_cost
from benchouse_pipeline.text import printable as printable

# How often the cost and the time left are brought up to date: on a terminal, and in a log.
BAR_SECONDS = 0.5
LINE_SECONDS = 30

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
SeasonId = Annotated[str, typer.Argument(metavar="SEASON", help="A season in ./seasons, or a shipped one.")]
MaxCost = Annotated[float | None, typer.Option(metavar="USD", help="Stop, resumably, once this much is spent.")]
MaxEpisodes = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Stop, resumably, once a run has this many episodes.")
]
Batches = Annotated[bool, typer.Option("--batches", help="Judge by Message Batches: half the price, up to a day.")]


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=str, allow_nan=False))


@contextmanager
def progress_bars(cost: Callable[[], str] = no_cost) -> Iterator[Callable[[str], Progress]]:
    """A bar for each stage as it starts. Where there is no terminal, a line as it starts and then now and again."""
    from rich import progress
    from rich.console import Console

    console = Console(file=sys.stderr)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[note]}", markup=False),
    )
    bars = progress.Progress(*columns, console=console, redirect_stdout=False, disable=not console.is_terminal)

    def watcher(label: str) -> Progress:
        task, pace, noted = None, Pace(cost), 0.0

        def advance(done: int, total: int) -> None:
            nonlocal task, noted
            if task is None:
                task = bars.add_task(label, note=pace.note(done, total))
                noted = time.monotonic()
                if not console.is_terminal:
                    console.out(f"{label} ...")
            bars.update(task, completed=done, total=total)
            due = time.monotonic() - noted >= (BAR_SECONDS if console.is_terminal else LINE_SECONDS)
            if due or done == total:
                note, noted = pace.note(done, total), time.monotonic()
                bars.update(task, note=note)
                if note and not console.is_terminal:
                    console.out(f"{label}: {done:,} of {total:,}, {note}")

        return advance

    with bars:
        yield watcher
