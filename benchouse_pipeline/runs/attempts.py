"""The cap on how many runs an entrant may start on a season. The best of many would flatter."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from filelock import FileLock

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.records import Purpose, Run
from benchouse_pipeline.runs.store import run_folders
from benchouse_pipeline.seasons import Season


def entrant_of(run: Run) -> str:
    return folded(run.entrant or run.agent)


def may_count(is_control: bool, purpose: Purpose) -> bool:
    """Such a run is an attempt from the moment that a question is put: see `RunFolder.was_asked`."""
    return not is_control and purpose != "drift"


def attempt_numbers(runs: Iterable[Run]) -> dict[str, int]:
    """By run id, which of its entrant's attempts each is, from 1. Give it only runs that were asked something."""
    made: Counter[tuple[str, str]] = Counter()
    numbers = {}
    counted = (run for run in runs if may_count(run.is_control, run.purpose))
    for run in sorted(counted, key=lambda run: (run.receipt.started_at, run.run_id)):
        made[run.season, entrant_of(run)] += 1
        numbers[run.run_id] = made[run.season, entrant_of(run)]
    return numbers


def attempts_made(home: Home, season_id: str, entrant: str) -> list[str]:
    """The ids of the runs: trials, abandoned, imported and invalidated ones too, on any of the season's banks."""
    return [
        run.run_id
        for folder in run_folders(home)
        if (run := folder.run()).season == season_id
        and may_count(run.is_control, run.purpose)
        and entrant_of(run) == folded(entrant)
        and folder.was_asked()
    ]


def check_attempt(home: Home, season: Season, entrant: str, *, is_trial: bool = False) -> None:
    """Raises BadInput if the entrant may not start another run."""
    allowed = season.attempts_allowed
    if allowed is None:
        return
    made = attempts_made(home, season.id, entrant)
    if is_trial and len(made) == allowed - 1:
        raise BadInput(
            f"season {season.id}: attempts: a trial is never ranked, and would be the last attempt of {entrant!r}; "
            "try the agent on an open season"
        )
    if len(made) >= allowed:
        raise BadInput(
            f"season {season.id}: attempts: allows {allowed} for each entrant, and {entrant!r} has made "
            f"{len(made)} ({', '.join(made[-3:])}); an unfinished one can still be resumed by its own command"
        )


@contextmanager
def new_attempt(home: Home, season: Season, entrant: str) -> Iterator[None]:
    """Checks the cap. No other attempt can start until the block, which must store this one, has ended."""
    with FileLock(home.runs / ".locks" / f".attempts-{season.id}"):
        check_attempt(home, season, entrant)
        yield


def folded(entrant: str) -> str:
    return " ".join(entrant.casefold().split())
