"""Finding the run that a user means."""

import re

from benchouse_pipeline.board.tables import in_utc
from benchouse_pipeline.errors import BadInput, unknown
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.store import RunFolder, run_folders

CHOICES_NAMED = 5
_BY_AGENT = re.compile(r"(?P<entry>[^/~]+/[^/~]+)(~(?P<back>[0-9]{1,6}))?")


def find_run(home: Home, name: str, *, newest: bool = True) -> RunFolder:
    """By its id, the start of its id, or SEASON/AGENT.

    The last is the agent's newest run that is no trial or drift run, and SEASON/AGENT~1 the one before it.
    Without `newest`, SEASON/AGENT must fit one run only.
    """
    name = name.strip()
    folders = {folder.path.name: folder for folder in run_folders(home)}
    if name in folders:
        return folders[name]
    if asked := _BY_AGENT.fullmatch(name):
        found = _runs_of(asked["entry"], list(folders.values()))
        if asked["back"] or newest:
            back = int(asked["back"] or 0)
            if back >= len(found):
                raise BadInput(f"run {name!r}: {asked['entry']} goes back only to ~{len(found) - 1}")
            return found[back]
    else:
        found = [folder for run_id, folder in folders.items() if name and run_id.lower().startswith(name.lower())]
    if not found:
        raise unknown("run", name, folders)
    if len(found) > 1:
        listed = ", ".join(folder.path.name for folder in found[:CHOICES_NAMED])
        raise BadInput(f"run {name!r} could be any of {len(found)}: {listed}{', ...' * (len(found) > CHOICES_NAMED)}")
    return found[0]


def _runs_of(entry: str, folders: list[RunFolder]) -> list[RunFolder]:
    """Newest first."""
    runs = (folder.run() for folder in folders)
    known = [
        (f"{run.season}/{run.agent}", in_utc(run.receipt.started_at), folder)
        for run, folder in zip(runs, folders, strict=True)
        if run.purpose == "entry"
    ]
    own = [(started_at, folder) for name, started_at, folder in known if name.lower() == entry.lower()]
    if not own:
        raise unknown("run", entry, {name for name, _, _ in known})
    return [folder for _, folder in sorted(own, key=lambda pair: pair[0], reverse=True)]
