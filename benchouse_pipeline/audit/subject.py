"""The season under audit, as its checks share it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from glob import escape
from pathlib import Path

from benchouse_pipeline.audit.findings import Findings
from benchouse_pipeline.audit.memory import Memory
from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.board.withdrawals import invalidation
from benchouse_pipeline.builds.layout import Build, banks_in_play, settings_key
from benchouse_pipeline.builds.sealing import seed_of
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.home import Home
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.season_state import SeasonState
from benchouse_pipeline.seasons import Season, find_season

Watcher = Callable[[str], Progress]


class NotCheckable(Exception):
    """The check cannot be made, and nothing stored is at fault."""


@dataclass
class Subject:
    home: Home
    season_id: str
    audit_id: str
    # Private, and removed when the audit ends.
    scratch: Path
    memory: Memory
    # Of the check under way.
    progress: Progress = unwatched
    # The names of the checks that have failed so far.
    failed: set[str] = field(default_factory=set)
    # Whether today's generator gave the stored rows.
    is_rebuilt: bool = False
    spent_usd: float = 0

    @cached_property
    def state(self) -> SeasonState:
        return SeasonState.of(self.home, self.season_id)

    @cached_property
    def season(self) -> Season:
        return find_season(self.season_id)

    @cached_property
    def build(self) -> Build:
        """The stored one, whichever release made it."""
        state, season = self.state, self.season
        if not (state.sources_key and state.bank_key):
            raise CheckFailed("the season's state.json is gone")
        if state.settings_key != settings_key(season):
            changed = "the seed, scale, as_of, questions, answers, templates or engine in the season's file changed"
            if state.bank_version in banks_in_play(self.home, season.id):
                raise CheckFailed(f"{changed} after agents were asked")
            raise NotCheckable(f"{changed} since it was built; build it again")
        return Build(self.home, season, state.sources_key, state.bank_key)

    @cached_property
    def proved(self) -> ProvedSeason:
        build = self.build
        files = {"warehouse": build.warehouse, "twin": build.twin / build.warehouse.name, "bank": build.bank}
        if gone := [name for name, path in files.items() if not path.exists()]:
            raise CheckFailed(f"the season's {' and '.join(gone)} {'are' if gone[1:] else 'is'} gone")
        return build.proved()

    @cached_property
    def aside(self) -> Build:
        """Today's build of the same season, in a home of its own. Its stages have not been run."""
        home, season = Home(self.scratch / "rebuilt"), self.season
        home.root.mkdir(exist_ok=True)
        home.cache.symlink_to(self.home.cache)
        return Build.latest(home, season.model_copy(update={"seed": seed_of(self.home, season)}))

    @property
    def built_by(self) -> str:
        """The release that can rebuild it."""
        generator = self.state.generator_version or self.proved.bank.generator_version
        return f"Benchouse {generator.partition('+')[0]} (generator {generator})"

    @cached_property
    def runs(self) -> list[RunFolder]:
        """One whose header is unreadable is left to the check of hashes."""
        folders = (RunFolder(path.parent) for path in self.home.runs.glob(f"{escape(self.season_id)}-*/run.json"))
        return [folder for folder in sorted(folders, key=lambda each: each.path) if _season(folder) == self.season_id]

    def runs_on_bank(self, found: Findings) -> list[RunFolder]:
        """Those that answered the season's present bank."""
        version = self.proved.bank.version
        current = [folder for folder in self.runs if folder.run().receipt.bank_version == version]
        if earlier := len(self.runs) - len(current):
            found.notes.append(f"runs on an earlier bank are held to their hashes alone: {earlier}")
        return current

    def each(self, folders: list[RunFolder]) -> Iterator[RunFolder]:
        for done, folder in enumerate(folders, 1):
            yield folder
            self.progress(done, len(folders))


@contextmanager
def about_run(found: Findings, folder: RunFolder) -> Iterator[list[str]]:
    """Takes the faults of one run. Those of an invalidated run are notes: the operator has withdrawn it in public."""
    own = Findings(found.home, found.season_id)
    with own.guarding():
        yield own.faults
    with found.guarding(f"run {folder.path.name}"):
        if own.faults and invalidation(folder):
            found.notes += (f"invalidated run {folder.path.name}: {fault}" for fault in own.faults)
            return
    found.faults += (f"run {folder.path.name}: {fault}" for fault in own.faults)


def _season(folder: RunFolder) -> str | None:
    try:
        return folder.run().season
    except (CheckFailed, OSError):
        return None
