"""Every run that the sources have, read again only when its files change."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.grading.store import stored_verdicts
from benchouse_pipeline.pages.viewer.episode_index import EpisodeIndex
from benchouse_pipeline.pages.viewer.runs import STATES, RunView, State, chosen_verdicts, view_run
from benchouse_pipeline.pages.viewer.sources import RunSource, Stamp, stamp
from benchouse_pipeline.runs.records import Run
from benchouse_pipeline.runs.store import RunFolder

# How many runs are held in memory, ready to page through.
OPEN_RUNS = 8
LISTED_RUNS = 20_000


class Header(NamedTuple):
    # Without its questions, which are most of its size.
    run: Run
    episodes: int


@dataclass(frozen=True)
class FoundRun:
    source: RunSource
    folder: RunFolder

    @property
    def key(self) -> str:
        return f"{self.source.name}:{self.folder.path.name}"

    @property
    def index(self) -> EpisodeIndex:
        return _index(self.folder)

    def header(self) -> Header:
        return _header(self.folder, stamp(self.folder.header))

    def view(self, judge: str | None) -> RunView:
        view = _view(self, judge, self._stamps())
        if not view.has_bank and self.source.bank_of(self.folder):
            # Its bank has been built again since, which changes no file of the run's.
            _view.cache_clear()
            return _view(self, judge, self._stamps())
        return view

    def states(self) -> Counter[State]:
        return _states(self, self._stamps())

    def _stamps(self) -> tuple[Stamp, ...]:
        # Hidden folders hold files that are still being built.
        files = (path for pattern in ("[!.]*", "[!.]*/[!.]*") for path in sorted(self.folder.path.glob(pattern)))
        return tuple(map(stamp, files))


class Catalogue:
    def __init__(self, sources: Sequence[RunSource]) -> None:
        self._sources = sources
        self._found: dict[str, FoundRun] = {}

    def find(self, key: str) -> FoundRun | None:
        """A key is only ever looked up, so that no address can name a path."""
        found = self._found.get(key) or self._look().get(key)
        return found if found and found.folder.header.exists() else None

    def newest_first(self) -> tuple[list[tuple[FoundRun, Header]], list[str]]:
        """The runs, and why any others cannot be listed."""
        runs, problems = [], []
        for found in self._look().values():
            try:
                runs.append((found, found.header()))
            except (CheckFailed, OSError) as error:
                problems.append(str(error))
        return sorted(runs, key=lambda each: -each[1].run.receipt.started_at.timestamp()), problems

    def _look(self) -> dict[str, FoundRun]:
        found = (FoundRun(source, folder) for source in self._sources for folder in source.folders())
        self._found = {each.key: each for each in found}
        return self._found


@lru_cache(maxsize=OPEN_RUNS)
def _index(folder: RunFolder) -> EpisodeIndex:
    return EpisodeIndex(folder.episodes_file)


@lru_cache(maxsize=LISTED_RUNS)
def _header(folder: RunFolder, _: Stamp) -> Header:
    run = folder.run()
    return Header(run.model_copy(update={"questions": []}), len(run.questions) * run.repeats)


@lru_cache(maxsize=OPEN_RUNS)
def _view(found: FoundRun, judge: str | None, _: tuple[Stamp, ...]) -> RunView:
    return view_run(found.folder, found.index.contents(), found.source.bank_of(found.folder), judge)


@lru_cache(maxsize=LISTED_RUNS)
def _states(found: FoundRun, _: tuple[Stamp, ...]) -> Counter[State]:
    """A run that is graded to the end is counted without opening its episodes."""
    header = found.header()
    with suppress(CheckFailed):
        graded = chosen_verdicts(header.run, stored_verdicts(found.folder))
        if graded and len(graded.verdicts) == header.episodes:
            return Counter(STATES[verdict.correct] for verdict in graded.verdicts)
    return view_run(found.folder, found.index.contents(), None, None).states
