"""Progress on standard error, and results on standard output."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from benchouse_pipeline.progress import Progress

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
SeasonId = Annotated[str, typer.Argument(metavar="SEASON", help="A season in ./seasons, or a shipped one.")]
MaxCost = Annotated[float | None, typer.Option(metavar="USD", help="Stop, resumably, once this much is spent.")]
Batches = Annotated[bool, typer.Option("--batches", help="Judge by Message Batches: half the price, up to a day.")]


def printable(text: str) -> str:
    """On one line, and without the control characters that a user's file or an agent's answer may hold."""
    return "".join(character if character.isprintable() else " " for character in text)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=str, allow_nan=False))


@contextmanager
def progress_bars() -> Iterator[Callable[[str], Progress]]:
    """A bar for each stage as it starts. Where there is no terminal, a line for each instead."""
    from rich import progress
    from rich.console import Console

    console = Console(file=sys.stderr)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    bars = progress.Progress(*columns, console=console, redirect_stdout=False, disable=not console.is_terminal)

    def watcher(label: str) -> Progress:
        task = None

        def advance(done: int, total: int) -> None:
            nonlocal task
            if task is None:
                task = bars.add_task(label)
                if not console.is_terminal:
                    console.out(f"{label} ...")
            bars.update(task, completed=done, total=total)

        return advance

    with bars:
        yield watcher
